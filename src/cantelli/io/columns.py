"""A small table, whole, for commands that look its columns up by name."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cantelli.io.categories import fold, tidy
from cantelli.io.cells import Decimal, Source, Words
from cantelli.io.header import Header, NoSuchColumnError
from cantelli.io.numbers import read_numbers
from cantelli.io.sources import PathLike, open_file, source_of
from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError

MOST_CELLS = 10**7


class Columns:
    """Names match whatever their case and spaces. ``lines`` has each row's line in the file."""

    def __init__(self, source: Source, decimal: Decimal | None) -> None:
        self._origin, self._decimal, self._all = source.origin, decimal, source.names
        self._header = Header(source.names, source.origin.name)
        cells: dict[int, list[str]] = {at: [] for at, name in enumerate(source.names) if name}
        self.lines: list[int] = []
        for chunk in source.chunks(list(cells), cells, "."):
            self.lines += chunk.lines.tolist()
            if len(self.lines) * len(cells) > MOST_CELLS:
                raise InputError(
                    f"{source.origin.name} has over {MOST_CELLS:,} cells, too many for a table of "
                    "summaries. `cantelli summarize` makes a summary from rows."
                )
            for at, words in chunk.words.items():
                cells[at] += [words.spellings[code] for code in words.codes.tolist()]
        if not self.lines:
            raise InputError(f"{source.origin.name} has no rows under its header.")
        self._words = {source.names[at]: Words.of(np.array(cells[at], object)) for at in cells}
        self.names = tuple(self._words)
        self.notes: list[str] = []

    def find(self, *names: str) -> str | None:
        """The file's spelling of the first of these names that it has."""
        places = map(self._header.get, names)
        return next((self._all[place] for place in places if place is not None), None)

    def numbers(self, name: str) -> Floats:
        """NaN for a missing cell. Other text is refused by line and column."""
        own, lines = self._own(name), np.array(self.lines)
        return read_numbers(self._words, [own], lines, self._decimal, self._origin)[own]

    def categories(self, name: str) -> NDArray[Any]:
        """Text in its commonest case, "" if empty; or integers, if all cells are."""
        words = self._words[own := self._own(name)]
        return np.array(fold(words.spellings, words.counts.tolist(), own, self.notes))[words.codes]

    def text(self, name: str) -> list[str]:
        """The cells as typed but for stray spaces, "" if empty."""
        words = self._words[self._own(name)]
        return [tidy(words.spellings[code]) for code in words.codes.tolist()]

    def _own(self, name: str) -> str:
        return self._all[self._header[name]]


def read_columns(
    path: PathLike,
    name: str,
    *others: str,
    decimal: Decimal | None = None,
    sheet: str | None = None,
) -> Columns:
    """Read the table whose header holds ``name``, or else the first of ``others`` that one does."""
    failures = []
    with open_file(path) as (file, shown):
        for each in (name, *others):
            try:
                source = source_of(file, shown, each, sheet=sheet, decimal=decimal)
                Header(source.names, source.origin.name)[each]
            except NoSuchColumnError as error:
                failures.append(error)
            else:
                return Columns(source, decimal)
    raise failures[0]
