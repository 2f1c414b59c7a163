"""The worst-case Bayes error."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cantelli.bounds.budget import Budget
from cantelli.bounds.drifted_overlap import DriftedOverlap
from cantelli.bounds.many_classes import ManyOverlap
from cantelli.bounds.two_classes import PairOverlap
from cantelli.limits.binomial import check_confidence
from cantelli.limits.summary import any_rule_limit, highest_priors, one_feature_bayes_limit
from cantelli.model.class_moments import ClassMoments, require_class_moments
from cantelli.model.drift import Drift, as_drift, drift_factor
from cantelli.model.labels import guessing_error
from cantelli.proofs.bayes_claim import BayesClaim
from cantelli.proofs.bound import BayesBound
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.drift_certificate import Hinges
from cantelli.proofs.drift_claims import DriftBayesClaim
from cantelli.proofs.overlap_claim import OverlapClaim
from cantelli.proofs.witness import Witness


def worst_case_bayes_error(
    classes: ClassMoments,
    *,
    drift: Drift | None = None,
    tolerance: float = 1e-7,
    time_limit: float | None = None,
    max_steps: int | None = None,
    progress: bool | None = None,
) -> BayesBound[Any, Witness]:
    """The largest Bayes error over all distributions with these moments.

    However the classes are shaped, the randomised ``.rule`` errs no more often than this.
    The witness shapes them so that no rule does better, and ``.overlaps`` says which classes
    it puts on top of each other. For two classes the value is Frigyik and Gupta's lower bound,
    which is exact and holds in any dimension.

    The options are those of `worst_case_error`, and but for ``drift`` matter from three classes
    on. Under drift the rule is one for all the drifted moments, and its risks may be `Hinges`.

    Examples
    --------
    >>> worst_case_bayes_error(ClassMoments([70, 65], [16, 12.25]))
    BayesBound(upper=0.346154)
    >>> classes = ClassMoments([0, 1, 10, 11], [1, 1, 1, 1], labels=["a", "b", "c", "d"])
    >>> bound = worst_case_bayes_error(classes)
    >>> bound, {labels: round(mass, 3) for labels, mass in sorted(bound.overlaps.items())}
    (BayesBound(upper=0.4), {('a', 'b'): 0.2, ('c', 'd'): 0.2})
    """
    require_class_moments(classes)
    budget = Budget(tolerance, time_limit, max_steps, progress)
    classes.require_enough_rows()
    if (drift := as_drift(drift)) is None:
        return _still(classes, budget)
    overlap = DriftedOverlap(classes, budget, drift)
    upper, claim = float(classes.priors @ overlap.per_class), DriftBayesClaim(classes, drift)
    solution = _DriftedSolution(overlap, classes, budget, drift)
    return BayesBound(upper, claim, solution, overlap.per_class, classes)


def _still(classes: ClassMoments, budget: Budget) -> BayesBound[Any, Witness]:
    is_pair = len(classes) == 2
    overlap = (
        PairOverlap(classes.moments, classes.priors) if is_pair else ManyOverlap(classes, budget)
    )
    claim = BayesClaim(classes) if is_pair else OverlapClaim(classes)
    upper = float(classes.priors @ overlap.per_class)
    return BayesBound(upper, claim, _Solution(overlap, classes), overlap.per_class, classes)


@dataclass(frozen=True, eq=False)
class _Solution:
    overlap: PairOverlap | ManyOverlap | DriftedOverlap
    classes: ClassMoments

    def certificate(self) -> tuple[Certificate | Hinges, ...]:
        return self.overlap.certificate()

    risks = certificate

    def witness(self) -> tuple[Witness, ...]:
        return self.overlap.witness()

    def limit(self, confidence: float, fixed_rule: bool) -> float | None:
        check_confidence(confidence)
        classes = self.classes
        if classes.counts is None:
            return None
        if classes.dimension == 1 and len(classes) == 2:
            return one_feature_bayes_limit(classes, confidence)
        pairs = zip(self.overlap.per_class.tolist(), classes.moments, strict=True)
        limits = np.array([any_rule_limit(value, each, confidence) for value, each in pairs])
        priors = highest_priors(classes, confidence)
        return float(min(priors @ limits, guessing_error(priors), 1 - 1 / len(classes)))


@dataclass(frozen=True, eq=False)
class _DriftedSolution(_Solution):
    budget: Budget
    drift: Drift

    @cached_property
    def _undrifted(self) -> BayesBound[Any, Witness]:
        """Solved once, since a solve against the clock does not repeat."""
        return _still(self.classes, self.budget.restarted())

    def limit(self, confidence: float, fixed_rule: bool) -> float | None:
        check_confidence(confidence)
        if self.classes.counts is None:
            return None
        limit = self._undrifted.limit(confidence)
        guess = guessing_error(highest_priors(self.classes, confidence))
        factor = drift_factor(self.drift.shift, self.drift.scale)
        return float(min(limit * factor, guess, 1 - 1 / len(self.classes)))
