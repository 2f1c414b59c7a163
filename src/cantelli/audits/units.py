"""Which rows are independent of each other: the units of a table that can be listed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cantelli.audits.copies import components, find_copies, fingerprints
from cantelli.audits.folds import require_groups
from cantelli.audits.scope import read
from cantelli.model.arrays import Floats, Integers
from cantelli.model.table import Block, Table


@dataclass(frozen=True, eq=False)
class Units:
    """A unit is a row with its copies, or a group. It stays in one fold, and counts as one.

    An audit keeps its sums by *entry*: some rows of one class in one unit. Here, one row.

    Attributes
    ----------
    codes, owners, counts : the class, the unit and the number of rows of each entry
    """

    table: Table
    codes: Integers
    owners: Integers
    counts: Floats
    notes: tuple[str, ...]

    def entries(self) -> Iterator[tuple[Block, Integers]]:
        """One pass over the table, with the entry of each row."""
        start = 0
        for block in read(self.table):
            yield block, np.arange(start, start := start + len(block.codes))

    @cached_property
    def members(self) -> list[Integers]:
        return [np.flatnonzero(self.codes == code) for code in range(len(self.table.labels))]

    @cached_property
    def sizes(self) -> Floats:
        """How many independent rows each class is worth, and then the whole sample (Kish)."""
        rows = self.table.counts * 1.0
        sizes: Floats = np.append(rows, rows.sum()) ** 2 / self._squared_sizes()
        return sizes

    @property
    def typical_rows(self) -> Floats:
        """The rows of each class in one unit."""
        units = [np.count_nonzero(np.bincount(self.owners[chosen])) for chosen in self.members]
        return (self.table.counts / units).astype(np.float64)

    def weighted_size(self, priors: Floats) -> float:
        """The number of equal rows of which none weighs less than any unit, under the priors."""
        # A unit's weight adds up over its classes. Each class's mean weight is Kish's.
        weights = np.zeros(self.owners.max() + 1)
        for chosen, weight in zip(self.members, priors / self.sizes[:-1], strict=True):
            weights[np.unique(self.owners[chosen])] += weight
        return float(1 / weights.max())

    def _squared_sizes(self) -> Floats:
        """The sum of the units' squared sizes, within each class and then in all."""
        parts = [*(self.owners[chosen] for chosen in self.members), self.owners]
        return np.array([np.sum(np.bincount(part) ** 2) for part in parts], float)


def listed_units(table: Table) -> Units:
    parts = [(block.codes, fingerprints(block), block.groups) for block in read(table)]
    codes, prints, groups = zip(*parts, strict=True)
    classes, grouped = np.concatenate(codes), groups[0] is not None
    owners, notes = np.arange(len(classes)), []
    if grouped:
        # By first row, so that a file and the same rows in Python are dealt alike.
        _, firsts, places, _ = np.unique_all(np.concatenate(groups))
        owners = np.argsort(np.argsort(firsts))[places]
        require_groups(table.labels, classes, owners, "group")
        notes.append(f"Each of the {len(firsts)} groups stays in one fold, and counts as one.")

    pairs = find_copies(table, np.concatenate(prints))
    if copies := pairs.shape[1]:
        owners = components(owners[pairs], int(owners.max()) + 1)[owners]
        require_groups(table.labels, classes, owners, f"distinct {'group' if grouped else 'row'}")
        notes.append(f"Copied rows ({copies}) share a fold with their original, and count as one.")
    return Units(table, classes, owners, np.ones(len(classes)), tuple(notes))
