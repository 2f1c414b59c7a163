"""What the cells of each column have been so far. No finding depends on where chunks end."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cantelli.io.categories import Spellings
from cantelli.io.cells import Chunk, Decimal, Source, Words
from cantelli.io.number_stats import NumberStats
from cantelli.io.numbers import Cell, Kind, Marks, kinds_of, not_a_number
from cantelli.model.arrays import Flags, Floats, Integers
from cantelli.model.errors import InputError
from cantelli.model.subjects import names_subjects

# A date in whole numbers, such as a spreadsheet's 45352, orders the rows as an identifier does.
_IDENTIFIER = re.compile(
    r"(?:^|[\W_])(?i:id|(?<!to.)date|timestamp)$|[a-z]I[dD]$"
    r"|^(?i:index|unnamed: 0.*|\.\.\.1|__index_level_\d+__"
    r"|(?:row|record|sample|case|patient|subject|serial)[ _.]?(?:number|num|no\.?|nr\.?))$"
)
# A cell such as "KX 9350", "A/5 21171" or "136A", which shows the digits around it to be codes.
# Not "below 10", "O.25" or "100K".
_CODE = re.compile(r"(?!.*[a-z]{2})[A-Z](?![.,]\d)[^,]*\d\d.?|\d{3,}-?[A-JLN-Z]")
MOST_LEVELS = 20


def reads_as_numbers(name: str, kinds: Integers) -> bool:
    """Whether a column is to be read as numbers, given its count of each `Kind` of cell.

    One stray word among numbers is a slip. More may be levels, as in 0, 1, 2, 3+, or codes.
    """
    filled = kinds.sum() - kinds[Kind.MISSING]
    if kinds[Kind.FLAG] == filled:
        return True
    if 2 * kinds[Kind.NUMBER] < filled:
        return False
    words = filled - kinds[Kind.NUMBER] - kinds[Kind.FLAG]
    if _IDENTIFIER.search(name):
        return True
    return bool(words == 0 or (words == 1 and not names_subjects(name)))


class Reading(NamedTuple):
    """How to read the cells: the decimal mark, the text columns, and the named identifiers."""

    mark: Decimal
    text: frozenset[int] = frozenset()
    identifiers: frozenset[int] = frozenset()


class Contents:
    """The candidate ``columns`` of a source, under one reading.

    ``numeric`` and ``text`` divide them. A text column keeps its `Spellings` until it has more than
    ``most_spellings``. Columns that the user has ``chosen`` are never taken for identifiers.
    With ``infinite``, an infinity is a number like any other.
    """

    def __init__(
        self,
        source: Source,
        columns: list[int],
        reading: Reading,
        marks: Marks,
        *,
        most_spellings: int,
        chosen: bool,
        infinite: bool = False,
    ) -> None:
        self.origin, self.names = source.origin, source.names
        self.columns, self.reading, self.chosen = columns, reading, chosen
        self.numeric = [column for column in columns if column not in reading.text]
        self.text = [column for column in columns if column in reading.text]
        self.stats = NumberStats(len(self.numeric))
        self.levels = {column: Spellings() for column in self.text}
        self.kinds = np.zeros((len(Kind), len(self.names)), np.intp)
        self._places = np.zeros(len(self.names), np.intp)
        self._places[self.numeric] = np.arange(len(self.numeric))
        self._marks, self._most_spellings = marks, most_spellings
        self._infinite = infinite
        self._index: Collection[int] = getattr(source, "index_columns", ())  # of Parquet
        self._first_strays: dict[int, Cell] = {}
        self._first_flags: dict[int, Cell] = {}
        self._strays: Counter[int] = Counter()

    def add(self, chunk: Chunk) -> tuple[Floats, NDArray[np.int16]]:
        """Give the numeric columns' values and the text columns' spellings, a row a column."""
        rows = len(chunk.lines)
        numbers = chunk.numbers
        if chunk.parsed != self.numeric:
            numbers = np.empty((len(self.numeric), rows))
            numbers[self._places[chunk.parsed]] = chunk.numbers
            for column in chunk.words.keys() & self.numeric:
                numbers[self._places[column]] = self._read(column, chunk)
        missing, infinite = self.stats.add(numbers)
        infinite &= not self._infinite
        gaps = missing[self._places[chunk.parsed]]
        self.kinds[Kind.MISSING, chunk.parsed] += gaps
        self.kinds[Kind.NUMBER, chunk.parsed] += rows - gaps
        for place in np.flatnonzero(infinite).tolist():
            column, beyond = self.numeric[place], np.isinf(numbers[place])
            row = int(beyond.argmax())
            self._stray(column, chunk.lines[row], str(numbers[place, row]), int(beyond.sum()))
        if infinite.any():
            numbers = np.where(np.isinf(numbers), np.nan, numbers)

        codes = np.zeros((len(self.text), rows), np.int16)
        for place, column in enumerate(self.text):
            words = chunk.words[column]
            kinds = self._count(column, words)
            self._note_strays(column, chunk, (kinds != Kind.NUMBER) & (kinds != Kind.MISSING))
            if column in self.levels and len(words.spellings) <= self._most_spellings:
                codes[place] = self.levels[column].add(words)
                if len(self.levels[column]) <= self._most_spellings:
                    continue
            self.levels.pop(column, None)
        return numbers, codes

    def _count(self, column: int, words: Words) -> Integers:
        kinds = kinds_of(words.spellings)
        self.kinds[:, column] += np.bincount(kinds[words.codes], minlength=len(Kind))
        return kinds

    def _read(self, column: int, chunk: Chunk) -> Floats:
        words, name = chunk.words[column], self.names[column]
        kinds = self._count(column, words)
        values = self._marks.values(words, kinds, self.reading.mark, name, chunk.lines)
        self._note_strays(column, chunk, np.isnan(values) & (kinds != Kind.MISSING))
        if column not in self._first_flags and (flags := kinds == Kind.FLAG).any():
            row = int(flags[words.codes].argmax())
            # The parser keeps no flag's case, so all are named alike.
            self._first_flags[column] = Cell(chunk.lines[row], name, words.cell(row).upper())
        return values[words.codes]

    def _note_strays(self, column: int, chunk: Chunk, spellings: Flags) -> None:
        if spellings.any():
            words = chunk.words[column]
            row = int((strays := spellings[words.codes]).argmax())
            self._stray(column, chunk.lines[row], words.cell(row), int(strays.sum()))

    def _stray(self, column: int, line: int, text: str, count: int) -> None:
        cell = Cell(line, self.names[column], text)
        self._first_strays[column] = min(cell, self._first_strays.get(column, cell))
        self._strays[column] += count

    @property
    def filled(self) -> Integers:
        """For each column of the source, the cells that are not missing."""
        filled: Integers = self.kinds.sum(axis=0) - self.kinds[Kind.MISSING]
        return filled

    def mostly(self, *kinds: Kind) -> Flags:
        """For each column of the source, whether half or more of its filled cells are such."""
        mostly: Flags = 2 * self.kinds[list(kinds)].sum(axis=0) >= np.maximum(self.filled, 1)
        return mostly

    def is_named_identifier(self, column: int) -> bool:
        is_named = column in self._index or bool(_IDENTIFIER.search(self.names[column]))
        return is_named and not self.chosen

    def holds_codes(self, column: int) -> bool:
        """Whether a text column's digits are codes, by its name or by its first other cell."""
        is_named = self.is_named_identifier(column) or names_subjects(self.names[column])
        return is_named or bool(_CODE.fullmatch(self._first_strays[column].text.strip()))

    def _holds_levels(self, column: int) -> bool:
        """Whether a text column has few values, of which those that are no numbers recur."""
        if (levels := self.levels.get(column)) is None:
            return False
        values, indices = levels.folded("", [])
        sizes = np.bincount(indices, levels.counts)[indices]
        is_word = ~np.isin(kinds_of(levels.numbers), (Kind.NUMBER, Kind.MISSING))
        return len(values) <= MOST_LEVELS and bool((sizes[is_word] > 1).all())

    def implied(self) -> Reading:
        """The reading that the cells so far call for."""
        # Most columns hold nothing but numbers, and need no closer look.
        doubtful = np.flatnonzero(self.kinds[Kind.NUMBER] < self.filled).tolist()
        text = frozenset(
            column
            for column in doubtful
            if not reads_as_numbers(self.names[column], self.kinds[:, column])
        )
        stats = self.stats
        counts = stats.whole & ((stats.low < 0) | (stats.high > 1))
        identifiers = frozenset(
            column
            for column, may_count in zip(self.numeric, counts.tolist(), strict=True)
            if may_count and column not in text and self.is_named_identifier(column)
        )
        if not self.chosen:
            identifiers |= {*self._index} & {*self.columns}
        return Reading(self._mark(text | identifiers)[0], text, identifiers)

    def _mark(self, ignored: Collection[int]) -> tuple[Decimal, str | None]:
        if self.reading.mark == ".":
            fractional = np.compress(~self.stats.whole, self.numeric).tolist()
            self._marks.saw_points(self.names[each] for each in fractional)
        names = (self.names[each] for each in self.numeric if each not in ignored)
        return self._marks.settle(filter(None, names), self.origin)

    def finish(self) -> None:
        """After the last chunk, refuse a doubtful decimal mark. Flags among numbers are strays."""
        if doubt := self._mark(self.reading.identifiers)[1]:
            raise InputError(doubt)
        for column, cell in self._first_flags.items():
            if self.kinds[Kind.NUMBER, column]:
                self._stray(column, cell.line, cell.text, int(self.kinds[Kind.FLAG, column]))

    def with_strays(self) -> list[int]:
        """The columns of numbers that hold a stray cell, in the order of those cells."""
        strays = self._first_strays.keys() & self.numeric
        measured = self.mostly(Kind.NUMBER)
        for column in self._first_strays.keys() & self.text:
            if measured[column] and not (self.holds_codes(column) or self._holds_levels(column)):
                strays.add(column)
        named = (column for column in strays - self.reading.identifiers if self.names[column])
        return sorted(named, key=lambda column: (self._first_strays[column], column))

    def stray_error(self, column: int) -> InputError:
        otherwise = self.origin.advice(" --drop leaves a column out.", " Or drop the column.")
        cell, count = self._first_strays[column], self._strays[column]
        return not_a_number(cell, count, self.origin, "" if self.chosen else otherwise)
