"""Arrays and data frames as a table."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cantelli.audits.scope import require_labels
from cantelli.io.arrays import InputTable, array_names, array_table
from cantelli.limits.units.clusters import refuse_contradiction
from cantelli.model.checked import as_rows
from cantelli.model.errors import InputError
from cantelli.model.labels import encode
from cantelli.model.names import as_names, column_names
from cantelli.model.subjects import index_groups
from cantelli.model.table import Block


def labelled_table(
    X: Any,
    y: ArrayLike,
    groups: ArrayLike | None,
    features: Iterable[str] | None,
    *,
    independent: bool = False,
) -> InputTable:
    """X's columns are treated as a file's. Numbers that ``features`` names go as they are."""
    refuse_contradiction(groups, independent=independent)
    for method in "compute", "collect":  # Dask's and Polars'
        if hasattr(type(X), method):
            raise InputError(f"X is lazy, and an audit needs its rows. Pass X.{method}().")
    notes: list[str] = []
    if groups is None and not independent:
        groups = index_groups(X, notes)
    table = _table(X, y, groups, features, independent=independent)
    return replace(table, notes=(*table.notes, *notes), grouping=(*table.grouping, *notes))


def _table(
    X: Any,
    y: ArrayLike,
    groups: ArrayLike | None,
    features: Iterable[str] | None,
    *,
    independent: bool,
) -> InputTable:
    if np.iterable(features) and not isinstance(features, str):
        features = list(features)
    chosen = _chosen_columns(X, features)
    rows = as_rows(X, gaps=True) if chosen is None else X
    labels, codes = encode(y, len(rows), "y")
    require_labels(labels, np.bincount(codes))
    _refuse_missing_label(labels)
    name = getattr(y, "name", None)
    if name in (column_names(X) or ()) and np.array_equal(X[name], y):
        raise InputError(f"X still holds the labels, in column {name!r}. Drop it from X.")
    keys = None if groups is None else encode(groups, len(rows), "groups")[1].astype(np.uint64)
    if chosen is not None:
        from cantelli.io.frames import frame_table  # pandas is slow to load

        return frame_table(X, labels, codes, groups=keys, features=chosen, independent=independent)
    whole = Block(rows, codes, keys)
    if features is None:
        return array_table(whole, labels, independent=independent)
    names = as_names(features, rows.shape[1], "features")
    return InputTable(whole, names, labels, independent=independent)


def _refuse_missing_label(labels: tuple[Hashable, ...]) -> None:
    """Polars reads a column of numbers and NA as text."""
    if isinstance(labels[0], str) and any(label[:1].isdigit() for label in map(str, labels)):
        from cantelli.io.labels import missing_among_numbers  # pandas is slow to load

        if gaps := missing_among_numbers(list(map(str, labels))):
            raise InputError(
                f"y has {labels[gaps[0]]!r} among numbers, so those labels are missing. Drop those "
                "rows or, if they are a class, give it a number."
            )


def _chosen_columns(X: Any, features: Iterable[str] | None) -> list[str] | None:
    """The columns to read as a file's, [] for all; or None if X is to be taken as numbers."""
    if (names := column_names(X)) is None:
        return None
    if features is None:
        return []
    chosen = list(features) if isinstance(features, list) else []
    if not chosen or not all(name in names for name in chosen):
        return None
    return None if len(chosen) == len(names) and _is_numeric(X) else chosen


def _is_numeric(X: Any) -> bool:
    try:
        as_rows(X, gaps=True)
    except Exception:  # each library has its own error for a type that NumPy lacks
        return False
    return True


def rule_columns(X: Any, table: InputTable) -> tuple[str, ...] | None:
    """The columns that the fitted rules take: all of them, if X holds only numbers.

    None stands for the unnamed columns of an array.
    """
    if (names := column_names(X)) is None:
        every = array_names(len(table.features) + len(table.suspects))
        if table.suspects:
            return every
        return None if table.features == every else table.features
    is_subset = set(table.features) < set(names)
    return names if is_subset and _is_numeric(X[:1]) else table.features


def as_the_model_sees(X: Any, table: InputTable) -> InputTable:
    """The table in which to seek copies: a model may know a row by text that was left out."""
    names = column_names(X)
    if names is None or _is_numeric(X[:1]):
        return table

    from cantelli.io.frames import cell_hashes

    return replace(table, block=table.block._replace(rows=cell_hashes(X)), features=names)
