"""Labelled rows that can be read many times, one block at a time."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cantelli.model.arrays import Floats, Integers

type Keys = NDArray[np.uint64]

_BATCH_CELLS, _BATCH_ROWS = 2**20, 2**17


class Block(NamedTuple):
    """Consecutive rows, with NaN for a missing number. Readers must not write to them.

    ``codes`` index the table's labels. ``groups`` has the same key for all rows of one group.
    """

    rows: Floats
    codes: Integers
    groups: Keys | None

    def part(self, chosen: slice | Integers) -> Block:
        groups = None if self.groups is None else self.groups[chosen]
        return Block(self.rows[chosen], self.codes[chosen], groups)


class Table(Protocol):
    """Labels are sorted, with a count each. ``notes`` lists each decision taken in reading.

    ``independent`` is the user's assertion that every row is a draw of its own.
    """

    @property
    def features(self) -> tuple[str, ...]: ...
    @property
    def labels(self) -> tuple[Hashable, ...]: ...
    @property
    def counts(self) -> Integers: ...
    @property
    def notes(self) -> tuple[str, ...]: ...
    @property
    def independent(self) -> bool: ...

    def blocks(self) -> Iterator[Block]: ...


@dataclass(frozen=True, eq=False)
class ArrayTable:
    """A table that is already in memory."""

    block: Block
    features: tuple[str, ...]
    labels: tuple[Hashable, ...]
    notes: tuple[str, ...] = ()
    independent: bool = False

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.block.codes)

    def blocks(self) -> Iterator[Block]:
        yield self.block


def read(table: Table) -> Iterator[Block]:
    """One pass, in batches that repay the work on a d x d matrix for each class."""
    width = len(table.features)
    return batches(table, max(min(_BATCH_CELLS // width, _BATCH_ROWS), len(table.labels) * width))


def batches(table: Table, size: int) -> Iterator[Block]:
    """The table cut every ``size`` rows, so that no result depends on how it was stored."""
    waiting: list[Block] = []
    room = size
    for block in table.blocks():
        while len(block.codes) >= room:
            yield joined([*waiting, block.part(slice(room))])
            block, waiting, room = block.part(slice(room, None)), [], size
        if len(block.codes):
            waiting.append(block)
            room -= len(block.codes)
    if waiting:
        yield joined(waiting)


def joined(blocks: list[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    rows, codes, groups = zip(*blocks, strict=True)
    keys = None if groups[0] is None else np.concatenate(groups)
    return Block(np.concatenate(rows), np.concatenate(codes), keys)
