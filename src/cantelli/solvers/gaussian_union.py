"""The probability that any of several quadratics in Gaussian variables is positive.

Each region's own probability is exact, so only their overlap is left to sample. The points
come from a mixture of Gaussians, one tilted on to each region, so a far tail is hit as
often as a near one. The number of regions that hold a point has a known mean, and takes
out most of the remaining noise.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Floats, Integers
from cantelli.solvers.canonical import Canonical
from cantelli.solvers.halton import REPLICATES, normal_points
from cantelli.solvers.saddlepoint import gaussian_tail
from cantelli.solvers.tilting import TiltedRegions

_NEGLIGIBLE = 1e-9


class UnionEstimate(NamedTuple):
    """``noise`` holds each replicate's departure from the value; ``unseen`` what all may miss."""

    value: float
    noise: Floats
    unseen: float = 0.0

    @classmethod
    def exact(cls, value: float) -> UnionEstimate:
        return cls(value, np.zeros(REPLICATES))


def gaussian_union(regions: Iterable[tuple[Canonical, bool]], points: int) -> UnionEstimate:
    """``P(any q >= 0)``, with ``q > 0`` for the strict ones. All forms share one z."""
    tails = [(gaussian_tail(form, strict=strict), form) for form, strict in regions]
    tails.sort(key=lambda pair: -pair[0])  # the first coordinates are the most even
    low = tails[0][0] if tails else 0.0
    high = min(sum(tail for tail, _ in tails), 1.0)
    tails = [pair for pair in tails if pair[0] > _NEGLIGIBLE * low]
    if len(tails) < 2 or high - low <= _NEGLIGIBLE * low:
        return UnionEstimate.exact(high)

    probabilities = np.array([tail for tail, _ in tails])
    total = float(probabilities.sum())
    tilted = TiltedRegions([form for _, form in tails])
    parts = _dealt(probabilities, points // (2 * REPLICATES))
    length, sums, products = 2 * len(parts), np.zeros((2, REPLICATES)), np.zeros(2)
    for block in tilted.weights(normal_points(tilted.dimension, len(parts)), parts, total):
        sums += np.ones(block.shape[1] // REPLICATES) @ block.reshape(2, -1, REPLICATES)
        products += block @ block[1]
    if not sums.any():  # the regions are thinner than rounding
        return UnionEstimate((low + high) / 2, np.zeros(REPLICATES), (high - low) / 2)

    once, each = means = sums / length
    covariance, variance = products / (length * REPLICATES) - means.mean(axis=1) * each.mean()
    replicates = total * (once - covariance / max(variance, 1e-9) * (each - 1))
    mean = float(replicates.mean())
    value = min(max(mean, low), high)
    return UnionEstimate(value, replicates - mean, min(value / points, high - low))


def _dealt(probabilities: Floats, length: int) -> Integers:
    """Each point's region. A small one needs more than its share, or its overlap is all noise."""
    shares, count = np.cbrt(probabilities / probabilities[0]).cumsum(), len(probabilities)
    ends = (shares / shares[-1] * max(length - count, count) + 0.01).astype(np.intp)
    return np.arange(count).repeat(1 + np.diff(ends, prepend=0))
