"""How far a distribution may move from its moments, and what that costs in closed form."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.checked import float_or_nan
from cantelli.model.class_moments import ClassMoments
from cantelli.model.errors import InputError
from cantelli.model.moments import Moments

# Past this, squares of whitened lengths lose every digit that a bound rests on.
LARGEST_DRIFT = 1e12
_LEAST_SHIFT = 1e-30  # a smaller one is raised to this, whose square is safe to divide by


@dataclass(frozen=True)
class Drift:
    """Each class's mean may move by ``shift``, and its deviations grow to ``scale`` times.

    Pass it as ``drift=`` to the worst-case functions.

    Parameters
    ----------
    shift : float
        A Mahalanobis distance: so many of the class's own standard deviations, in any direction
        in which it varies.
    scale : float, 1 or more
        The covariance may be any that is at most ``scale**2`` times the given one.

    Examples
    --------
    >>> from cantelli import Moments, Quadratic, worst_case_probability
    >>> worst_case_probability(Quadratic(None, 1, -3), Moments(0, 1), drift=Drift(shift=1))
    Bound(upper=0.2)
    """

    shift: float = 0.0
    scale: float = 1.0

    def __post_init__(self) -> None:
        for name, least, meaning in (
            ("shift", 0, "a distance in standard deviations"),
            ("scale", 1, "how many times the standard deviations may grow"),
        ):
            value = getattr(self, name)
            if not least <= float_or_nan(value) <= LARGEST_DRIFT:
                raise InputError(
                    f"{name} must be {meaning}, from {least} to {LARGEST_DRIFT:g}; got {value!r}."
                )
            object.__setattr__(self, name, float(value))


def as_drift(drift: object) -> Drift | None:
    """None, unless the drift moves something."""
    if not (drift is None or isinstance(drift, Drift)):
        raise InputError(f"drift must be a Drift, such as Drift(shift=0.5); got {drift!r}.")
    if drift is None or (drift.shift, drift.scale) == (0, 1):
        return None
    return Drift(_LEAST_SHIFT, drift.scale) if 0 < drift.shift < _LEAST_SHIFT else drift


def half_space_bound(margin: Any, shift: Any = 0.0, scale: Any = 1.0) -> Any:
    """The exact worst case of a half-space ``margin`` deviations from the mean. It broadcasts.

    >>> half_space_bound(np.array([0.5, 2, 3]), shift=1).tolist()
    [1.0, 0.5, 0.2]
    """
    return 1 / (1 + np.clip((margin - shift) / scale, 0.0, 1e150) ** 2)


def half_space_margin(bound: float) -> float:
    """The margin at which a half-space has this worst case, without drift."""
    return math.sqrt(max(1 - bound, 0.0) / max(bound, 1e-300))


def drift_factor(shift: Any, scale: Any = 1.0) -> Any:
    """The least c such that a drifted moment matrix is at most c times the given one.

    So drift multiplies no worst case, and no certificate's mean, by more. It broadcasts.

    >>> float(drift_factor(1.5))
    4.0
    """
    return ((np.hypot(shift, scale + 1) + np.hypot(shift, scale - 1)) / 2) ** 2


def shortened(move: Floats, radius: float) -> Floats:
    """The point of the ball that is nearest this one."""
    length = math.hypot(*move.tolist())
    return move if length <= radius else move * (radius / length)


def with_moments(classes: ClassMoments, moments: Iterable[Moments]) -> ClassMoments:
    """The same labels and priors, for drifted moments."""
    drifted = copy.copy(classes)
    drifted.moments = tuple(moments)
    for cached in "means", "covariances":
        vars(drifted).pop(cached, None)
    return drifted
