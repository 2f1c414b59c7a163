"""A quick certificate for losing any of several margins: an ellipsoid in which all are positive.

With ``u = 1 - slopes * margins`` a margin is lost where its u reaches 1. For any correlation
matrix Q, ``u' Q^-1 u`` is at least every ``u_j**2``, and so at least 1 there. Q = I sums
Cantelli's bounds. Improving Q and the slopes in turn nears the best of all certificates, for
many classes at once, but gives no witness.
"""

from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Flags, Floats

_MOST_STEPS, _WORK = 40, 1e9  # the second cuts the steps from about 70 classes on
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
    centers = odds / (1 + odds)  # the means of u
    weights = earlier = np.sqrt(centers + 1e-30)
    best: list[Ellipsoid | None] = [None] * len(means)
    least, before = 1.0 * hopeful, np.inf
    for step in range(max(min(_MOST_STEPS, int(_WORK / spreads.size / len(identity))), 1)):
        moments = _outer(centers) + spreads * _outer(1 - centers)
        ridges = _RIDGE * _DECAY**step * moments.max(axis=(1, 2), keepdims=True) + 1e-30
        # At the best Q, the square root of the moments, scaled by weights, has their squares as
        # its diagonal.
        values, axes = np.linalg.eigh((moments + ridges * identity) * _outer(weights))
        values = np.sqrt(np.maximum(values, 1e-14 * values[:, -1:]))
        diagonal = np.vecdot(axes**2, values[:, None])
        precisions = (axes / values[:, None]) @ axes.mT * _outer(np.sqrt(diagonal))

        bounds = (precisions * moments).sum(axis=(1, 2))
        for index in np.flatnonzero(bounds < least):
            least[index] = bounds[index]
            best[index] = Ellipsoid((1 - centers[index]) / means[index], precisions[index].copy())
        if abs(before - (total := bounds.sum())) <= tolerance / 30 * total:
            break

        # Without momentum, the weights of margins that hardly matter fall too slowly.
        better, before = diagonal / weights, total
        weights, earlier = better * (better / earlier).clip(0.5, 2) ** (step / (step + 3)), better
        weights = np.maximum(weights, 1e-3 * weights.max(axis=1, keepdims=True))
        pulls = precisions * spreads
        centers = np.linalg.solve(precisions + pulls, pulls.sum(axis=2, keepdims=True))[..., 0]
        centers = centers.clip(max=1)
    return best


def _outer(vectors: Floats) -> Floats:
    return vectors[:, :, None] * vectors[:, None]
