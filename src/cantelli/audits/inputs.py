"""Arrays and data frames as a table."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cantelli.audits.scope import require_labels
from cantelli.model.checked import as_rows
from cantelli.model.errors import InputError
from cantelli.model.labels import encode
from cantelli.model.names import as_names, column_names
from cantelli.model.table import ArrayTable, Block, Table


def labelled_table(
    X: Any,
    y: ArrayLike,
    groups: ArrayLike | None,
    features: Iterable[str] | None,
    *,
    for_model: bool = False,
    independent: bool = False,
) -> ArrayTable:
    """A frame's columns are treated as a file's. An array, or renamed columns, go as they are."""
    is_frame = features is None and column_names(X) is not None
    rows = X if is_frame else as_rows(X, gaps=True)
    labels, codes = encode(y, len(rows), "y")
    require_labels(labels, np.bincount(codes))
    name = getattr(y, "name", None)
    if name in (column_names(X) or ()) and np.array_equal(X[name], y):
        raise InputError(f"X still holds the labels, in column {name!r}. Drop it from X.")
    keys = None if groups is None else encode(groups, len(rows), "groups")[1].astype(np.uint64)
    if is_frame:
        from cantelli.io.frames import frame_table  # pandas is slow to load

        return frame_table(
            X, labels, codes, groups=keys, for_model=for_model, independent=independent
        )
    width = rows.shape[1]
    names = [f"x{index}" for index in range(width)] if features is None else features
    names = as_names(names, width, "features")
    return ArrayTable(Block(rows, codes, keys), names, labels, independent=independent)


def rule_columns(X: Any, table: Table) -> tuple[str, ...] | None:
    """All columns of a frame of numbers, so that the fitted rules take X as it is."""
    if (names := column_names(X)) is None:
        return None
    try:
        as_rows(X[:1], gaps=True)
    except InputError:
        return table.features
    return names if set(table.features) <= set(names) else table.features


def as_the_model_sees(X: Any, table: ArrayTable) -> ArrayTable:
    """The table in which to seek copies: a model may know a row by text that was left out."""
    if rule_columns(X, table) in (None, names := column_names(X)):
        return table

    from cantelli.io.frames import cell_hashes

    return replace(table, block=table.block._replace(rows=cell_hashes(X)), features=names or ())
