"""Feature cells as numbers, or a message that names the cell."""

from typing import Literal, NoReturn, TypeAlias

import numpy as np
import pandas as pd

from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError, quoted

Decimal: TypeAlias = Literal[".", ","]

_TRUTH = {"true": "1", "false": "0"}
_SPACES = "[ \u00a0\u202f'\u2019]"  # as thousands separators


def as_numbers(cells: pd.DataFrame, decimal: Decimal | None) -> Floats:
    """Return the cells as a finite matrix. Without ``decimal``, the mark must be beyond doubt."""
    texts = {
        str(name): column.astype("string").str.strip().str.replace("\u2212", "-")
        for name, column in cells.items()
        if column.dtype.kind not in "biuf"
    }
    if texts:
        mark = decimal or _decimal_mark(cells, texts)
        cells = cells.copy()
        for name, text in texts.items():
            cells[name] = _parse(text, mark)
    values = cells.to_numpy(dtype=np.float64)
    if not np.isfinite(values).all():
        _refuse(cells, texts, ~np.isfinite(values))
    return values


def _grouped(separator: str) -> str:
    return rf"[+-]?[1-9]\d{{0,2}}(?:{separator}\d{{3}})+"


def _parse(text: "pd.Series[str]", mark: Decimal) -> Floats:
    thousands, point = (",", r"\.") if mark == "." else (r"\.", ",")
    separator = f"(?:{thousands}|{_SPACES})"
    grouped = text.str.fullmatch(rf"{_grouped(separator)}(?:{point}\d*)?", na=False)
    text = text.mask(grouped, text.str.replace(separator, "", regex=True))
    text = text.mask(text.str.contains(thousands, na=False)).str.replace(",", ".")
    text = text.str.lower().replace(_TRUTH)
    is_number = text.str.fullmatch(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?", na=False)
    return np.array(text.where(is_number, "nan").tolist(), dtype=np.float64)


def _decimal_mark(cells: pd.DataFrame, texts: dict[str, "pd.Series[str]"]) -> Decimal:
    """A comma is the decimal mark if some number needs it to be, and no number has a point."""
    stacked = pd.concat(texts).dropna()
    numbers = stacked[stacked.str.fullmatch(r"[+-]?[\d.,]*\d(?:[eE][+-]?\d+)?")]
    with_comma = numbers[numbers.str.contains(",")]
    if with_comma.empty:
        return "."
    fractions = cells.select_dtypes("float").to_numpy()
    has_point = numbers.str.contains(".", regex=False).any() or np.any(fractions % 1 > 0)
    may_group = with_comma.str.fullmatch(rf"{_grouped(',')}(?:\.\d*)?")
    if has_point and may_group.all() and with_comma.str.contains(".", regex=False).any():
        return "."
    if not has_point and not may_group.all():
        return ","
    doubtful = with_comma if may_group.all() else with_comma[~may_group]
    name, line = doubtful.index[0]
    clash = "other numbers have a point" if has_point else "the comma may mark thousands"
    raise InputError(
        f"line {line}, column {name!r} holds {doubtful.iloc[0]!r}, but {clash}. "
        "Say which is the decimal mark, with --decimal . or --decimal ,"
    )


def _refuse(cells: pd.DataFrame, texts: dict[str, "pd.Series[str]"], bad: np.ndarray) -> NoReturn:
    if no_numbers := cells.columns[bad.all(axis=0)].tolist():
        raise InputError(
            f"features must be numbers, and there are none in {quoted(no_numbers)}. "
            "Code such columns as numbers, or leave each out with --drop."
        )
    row, column = np.argwhere(bad)[0]
    name, line = cells.columns[column], cells.index[row]
    cell = (texts[name] if name in texts else cells[name]).iloc[row]
    fault = "is empty" if pd.isna(cell) else f"holds {str(cell)!r}, which is not a finite number"
    others = f" {bad.sum() - 1} more cells hold no number." if bad.sum() > 1 else ""
    raise InputError(
        f"line {line}, column {name!r} {fault}.{others} Fill in the "
        "value, remove the line, or leave the column out with --drop."
    )
