"""One pass over a source, which learns its columns' contents while the rows go to a consumer.

The first chunk settles how the cells are read. Should the whole file call for another reading, as
when decimal commas first appear late, it is read again, so no result rests on the head alone.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cantelli.io.cells import Chunk, Decimal, NoRowsError, Source, Words
from cantelli.io.codes import MOST_EXACT, Codes, codes_of
from cantelli.io.contents import Contents, Reading
from cantelli.io.features import most_spellings
from cantelli.io.header import Header
from cantelli.io.labels import Labels, require_filled
from cantelli.io.level_counts import may_be_codes
from cantelli.io.numbers import Marks
from cantelli.io.progress import Advance
from cantelli.io.roles import keys_of
from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError, quoted
from cantelli.model.subjects import names_subjects

MOST_COLUMNS = 100_000


@dataclass(frozen=True)
class Request:
    """Which columns are wanted for what. Unless ``features`` are named, all others are.

    ``codes`` asks for the codes of the columns that may name subjects or restate the label. With
    ``seek_subjects``, these include columns that are not wanted as features. With ``strays``,
    a stray cell among numbers is left for the caller to refuse.
    """

    label: str | None
    group: str | None = None
    drop: Sequence[str] = ()
    features: Sequence[str] = ()
    decimal: Decimal | None = None
    sheet: str | None = None
    header: bool = True
    codes: bool = False
    seek_subjects: bool = False
    infinite: bool = False
    strays: bool = False


class Rows(NamedTuple):
    """A chunk as `Contents.add` gives it, with the number of each row's label as it is spelt."""

    numbers: Floats
    spellings: NDArray[np.int16]
    labels: Integers
    groups: NDArray[np.uint64] | None
    codes: Floats

    @property
    def values(self) -> Floats:
        """The numbers and then the codes, with a row for each row of the table."""
        return (np.vstack([self.numbers, self.codes]) if len(self.codes) else self.numbers).T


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
        self._infinite, self._strays = request.infinite, request.strays
        self._marks = Marks(request.decimal)

        # A feature that the user has chosen is taken for nothing else.
        self._judged = set(self.columns) if request.codes and not named else set()
        self._named = {column for column in self._judged if names_subjects(names[column])}
        self._unused: list[int] = []
        if request.seek_subjects:
            used = {*self.columns, *self._roles}
            self._unused = [at for at, name in enumerate(names) if name and at not in used]
        self._long_numbers: set[int] = set()
        self.codes = Codes([])

    def run[Result](
        self,
        consume: Callable[[Contents, Iterator[Rows]], Result],
        advance: Advance = lambda share: None,
    ) -> tuple[Contents, Labels, Result]:
        """Each call of ``consume`` starts afresh. ``advance`` is told the shares that are read."""
        if self._named or self._unused:
            self._preview()
        reading = Reading(self._marks.given or ".")
        probed: set[Reading] = set()
        finished: set[Reading] = set()
        while True:
            contents, labels = self._start(reading)
            wanted = [*self.columns, *{*self._roles}, *self._unused]
            as_text = {*self._roles, *reading.text, *self._long_numbers}
            with closing(self._source.chunks(wanted, as_text, reading.mark)) as chunks:
                rows = self._rows(chunks, contents, labels, advance)
                if not (first := list(islice(rows, 1))):
                    raise NoRowsError(f"{self._source.origin.name} has no rows under its header.")
                probed.add(reading)
                if not finished and (reading := contents.implied()) not in probed:
                    continue
                result = consume(contents, chain(first, rows))
            finished.add(contents.reading)
            if (reading := contents.implied()) in finished:
                break
            advance(-1)
        contents.finish()
        if not self._strays and (faulty := contents.with_strays()):
            raise contents.stray_error(faulty[0])
        if self._source.origin.is_file:
            labels.require_data(contents.stats)
        labels.require_no_gaps()
        return contents, labels, result

    def _preview(self) -> None:
        """See in the first rows which unused columns may name subjects, to read no others."""
        names = self._source.names
        codes = Codes([*self._named, *self._unused])
        label = [] if self._label is None else [self._label]
        with closing(self._source.chunks([*codes.columns, *label], label, ".")) as chunks:
            chunk = next((each for each in chunks if len(each.lines)), None)
        if chunk is None:
            return
        values = codes.add(chunk)
        possible = np.array([names_subjects(names[column]) for column in codes.columns])
        if self._known is not None:
            possible |= may_be_codes(values.T, self._known[chunk.lines])
        elif self._label is not None:
            possible |= may_be_codes(values.T, Words.of(codes_of(chunk.words[self._label])).codes)
        kept = set(np.compress(possible, codes.columns).tolist())
        self._unused = [column for column in self._unused if column in kept]
        # As floats, long serial numbers would run together.
        too_long = (np.abs(values) >= MOST_EXACT).any(axis=1)
        self._long_numbers = kept.intersection(np.compress(too_long, codes.columns).tolist())

    def _start(self, reading: Reading) -> tuple[Contents, Labels]:
        source, chosen = self._source, self._chosen
        most = most_spellings(chosen=chosen)
        contents = Contents(
            source,
            self.columns,
            reading,
            self._marks,
            most_spellings=most,
            chosen=chosen,
            infinite=self._infinite,
        )
        coded = self._judged & (self._named | reading.text | reading.identifiers)
        self.codes = Codes(sorted([*coded, *self._unused]))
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
                keys = keys_of(codes_of(words))
            used = chunk.without(set(self._unused)) if self._unused else chunk
            numbers, spellings = contents.add(used)
            labels.inspect(used, codes, numbers)
            yield Rows(numbers, spellings, codes, keys, self.codes.add(chunk))
            advance(chunk.share)
