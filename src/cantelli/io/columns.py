"""A small table, whole, as columns of text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cantelli.io.cells import Decimal, Origin, Source, Words
from cantelli.io.numbers import Cell, Kind, Marks, kinds_of, not_a_number
from cantelli.io.spelling import fold
from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError

MOST_CELLS = 10**7


@dataclass(frozen=True, eq=False)
class Columns:
    """Each row's line in the file, and the ``cells`` of each named column, "" if empty."""

    origin: Origin
    lines: Integers
    cells: dict[str, NDArray[np.object_]]

    @classmethod
    def of(cls, source: Source) -> Self:
        named = [at for at, name in enumerate(source.names) if name]
        chunks, rows = [], 0
        for chunk in source.chunks(named, named, "."):
            chunks.append(chunk)
            if (rows := rows + len(chunk.lines)) * len(named) > MOST_CELLS:
                raise InputError(
                    f"{source.origin.name} has over {MOST_CELLS:,} cells, too many for a table of "
                    "summaries. `cantelli summarize` makes a summary from rows."
                )
        if not rows:
            raise InputError(f"{source.origin.name} has no rows under its header.")
        cells = {
            source.names[at]: np.concatenate([chunk.words[at].cells for chunk in chunks])
            for at in named
        }
        return cls(source.origin, np.concatenate([chunk.lines for chunk in chunks]), cells)

    def categories(self, name: str, notes: list[str]) -> list[Any]:
        """Text in its commonest spelling; or integers, if all cells are."""
        words = Words.of(self.cells[name])
        values = fold(words.spellings, words.counts.tolist(), name, notes)
        return [values[code] for code in words.codes.tolist()]

    def numbers(self, names: Sequence[str], decimal: Decimal | None) -> list[Floats]:
        """NaN for a missing cell; other text is refused. Any column may settle the mark."""
        columns = {name: Words.of(cells) for name, cells in self.cells.items()}
        kinds = {name: kinds_of(words.spellings) for name, words in columns.items()}
        numeric = [
            name for name in kinds if np.isin(kinds[name], (Kind.NUMBER, Kind.MISSING)).all()
        ]
        marks = Marks(decimal)

        @cache
        def values(name: str, mark: Decimal) -> Floats:
            return marks.values(columns[name], kinds[name], mark, name, self.lines)

        for name in numeric:
            values(name, decimal or ".")
        mark, doubt = marks.settle(numeric, self.origin)
        if doubt:
            raise InputError(doubt)
        for name in names:
            unread = ~np.isfinite(values(name, mark)) | (kinds[name] == Kind.FLAG)
            if (strays := (unread & (kinds[name] != Kind.MISSING))[columns[name].codes]).any():
                cell = Cell(self.lines[row := strays.argmax()], name, self.cells[name][row])
                raise not_a_number(cell, int(strays.sum()), self.origin)
        return [values(name, mark)[columns[name].codes] for name in names]
