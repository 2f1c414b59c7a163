"""One score against many thresholds, from one reduction."""

import math

import numpy as np

from cantelli.bounds.probability import region_bound
from cantelli.model.arrays import Floats, rounding
from cantelli.model.drift import Drift, half_space_bound
from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic
from cantelli.model.region import Region
from cantelli.solvers.ball import ball_top
from cantelli.solvers.canonical import NEAR, canonical_form
from cantelli.solvers.drifting import worst_drift
from cantelli.solvers.worst_regions import worst_regions


class Levels:
    """The events ``score > t``, or ``score >= t`` unless strict.

    `form` is that of ``score - origin``. The origin is the score at the mean, so that a
    threshold near it costs no digits.
    """

    def __init__(self, score: Quadratic, moments: Moments, *, strict: bool = True) -> None:
        self._region, self.moments = Region(score, moments, strict), moments
        moments.require_enough_rows()
        with np.errstate(over="ignore", invalid="ignore"):  # `canonical_form` refuses that
            self.origin = self._region.q.expand(moments.mean)[0]
        level = self.origin if math.isfinite(self.origin) else 0.0
        self.form = canonical_form(self.above(level), cautious=True)

    def above(self, threshold: float) -> Region:
        return self._region.minus(threshold)

    def probability(self, rise: float, drift: Drift | None) -> float:
        """The worst case at the threshold ``origin + rise``."""
        return worst_drift(
            self.form.minus(rise), drift, strict=self._region.strict
        ).worst.probability

    def probabilities(self, thresholds: Floats, drift: Drift | None) -> Floats:
        """The worst case at each threshold."""
        given, rises = drift or Drift(), thresholds - self.origin
        form, norm = self.form.grown(given.scale), math.hypot(*self.form.slope.tolist())
        constants, is_curved = form.constant - rises, form.curvature.any()
        with np.errstate(all="ignore"):  # what overflows ends as NaN
            if norm and not is_curved:
                values: Floats = half_space_bound(-constants / (2 * norm), given.shift, given.scale)
            elif is_curved and given.shift:
                values = np.array([self.probability(rise, drift) for rise in rises.tolist()])
            elif is_curved:
                values = worst_regions(form.curvature, form.slope, constants, np.zeros(len(rises)))
            else:
                values = np.where(constants > 0, 1.0, 0.0)
        if form.curvature.max(initial=0.0) <= NEAR * self.spread:
            # Near the crest, only the inputs themselves can say how high the score gets.
            top = form.crest()[1] if form.stationary is None else form.stationary
            values[np.abs(top - rises) <= NEAR * np.abs(rises)] = np.nan
        for index in np.flatnonzero(np.isnan(values)).tolist():
            values[index] = region_bound(self.above(float(thresholds[index])), drift).upper
        return values

    @property
    def tie(self) -> float:
        """How far the score's peak may lie above a threshold and still count as level with it."""
        form, moments = self.form, self.moments
        if form.peak() == math.inf:
            return 0.0
        crest = form.unrotated(form.crest()[0])
        centered = self.above(self.origin).q.recentered(moments.mean)
        return rounding(0) * float(centered.terms(np.abs(moments.whitening.factor @ crest)))

    def certain(self, drift: Drift | None) -> float:
        """The threshold under which the worst case is 1."""
        drift = drift or Drift()
        form = self.form
        if drift.shift:
            form = form.moved(ball_top(form.curvature, form.slope, drift.shift)[0])
        return self.origin + form.constant + drift.scale**2 * float(form.curvature.clip(0).sum())

    @property
    def spread(self) -> float:
        """The size of the score's variation, in its own units."""
        return 2 * math.hypot(*self.form.slope.tolist()) + float(np.abs(self.form.curvature).sum())
