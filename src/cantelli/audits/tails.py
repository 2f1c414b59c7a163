"""Where a class's unseen rows may lie, judged by the tail that its sample shows.

The bootstrap adds one pseudo-observation to each class, which stands for the rows that the
sample missed. This module says how far from the class's centre it lies, and how it scatters.

The constants are empirical. They are about the least that give 95% coverage on a Pareto
distribution of index 3, the heaviest tail that is meant to be covered.
"""

import math

import numpy as np

from cantelli.model.arrays import Floats

# The next row to set a record lies so many times as far out as the last: on a light tail, and
# at most.
_LIGHT_RECORD = 1.5
_HEAVY_RECORD = 3.0
# A skewed sample tends to miss the rows that hold much of its variance.
_DEVIATIONS_PER_SKEWNESS = 5.5

# The share of the pseudo-observation that scatters. So little leaves its mean nearly in place.
_SCATTERED = 0.05
# The scatter of a tail as long as an exponential one. It also makes a pseudo-observation at the
# end of a bounded support raise the high moments' bound as a row inside the support would.
MODERATE_SCATTER = 0.35
# From here on, the bound from four or six moments is nearly that from two.
HEAVY_SCATTER = 1.25
# More would change no bound, and cost the sixth moment's digits.
_MOST_SCATTER = 2.5


class Tails:
    """The weighted moments, the extremes and the kurtosis of each class's values.

    Attributes
    ----------
    rows : the number of values in each class
    lows, highs : the least and the greatest of them
    """

    def __init__(self, classes: int) -> None:
        self.rows = np.zeros(classes)
        self.lows = np.full(classes, np.inf)
        self.highs = np.full(classes, -np.inf)
        self._sums = np.zeros((4, classes))  # of the powers 0 to 3
        # Of the powers 2 and 4 of the distances, about each rule's own mean: the differences
        # between the folds' rules would hide a class that hardly varies.
        self._within = np.zeros((2, classes))

    def add(self, code: int, values: Floats, distances: Floats, weights: Floats | float) -> None:
        """Add rows of one class that one rule judged. ``distances`` are the values as lengths."""
        self.rows[code] += len(values)
        self.lows[code] = min(self.lows[code], values.min())
        self.highs[code] = max(self.highs[code], values.max())

        weighted = weights * values
        total = weights.sum() if isinstance(weights, np.ndarray) else weights * len(values)
        sums = total, weighted.sum(), weighted @ values, weighted @ values**2
        self._sums[:, code] += np.array(sums)

        offsets = distances - distances[0]  # exactly 0 for a constant
        offsets -= offsets.sum() / len(offsets)
        squares = offsets * offsets
        self._within[:, code] += np.array([squares.sum(), squares @ squares])

    @property
    def variances(self) -> Floats:
        first, second, _ = self._sums[1:] / self._sums[0]
        variances: Floats = (second - first**2).clip(0)
        return variances

    @property
    def skewness(self) -> Floats:
        """It is 0 where a class does not vary."""
        first, second, third = self._sums[1:] / self._sums[0]
        return ratio(third - 3 * first * second + 2 * first**3, self.variances**1.5, 0.0)

    def reach(
        self, deviations: Floats, farthest: Floats, skewness: Floats, span: Floats | float
    ) -> Floats:
        """The distance of the pseudo-observation from each class's centre.

        With the deviation s, the distance d of the farthest row and the skewness g, it is::

            max(clip((1 + 5.5 |g|) s,  1.5 d,  3 d),  3 span / j,  min(span, 3 span / J))

        ``span`` is the distance to the other classes, and j the number of rows that make up the
        variance. Where those are few, as in a saturated or nearly constant score, a class shows no
        scale of its own, and that of the other classes is taken. J is the least j of any class that
        varies: rows that stray from one class, as mislabelled ones do, may stray from all.
        """
        skewed = (1 + _DEVIATIONS_PER_SKEWNESS * np.abs(skewness)) * deviations
        own = skewed.clip(_LIGHT_RECORD * farthest, _HEAVY_RECORD * farthest)

        squares, fourths = self._within
        kurtosis = ratio(self.rows * fourths, squares**2, np.inf)
        # It is about n / j for j equal outliers among n rows, and 3 for a Gaussian.
        j = np.maximum(self.rows / np.maximum(kurtosis - 2, 1), 1)
        least = j.min(where=squares > 0, initial=np.inf)
        spans = np.maximum(_HEAVY_RECORD / j, min(_HEAVY_RECORD / least, 1))
        reach: Floats = np.maximum(own, spans * span)
        return reach

    def scatter(self, reach: Floats) -> Floats:
        """The variance of the logarithm of an unseen row's distance: ``0.35 (reach / (s ln n))^2``.

        The largest of n exponential rows lies about ``ln n`` deviations out.
        """
        squared_length = ratio(reach**2, self.variances * np.log(self.rows) ** 2, np.inf)
        return np.minimum(MODERATE_SCATTER * squared_length, _MOST_SCATTER)


def scattered_moments(centers: Floats, reach: Floats, scatter: Floats, order: int) -> Floats:
    """The moments 1 to ``order`` of ``center - reach * U``, with a row for each class.

    U is 1 or, with probability 0.05, lognormal with ``E U^2 = 1`` and ``var(ln U) = scatter``.
    That keeps the second moment and raises the higher ones, so the more it scatters, the nearer
    the bound from four or six moments comes to the bound from two.
    """
    powers = np.arange(order + 1)
    lognormal = np.exp(scatter[:, None] * powers * (powers - 2) / 2)
    about_center = (-reach[:, None]) ** powers * (1 + _SCATTERED * (lognormal - 1))
    moments = [
        sum(math.comb(j, i) * about_center[:, i] * centers ** (j - i) for i in range(j + 1))
        for j in range(1, order + 1)
    ]
    return np.column_stack(moments)


def ratio(top: Floats, bottom: Floats, otherwise: float) -> Floats:
    """``top / bottom`` where the bottom is positive."""
    quotient: Floats = np.divide(top, bottom, out=np.full_like(top, otherwise), where=bottom > 0)
    return quotient
