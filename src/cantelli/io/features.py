"""Which columns become features, and how."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cantelli.io.categories import as_categories
from cantelli.io.numbers import NUMBER, SPACES, Decimal, as_numbers
from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError, quoted

_MOST_LEVELS = 20
_LEAST_ROWS_A_LEVEL = 5
_MISSING = r"[-.?]*|#.*|<?n/?a>?|nan|none|null"
# A number with a currency, a unit or brackets, which is a measurement unless it has few values.
_QUANTITY = rf"[^\w\s]?\s?{NUMBER}\s?[^\d\s]{{0,5}}"
_IDENTIFIER = re.compile(r"(?:^|[\W_])(?i:id)$|[a-z]I[dD]$|^(?i:index|unnamed: 0.*|\.\.\.1)$")


def as_features(
    cells: pd.DataFrame,
    labels: NDArray[Any],
    decimal: Decimal | None,
    notes: list[str],
    *,
    chosen: bool,
) -> dict[str, Floats]:
    """Numbers stay, text with few levels is one-hot encoded, and other text is left out.

    So is whatever gives the label away. Columns that the user has ``chosen`` never are.
    """
    words = {str(name): column for name, column in cells.items() if not _mostly(column, NUMBER)}
    levels = {name: values for name in words if (values := _levels(words[name], notes)) is not None}
    prose = [name for name in words if name not in levels and not _mostly(words[name], _QUANTITY)]
    numbers = as_numbers(cells.drop(columns=[*levels, *prose]), decimal)

    if prose:
        reason = f"text without 2 to {_MOST_LEVELS} recurring levels"
        if chosen:
            raise InputError(f"{quoted(prose)} can't be a feature: it is {reason}.")
        notes.append(f"Left out as {reason}: {quoted(prose)}.")
    leaks = [name for name, values in numbers.items() if _numbers_rows(name, values)]
    leaks += [name for name, values in levels.items() if _decides(values, labels)]
    if leaks and not chosen:
        notes.append(
            f"Left out as identifiers, which can give the label away: {quoted(leaks)}. Pass a "
            "column of subjects as --group, or list the columns to keep with --features."
        )
        for name in leaks:
            del (numbers if name in numbers else levels)[name]

    if levels:
        notes.append(f"One-hot encoded: {quoted(levels)}. --drop leaves a column out.")
    for name, values in levels.items():
        distinct = np.unique(values)
        for level in distinct[1:] if len(distinct) == 2 else distinct:
            numbers[f"{name}={level}"] = 1.0 * (values == level)
    return numbers


def _mostly(column: pd.Series, pattern: str) -> bool:
    """Whether at least half of the cells that hold anything are of this form."""
    if column.dtype.kind in "biuf":
        return bool(column.notna().any())
    counts = column.value_counts()
    text = counts.index.astype(str).str.strip().str.lower().str.replace("\u2212", "-")
    text = text.str.replace(f"(?<=[0-9]){SPACES}(?=[0-9]{{3}})", "", regex=True)
    present = counts[~text.str.fullmatch(_MISSING)].sum()
    return bool(2 * counts[text.str.fullmatch(pattern)].sum() >= max(present, 1))


def _levels(column: pd.Series, notes: list[str]) -> NDArray[Any] | None:
    """Each row's level, if a few levels recur. An empty cell is a level."""
    most = min(_MOST_LEVELS, column.notna().sum() // _LEAST_ROWS_A_LEVEL)
    if column.nunique() > 10 * most:  # too many even if most are stray spellings
        return None
    values = as_categories(column, notes)
    return values if 2 <= len(np.unique(values)) <= most else None


def _numbers_rows(name: str, values: Floats) -> bool:
    """Whether whole numbers count the rows. Files are often sorted by class, and then they leak."""
    if len(values) < 2 * _LEAST_ROWS_A_LEVEL or (values % 1).any():
        return False
    distinct, steps = len(np.unique(values)), np.diff(values)
    if _IDENTIFIER.search(name):
        return distinct > 2
    without_gaps = np.ptp(values) < 1.1 * distinct
    in_order = max(np.mean(steps > 0), np.mean(steps < 0)) > 0.9
    return bool(distinct > 0.9 * len(values) and (without_gaps or in_order))


def _decides(levels: NDArray[Any], labels: NDArray[Any]) -> bool:
    """Whether each level lies in one class, as subjects or a recoded label do."""
    return bool((pd.Series(labels).groupby(levels).nunique() == 1).all())
