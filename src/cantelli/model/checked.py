"""Turning what callers pass into checked numbers and arrays."""

import math
import numbers
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError
from cantelli.model.names import by_name, column_names, positions

LEAST_RATE = 1e-100
_FRAME_CELLS = 2**20


def float_or_nan(value: Any) -> float:
    """One real number as a float. Anything else is NaN, which lies in no range."""
    try:
        return float(value) if isinstance(value, numbers.Real) else math.nan
    except OverflowError:
        return math.nan


def as_count(count: object, what: str) -> int:
    if not ((number := float_or_nan(count)).is_integer() and number >= 1):
        raise InputError(f"{what} must be a whole number of rows, 1 or more; got {count!r}.")
    return int(number)


def as_rate(rate: object, name: str) -> float:
    if not 0 < (number := float_or_nan(rate)) < 1:
        raise InputError(
            f"{name} must be a fraction between 0 and 1, such as 0.01 for 1%; got {rate!r}."
        )
    if number < LEAST_RATE:
        raise InputError(f"{name} must be at least {LEAST_RATE:g}; got {rate!r}.")
    return number


def as_floats(values: ArrayLike, what: str, *, ndim: int = 0) -> Floats:
    """Return a finite, read-only copy of ``values`` with at least ``ndim`` dimensions."""
    array = np.array(as_reals(values, what), ndmin=ndim, order="C")
    if (index := _first_non_finite(array)) is not None:
        where = f" at index {', '.join(map(str, index))}" if index else ""
        raise InputError(f"{what} must be finite, but holds {array[index]}{where}.")
    array.setflags(write=False)
    return array


def as_rows(X: ArrayLike, *, width: int | None = None, gaps: bool = False) -> Floats:
    """Return ``X`` as a finite matrix, without copying it. A flat array is one feature.

    With ``gaps``, it may hold NaN.
    """
    rows = as_reals(X, "X")
    if rows.ndim < 2:
        rows = rows.reshape((-1, 1) if width in (None, 1) else (1, -1))
    if rows.ndim != 2 or not rows.shape[1] or width not in (None, rows.shape[1]):
        raise InputError(
            f"X must have shape (rows, {width or 'features'}); got shape {np.shape(X)}."
        )
    if (index := _first_non_finite(rows, gaps)) is not None:
        row, column = index
        names = column_names(X)
        raise InputError(
            f"X holds {rows[index]} in row {row}, feature {names[column] if names else column!r}. "
            "NaN and infinity have no moments: drop or fill such cells."
        )
    return rows


def rows_by_name(X: ArrayLike, dimension: int, features: Sequence[str] | None) -> Floats:
    """Checked rows, with a frame's columns or one row's Series in the order of ``features``."""
    names = column_names(X)
    if not names and dimension > 1:  # with one feature, a Series is a column of rows
        X = by_name(X, features, "X")
    if not (names and features):
        return as_rows(X, width=dimension)
    return as_rows(X)[:, positions(features, names, "the rule and X have different features")]


def as_table(X: ArrayLike) -> Any:
    """``X`` itself if it is a frame or matrix for `row_blocks` to convert, else checked rows."""
    is_matrix = (isinstance(X, np.ndarray) or hasattr(X, "columns")) and len(np.shape(X)) == 2
    return X if is_matrix and np.shape(X)[1] else as_rows(X)


def row_blocks(X: Any, step: int) -> Iterator[tuple[int, Floats]]:
    """The first row's number and the floats of each block. NaN and infinity pass."""
    # A frame is dear to slice, so several blocks are converted at once.
    stride = step * (1 if isinstance(X, np.ndarray) else _FRAME_CELLS // (step * X.shape[1]) + 1)
    for start in range(0, X.shape[0], stride):
        rows = as_reals(getattr(X, "iloc", X)[start : start + stride], "X")
        yield from ((start + at, rows[at : at + step]) for at in range(0, len(rows), step))


def as_reals(values: ArrayLike, what: str) -> Floats:
    """Return ``values`` as floats, without copying them. NaN and infinity pass."""
    try:
        array = np.asarray(values)
        if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
            raise TypeError("some are masked")
        if hasattr(values, "toarray"):
            raise TypeError("it is sparse, so pass its .toarray()")
        if array.dtype.kind in "cmM":  # NumPy would cast these, and change their meaning
            raise TypeError(f"got {array.dtype}")
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        for name in column_names(values) or ():
            as_reals(values[name], f"column {name!r} of {what}")  # type: ignore[index,call-overload]
        raise InputError(
            f"{what} must be a dense array of real numbers, with none missing: {error}."
        ) from None


def _first_non_finite(array: Floats, gaps: bool = False) -> tuple[int, ...] | None:
    finite = ~np.isinf(array) if gaps else np.isfinite(array)
    if np.count_nonzero(finite) == array.size:
        return None
    return tuple(int(index) for index in np.unravel_index(finite.argmin(), array.shape))
