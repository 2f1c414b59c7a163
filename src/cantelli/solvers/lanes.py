"""The few operations that let one search run on plain numbers, or on an array of problems.

Arithmetic, comparisons and ``&`` already serve both. NumPy's own functions would too, but
each costs a single problem as much as twenty operations on floats.
"""

import math
from typing import Any

import numpy as np

type Lanes = Any  # a float or a bool for one problem; for many, an array of them
_ARRAY = np.ndarray


def where(condition: Lanes, yes: Any, no: Any) -> Any:
    """Tuples are chosen field by field."""
    if type(condition) is not _ARRAY:
        return yes if condition else no
    if not isinstance(no, tuple):
        return np.where(condition, yes, no)
    fields = [np.where(condition, *pair) for pair in zip(yes, no, strict=True)]
    return tuple.__new__(type(no), fields)


def larger(first: Lanes, second: Lanes) -> Lanes:
    if type(first) is _ARRAY:
        return np.maximum(first, second)
    return second if second > first else first  # thrice as fast as `max`


def smaller(first: Lanes, second: Lanes) -> Lanes:
    return np.minimum(first, second) if type(first) is _ARRAY else min(first, second)


def root(values: Lanes) -> Lanes:
    return np.sqrt(values) if type(values) is _ARRAY else math.sqrt(values)


def some(flags: Lanes) -> Lanes:
    return flags.any() if type(flags) is _ARRAY else flags


def column(values: Lanes) -> Lanes:
    """Each problem's number, set against that problem's row."""
    return values[:, None] if type(values) is _ARRAY else values


def dot(rows: Lanes, weights: Lanes) -> Lanes:
    """The real part of each problem's row times its weights, or times those that all share."""
    if rows.ndim == 1:
        return float(rows.dot(weights).real)
    if weights.ndim == 1:
        return (rows @ weights).real
    return (rows[:, None] @ weights[..., None])[:, 0, 0].real
