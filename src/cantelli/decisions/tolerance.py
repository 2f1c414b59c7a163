"""How large a shift of the means a rule can stand."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from cantelli.bounds.error import worst_case_error
from cantelli.decisions.search import last_safe
from cantelli.model.arrays import Floats
from cantelli.model.checked import as_rate
from cantelli.model.class_moments import ClassMoments, require_class_moments
from cantelli.model.drift import LARGEST_DRIFT, Drift, as_drift, half_space_margin
from cantelli.model.errors import InputError
from cantelli.model.rule import Rule
from cantelli.rules.convert import as_rule
from cantelli.solvers.canonical import canonical_form
from cantelli.solvers.drifting import worst_drift


def drift_tolerance(
    rule: object, classes: ClassMoments, max_error: float, *, scale: float = 1.0
) -> float:
    """The largest shift within which the worst-case error is proved to be at most ``max_error``.

    ``worst_case_error(rule, classes, drift=Drift(shift, scale))`` gives the proof. The result is
    infinite if no shift takes the error that high. If the error is higher even without a shift,
    no number would be true, and `InputError` says so.

    Parameters
    ----------
    rule, classes : as for `worst_case_error`
    max_error : a fraction between 0 and 1
    scale : how many times each class's standard deviations may grow meanwhile, as in `Drift`

    Examples
    --------
    >>> from cantelli import Quadratic
    >>> round(drift_tolerance(Quadratic(None, 1, -4), ClassMoments([0, 8], [1, 1]), 0.2), 6)
    2.0
    """
    max_error = as_rate(max_error, "max_error")
    per_class = cache(_worst_cases(as_rule(rule), classes, scale))

    def error(shift: float) -> float:
        return float(classes.priors @ per_class(shift))

    if error(0.0) > max_error:
        raise InputError(
            f"the rule stands no drift: without any shift, its worst-case error is already "
            f"{error(0.0):.6g}, above max_error={max_error:g}. Allow more, or try rules.minimax."
        )
    # Enough shift loses all of a class that can be lost at all.
    if classes.priors @ (per_class(0.0) > 0) <= max_error:
        return math.inf
    # The first guess is exact for one half-space.
    guess = scale * (half_space_margin(error(0.0)) - half_space_margin(max_error))
    safe, unsafe = 0.0, min(max(guess, 1e-3), LARGEST_DRIFT)
    while error(unsafe) <= max_error and unsafe < LARGEST_DRIFT:
        safe, unsafe = unsafe, min(2 * unsafe, LARGEST_DRIFT)
    return last_safe(error, max_error, safe, unsafe, precision=1e-10 if len(classes) == 2 else 1e-4)


def _worst_cases(rule: Rule, classes: ClassMoments, scale: float) -> Callable[[float], Floats]:
    """Each class's worst case, for a shift. Two classes are reduced once for all shifts."""
    require_class_moments(classes)
    if len(classes) > 2:
        return lambda shift: worst_case_error(rule, classes, drift=Drift(shift, scale)).per_class
    regions = [mistake.region(*mistake.rivals) for mistake in rule.mistakes(classes)]
    classes.require_enough_rows()
    forms = [(canonical_form(each, cautious=True), each.strict) for each in regions]

    def per_class(shift: float) -> Floats:
        drift = as_drift(Drift(shift, scale))
        return np.array([worst_drift(form, drift, strict=s).worst.probability for form, s in forms])

    return per_class
