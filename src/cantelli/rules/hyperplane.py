"""The hyperplanes with the best worst case."""

from collections.abc import Hashable
from typing import Literal

import numpy as np

from cantelli.model.arrays import Floats, rounding
from cantelli.model.checked import as_rate
from cantelli.model.class_moments import ClassMoments, require_class_moments
from cantelli.model.drift import half_space_margin
from cantelli.model.errors import InputError
from cantelli.model.labels import positive_index
from cantelli.model.quadratic import Quadratic
from cantelli.model.rule import Rule, against_zero
from cantelli.rules.linear_scores import safest_scores
from cantelli.solvers.pencil import Pencil, diagonalise

# A cut through the mean of a class without variance could lose it all to ties.
CLEARANCE = 1e-9
# The most of the way between the means that the machine gives up to clear a class's padding.
_MOST_ROOM = 1e-4


def minimax(
    classes: ClassMoments,
    *,
    objective: Literal["largest", "total"] = "largest",
    false_alarm_rate: float | None = None,
    positive: Hashable | None = None,
) -> Rule:
    """The rule with the least worst-case error, or for more than two classes a low one.

    For two classes it is a hyperplane: no other shape does better, unless it is randomised.
    For more it is one linear score a class, found on a smooth stand-in for the worst case, or
    LDA if that has lower pairwise bounds. It is not proved best: check with `worst_case_error`.

    Parameters
    ----------
    objective
        "largest" minimises the larger class error, and ignores the priors: the minimax
        probability machine. "total" minimises the prior-weighted error, and may find that
        always picking the commonest class is best.
    false_alarm_rate, positive
        For two classes: miss the ``positive`` one (by default the second) as seldom as can be,
        while the other's worst case is at most this rate. The moments are taken as exact.
        From rows, use `MinimaxClassifier`, which sets the cut out of sample.

    Examples
    --------
    >>> from cantelli import worst_case_error
    >>> classes = ClassMoments([0, 6], [1, 4])
    >>> worst_case_error(minimax(classes), classes).per_class.round(6)
    array([0.2, 0.2])
    >>> detector = minimax(classes, false_alarm_rate=0.1, positive=1)
    >>> worst_case_error(detector, classes).per_class.round(6)
    array([0.1     , 0.307692])
    """
    require_class_moments(classes)
    if (rate := checked_goal(objective, false_alarm_rate, positive)) is not None:
        return _detector(classes, rate, positive_index(classes.labels, positive))
    if len(classes) > 2:
        return Rule.named_like(classes, safest_scores(classes, total=objective == "total"))
    pencil = diagonalise(*classes.moments)
    if objective == "largest" or pencil.apart:
        return _machine(pencil, classes)
    logit, total = pencil.frontier.least_total(classes.priors)
    score = _cut(pencil, classes, logit) if total < classes.priors.min() else _guess(classes)
    return Rule.named_like(classes, against_zero(score))


def checked_goal(objective: object, false_alarm_rate: object, positive: object) -> float | None:
    """Refuse what names no form of the machine, and return the rate if there is one."""
    if not (isinstance(objective, str) and objective in ("largest", "total")):
        raise InputError(f"objective must be 'largest' or 'total'; got {objective!r}.")
    if false_alarm_rate is None:
        if positive is not None:
            raise InputError("positive= goes with a false_alarm_rate. Give both, or neither.")
        return None
    if objective == "total":
        raise InputError("objective='total' and false_alarm_rate set different goals. Give one.")
    return as_rate(false_alarm_rate, "false_alarm_rate")


def minimax_and_overlap(classes: ClassMoments) -> tuple[Rule, Quadratic]:
    """For two classes, from one diagonalisation: the `minimax` rule, and the overlap score.

    That linear score alone has the same worst-case Bayes error as all the features. It is 0
    midway between the means.
    """
    pencil = diagonalise(*classes.moments)
    gradient = _balanced_cut(pencil, classes, classes.priors).gradient
    overlap = Quadratic.about(classes.means.mean(axis=0), None, gradient, 0.0)
    return _machine(pencil, classes), overlap


def _machine(pencil: Pencil, classes: ClassMoments) -> Rule:
    return Rule.named_like(classes, against_zero(_balanced_cut(pencil, classes, np.full(2, 0.5))))


def _balanced_cut(pencil: Pencil, classes: ClassMoments, priors: Floats) -> Quadratic:
    # At an end one class has no variance along the normal, and what is left must be far
    # below the clearance.
    logit = 0.0 if pencil.apart else float(pencil.frontier.balance(*priors, edge=1e-15))
    return _cut(pencil, classes, logit, most_room=_MOST_ROOM)


def _guess(classes: ClassMoments) -> Quadratic:
    """The score that always picks the commoner class."""
    return Quadratic(None, np.zeros(classes.dimension), np.diff(classes.priors).item())


def _cut(pencil: Pencil, classes: ClassMoments, logit: float, most_room: float = 0.0) -> Quadratic:
    """The score that is 0 on the hyperplane, and rises by 1 from one mean to the other.

    A class that varies along the normal only by its padding, with variance v, errs by about
    ``v / room**2``, and the room costs the other class about ``room``. So it gets ``cbrt(v)``,
    up to ``most_room``. Otherwise equal errors would make it lose as often as the other.
    """
    if not pencil.frontier.gap.any():
        return _guess(classes)
    gradient, share, clearance = _hyperplane(pencil, classes, logit)
    whitenings = [each.whitening for each in classes.moments]
    hidden = [each.padding * np.sum((gradient * each.deviations) ** 2) for each in whitenings]
    first, second = np.cbrt(hidden).clip(max=most_room).clip(min=clearance).tolist()
    share = min(max(share, first), 1 - second)
    return Quadratic.about(classes.means[0], None, gradient, -share)


def _detector(classes: ClassMoments, rate: float, positive: int) -> Rule:
    quiet, margin = classes.moments[1 - positive], half_space_margin(rate)
    pencil = diagonalise(quiet, classes.moments[positive])
    alarm = Quadratic(None, np.zeros(classes.dimension), -1.0)
    if pencil.frontier.gap.any():
        logit = 0.0 if pencil.apart else float(pencil.frontier.keeping(margin))
        gradient, share, clearance = _hyperplane(pencil, classes, logit)
        needed = margin * float(np.linalg.norm(gradient @ quiet.whitening.factor))
        cut = max(needed * (1 + CLEARANCE) + clearance, share * pencil.apart)
        alarm = Quadratic.about(quiet.mean, None, gradient, -cut)
    return Rule.named_like(classes, against_zero(alarm if positive else -alarm))


def _hyperplane(pencil: Pencil, classes: ClassMoments, logit: float) -> tuple[Floats, float, float]:
    """The gradient, the cut's share of the way between the means, and the least safe share."""
    axes, frontier, apart = pencil
    normal, share = (frontier.gap, 0.5) if apart else frontier.cut(logit)
    gradient = normal @ axes
    noise = rounding(classes.dimension) * float((np.abs(classes.means) @ np.abs(gradient)).max())
    return gradient, float(share), min(CLEARANCE + noise, 0.5)
