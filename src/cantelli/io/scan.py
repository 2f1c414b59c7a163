"""One pass over a source, which learns its columns' contents while the rows go to a consumer.

The first chunk settles how the cells are read. Should the whole file call for another reading, as
when decimal commas first appear late, it is read again, so no result rests on the head alone.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from cantelli.io.categories import group_keys
from cantelli.io.cells import Chunk, Decimal, Source
from cantelli.io.contents import Contents, Reading
from cantelli.io.features import most_spellings
from cantelli.io.header import Header
from cantelli.io.labels import Labels, require_filled
from cantelli.io.numbers import Marks
from cantelli.io.progress import Advance
from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError, quoted

MOST_COLUMNS = 100_000
Result = TypeVar("Result")


@dataclass(frozen=True)
class Request:
    """Which columns are wanted for what. Unless ``features`` are named, all others are."""

    label: str | None
    group: str | None = None
    drop: Sequence[str] = ()
    features: Sequence[str] = ()
    decimal: Decimal | None = None
    sheet: str | None = None
    header: bool = True


class Rows(NamedTuple):
    """A chunk as `Contents.add` gives it, with the number of each row's label as it is spelt."""

    numbers: Floats
    spellings: NDArray[np.int16]
    labels: Integers
    groups: NDArray[np.uint64] | None


class Scan:
    def __init__(self, source: Source, request: Request, known: Integers | None = None) -> None:
        """``known`` has the class of each row, for a frame that comes without its labels."""
        names, path = source.names, source.origin.name
        if len(names) > MOST_COLUMNS:
            raise InputError(
                f"{path} has {len(names):,} columns, and a table may have {MOST_COLUMNS:,}. "
                "If the rows are features, transpose it."
            )
        header = Header(names, path)
        self._label, self._group = (
            None if name is None else header[name] for name in (request.label, request.group)
        )
        self._roles = [column for column in (self._label, self._group) if column is not None]
        others = {*self._roles, *(header[name] for name in request.drop)}
        named = dict.fromkeys(header[name] for name in request.features)
        self.columns = [column for column in named or range(len(names)) if column not in others]
        if not any(names[column] for column in self.columns):
            beside = quoted(names[column] for column in sorted(others))
            raise InputError(f"{path} has no feature columns beside {beside}.")
        self._source, self._known, self._chosen = source, known, bool(named)
        self._marks = Marks(request.decimal)

    def run(
        self,
        consume: Callable[[Contents, Iterator[Rows]], Result],
        advance: Advance = lambda share: None,
    ) -> tuple[Contents, Labels, Result]:
        """Each call of ``consume`` starts afresh. ``advance`` is told the shares that are read."""
        reading = Reading(self._marks.given or ".")
        probed: set[Reading] = set()
        finished: set[Reading] = set()
        while True:
            contents, labels = self._start(reading)
            wanted, as_text = [*self.columns, *{*self._roles}], {*self._roles, *reading.text}
            with closing(self._source.chunks(wanted, as_text, reading.mark)) as chunks:
                rows = self._rows(chunks, contents, labels, advance)
                if not (first := list(islice(rows, 1))):
                    raise InputError(f"{self._source.origin.name} has no rows under its header.")
                probed.add(reading)
                if not finished and (reading := contents.implied()) not in probed:
                    continue
                result = consume(contents, chain(first, rows))
            finished.add(contents.reading)
            if (reading := contents.implied()) in finished:
                break
            advance(-1)
        contents.require_numbers()
        if self._source.origin.is_file:
            labels.require_data(contents.stats)
        return contents, labels, result

    def _start(self, reading: Reading) -> tuple[Contents, Labels]:
        source, chosen = self._source, self._chosen
        most = most_spellings(chosen=chosen)
        contents = Contents(
            source, self.columns, reading, self._marks, most_spellings=most, chosen=chosen
        )
        name = "" if self._label is None else source.names[self._label]
        return contents, Labels(self._label, name, source.origin)

    def _rows(
        self,
        chunks: Iterator[Chunk],
        contents: Contents,
        labels: Labels,
        advance: Advance,
    ) -> Iterator[Rows]:
        for chunk in chunks:
            if not len(chunk.lines):
                continue
            codes = labels.read(chunk) if self._known is None else self._known[chunk.lines]
            keys = None
            if self._group is not None:
                words = chunk.words[self._group]
                require_filled(words, chunk.lines, contents.names[self._group], contents.origin)
                keys = group_keys(words)
            numbers, spellings = contents.add(chunk, codes)
            labels.inspect(chunk, codes, numbers)
            yield Rows(numbers, spellings, codes, keys)
            advance(chunk.share)
