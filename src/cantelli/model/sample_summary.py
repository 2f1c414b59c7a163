"""What the means, SDs and counts of a sample say about their own error."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from cantelli.model.arrays import EPS, Flags, Floats
from cantelli.model.moments import Moments

# Below, c is the coefficient of variation, SD / |mean|.
_LEAST_KURTOSIS = 9.0  # that of the exponential distribution
_MOST_KURTOSIS = 300.0  # enough for lognormal(1), and leaves a limit from 206 rows on
# Pareto(3) has no kurtosis, and its sample SD converges as n^(-1/3), not n^(-1/2). So past this
# many rows, what is allowed above the least kurtosis grows as n^(1/3).
_LONG_SAMPLE = 1000
# A feature that is mostly zeros has more: about c^2 if the rest are alike, 3 c^2 if they are
# exponential, and 20 c^2 if they are lognormal(1).
_KURTOSIS_PER_CV2 = 20.0
# A score is taken as centred if c is past that of 99.9% zeros, and its mean is within so many
# standard errors of 0. With a c of 18, the best of many features of 98% zeros is not covered.
_CENTRED_CV = 30.0
_CENTRED_ERRORS = 3.0
_SATURATED_CV = 3.0  # a probability is measured from 1 if its mean is within SD / 3 of that
_LARGEST_CV = 1e8  # above sqrt(n) for any count, and safe to raise to the eighth power
_SIGNED_SHARE = 0.1  # fewer values across 0 may be no more than the noise of a skewed assay
_RTOL = 1e-6  # moments that were computed in single precision may be off by this much


class Allowance(NamedTuple):
    """What a limit allows for. The fields broadcast together.

    The sample's mean may differ from the given one by ``mean_rounding``, and its SD may exceed
    ``sds`` by ``sd_rounding``. It was drawn from a population of at most this ``kurtosis``.
    """

    counts: Any
    kurtosis: Any
    sds: Any
    mean_rounding: Any
    sd_rounding: Any


@dataclass(frozen=True, eq=False)
class SampleSummary:
    """Arrays have a row for each class and a column for each feature, in the user's own units.

    The roundings are half a unit in the last printed digit, or 0 for a computed number.
    ``ranges`` has the `observed_range` of each class, where the rows are at hand.
    """

    means: Floats
    sds: Floats
    counts: Any
    mean_rounding: Any = 0.0
    sd_rounding: Any = 0.0
    ranges: Floats | None = None

    @classmethod
    def of(cls, classes: Sequence[Moments]) -> SampleSummary:
        """From moments that have counts."""
        means = np.array([each.mean for each in classes])
        variances = np.array([each.covariance.diagonal() for each in classes])
        counts = np.array([[each.count] for each in classes])
        return cls(means, np.sqrt(np.abs(variances)), counts)

    @cached_property
    def kurtosis(self) -> Floats:
        """The kurtosis that the limits of each feature allow for, in every class.

        A feature that keeps to one side of 0, and whose SD is large beside its mean, is skewed.
        It gets the kurtosis of a lognormal with the same coefficient of variation c::

            w^4 + 2 w^3 + 3 w^2 - 3,    w = 1 + c^2

        That is kept within the bounds that are named above, with their reasons.
        If the rows were seen, the nearer end of their range takes the place of 0.
        The most skewed class speaks for all, since a shift hides the same tail in another.
        A class whose rows were all alike shows nothing of its spread, and gets the most.
        """
        with np.errstate(over="ignore"):  # the comparisons hold for what is infinite
            if self.ranges is None:
                cv = self._cv_from_moments()
            else:
                cv = self._cv(np.abs(self.ranges - self.means).min(axis=0))

        w = 1 + cv**2
        lognormal = ((w + 2) * w + 3) * w**2 - 3
        excess = np.clip(lognormal, _LEAST_KURTOSIS, _MOST_KURTOSIS) - _LEAST_KURTOSIS
        long_tail = _LEAST_KURTOSIS + excess * np.cbrt(np.maximum(self.counts / _LONG_SAMPLE, 1))
        mostly_zeros = np.where(lognormal > _MOST_KURTOSIS, _KURTOSIS_PER_CV2 * cv**2, 0)
        kurtosis = np.maximum(long_tail, mostly_zeros)
        kurtosis = np.where(self.sds > 0, kurtosis, np.maximum(kurtosis, _MOST_KURTOSIS))
        highest: Floats = kurtosis.max(axis=0)
        return highest

    @property
    def long_tailed(self) -> Flags:
        """Whether each feature's limits are much wider than an ordinary feature's."""
        return self.kurtosis > 2 * _LEAST_KURTOSIS

    @property
    def is_rounded(self) -> bool:
        return bool(np.any(self.sd_rounding))

    @cached_property
    def varies(self) -> Flags:
        """Whether each feature took more than one value, within the classes or between them."""
        varies: Flags = ((self.sds > 0) | (self.means != self.means[0])).any(axis=0)
        return varies

    def allowance(self, exponents: Any) -> Allowance:
        """For every class and feature, with lengths in units of ``2**exponents``."""
        lengths = (self.sds, self.mean_rounding, self.sd_rounding)
        sds, mean_rounding, sd_rounding = (np.ldexp(each, -exponents) for each in lengths)
        return Allowance(self.counts, self.kurtosis, sds, mean_rounding, sd_rounding)

    def _cv_from_moments(self) -> Any:
        """It is measured from 0, or from 1 for a probability near 1. A signed feature gets 0."""
        sizes = np.abs(self.means)
        probability = self._may_be_probability(sizes)
        one_sign = self._may_have_one_sign(sizes) & (probability | ~self._looks_centred(sizes))
        cv = self._cv(sizes)
        cv_from_one = self._cv(1 - sizes)
        cv = np.where(probability & (cv_from_one > _SATURATED_CV), np.maximum(cv, cv_from_one), cv)
        return np.where(one_sign, cv, 0.0)

    def _may_have_one_sign(self, sizes: Floats) -> Any:
        """n values of one sign have ``SD <= |mean| sqrt(n)``, equal if only one is not 0."""
        largest_sd = (sizes + self.mean_rounding) * np.sqrt(self.counts) * (1 + _RTOL)
        possible = self.sds - self.sd_rounding <= largest_sd
        same_sign = (self.means >= 0).all(axis=0) | (self.means <= 0).all(axis=0)
        # A centred score is typed as "0 ± 1" or "0.0 ± 1.0", and a rare event as "0.0 ± 0.2".
        typed_as_centred = (sizes == 0) & (self.sds >= 1)
        return (possible & ~typed_as_centred).all(axis=0) & same_sign

    def _looks_centred(self, sizes: Floats) -> Any:
        """Whether each class's mean is tiny beside its SD, and may be 0 but for noise."""
        least_sds = self.sds - self.sd_rounding
        tiny = _CENTRED_CV * (sizes + self.mean_rounding) < least_sds
        return tiny & (sizes < _CENTRED_ERRORS * self.sds / np.sqrt(self.counts))

    def _may_be_probability(self, sizes: Floats) -> Any:
        """n values within [0, 1] have ``SD^2 <= mean (1 - mean) n / (n - 1)``."""
        slack = self.mean_rounding + EPS
        largest = (sizes + slack) * (1 - sizes + slack) * (1 + _RTOL)
        least = np.maximum(self.sds - self.sd_rounding, 0) ** 2 * (1 - 1 / self.counts)
        return (least <= largest).all(axis=0)

    def _cv(self, distances: Floats) -> Any:
        """The largest SD / distance that rounds to the given figures and that n rows can have."""
        sds = self.sds + self.sd_rounding
        floor = np.maximum(sds / _LARGEST_CV, np.finfo(float).tiny)
        cv = sds / np.maximum(distances - self.mean_rounding, floor)
        return np.minimum(cv, np.sqrt(self.counts))


class SampleMoments(Moments):
    """The moments of the class in one ``row`` of a ``summary``, which their limits consult.

    They may be in other units than the summary, or be those of a linear score of the features
    that ``columns`` picks. So rescaling, negating or centring them hides no skew.
    """

    def __init__(
        self, moments: Moments, summary: SampleSummary, row: int, columns: Any = slice(None)
    ) -> None:
        vars(self).update(vars(moments))
        self.summary = summary
        self.row = row
        self.columns = columns


def sampled_together(classes: Sequence[Moments]) -> tuple[SampleMoments, ...]:
    """The moments of classes that have counts and share their features."""
    summary = SampleSummary.of(classes)
    return tuple(SampleMoments(each, summary, row) for row, each in enumerate(classes))


def observed_range(rows: Floats) -> Floats:
    """The least and the greatest value of each column. A few values across 0 count as 0."""
    lows = np.fmin.reduce(rows, initial=np.inf)
    highs = np.fmax.reduce(rows, initial=-np.inf)
    few = _SIGNED_SHARE * len(rows)
    lows[(lows < 0) & (np.count_nonzero(rows < 0, axis=0) <= few)] = 0.0
    highs[(highs > 0) & (np.count_nonzero(rows > 0, axis=0) <= few)] = 0.0
    return np.array([lows, highs])


def score_moments(scores: Floats, unit: float, count: int) -> SampleMoments:
    """The moments of ``scores / unit``, which are worth ``count`` independent rows."""
    scaled = scores / unit
    mean = np.mean(scaled)
    variance = np.var(scaled, ddof=1)
    means, sds, counts = np.reshape([mean * unit, np.sqrt(variance) * unit, count], (3, 1, 1))
    summary = SampleSummary(means, sds, counts, ranges=observed_range(scores[:, None])[:, None])
    return SampleMoments(Moments(mean, variance, count=count), summary, 0)


def as_sample(moments: Moments) -> SampleMoments:
    """Moments with a count. Those that belong to no summary are their own."""
    return moments if isinstance(moments, SampleMoments) else sampled_together([moments])[0]
