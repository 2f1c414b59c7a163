"""Each rule's worst case, as the class means move."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cantelli.decisions.figures import RuleErrors
from cantelli.model.arrays import Floats
from cantelli.model.drift import drift_factor, half_space_bound, half_space_margin

_POINTS = 21
_REACHES = (0.5, 1, 2, 4, 8, 16, 32)


class DriftCurves(NamedTuple):
    """Shifts are in each class's own deviations. The errors are limits, if ``are_limits``."""

    shifts: Floats
    errors: dict[str, Floats]
    guessing_error: float
    are_limits: bool


def drift_curves(
    rules: Mapping[str, Callable[[float], float]], guessing: float, *, are_limits: bool = True
) -> DriftCurves:
    """Far enough to show every rule pass the error of guessing."""
    passed = (far for far in _REACHES if all(at(0.8 * far) > guessing for at in rules.values()))
    shifts = np.linspace(0, next(passed, _REACHES[-1]), _POINTS)
    errors = {name: np.array([at(shift) for shift in shifts]) for name, at in rules.items()}
    return DriftCurves(shifts, errors, guessing, are_limits)


def moment_drift(
    rules: Sequence[RuleErrors[float]], priors: Floats, guessing: float
) -> DriftCurves:
    """The limits of rules that were judged on moments or, without counts, their worst cases."""
    drifted = {rule.name: _drifted(rule, priors) for rule in rules}
    return drift_curves(drifted, guessing, are_limits=rules[0].total.limit is not None)


def _drifted(rule: RuleErrors[float], priors: Floats) -> Callable[[float], float]:
    """Exact for a linear rule of two classes. Others get a factor that holds for every rule."""
    bounds = np.array([each.safest for each in rule.per_class])
    margins = np.array([half_space_margin(each) for each in bounds])
    is_cut = len(priors) == 2 and rule.name != "qda"

    def at(shift: float) -> float:
        moved = half_space_bound(margins, shift) if is_cut else drift_factor(shift) * bounds
        moved = moved.clip(max=1)
        return max(rule.total.safest, min(float(priors @ moved), float(moved.max())))

    return at
