"""Several sources as one."""

from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cantelli.io.cells import Chunk, Decimal, Origin, Source, Words
from cantelli.io.header import Header

# Applies a function to each part in turn, and gives the chunks that it yields.
type EachPart = Callable[[Callable[[Source], Iterator[Chunk]]], Iterator[Chunk]]


@dataclass(frozen=True)
class Joined:
    """The same columns of every part, one part below the other. Rows are numbered from 1."""

    names: list[str]
    each_part: EachPart
    origin: Origin
    index_columns: Collection[int] = ()  # as in a Parquet file

    def chunks(
        self, wanted: Sequence[int], as_text: Collection[int], mark: Decimal
    ) -> Generator[Chunk]:
        names = {column: self.names[column] for column in wanted}

        def of_part(source: Source) -> Iterator[Chunk]:
            header = Header(source.names, source.origin.name)
            places = {header.get(name): column for column, name in names.items()}
            own = {place: column for place, column in places.items() if place is not None}
            text = [place for place, column in own.items() if column in as_text]
            absent = names.keys() - own.values()
            for chunk in source.chunks(list(own), text, mark) if own else ():
                words = dict.fromkeys(absent, Words(np.zeros(len(chunk.lines), np.intp), [""]))
                words |= {own[place]: each for place, each in chunk.words.items()}
                yield chunk._replace(parsed=[own[place] for place in chunk.parsed], words=words)

        start = 1
        for chunk in self.each_part(of_part):
            yield chunk._replace(lines=start + np.arange(len(chunk.lines)))
            start += len(chunk.lines)
