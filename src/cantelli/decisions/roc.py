"""The ROC curve that a score is sure of."""

import math
import numbers
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from cantelli.bounds.levels import Levels
from cantelli.model.arrays import Floats
from cantelli.model.checked import as_floats, float_or_nan
from cantelli.model.class_moments import ClassMoments, require_class_moments
from cantelli.model.drift import Drift, as_drift
from cantelli.model.errors import InputError
from cantelli.model.labels import positive_index
from cantelli.model.quadratic import Quadratic
from cantelli.rules.convert import as_rule
from cantelli.solvers.canonical import SMALL, Canonical
from cantelli.solvers.drifting import worst_drift

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINTS, _MOST_POINTS = 1000, 1_000_000


@dataclass(frozen=True, eq=False)
class _Sides:
    """The score on the negative class, and its negation on the positive class."""

    alarms: Levels
    misses: Levels
    drift: Drift | None

    def rates(self, thresholds: Floats) -> tuple[Floats, Floats]:
        false = self.alarms.probabilities(thresholds, self.drift)
        return false, 1 - self.misses.probabilities(-thresholds, self.drift)

    def sweep(self, points: int) -> Floats:
        """Falling thresholds. Most lie where neither rate is at its worst, closest at the ends."""
        low, high = sorted([self.alarms.certain(self.drift), -self.misses.certain(self.drift)])
        width = max(high - low, self.alarms.spread, self.misses.spread) or abs(low) or 1.0
        tail = width * np.geomspace(1e-2, 1e2, points // 20)
        inner = points - 2 * len(tail)
        shares = np.sin((np.arange(inner) + 0.5) / inner * np.pi / 2) ** 2
        return np.concatenate([low - tail[::-1], low + (high - low) * shares, high + tail])[::-1]

    def disorder(self) -> float:
        """How often a negative row can score as high as a positive one: one region, in both."""
        first, second, drift = self.alarms.form, self.misses.form, self.drift
        constant = (self.alarms.origin + self.misses.origin) + (first.constant + second.constant)
        curvature = np.append(first.curvature, second.curvature)
        if drift is not None:  # one ball holds both shifts; a slope needs only part of it
            norms = [math.hypot(*each.slope.tolist()) for each in (first, second)]
            is_flat = any(norms) and not curvature.any()
            times = sum(norms) / math.hypot(*norms) if is_flat else 2**0.5
            drift = Drift(drift.shift * times, drift.scale)
        both = Canonical(curvature, np.append(first.slope, second.slope), constant)
        if abs(both.crest()[1]) <= (doubt := SMALL * abs(constant)):  # rounding must not hide a tie
            both = both.minus(-2 * doubt)
        return worst_drift(both, drift, strict=False).worst.probability


@dataclass(frozen=True, eq=False, repr=False)
class Roc:
    """What ``score > threshold`` guarantees, for all distributions with the given moments.

    The thresholds fall, so the rates rise. At each, the false positive rate is at most, and the
    true positive rate at least, the one given. `positive` is the class that is to be detected.
    """

    thresholds: Floats
    false_positive_rate: Floats
    true_positive_rate: Floats
    positive: Hashable
    _sides: _Sides

    @cached_property
    def auc(self) -> float:
        """A floor on the AUC, even if ties count as wrong. It is exact for a linear score.

        It is the better of the area under the curve's steps, and the worst case of the
        difference between the scores of two independent rows.
        """
        sides = self._sides
        floor = 1 - sides.disorder()
        if sides.alarms.form.curvature.any() or sides.misses.form.curvature.any():
            false, true = self.false_positive_rate, self.true_positive_rate
            if not np.array_equal(sweep := sides.sweep(_POINTS), self.thresholds):
                false, true = sides.rates(sweep)
            floor = max(floor, float(np.diff(false, append=1.0) @ true))
        return floor

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the curve on these matplotlib axes, or on new ones, and return them."""
        from cantelli.report import plots  # matplotlib is slow to load

        return plots.guaranteed_roc(self, ax)

    def detection(self, rate: float) -> float:
        """The best true positive rate among the thresholds that keep to a false positive rate."""
        if not 0 <= float_or_nan(rate) <= 1:
            raise InputError(f"rate must be a fraction from 0 to 1; got {rate!r}.")
        return float(self.true_positive_rate.max(where=self.false_positive_rate <= rate, initial=0))

    def _repr_html_(self) -> str:
        from cantelli.report import bounds, html

        return html.fragment(bounds.roc_parts(self))

    def __repr__(self) -> str:
        return f"Roc(positive={self.positive!r}, points={len(self.thresholds)}, auc={self.auc:.6g})"


def worst_case_roc(
    score: object,
    classes: ClassMoments,
    *,
    positive: Hashable | None = None,
    thresholds: ArrayLike | None = None,
    points: int = _POINTS,
    drift: Drift | None = None,
) -> Roc:
    """The worst case of both error rates, at each threshold on a score.

    Parameters
    ----------
    score : Quadratic, two-class Rule, or fitted scikit-learn classifier
        A `Quadratic` is high on the positive class. A rule gives the positive class's score
        less the other's, so that its own threshold is 0.
    classes : ClassMoments of two classes, taken as exact
    positive : the label of the class to detect; by default the second
    thresholds : where to evaluate; by default so many ``points`` along the whole curve
    drift : Drift, optional
        How far each class may move from its moments.

    Examples
    --------
    >>> classes = ClassMoments([0, 5], [1, 1], labels=["well", "ill"])
    >>> roc = worst_case_roc(Quadratic(None, 1, 0), classes, thresholds=[2, 3])
    >>> roc.thresholds, roc.false_positive_rate, roc.true_positive_rate
    (array([3., 2.]), array([0.1, 0.2]), array([0.8, 0.9]))
    >>> roc
    Roc(positive='ill', points=2, auc=0.925926)
    """
    require_class_moments(classes)
    index = positive_index(classes.labels, positive)
    if not isinstance(score, Quadratic):
        score = as_rule(score).mistakes(classes)[1 - index].region(index).q
    misses = Levels(-score, classes.moments[index], strict=False)
    sides = _Sides(Levels(score, classes.moments[1 - index]), misses, as_drift(drift))
    if thresholds is None:
        if not (isinstance(points, numbers.Integral) and 1 <= points <= _MOST_POINTS):
            raise InputError(
                f"points must be a whole number from 1 to {_MOST_POINTS:,}; got {points!r}."
            )
        cuts = sides.sweep(points)
    else:
        cuts = np.sort(as_floats(thresholds, "thresholds", ndim=1))[::-1]
        if cuts.ndim != 1:
            raise InputError(f"thresholds must be a flat list of numbers; got shape {cuts.shape}.")
    return Roc(cuts, *sides.rates(cuts), classes.labels[index], sides)
