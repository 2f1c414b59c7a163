"""The names of classes and features: finding, checking and matching them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from cantelli.model.errors import InputError, quoted


def column_names(X: Any) -> tuple[str, ...] | None:
    """The column names of a pandas, Polars or Arrow frame; None for an array."""
    names = tuple(getattr(X, "column_names", getattr(X, "columns", ())))
    return names if names and all(isinstance(name, str) for name in names) else None


def feature_names(*arrays: Any) -> tuple[str, ...] | None:
    """The names of the first that has any: a frame's columns, or the index of a pandas Series."""
    for array in arrays:
        if array is None or isinstance(array, (np.ndarray, list, float, int)):
            continue  # the usual inputs, for which small problems can't afford a search
        names = column_names(array) if hasattr(array, "columns") else _index_names(array)
        if names:
            return names
    return None


def by_name(array: Any, features: Sequence[str] | None, what: str, *, square: bool = False) -> Any:
    """A Series or a frame's columns in the order of ``features``; the rows too, if ``square``.

    Without names on both sides, the array is returned as it is.
    """
    if features is None or (names := feature_names(array)) is None:
        return array
    mismatch = f"{what} has other features than expected"
    names = as_names(names, len(names), f"the features of {what}")
    values = np.asarray(array)[..., positions(features, names, mismatch)]
    if square and values.shape == (len(names),) * 2:
        values = values[positions(features, _index_names(array) or names, mismatch)]
    return values


def listed(arrays: Any) -> Sequence[Any]:
    """The items of a list or tuple. Anything else is one item."""
    return arrays if isinstance(arrays, (list, tuple)) else [arrays]


def each_by_name(arrays: Any, features: Sequence[str] | None, what: str, *, square: bool) -> Any:
    """`by_name` for one array, or for each in a list."""
    matched = [by_name(each, features, what, square=square) for each in listed(arrays)]
    return matched if isinstance(arrays, (list, tuple)) else matched[0]


def by_label(array: Any, labels: Sequence[Hashable] | None) -> Any:
    """A Series or frame of one row a class, as a list of rows. Anything else is returned as it is.

    The rows come in the order of ``labels`` if those are its index, and otherwise in their own.
    """
    if not hasattr(array, "iloc"):
        return array
    index = list(array.index)
    rows: Iterable[int] = range(len(index))
    if labels is not None and len(labels) == len(index) == len(set(index) & set(labels)):
        rows = [index.index(label) for label in labels]
    return [array.iloc[row] for row in rows]


def _index_names(array: Any) -> tuple[str, ...] | None:
    names = tuple(array.index) if hasattr(array, "iloc") else ()
    return names if names and all(isinstance(name, str) for name in names) else None


def as_names[Name: Hashable](names: Iterable[Name], count: int, what: str) -> tuple[Name, ...]:
    """Return ``count`` distinct names as plain Python values."""
    if isinstance(names, str) or not np.iterable(names):
        raise InputError(f"{what} must be a list of {count} names; got {names!r}.")
    plain: tuple[Any, ...] = tuple(n.item() if isinstance(n, np.generic) else n for n in names)
    if len(plain) != count:
        raise InputError(f"{what} must have {count} entries; got {len(plain)}.")
    try:
        counts = Counter(plain)
    except TypeError:
        raise InputError(f"{what} must be a flat list of names; got {quoted(plain)}.") from None
    if repeated := [name for name, times in counts.items() if times > 1]:
        raise InputError(f"{what} must be distinct, but {quoted(repeated)} is repeated.")
    return plain


def positions[Name: Hashable](
    names: Sequence[Name], among: Sequence[Name], mismatch: str
) -> list[int]:
    """Where each name stands ``among`` the same names in another order."""
    place = {name: index for index, name in enumerate(among)}
    if place.keys() != set(names):
        first_only = quoted(name for name in names if name not in place)
        second_only = quoted(sorted(place.keys() - set(names), key=place.__getitem__))
        raise InputError(
            f"{mismatch}. Only in the first: {first_only or 'none'}. "
            f"Only in the second: {second_only or 'none'}."
        )
    return [place[name] for name in names]
