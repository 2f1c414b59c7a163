"""A file as labelled rows: which columns are the label, the groups and the features."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cantelli.io.categories import as_categories, key
from cantelli.io.columns import read_columns as read_columns
from cantelli.io.delimited import read_cells
from cantelli.io.features import as_features
from cantelli.io.frames import Held
from cantelli.io.header import no_such_column
from cantelli.io.numbers import Decimal
from cantelli.io.rows import LabelledRows
from cantelli.model.errors import InputError, quoted
from cantelli.model.table import Block, Table


@contextmanager
def open_table(
    path: Path,
    label: str | None,
    *,
    group: str | None = None,
    drop: Sequence[str] = (),
    features: Sequence[str] = (),
    decimal: Decimal | None = None,
    sheet: str | None = None,
) -> Iterator[Table]:
    """Without a ``label``, all rows are of one class, and ``features`` locate the header."""
    if label is None:
        columns = read_columns(path, features[0], decimal=decimal)
        X = np.column_stack([columns.numbers(name) for name in features])
        rows = LabelledRows(X, np.zeros(len(X), int), tuple(features))
    else:
        rows = read_table(path, label, group=group, drop=drop, features=features, decimal=decimal)
    labels, codes = np.unique(rows.y, return_inverse=True)
    keys = None if rows.groups is None else pd.util.hash_array(rows.groups.astype(object))
    whole = Block(rows.X, codes, keys)
    yield Held(rows.features, tuple(labels.tolist()), np.bincount(codes), rows.notes, whole)


def read_table(
    path: Path,
    label: str,
    *,
    group: str | None = None,
    drop: Sequence[str] = (),
    features: Sequence[str] = (),
    decimal: Decimal | None = None,
) -> LabelledRows:
    """Read a CSV or TSV file. Unless ``features`` are named, all other columns are features."""
    roles = [label] if group is None else [label, group]
    cells = read_cells(path, label, roles, numbers_as_text=decimal == ",")
    columns = cells.columns.tolist()
    if repeated := [name for name, times in Counter(columns).items() if name and times > 1]:
        raise InputError(f"{path} has more than one column named {quoted(repeated)}.")

    def find(name: str) -> str:
        matches = [name] if name in columns else [c for c in columns if key(c) == key(name)]
        if len(matches) != 1:
            raise no_such_column(path, name, columns)
        return str(matches[0])

    roles, notes = [find(name) for name in roles], []
    others = {*roles, *map(find, drop)}
    chosen = [name for name in dict.fromkeys(map(find, features)) or columns if name not in others]
    if "" in chosen:
        if columns[0] or columns.count("") > 1:
            position = columns.index("", 1) + 1
            raise InputError(f"column {position} of {path} has values but no name in the header.")
        chosen.remove("")
        notes.append("The first column has no name, so it was left out as row names.")

    labels, *groups = (_filled(cells[name], notes) for name in roles)
    found = as_features(cells[chosen], labels, decimal, notes, chosen=bool(features))
    if not found:
        raise InputError(
            " ".join([f"{path} has no usable feature beside {quoted(roles)}.", *notes])
        )
    rows = np.column_stack(list(found.values()))
    return LabelledRows(rows, labels, tuple(found), groups[0] if groups else None, tuple(notes))


def _filled(column: pd.Series, notes: list[str]) -> NDArray[Any]:
    values = as_categories(column, notes)
    if (empty := values == "").any():
        raise InputError(
            f"line {column.index[empty.argmax()]} has no value in column {column.name!r}. "
            "Fill it in or, if the line holds units, totals or a note, remove it."
        )
    return values
