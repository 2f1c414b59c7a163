"""The independent units of an audit's table, if it is short enough to list them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cantelli.audits.folds import require_groups
from cantelli.limits.units.clusters import find_clusters
from cantelli.limits.units.design import Design
from cantelli.model.arrays import Integers
from cantelli.model.table import Block, Table, read

TREATMENT = "Rows that belong together share a fold, and the limits allow for how alike they are."


@dataclass(frozen=True, eq=False)
class Units(Design):
    """A table's design, with an entry for each row. If there are ``blocks``, they are the units."""

    table: Table
    blocks: int
    notes: tuple[str, ...]

    def entries(self) -> Iterator[tuple[Block, Integers]]:
        """One pass over the table, with the entry of each row."""
        start = 0
        for block in read(self.table):
            yield block, np.arange(start, start := start + len(block.codes))


def listed_units(table: Table, seen: Table | None) -> Units:
    """Exact copies are sought in ``seen``, if given."""
    clusters = find_clusters(table, seen)
    codes, owners = clusters.codes, clusters.owners
    if notes := clusters.notes(TREATMENT):
        kind = "group" if clusters.groups else "row"
        if clusters.findings:
            require_groups(table.labels, codes, owners, f"distinct {kind}", clusters.notes("")[0])
        require_groups(table.labels, codes, owners, kind)
    return Units(codes, owners, np.ones(len(codes)), table, clusters.blocks, notes)
