"""What each of many features can do alone: its cut-offs, and their errors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr

from cantelli.decisions.figures import Figure, RuleErrors
from cantelli.limits.summary import disorder_limit, margin_limit, overlap_limit, scaled_limit
from cantelli.model.arrays import Floats
from cantelli.model.sample_summary import Allowance
from cantelli.rules.hyperplane import CLEARANCE
from cantelli.solvers.one_feature import FAR, beyond, in_units, likelier_interval, outside, overlap


@dataclass(frozen=True, eq=False)
class Markers:
    """Arrays have a row for each of two classes and a column for each feature.

    Each feature is held in a unit of its own, a power of two, in which nothing overflows.
    Cut-offs are measured from the mean of the narrower class, which needs the most digits.
    Limits need an ``allowance``, and weigh the classes by their ``highest_priors``.
    """

    means: Floats
    sds: Floats
    allowance: Allowance | None
    priors: Floats
    highest_priors: Floats
    confidence: float

    @cached_property
    def gap(self) -> Floats:
        gap: Floats = np.abs(self.means[1] - self.means[0])
        return gap

    @cached_property
    def narrow(self) -> Any:
        """Which class has the smaller deviation."""
        return (self.sds[1] < self.sds[0]).astype(int)

    @cached_property
    def sorted_sds(self) -> Floats:
        return np.array([np.minimum(*self.sds), np.maximum(*self.sds)])

    @cached_property
    def spreads(self) -> Floats:
        """The narrower and the wider deviation. Rules need a trace of spread to divide by."""
        floor = np.maximum(np.maximum(self.gap, self.sds.max(axis=0)) / FAR, 1 / FAR**3)
        spreads: Floats = np.maximum(self.sorted_sds, floor)
        return spreads

    def minimax_cutoff(self) -> Floats:
        """As many deviations from one mean as from the other."""
        return self._cutoff(self.gap * (self.spreads[0] / self.spreads.sum(axis=0)))

    def youden_cutoff(self) -> Floats:
        """Where the Gaussian densities cross, on the side that faces the wider class."""
        return self._cutoff(self._interval(0.0)[1] * self.spreads[0])

    def cutoff_errors(self, name: str, cutoff: Floats) -> RuleErrors[Floats]:
        """Judged at the cut-off as floating point holds it. A tie counts as an error."""
        towards = np.sign(self.means[::-1] - self.means)
        return self._errors(name, towards * (cutoff - self.means))

    def lda_errors(self) -> RuleErrors[Floats]:
        weights = self.priors[:, None] if self.allowance is None else self.allowance.counts - 1
        pooled = np.hypot(*(self.sds * np.sqrt(weights / weights.sum(axis=0))))
        shifts = pooled * in_units(pooled, self.gap) * self._log_odds[:, None]
        return self._errors("lda", self.gap / 2 + shifts)

    def qda_errors(self, lda: RuleErrors[Floats]) -> RuleErrors[Floats]:
        """QDA picks the narrower class within an interval, and is the Bayes rule if Gaussian."""
        low, high = self._interval(self._log_odds[self.narrow])
        narrow_sd, wide_sd = self.sorted_sds
        start, end = in_units(np.array([low, high]) * self.spreads[0] - self.gap, wide_sd)
        varies = narrow_sd > 0
        gaussian = np.array([ndtr(low) + ndtr(-high), ndtr(end) - ndtr(start)]) * varies
        worst = np.array([outside(-low, high) * varies, beyond(-end) * (low < high)])
        gaussian, worst = (np.where(self.narrow, each[::-1], each) for each in (gaussian, worst))
        limits = None
        if self.allowance is not None:
            limits = scaled_limit(worst, self.sds > 0, self.allowance, self.confidence)
        # With equal deviations there is one cut-off, which is LDA's.
        pairs = zip(zip(*lda.per_class, strict=True), (gaussian, worst, limits), strict=True)
        straight = narrow_sd == wide_sd
        parts = (None if bent is None else np.where(straight, flat, bent) for flat, bent in pairs)
        return self._weighted("qda", *parts)

    def bayes_error(self, qda: RuleErrors[Floats]) -> Figure[Floats]:
        worst, limit = overlap(self.gap, self.sds, self.priors), None
        if self.allowance is not None:
            limit = overlap_limit(self.gap, self.allowance, self.highest_priors, self.confidence)
            limit = np.maximum(limit, worst)
        return Figure(qda.total.gaussian, worst, limit)

    def auc(self) -> Figure[Floats]:
        """Cantelli's inequality, on the difference between a row of each class."""
        margin, limit = in_units(self.gap, np.hypot(*self.sds)), None
        if self.allowance is not None:
            limit = 1 - disorder_limit(self.gap, self.allowance, self.confidence)
        all_tied = (self.gap == 0) & ~self.sds.any(axis=0)
        return Figure(ndtr(margin), np.where(all_tied, 0.5, 1 - beyond(margin)), limit)

    @property
    def _log_odds(self) -> Floats:
        return np.log(self.priors / self.priors[::-1])

    def _interval(self, log_odds: Any) -> tuple[Floats, Floats]:
        narrow, wide = self.spreads
        return likelier_interval(narrow / wide, self.gap / wide, log_odds)

    def _cutoff(self, distance: Floats) -> Floats:
        start, end = np.where(self.narrow, self.means[::-1], self.means)
        clearance = np.maximum(CLEARANCE * self.gap, np.spacing(np.abs(start)))
        distance = np.where(self.sds.all(axis=0), distance, np.maximum(distance, clearance))
        cutoffs: Floats = np.where(self.gap > 0, start + np.sign(end - start) * distance, np.nan)
        return cutoffs

    def _errors(self, name: str, distances: Floats) -> RuleErrors[Floats]:
        """From each mean's distance to a cut-off. Equal means get the commoner class instead."""
        margins = in_units(distances, self.sds)
        margins = np.where(self.sds > 0, margins, np.where(distances > 0, np.inf, -np.inf))
        guess = np.where(np.arange(2) == self.priors.argmax(), np.inf, -np.inf)
        margins = np.where(self.gap > 0, margins, guess[:, None])
        limits = None
        if self.allowance is not None:
            distances = np.where(self.gap > 0, distances, guess[:, None])
            limits = margin_limit(distances, self.allowance, self.confidence)
        return self._weighted(name, ndtr(-margins), beyond(margins), limits)

    def _weighted(self, name: str, gaussian: Any, worst: Any, limits: Any) -> RuleErrors[Floats]:
        """Total the Gaussian errors, the worst cases and the limits of the two classes."""
        limit = None
        if limits is not None:  # the highest priors add up to more than 1, and the true ones don't
            limit = np.minimum(self.highest_priors @ limits, limits.max(axis=0))
        total = Figure(self.priors @ gaussian, self.priors @ worst, limit)
        per_class = map(
            Figure, gaussian, worst, [None, None] if limits is None else limits, strict=True
        )
        return RuleErrors(name, total, tuple(per_class))
