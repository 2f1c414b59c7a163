"""Which columns become features, and how."""

import re

import numpy as np
import pandas as pd

from cantelli.io.categories import as_categories
from cantelli.io.numbers import Decimal, as_numbers
from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError, quoted

_MOST_LEVELS = 20
_LEAST_ROWS_A_LEVEL = 5
_MISSING = ["", "-", "?", "#n/a", "n/a", "na", "nan", "null"]
# A number with a currency, a unit or brackets is a measurement, not a category.
_QUANTITY = r"[^\w\s]?\s?[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?\s?[^\d\s]{0,5}"
_IDENTIFIER = re.compile(r"(?:^|[\W_])(?i:id|index)$|[a-z]I[dD]$")


def as_features(
    cells: pd.DataFrame, decimal: Decimal | None, notes: list[str], *, chosen: bool
) -> dict[str, Floats]:
    """Numbers stay, text with few levels is one-hot encoded, and other text is left out.

    Columns that the user has ``chosen`` are used or refused, never left out.
    """
    worded = [str(name) for name, column in cells.items() if _is_text(column)]
    numbers = as_numbers(cells.drop(columns=worded), decimal)
    # Files are often sorted by class, and then a row number gives the label away.
    counters = [name for name, values in numbers.items() if _numbers_rows(name, values)]
    if counters and not chosen and len(counters) < cells.shape[1]:
        notes.append(f"Left out as row numbers: {quoted(counters)}. --features overrides this.")
        numbers = {name: values for name, values in numbers.items() if name not in counters}

    encoded = {name: _one_hot(cells[name], notes) for name in worded}
    if unusable := [name for name, columns in encoded.items() if not columns]:
        reason = f"text without 2 to {_MOST_LEVELS} recurring levels"
        if chosen:
            raise InputError(f"{quoted(unusable)} can't be a feature: it is {reason}.")
        notes.append(f"Left out as {reason}: {quoted(unusable)}.")
    if usable := [name for name, columns in encoded.items() if columns]:
        notes.append(f"One-hot encoded: {quoted(usable)}. --drop leaves a column out.")
    return numbers | {name: values for each in encoded.values() for name, values in each.items()}


def _is_text(column: pd.Series) -> bool:
    """Whether most cells that hold anything hold words."""
    if column.dtype.kind in "biuf":
        return bool(column.isna().all())
    counts = column.value_counts()
    text = counts.index.astype(str).str.strip().str.lower()
    counts, text = counts[~text.isin(_MISSING)], text[~text.isin(_MISSING)]
    numeric = text.str.replace(r"(?<=\d)[\s'\u2019](?=\d{3})", "", regex=True).str.fullmatch(
        _QUANTITY
    )
    return bool(2 * counts[numeric].sum() < max(counts.sum(), 1))


def _numbers_rows(name: str, values: Floats) -> bool:
    """Whether a column is whole, never repeats, and has no gaps or is named as an identifier."""
    if (values % 1).any() or len(np.unique(values)) < len(values):
        return False
    return bool(np.ptp(values) == len(values) - 1 or _IDENTIFIER.search(name))


def _one_hot(column: pd.Series, notes: list[str]) -> dict[str, Floats]:
    """A column for each level, or one for two levels. An empty cell is a level."""
    if column.notna().sum() < 2 * _LEAST_ROWS_A_LEVEL or column.nunique() > 10 * _MOST_LEVELS:
        return {}
    values = as_categories(column, notes)
    levels = np.unique(values)
    if not 2 <= len(levels) <= min(_MOST_LEVELS, column.notna().sum() // _LEAST_ROWS_A_LEVEL):
        return {}
    return {
        f"{column.name}={level}": 1.0 * (values == level)
        for level in levels[int(len(levels) == 2) :]
    }
