"""The three rules and the Bayes error, from moments alone."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from cantelli.bounds.bayes import worst_case_bayes_error
from cantelli.bounds.error import worst_case_error
from cantelli.decisions.drifting import DriftCurves, moment_drift
from cantelli.decisions.figures import Figure, RuleErrors, Setting
from cantelli.decisions.pairwise import PairwiseRanking, ranked
from cantelli.decisions.ranked import Ranking
from cantelli.gaussian.error import gaussian_bayes_error, gaussian_error
from cantelli.limits.binomial import check_confidence
from cantelli.limits.summary import any_rule_limit, half_space_limit, highest_priors
from cantelli.model.class_moments import ClassMoments, require_class_moments
from cantelli.model.errors import InputError
from cantelli.model.labels import positive_index
from cantelli.model.rule import Rule
from cantelli.proofs.bound import ErrorBound
from cantelli.rules import lda, minimax, qda

if TYPE_CHECKING:
    from cantelli.decisions.separation import Separation

_RULES: dict[str, Callable[[ClassMoments], Rule]] = {"lda": lda, "qda": qda, "minimax": minimax}
# For three classes or more. Stopping a solver early can only raise a worst case.
_TOLERANCE = 1e-4
MOST_CLASSES = 100  # time and memory grow faster than the number of pairs


@dataclass(frozen=True, eq=False, repr=False)
class MomentErrors:
    """With counts, the rules were fitted to the sample that judges them.

    The limits allow for that, since they hold for all rules at once. The other figures don't.
    """

    setting: Setting
    classes: ClassMoments
    rules: tuple[RuleErrors[float], ...]
    bayes: Figure[float]
    fitted: dict[str, Rule]
    bounds: dict[str, ErrorBound]

    @property
    def safest(self) -> RuleErrors[float]:
        return min(self.rules, key=lambda rule: rule.total.safest)

    @property
    def safest_linear(self) -> str:
        """The features' moments fix those of a linear score alone."""
        linear = (rule for rule in self.rules if self.fitted[rule.name].is_linear)
        return min(linear, key=lambda rule: rule.total.safest).name

    def separation(self, positive: Hashable | None = None) -> Separation:
        """Two classes along the score of the safest linear rule."""
        from cantelli.decisions.separation import Separation

        index = positive_index(self.classes.labels, positive)
        return Separation.from_linear_rule(self.fitted[self.safest_linear], self.classes, index)

    def drift_curves(self) -> DriftCurves:
        priors = highest_priors(self.classes, self.setting.confidence)
        return moment_drift(self.rules, priors, self.setting.guessing_error)

    def rank_features(self) -> Ranking | PairwiseRanking:
        classes = self.classes
        sds = np.sqrt([each.covariance.diagonal() for each in classes.moments])
        names = classes.features or [str(index) for index in range(classes.dimension)]
        sizes = classes.effective_counts
        counts = None if sizes is None else sizes[:, None].astype(float)
        return ranked(self.setting, names, classes.means, sds, counts)

    def to_dict(self) -> dict[str, Any]:
        classes = self.classes
        return {
            **self.setting.to_dict(None if classes.counts is None else classes.counts.tolist()),
            "features": list(classes.features or range(classes.dimension)),
            "in_sample": classes.counts is not None,
            **self.setting.errors_to_dict(self.rules, self.bayes),
        }

    def __repr__(self) -> str:
        from cantelli.report import moment_errors, terminal  # rich loads only to print

        return terminal.as_text(moment_errors.parts(self))


def moment_errors(
    classes: ClassMoments, *, confidence: float = 0.95, time_limit: float | None = None
) -> MomentErrors:
    """``time_limit`` is for each of the four worst cases."""
    check_confidence(confidence)
    require_class_moments(classes)
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"there are {len(classes):,} classes, and `cantelli bound` takes up to {MOST_CLASSES}. "
            "Pool some of them, or bound only those that are easily confused."
        )
    classes.require_enough_rows()
    fitted = {name: build(classes) for name, build in _RULES.items()}
    bounds = {
        name: worst_case_error(rule, classes, tolerance=_TOLERANCE, time_limit=time_limit)
        for name, rule in fitted.items()
    }
    rules = tuple(_judged(name, fitted[name], bounds[name], classes, confidence) for name in fitted)
    worst = worst_case_bayes_error(classes, tolerance=_TOLERANCE, time_limit=time_limit)
    limit = None if classes.counts is None else worst.limit(confidence)
    bayes = Figure(gaussian_bayes_error(classes).value, worst.upper, limit)
    setting = Setting(classes.labels, classes.priors, classes.priors_from_counts, confidence)
    return MomentErrors(setting, classes, rules, bayes, fitted, bounds)


def _judged(
    name: str, rule: Rule, worst: ErrorBound, classes: ClassMoments, confidence: float
) -> RuleErrors[float]:
    gaussian = gaussian_error(rule, classes)
    is_cutoff = rule.is_linear and classes.dimension == 1 and len(classes) == 2
    limit = half_space_limit if is_cutoff else any_rule_limit
    parts = zip(gaussian.per_class.tolist(), worst.per_class.tolist(), classes.moments, strict=True)
    per_class = (Figure(normal, most, limit(most, own, confidence)) for normal, most, own in parts)
    total = None if classes.counts is None else worst.limit(confidence)
    return RuleErrors(name, Figure(gaussian.value, worst.upper, total), tuple(per_class))
