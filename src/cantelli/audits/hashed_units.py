"""The units of a table that is too long to list them, hashed into a fixed number of bins.

A bin holds whole units, so bins are as independent as units are. They are dealt to the folds
and resampled in their place, and memory does not grow with the rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

from cantelli.audits.chance import Chance
from cantelli.audits.copies import components, fingerprints, scrambled
from cantelli.audits.folds import require_groups
from cantelli.audits.scope import read
from cantelli.audits.units import Units
from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError
from cantelli.model.table import Block, Keys, Table

# So many bins give a variance to 2%. A bin has a cell for each class.
_BINS, _CELLS = 2**13, 2**18
# Copies in different groups are sought among so many distinct rows.
_SEARCHED = 200_000


@dataclass(frozen=True, eq=False)
class HashedUnits(Units):
    """An entry is the rows of one class in one bin.

    Attributes
    ----------
    bins : a file that holds each row's bin
    places : the entry of each bin and class
    sketch : for each bin and class, a sum to which all rows of a unit add 1, or all -1
        Its square is on average the sum of its units' squared sizes (Alon, Matias, Szegedy).
    """

    bins: IO[bytes]
    places: Integers
    sketch: Floats

    def entries(self) -> Iterator[tuple[Block, Integers]]:
        self.bins.seek(0)
        for block in read(self.table):
            bins = np.frombuffer(self.bins.read(2 * len(block.codes)), np.uint16)
            yield block, self.places.take(bins * np.intp(self.places.shape[1]) + block.codes)

    @property
    def typical_rows(self) -> Floats:
        return (self.table.counts / self.sizes[:-1]).astype(np.float64)

    def _squared_sizes(self) -> Floats:
        sums = np.column_stack([self.sketch, self.sketch.sum(axis=1)])
        rows = self.table.counts
        squares: Floats = np.maximum(np.sum(sums**2, axis=0), np.append(rows, rows.sum()))
        return squares


def hashed_units(table: Table, file: IO[bytes], rng: np.random.Generator) -> HashedUnits:
    """Hash each row's group or, without groups, the row itself if a repeat would be a copy."""
    classes, chance = len(table.labels), Chance(table, rng)
    grouped = next(table.blocks()).groups is not None
    linked, leaders = _linked_groups(table, chance) if grouped else np.empty((2, 0), np.uint64)
    salt, size, start = rng.integers(2**64, dtype=np.uint64), min(_BINS, _CELLS // classes), 0
    counts, sketch = np.zeros((2, size * classes))
    for block in read(table):
        if block.groups is None:
            numbers = np.arange(start, start := start + len(block.codes), dtype=np.uint64)
            keys = np.where(chance.is_rare(block), fingerprints(block), numbers)
        else:
            keys, moved = block.groups.copy(), np.isin(block.groups, linked)
            keys[moved] = leaders[linked.searchsorted(keys[moved])]
        hashes = scrambled(keys ^ salt).view(np.int64)
        bins = (hashes & 0xFFFFFFFF) * size >> 32
        file.write(bins.astype(np.uint16).tobytes())
        cells = bins * classes + block.codes
        counts += np.bincount(cells, minlength=len(counts))
        sketch += np.bincount(cells, np.copysign(1.0, hashes), len(sketch))

    filled = np.flatnonzero(counts)
    codes = filled % classes
    owners = np.unique_inverse(filled // classes if grouped else filled).inverse_indices
    require_groups(table.labels, codes, owners, "distinct group" if grouped else "distinct row")
    places = (np.cumsum(counts > 0) - 1).reshape(size, classes)
    kept = "each group" if grouped else "each row and its copies"
    note = f"With so many rows, the folds come from a hash, which keeps {kept} together."
    return HashedUnits(
        table, codes, owners, counts[filled], (note,), file, places, sketch.reshape(size, classes)
    )


def _linked_groups(table: Table, chance: Chance) -> tuple[Keys, Keys]:
    """The sorted keys of groups that share a copied row, and the key that stands for each."""
    # A row and its copies have one rank, and the lowest are kept: as many of each class.
    ranks, groups, ceiling = np.empty(0), np.empty(0, np.uint64), np.inf
    for block in read(table):
        new = scrambled(fingerprints(block)) * (table.counts * 1.0)[block.codes]
        chosen = np.flatnonzero(new < ceiling)
        chosen = chosen[chance.is_rare(block.part(chosen))]
        assert block.groups is not None
        ranks, groups = np.append(ranks, new[chosen]), np.append(groups, block.groups[chosen])
        if len(ranks) > 2 * _SEARCHED:
            ranks, groups = _distinct(ranks, groups)
            if len(ranks) > _SEARCHED:
                ranks, groups, ceiling = ranks[:_SEARCHED], groups[:_SEARCHED], ranks[_SEARCHED]

    ranks, groups = _distinct(ranks, groups)
    shared = np.flatnonzero(ranks[1:] == ranks[:-1])
    linked, links = np.unique_inverse(np.append(groups[shared], groups[shared + 1]))
    _, firsts, places, _ = np.unique_all(components(links.reshape(2, -1), len(linked)))
    if ceiling < np.inf and len(linked) - len(firsts) > 0.1 * _SEARCHED / len(table.labels):
        raise InputError(
            "many rows are copies of rows in other groups, and there are too many to keep them "
            "all in one fold. Remove the copies, or give a copy the group of its original."
        )
    return linked, linked[firsts[places]]


def _distinct(ranks: Floats, groups: Keys) -> tuple[Floats, Keys]:
    order = np.lexsort((groups, ranks))
    ranks, groups = ranks[order], groups[order]
    fresh = np.ones(len(ranks), bool)
    fresh[1:] = (ranks[1:] != ranks[:-1]) | (groups[1:] != groups[:-1])
    return ranks[fresh], groups[fresh]
