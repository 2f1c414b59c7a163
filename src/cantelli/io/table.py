"""A file as labelled rows: which columns are the label, the groups and the features."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cantelli.io.delimited import key, no_such_column, read_cells
from cantelli.io.numbers import Decimal, as_numbers
from cantelli.io.rows import LabelledRows
from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError, quoted

_ID_NAME = re.compile(r"(?:^|[\W_])(?i:id|index)$|[a-z]I[dD]$")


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
    if not chosen:
        raise InputError(f"{path} has no feature columns left beside {quoted(roles)}.")

    rows = as_numbers(cells[chosen], decimal)
    # Files are often sorted by class, and then a row number gives the label away.
    counters = [not features and _numbers_rows(*each) for each in zip(chosen, rows.T, strict=True)]
    if any(counters) and not all(counters):
        names = quoted(name for name, counts in zip(chosen, counters, strict=True) if counts)
        notes.append(f"Left out {names}, which only numbers the rows. --features overrides this.")
        chosen = [name for name, counts in zip(chosen, counters, strict=True) if not counts]
        rows = rows[:, np.logical_not(counters)]

    labels, *groups = (_categories(cells[name], notes) for name in roles)
    return LabelledRows(rows, labels, tuple(chosen), groups[0] if groups else None, tuple(notes))


def _numbers_rows(name: str, values: Floats) -> bool:
    """Whether a column is whole, never repeats, and has no gaps or is named as an identifier."""
    if (values % 1).any() or len(np.unique(values)) < len(values):
        return False
    return bool(np.ptp(values) == len(values) - 1 or _ID_NAME.search(name))


def _categories(column: "pd.Series[str]", notes: list[str]) -> NDArray[Any]:
    """Labels or groups. Stray spaces and case don't count, and whole numbers sort as numbers."""
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    spellings = ["" if pd.isna(text) else " ".join(text.split()) for text in distinct]
    if "" in spellings:
        line = column.index[np.argmax(codes == spellings.index(""))]
        raise InputError(
            f"line {line} has no value in column {column.name!r}. If it is a note or a row of "
            "totals, remove it; otherwise it is short of a field."
        )
    if all(re.fullmatch(r"(0|-?[1-9][0-9]{0,14})([.,]0*)?", text) for text in spellings):
        return np.array([int(re.split("[.,]", text)[0]) for text in spellings])[codes]

    commonest: dict[str, str] = {}
    for index in np.argsort(-np.bincount(codes), kind="stable"):
        commonest.setdefault(key(spellings[index]), spellings[index])
    if len(commonest) > 1:  # otherwise the case is all that tells the classes apart
        if changed := sorted(set(spellings) - set(commonest.values())):
            notes.append(f"In {column.name!r}, {quoted(changed)} took the commonest spelling's case.")
        spellings = [commonest[key(text)] for text in spellings]
    return np.array(spellings)[codes]
