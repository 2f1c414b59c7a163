"""The label column of a table, and the rows that it shows to be no data."""

import re
from typing import Any

import numpy as np

from cantelli.io.categories import Spellings
from cantelli.io.cells import Chunk, Origin, Words
from cantelli.io.number_stats import NumberStats
from cantelli.io.numbers import Kind, kinds_of
from cantelli.io.spelling import key
from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError, counted, quoted

MOST_CLASSES = 1000
_MOST_SPELLINGS = 3 * MOST_CLASSES
# More classes than this, of under two rows each on average, are no classes.
_MOST_TINY_CLASSES = 20
_FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*(?:[eE][-+]?\d+)?")
_TOTAL = re.compile(r".*\b(?:sub)?totals?\b.*|\W*(?:sum|mean|average|summe|gesamt)\W*", re.I)


def require_filled(words: Words, lines: Integers, name: str, origin: Origin) -> None:
    if not all(map(str.strip, words.spellings)):
        empty = np.array([not text.strip() for text in words.spellings])[words.codes]
        raise InputError(
            f"in {origin.name}, {origin.unit} {lines[empty.argmax()]} has no value in column "
            f"{name!r}. Fill it in or, if the {origin.unit} holds units, totals or a note, "
            "remove it."
        )


def require_few_classes(labels: list[Any], rows: int, name: str) -> None:
    if len(labels) > MOST_CLASSES or len(labels) > max(_MOST_TINY_CLASSES, rows / 2):
        continuous = 2 * sum(bool(_FRACTION.fullmatch(str(each))) for each in labels) > len(labels)
        raise InputError(
            f"the label column {name!r} {'is continuous: it ' * continuous}takes {len(labels):,} "
            f"different values in {rows:,} rows, such as {quoted(labels[:4])}. There may be up to "
            f"{MOST_CLASSES:,} classes. If this is a measurement or an identifier, choose another "
            "label column; otherwise merge the rare classes."
        )


def missing_among_numbers(labels: list[str]) -> list[int]:
    """Among numbers, or TRUE and FALSE, a marker such as NA is a missing label. Give its places."""
    kinds = kinds_of(labels)
    others = kinds[kinds != Kind.MISSING]
    if not len(others) or not np.isin(others, (Kind.NUMBER, Kind.FLAG)).all():
        return []
    places: list[int] = np.flatnonzero(kinds == Kind.MISSING).tolist()
    return places


def _is_subtotal(label: str, count: int, rows: int) -> bool:
    """A "total" may be a class beside "partial", but not on a few rows of many."""
    return label in ("subtotal", "sub-total") or (label == "total" and count < min(5, rows / 5))


class Labels(Spellings):
    """With no ``column``, all rows are of one class."""

    def __init__(self, column: int | None, name: str, origin: Origin) -> None:
        super().__init__()
        self.name, self._column, self._origin = name, column, origin
        self._suspects: dict[int, str] = {}  # the first rows of spellings, if they look odd
        self._last_line = 0
        self._first_lines: list[int] = []  # of each spelling
        self._originals: dict[str, Any] = {}

    @property
    def originals(self) -> list[Any]:
        return [self._originals[text] for text in self.numbers]

    def read(self, chunk: Chunk) -> Integers:
        """The number of each row's spelling."""
        if self._column is None:
            return self.add(Words(np.zeros(len(chunk.lines), np.intp), ["0"]))
        words = chunk.words[self._column]
        require_filled(words, chunk.lines, self.name, self._origin)
        codes = self.add(words)
        if len(self) > len(self._first_lines):
            found, rows = np.unique(codes, return_index=True)
            self._first_lines += chunk.lines[rows[found >= len(self._first_lines)]].tolist()
        self._originals.update(zip(words.spellings, words.originals, strict=True))
        if len(self) > _MOST_SPELLINGS:
            require_few_classes(list(self.numbers), sum(self.counts), self.name)
        return codes

    def inspect(self, chunk: Chunk, codes: Integers, numbers: Floats) -> None:
        """Look at each row that is so far alone in its class."""
        self._last_line = chunk.lines[-1]
        if 1 not in self.counts:
            return
        for row in np.flatnonzero(np.equal(self.counts, 1)[codes]).tolist():
            place = self._origin.at(chunk.lines[row])
            cells = (words.cell(row) for words in chunk.words.values())
            if total := next(filter(_TOTAL.fullmatch, cells), None):
                self._suspects[codes[row]] = f"{place} holds {total!r}, so it seems to be totals"
            elif len(numbers) > 1 and np.isnan(numbers[:, row]).all():
                label = list(self.numbers)[codes[row]][:60]
                self._suspects[codes[row]] = f"{place} holds no number, and alone has {label!r}"

    def require_data(self, stats: NumberStats) -> None:
        """Refuse a row of totals, units or notes, which would pass for a class or a case."""
        for text, count in zip(self.numbers, self.counts, strict=True):
            if count > 1 and _is_subtotal(key(text), count, stats.rows):
                raise InputError(
                    f"{count:,} rows of {self._origin.name} have the label {text!r}, so they seem "
                    "to be totals. Remove them or, if they are a class, rename it."
                )
        if self._suspects:
            classes = self.folded(self.name, [])[1]
            sizes = np.bincount(classes, self.counts)[classes]
            for code, fault in self._suspects.items():
                if sizes[code] == 1 < stats.rows:
                    raise InputError(f"{fault}. Remove it if it is not data.")
        if stats.ends_in_totals():
            raise InputError(
                f"{self._origin.at(self._last_line)} holds the totals of the rows above. Remove it."
            )

    def require_no_gaps(self) -> None:
        if gaps := missing_among_numbers(list(self.numbers)):
            place = self._origin.at(self._first_lines[gaps[0]])
            marker = list(self.numbers)[gaps[0]]
            rows = counted(int(np.take(self.counts, gaps).sum()), "row")
            raise InputError(
                f"{place} has {marker!r} in column {self.name!r}, so its label is missing "
                f"({rows} in all). Fill such labels in or remove the rows. If they are a class, "
                "give it a number."
            )
