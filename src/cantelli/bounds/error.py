"""The worst-case error of a given rule."""

from dataclasses import dataclass

import numpy as np

from cantelli.bounds.budget import Budget
from cantelli.bounds.drifted_union import DriftedUnion
from cantelli.bounds.union import UnionSolution
from cantelli.limits.summary import highest_priors
from cantelli.model.class_moments import ClassMoments, require_class_moments
from cantelli.model.drift import Drift, as_drift
from cantelli.proofs.bound import ErrorBound
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.drift_claims import DriftErrorClaim
from cantelli.proofs.union_claim import ErrorClaim
from cantelli.proofs.witness import Witness
from cantelli.rules.convert import as_rule


def worst_case_error(
    rule: object,
    classes: ClassMoments,
    *,
    drift: Drift | None = None,
    tolerance: float = 1e-7,
    time_limit: float | None = None,
    max_steps: int | None = None,
    progress: bool | None = None,
) -> ErrorBound:
    """The largest error of a rule over all distributions with these moments.

    Two classes are solved outright. For more, a solver narrows the bracket from `Bound.lower`
    to `Bound.upper`. Stopping it early leaves that wider, and as well proved.

    Parameters
    ----------
    rule : Rule, fitted scikit-learn classifier, or Quadratic
        A `Quadratic` q picks the second class where ``q > 0``.
    classes : ClassMoments
        Taken as exact. For a rule fitted on the same rows, use `audit` or `Bound.limit`.
    drift : Drift, optional
        How far each class may move from its moments. For more than two classes it takes several
        solves, and may leave the bracket open.
    tolerance : the width of the bracket to stop at, as a share of the value
    time_limit : seconds after which no further step begins
    max_steps : a limit whose result, unlike the clock's, repeats
        0 gives the sum of the certificates for each pair of classes.
    progress : whether to report on standard error
        By default long runs do, in a terminal or a notebook.

    Examples
    --------
    >>> from cantelli import Quadratic, rules
    >>> bound = worst_case_error(Quadratic(None, 1, -2), ClassMoments([0, 5], [1, 1]))
    >>> bound, bound.per_class
    (ErrorBound(upper=0.15), array([0.2, 0.1]))

    The middle of three classes can be lost to either side a fifth of the time, but not to both:

    >>> classes = ClassMoments([0, 4, 8], [1, 1, 1])
    >>> bound = worst_case_error(rules.lda(classes), classes)
    >>> bound.confusion[1].round(3), bound.per_class.round(3)
    (array([0.2, 0. , 0.2]), array([0.2 , 0.25, 0.2 ]))
    """
    require_class_moments(classes)
    budget = Budget(tolerance, time_limit, max_steps, progress)
    mistakes, count = as_rule(rule).mistakes(classes), len(classes)
    classes.require_enough_rows()
    drift = as_drift(drift)
    parts = tuple(
        DriftedUnion(each, budget, drift) if drift else UnionSolution(each, budget)
        for each in mistakes
    )
    per_class, confusion = np.array([part.probability for part in parts]), np.zeros((count, count))
    confusion[~np.eye(count, dtype=bool)] = [v for part in parts for v in part.by_rival.values()]
    priors, solution = classes.priors, _ErrorSolution(parts, classes)
    claim = DriftErrorClaim(mistakes, priors, drift) if drift else ErrorClaim(mistakes, priors)
    upper = float(priors @ per_class)
    return ErrorBound(upper, claim, solution, per_class, classes, confusion)


@dataclass(frozen=True, eq=False)
class _ErrorSolution:
    parts: tuple[UnionSolution | DriftedUnion, ...]
    classes: ClassMoments

    def certificate(self) -> tuple[Certificate, ...]:
        return tuple(part.certificate() for part in self.parts)

    def witness(self) -> tuple[Witness, ...]:
        return tuple(part.witness() for part in self.parts)

    def limit(self, confidence: float, fixed_rule: bool) -> float | None:
        if self.classes.counts is None:
            return None
        limits = np.array([part.limit(confidence, fixed_rule) for part in self.parts])
        return min(float(highest_priors(self.classes, confidence) @ limits), float(limits.max()))
