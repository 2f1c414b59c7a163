"""The units of a table that is too long to list them, hashed into a fixed number of bins.

A bin holds whole units, so bins are as independent as units are. They are dealt to the folds
and resampled in their place, and memory does not grow with the rows.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

from cantelli.audits.folds import require_groups
from cantelli.audits.units import TREATMENT, Units
from cantelli.limits.units import runs
from cantelli.limits.units.chance import Chance, sampled
from cantelli.limits.units.clusters import Clusters
from cantelli.limits.units.copies import components, find_copies, fingerprints, scrambled
from cantelli.limits.units.near_copies import fine_columns, refuse_near_copies
from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError
from cantelli.model.table import ArrayTable, Block, Keys, Table, joined, read

# So many bins give a variance to 2%. A bin has a cell for each class.
_BINS, _CELLS = 2**13, 2**18
# Copies in different groups are sought among so many distinct rows.
_SEARCHED = 200_000
# If more than this share of those would have a copy in another fold, the table is refused.
_TOLERATED = 0.1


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

    def _squared_sizes(self) -> Floats:
        sums = np.column_stack([self.sketch, self.sketch.sum(axis=1)])
        squares: Floats = np.maximum(np.sum(sums**2, axis=0), self.rows)
        return squares


def hashed_units(
    table: Table, seen: Table | None, file: IO[bytes], rng: np.random.Generator
) -> HashedUnits:
    """Exact copies are sought in ``seen``, if that is how a model sees the same rows."""
    classes, grouped = len(table.labels), next(table.blocks()).groups is not None
    size = min(_BINS, _CELLS // classes)
    blocks, chance = 0, None
    if not table.independent:
        sample, windows = _samples(table, rng)
        if not grouped:
            blocks = _blocks_needed(windows, table.labels)
        if not grouped and not blocks:
            refuse_near_copies(sample.rows[:, fine_columns(sample.rows)], sample.codes)
        if seen is not None:
            sample = _samples(seen, rng)[0]
        chance = Chance(sample, table.counts)

    if chance is not None and blocks:
        binned = _in_blocks(seen or table, chance, blocks)
    else:
        binned = _in_bins(_keys(seen or table, chance, grouped=grouped), size, rng)
    counts, sign_sums = np.zeros((2, size * classes))
    for codes, bins, signs in binned:
        file.write(bins.astype(np.uint16).tobytes())
        cells = bins * classes + codes
        counts += np.bincount(cells, minlength=len(counts))
        sign_sums += np.bincount(cells, signs, len(sign_sums))

    filled = np.flatnonzero(counts)
    codes = filled % classes
    owners = np.unique_inverse(filled // classes if grouped or blocks else filled).inverse_indices
    require_groups(table.labels, codes, owners, "distinct group" if grouped else "distinct row")
    places = (np.cumsum(counts > 0) - 1).reshape(size, classes)
    note = "With so many rows, the folds come from a hash"
    if blocks:
        (note,) = Clusters(codes, owners, owners, blocks=blocks).notes(TREATMENT)
    elif table.independent:
        note += "."
    else:
        note += f", which keeps {'each group' if grouped else 'each row and its copies'} together."
    sketch = sign_sums.reshape(size, classes)
    subjects = table.counts.astype(float) if blocks else None
    return HashedUnits(
        codes, owners, counts[filled], table, blocks, subjects, (note,), file, places, sketch
    )


def _samples(table: Table, rng: np.random.Generator) -> tuple[Block, Block]:
    """From one pass: random rows, and the windows of consecutive rows that show runs."""
    width, random, windows = len(table.features), [], []
    for block, positions in _positioned(table):
        random.append(sampled(block, table.counts, rng))
        window = block.part(
            np.flatnonzero(runs.is_tested(positions, block.codes, table.counts, width))
        )
        windows.append(window._replace(rows=window.rows[:, runs.tested_columns(width)]))
    return joined(random), joined(windows)


def _blocks_needed(windows: Block, labels: tuple[Hashable, ...]) -> int:
    """Copies are left out of the test, since the hash keeps them together wherever they lie."""
    table = ArrayTable(windows, ("",) * windows.rows.shape[1], labels)
    copies = find_copies(table, fingerprints(windows))[1]
    return runs.blocks_needed(np.delete(windows.rows, copies, 0), np.delete(windows.codes, copies))


def _positioned(table: Table) -> Iterator[tuple[Block, Integers]]:
    """One pass, with each row's position in its class."""
    before = np.zeros_like(table.counts)
    for block in read(table):
        yield block, runs.class_positions(block.codes, before)


def _keys(table: Table, chance: Chance | None, *, grouped: bool) -> Iterator[tuple[Integers, Keys]]:
    """Each row's class and key: its group, its values if a repeat is a copy, or its number."""
    linked = leaders = np.empty(0, np.uint64)
    if chance is not None and grouped:
        linked, leaders = _linked_groups(table, chance)
    start = 0
    for block in read(table):
        if block.groups is not None:
            keys, moved = block.groups.copy(), np.isin(block.groups, linked)
            keys[moved] = leaders[linked.searchsorted(keys[moved])]
        else:
            keys = np.arange(start, start := start + len(block.codes), dtype=np.uint64)
            if chance is not None:
                keys = np.where(chance.is_rare(block), fingerprints(block), keys)
        yield block.codes, keys


def _in_bins(
    keyed: Iterable[tuple[Integers, Keys]], size: int, rng: np.random.Generator
) -> Iterator[tuple[Integers, Integers, Floats]]:
    """Each row's class, its bin, and its unit's sign in the sketch."""
    salt = rng.integers(2**64, dtype=np.uint64)
    for codes, keys in keyed:
        hashes = scrambled(keys ^ salt).view(np.int64)
        yield codes, (hashes & 0xFFFFFFFF) * size >> 32, np.copysign(1.0, hashes)


def _in_blocks(
    table: Table, chance: Chance, blocks: int
) -> Iterator[tuple[Integers, Integers, Floats]]:
    """As `_in_bins`, with a bin for each block of consecutive rows."""
    search = _CopySearch(table.counts, chance)
    for block, positions in _positioned(table):
        numbers = runs.block_numbers(positions, table.counts[block.codes], blocks)
        search.add(block, numbers.astype(np.uint64))
        yield block.codes, numbers, np.ones(len(numbers))
    if search.links().shape[1] > _TOLERATED * search.rows:
        raise InputError(
            "neighbouring rows are alike, and many rows also have copies far from them. There are "
            "too many rows to keep both kinds in one fold. Remove the copies."
        )


def _linked_groups(table: Table, chance: Chance) -> tuple[Keys, Keys]:
    """The sorted keys of groups that share a copied row, and the key that stands for each."""
    search = _CopySearch(table.counts, chance)
    for block in read(table):
        assert block.groups is not None
        search.add(block, block.groups)
    linked, links = np.unique_inverse(search.links().ravel())
    _, firsts, places, _ = np.unique_all(components(links.reshape(2, -1), len(linked)))
    if search.is_partial and len(linked) - len(firsts) > _TOLERATED * _SEARCHED / len(table.labels):
        raise InputError(
            "many rows are copies of rows in other groups, and there are too many to keep them "
            "all in one fold. Remove the copies, or give a copy the group of its original."
        )
    return linked, linked[firsts[places]]


class _CopySearch:
    """The groups of a sample of distinct rows, and of all their copies.

    A row and its copies have one hash, and the lowest are kept: about as many of each class.
    """

    def __init__(self, counts: Integers, chance: Chance) -> None:
        self._counts, self._chance = counts.astype(float), chance
        self._ranks, self._groups = np.empty(0), np.empty(0, np.uint64)
        self._ceiling = np.inf

    @property
    def rows(self) -> int:
        return len(self._ranks)

    @property
    def is_partial(self) -> bool:
        return self._ceiling < np.inf

    def add(self, block: Block, groups: Keys) -> None:
        new = scrambled(fingerprints(block)) * self._counts[block.codes]
        chosen = np.flatnonzero(new < self._ceiling)
        chosen = chosen[self._chance.is_rare(block.part(chosen))]
        self._ranks = np.append(self._ranks, new[chosen])
        self._groups = np.append(self._groups, groups[chosen])
        if self.rows > 2 * _SEARCHED:
            self._drop_repeats()
            if self.rows > _SEARCHED:
                self._ceiling = self._ranks[_SEARCHED]
                self._ranks, self._groups = self._ranks[:_SEARCHED], self._groups[:_SEARCHED]

    def links(self) -> Keys:
        """Two rows of groups: the pairs that share a row."""
        self._drop_repeats()
        shared = np.flatnonzero(self._ranks[1:] == self._ranks[:-1])
        return np.array([self._groups[shared], self._groups[shared + 1]])

    def _drop_repeats(self) -> None:
        order = np.lexsort((self._groups, self._ranks))
        ranks, groups = self._ranks[order], self._groups[order]
        fresh = np.ones(len(ranks), bool)
        fresh[1:] = (ranks[1:] != ranks[:-1]) | (groups[1:] != groups[:-1])
        self._ranks, self._groups = ranks[fresh], groups[fresh]
