"""A small table, whole, for commands that look its columns up by name."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cantelli.io.categories import as_categories, key, tidy
from cantelli.io.delimited import read_cells
from cantelli.io.header import no_such_column
from cantelli.io.numbers import Decimal, as_numbers
from cantelli.model.arrays import Floats


class Columns:
    """Names match whatever their case and spaces. ``lines`` has each row's line in the file."""

    def __init__(self, path: Path, name: str, decimal: Decimal | None) -> None:
        self._path, self._decimal = path, decimal
        self._cells = read_cells(path, name, [], numbers_as_text=True)
        self.names: tuple[str, ...] = tuple(self._cells.columns)
        self.lines: list[int] = self._cells.index.tolist()
        self.notes: list[str] = []

    def find(self, *names: str) -> str | None:
        """The file's spelling of the first of these names that it has."""
        return next((own for name in names for own in self.names if key(own) == key(name)), None)

    def numbers(self, name: str) -> Floats:
        """NaN for a missing cell. Other text is refused by line and column."""
        column = self._column(name)
        numbers = np.full(len(column), np.nan)
        found = as_numbers(column.dropna().to_frame(), self._decimal)
        numbers[column.notna().to_numpy()] = found[column.name]
        return numbers

    def categories(self, name: str) -> NDArray[Any]:
        """Text in its commonest case, "" if empty; or integers, if all cells are."""
        return as_categories(self._column(name), self.notes)

    def text(self, name: str) -> list[str]:
        """The cells as typed but for stray spaces, "" if empty."""
        return [tidy(cell) for cell in self._column(name).fillna("")]

    def _column(self, name: str) -> Any:
        if (found := self.find(name)) is None:
            raise no_such_column(self._path, name, list(self.names))
        return self._cells[found]


def read_columns(
    path: Path, name: str, *, decimal: Decimal | None = None, sheet: str | None = None
) -> Columns:
    """Read the table whose header is the row that holds ``name``."""
    return Columns(path, name, decimal)
