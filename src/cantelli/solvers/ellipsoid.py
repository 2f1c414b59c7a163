"""A quick certificate for losing any of several margins: an ellipsoid in which all are positive.

With ``u = 1 - margins / center`` a margin is lost where its u reaches 1. For any correlation
matrix Q, ``u' Q^-1 u`` is at least every ``u_j**2``, and so at least 1 there. Q = I sums
Cantelli's bounds. A few fixed-point steps then let margins that move together share theirs.
"""

from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Flags, Floats

_STEPS = 5
# Margins that depend on each other would give Q no inverse.
_RIDGE = 1e-4


class Ellipsoid(NamedTuple):
    """A function of margins that is at least 1 wherever one of them is 0 or less."""

    center: Floats
    precision: Floats

    def __call__(self, margins: Floats) -> Floats:
        u = 1 - margins / self.center
        values: Floats = np.vecdot(u @ self.precision, u)
        return values


def ellipsoids(means: Floats, covariances: Floats) -> list[Ellipsoid | None]:
    """One with a low mean for each set of margins, or None where the constant 1 does better."""
    hopeful: Flags = means.min(axis=1) > 0
    means, identity = np.where(hopeful[:, None], means, 1.0), np.eye(means.shape[1])
    centers = means + covariances.diagonal(axis1=1, axis2=2) / means
    moments = _outer(1 - means / centers) + covariances / _outer(centers)
    totals = np.trace(moments, axis1=1, axis2=2)
    moments += (_RIDGE * totals + 1e-30)[:, None, None] / len(identity) * identity

    # At the best Q, the square root of the moments, scaled by weights, has their squares as
    # its diagonal.
    weights = np.sqrt(moments.diagonal(axis1=1, axis2=2))
    for _ in range(_STEPS):
        values, axes = np.linalg.eigh(moments * _outer(weights))
        values = np.sqrt(np.maximum(values, 1e-12 * values[:, -1:]))
        diagonal = np.vecdot(axes**2, values[:, None])
        weights = diagonal / weights
    precisions = (axes / values[:, None]) @ axes.mT * _outer(np.sqrt(diagonal))
    hopeful &= (precisions * moments).sum(axis=(1, 2)) < 1
    parts = zip(hopeful, centers, precisions, strict=True)
    return [Ellipsoid(center, precision) if good else None for good, center, precision in parts]


def _outer(vectors: Floats) -> Floats:
    return vectors[:, :, None] * vectors[:, None]
