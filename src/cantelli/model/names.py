"""The names of classes and features: finding, checking and matching them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from cantelli.model.errors import InputError, quoted

Name = TypeVar("Name", bound=Hashable)


def column_names(X: Any) -> tuple[str, ...] | None:
    """The column names of a pandas, Polars or Arrow frame; None for an array."""
    names = tuple(getattr(X, "column_names", getattr(X, "columns", ())))
    return names if names and all(isinstance(name, str) for name in names) else None


def as_names(names: Iterable[Name], count: int, what: str) -> tuple[Name, ...]:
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


def positions(names: Sequence[Name], among: Sequence[Name], mismatch: str) -> list[int]:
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
