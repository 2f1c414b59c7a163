"""Feature cells as numbers, or a message that names the cell."""

from typing import Literal, NoReturn, TypeAlias

import numpy as np
import pandas as pd

from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError

Decimal: TypeAlias = Literal[".", ","]

NUMBER = r"[-+]?[0-9.,]*[0-9]\.?(?:[eE][-+]?[0-9]+)?"
SPACES = "[ \u00a0\u202f'\u2019]"  # as thousands separators


def as_numbers(cells: pd.DataFrame, decimal: Decimal | None) -> dict[str, Floats]:
    """Return each column as finite numbers. Without ``decimal``, the mark must be beyond doubt."""
    texts = {
        str(name): column.astype("string").str.strip().str.replace("\u2212", "-")
        for name, column in cells.items()
        if column.dtype.kind not in "biuf"
    }
    mark = decimal or (_decimal_mark(cells, texts) if texts else ".")
    numbers = {
        str(name): _parse(texts[name], mark) if name in texts else column.to_numpy(np.float64)
        for name, column in cells.items()
    }
    for name, values in numbers.items():
        if (bad := ~np.isfinite(values)).any():
            _refuse(cells[name][bad])
    return numbers


def _grouped(separator: str) -> str:
    return rf"[+-]?[1-9]\d{{0,2}}(?:{separator}\d{{3}})+"


def _parse(text: pd.Series, mark: Decimal) -> Floats:
    thousands, point = (",", r"\.") if mark == "." else (r"\.", ",")
    separator = f"(?:{thousands}|{SPACES})"
    grouped = text.str.fullmatch(rf"{_grouped(separator)}(?:{point}\d*)?", na=False)
    text = text.mask(grouped, text.str.replace(separator, "", regex=True))
    text = text.mask(text.str.contains(thousands, na=False)).str.replace(",", ".")
    is_number = text.str.fullmatch(
        r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?", na=False
    )
    return np.array(text.where(is_number, "nan").tolist(), dtype=np.float64)


def _decimal_mark(cells: pd.DataFrame, texts: dict[str, pd.Series]) -> Decimal:
    """A comma is the decimal mark if some number needs it to be, and no number has a point."""
    stacked = pd.concat(texts).dropna()
    numbers = stacked[stacked.str.fullmatch(NUMBER)]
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


def _refuse(bad: pd.Series) -> NoReturn:
    cell = bad.iloc[0]
    fault = "is empty" if pd.isna(cell) else f"holds {str(cell)!r}, which is not a finite number"
    others = f" The column has {len(bad)} such cells." if len(bad) > 1 else ""
    raise InputError(
        f"line {bad.index[0]}, column {bad.name!r} {fault}.{others} Fill in a plain number, "
        "remove the line, or leave the column out with --drop."
    )
