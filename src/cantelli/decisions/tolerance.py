"""How large a shift of the means a rule can stand."""

import math

from cantelli.bounds.error import worst_case_error
from cantelli.decisions.search import last_safe
from cantelli.model.arrays import as_rate
from cantelli.model.class_moments import ClassMoments
from cantelli.model.drift import LARGEST_DRIFT, Drift
from cantelli.model.errors import InputError
from cantelli.rules.convert import as_rule


def drift_tolerance(
    rule: object, classes: ClassMoments, max_error: float, *, scale: float = 1.0
) -> float:
    """The largest shift within which the worst-case error is proved to be at most ``max_error``.

    The shift is in each class's own standard deviations, as in `Drift`, and so is ``scale``.
    ``worst_case_error(rule, classes, drift=Drift(shift, scale))`` gives the proof. The result is
    infinite if no shift takes the error that high. If the error is higher even without a shift,
    no number would be true, and `InputError` says so.

    Examples
    --------
    >>> from cantelli import Quadratic
    >>> round(drift_tolerance(Quadratic(None, 1, -4), ClassMoments([0, 8], [1, 1]), 0.2), 6)
    2.0
    """
    max_error, rule, seen = as_rate(max_error, "max_error"), as_rule(rule), {}

    def error(shift: float) -> float:
        if shift not in seen:
            seen[shift] = worst_case_error(rule, classes, drift=Drift(shift, scale)).upper
        return seen[shift]

    if error(0.0) > max_error:
        raise InputError(
            f"the rule stands no drift: without any shift, its worst-case error is already "
            f"{error(0.0):.6g}, above max_error={max_error:g}. Allow more, or try rules.minimax."
        )
    safe, unsafe = 0.0, 1.0
    while error(unsafe) <= max_error:
        if unsafe == LARGEST_DRIFT:
            return math.inf
        safe, unsafe = unsafe, min(4 * unsafe, LARGEST_DRIFT)
    return last_safe(error, max_error, safe, unsafe, precision=1e-10 if len(classes) == 2 else 1e-4)
