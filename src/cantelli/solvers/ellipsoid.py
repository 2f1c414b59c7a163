"""A quick certificate for losing any of several margins: an ellipsoid in which all are positive.

With ``u = 1 - slopes * margins`` a margin is lost where its u reaches 1. For any correlation
matrix Q, ``u' Q^-1 u`` is at least every ``u_j**2``, and so at least 1 there. Q = I sums
Cantelli's bounds. Improving Q and the slopes in turn nears the best of all certificates, for
many classes at once, but gives no witness.
"""

from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Flags, Floats

_MOST_STEPS = 40
# Margins that depend on each other would give Q no inverse, and hold the slopes where they are.
_RIDGE, _DECAY = 1e-2, 0.85


class Ellipsoid(NamedTuple):
    """A function of margins that is at least 1 wherever one of them is 0 or less."""

    slopes: Floats
    precision: Floats

    def __call__(self, margins: Floats) -> Floats:
        u = 1 - self.slopes * margins
        values: Floats = np.vecdot(u @ self.precision, u)
        return values


def ellipsoids(
    means: Floats, covariances: Floats, tolerance: float = 0.1
) -> list[Ellipsoid | None]:
    """One for each set of margins, or None where the constant 1 does better.

    The steps end when the sum of their means seems within ``tolerance`` of the least, as a share.
    """
    hopeful: Flags = means.min(axis=1) > 0
    means, identity = np.where(hopeful[:, None], means, 1.0), np.eye(means.shape[1])
    spreads = covariances / _outer(means) * hopeful[:, None, None]
    odds = spreads.diagonal(axis1=1, axis2=2)
    centers, before = odds / (1 + odds), np.inf  # the means of u
    weights = np.sqrt(centers + 1e-30)
    for step in range(_MOST_STEPS):
        moments = _outer(centers) + spreads * _outer(1 - centers)
        ridges = _RIDGE * _DECAY**step * moments.max(axis=(1, 2), keepdims=True) + 1e-30
        # At the best Q, the square root of the moments, scaled by weights, has their squares as
        # its diagonal.
        values, axes = np.linalg.eigh((moments + ridges * identity) * _outer(weights))
        values = np.sqrt(np.maximum(values, 1e-14 * values[:, -1:]))
        diagonal = np.vecdot(axes**2, values[:, None])
        precisions = (axes / values[:, None]) @ axes.mT * _outer(np.sqrt(diagonal))
        weights = diagonal / weights
        weights = np.maximum(weights, 1e-3 * weights.max(axis=1, keepdims=True))

        bounds = (precisions * moments).sum(axis=(1, 2))
        total = bounds.sum()
        if step == _MOST_STEPS - 1 or abs(before - total) <= tolerance / 30 * total:
            break
        pulls, before = precisions * spreads, total
        centers = np.linalg.solve(precisions + pulls, pulls.sum(axis=2, keepdims=True))[..., 0]
        centers = centers.clip(max=1)
    parts = zip(hopeful & (bounds < 1), (1 - centers) / means, precisions, strict=True)
    return [Ellipsoid(slopes, precision) if good else None for good, slopes, precision in parts]


def _outer(vectors: Floats) -> Floats:
    return vectors[:, :, None] * vectors[:, None]
