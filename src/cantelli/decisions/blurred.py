"""Held-out scores, blurred so that a picture of them gives no row away."""

import math
from dataclasses import dataclass

import numpy as np

from cantelli.model.arrays import Floats

# A picture rests on runs of so many independent rows, and needs a few runs in each class.
RUN, FEWEST_ROWS = 5, 20
_MOST_STEPS = 200


@dataclass(frozen=True, eq=False)
class Blurred:
    """The sorted scores of the negative and the positive class. None is 0, the cut-off."""

    _scores: tuple[Floats, Floats]
    _run: int

    @classmethod
    def of(cls, negative: Floats, positive: Floats, rows_per_unit: float) -> Blurred:
        """Rows of one group are about one subject, so groups lengthen the runs."""
        return cls((np.sort(negative), np.sort(positive)), math.ceil(RUN * rows_per_unit))

    def shares(self, code: int, edges: Floats) -> Floats:
        """A histogram, from the means of runs of neighbours. No run crosses the cut-off."""
        scores = self._scores[code]
        below = self._counts(-scores[scores < 0][::-1], -edges[edges <= 0][::-1])
        above = self._counts(scores[scores > 0], edges[edges >= 0])
        return np.append(below[::-1], above) / len(scores)

    def rates(self) -> Floats:
        """The share of each class above the cut-off, and then above every so many rows."""
        pooled = np.sort(np.concatenate(self._scores))
        step = max(self._run, len(pooled) // _MOST_STEPS)
        cuts = np.concatenate([[0, -np.inf], pooled[step - 1 : -step : step], [np.inf]])
        return np.array([1 - own.searchsorted(cuts, "right") / len(own) for own in self._scores])

    @property
    def auc(self) -> float:
        """A tie counts as half."""
        negative, positive = self._scores
        ranks = negative.searchsorted(positive, "left") + negative.searchsorted(positive, "right")
        return float(ranks.mean() / (2 * len(negative)))

    def _counts(self, side: Floats, edges: Floats) -> Floats:
        """Both are distances from the cut-off."""
        if len(side) < self._run:  # too few to place, so they are spread over their whole side
            return np.diff(edges) * (len(side) / float(edges[-1]))
        bounds = np.linspace(0, len(side), len(side) // self._run + 1).round().astype(int)
        means = np.add.reduceat(side, bounds[:-1]) / np.diff(bounds)
        # The outer halves of the outer runs reach half as far as the next run is.
        ends = 1.5 * means[[0, -1]] - 0.5 * means.take([1, -2], mode="wrap")
        ranks = np.r_[0, (bounds[:-1] + bounds[1:]) / 2, len(side)]
        nearer = np.interp(edges[1:-1], np.r_[ends[0], means, ends[1]], ranks)
        return np.diff(nearer, prepend=0, append=len(side))
