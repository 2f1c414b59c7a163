"""Turning the numbers that callers pass into exact ones, and noting which were rounded."""

import math
import numbers
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from cantelli.model.arrays import EPS
from cantelli.model.errors import InputError
from cantelli.model.polynomial import Number, nearest_float

type Real = Fraction | Decimal | float | np.integer[Any] | np.floating[Any]
type Support = tuple[Real | None, Real | None] | None

# The exact recurrence grows with about the fourth power of the order.
MOST_ORDER = 100


def as_number(value: Any, what: str) -> Number:
    """A finite int, float or Fraction with exactly this value."""
    if isinstance(value, np.ndarray) and not value.ndim:
        return as_number(value[()], what)
    if isinstance(value, float):
        if math.isfinite(value):
            return float(value)
    elif isinstance(value, numbers.Integral):
        return int(value)
    elif isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    elif isinstance(value, np.floating | Decimal) and math.isfinite(value):
        return Fraction(*value.as_integer_ratio())  # type: ignore[union-attr]  # NumPy's stub
    raise InputError(f"{what} must be a finite integer, Fraction, Decimal or float; got {value!r}.")


def slop(value: Number) -> float:
    """How far rounding may have moved a number. A float with few digits, such as 2.5, is exact."""
    if isinstance(value, float) and math.isfinite(value) and math.frexp(value)[0] * 2**30 % 1:
        return math.ulp(value)
    return 0.0


def as_moments(moments: Iterable[Real]) -> tuple[list[Number], float]:
    """The moments, and the relative spacing of the coarsest float among them (0 if none)."""
    listed = isinstance(moments, Iterable) and not isinstance(moments, str | Mapping | Set)
    given = list(moments) if listed and getattr(moments, "ndim", 1) == 1 else []
    if not given:
        raise InputError(f"moments must be a list of numbers (m0, m1, ..., mn); got {moments!r}.")
    require_order(len(given) - 1)
    values = [as_number(each, f"moment m{j}") for j, each in enumerate(given)]
    kinds = set(map(type, given[values[0] == 1 :]))  # a total mass of 1.0 is not rounded
    return values, max(map(_spacing, kinds), default=0.0)


def require_order(order: int) -> None:
    if order > MOST_ORDER:
        raise InputError(
            f"moments may go up to order {MOST_ORDER}; got order {order}. "
            "If these are samples, use MomentSequence.from_samples(x, order)."
        )


def as_support(support: Support) -> tuple[Number, Number]:
    """The two ends, of which a missing one is infinite."""
    if support is None:
        return -math.inf, math.inf
    try:
        first, second = support
    except TypeError, ValueError:
        raise InputError(
            f"support must be a pair (low, high), such as (0, None); got {support!r}."
        ) from None
    low, high = _end(first, -math.inf), _end(second, math.inf)
    if not low < high:
        raise InputError(
            f"the support must run from low to high; "
            f"got ({nearest_float(low):g}, {nearest_float(high):g})."
        )
    return low, high


def _end(value: Real | None, infinity: float) -> Number:
    is_open = value is None or (isinstance(value, numbers.Number) and value == infinity)
    return infinity if is_open else as_number(value, "an end of support")


def _spacing(kind: type) -> float:
    if issubclass(kind, float):
        return EPS
    return max(float(np.finfo(kind).eps), EPS) if issubclass(kind, np.floating) else 0.0
