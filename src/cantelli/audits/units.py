"""The independent units of an audit's table, if it is short enough to list them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cantelli.audits.folds import require_groups
from cantelli.limits.units.clusters import find_clusters
from cantelli.limits.units.design import Design
from cantelli.model.arrays import Floats, Integers
from cantelli.model.table import Block, Table, read

TREATMENT = "Rows that belong together share a fold, and the limits allow for how alike they are."
# Units are pooled into so many sums a feature, which give its design effect to 9%.
_POOLS = 256


@dataclass(frozen=True, eq=False)
class Units(Design):
    """A table's design, with an entry for each row. If there are ``blocks``, they are the units.

    ``within_blocks`` is then Kish's number of subjects in each class, or else None.
    """

    table: Table
    blocks: int
    within_blocks: Floats | None
    notes: tuple[str, ...]

    @property
    def subjects(self) -> Floats:
        """How many subjects each class has. A picture must not show any one of them."""
        return self.sizes[:-1] if self.within_blocks is None else self.within_blocks

    def entries(self) -> Iterator[tuple[Block, Integers]]:
        """One pass over the table, with the entry of each row."""
        start = 0
        for block in read(self.table):
            yield block, np.arange(start, start := start + len(block.codes))

    def feature_sizes(self, means: Floats, variances: Floats, confidence: float) -> Floats:
        """The effective size for each class and feature: for its mean or its variance, if less."""
        rows = self.rows[:-1, None]
        if not self.is_clustered or self.hides_rho:
            return np.broadcast_to(self.sizes[:-1, None], means.shape)
        classes, width = means.shape
        pools = min(int(self.owners.max()) + 1, _POOLS)
        cells_of = self.codes * pools + self.owners % pools
        scales = 1 / np.sqrt(np.where(variances > 0, variances, np.inf))
        totals, squares = np.zeros((2, classes * pools, width)), np.zeros((2, classes, width))
        for block, entries in self.entries():
            z = (block.rows - means[block.codes]) * scales[block.codes]
            for power, values in enumerate(np.nan_to_num([z, z * z - 1])):
                totals[power] += _sums_by(cells_of[entries], values, classes * pools)
                squares[power] += _sums_by(block.codes, values * values, classes)
        spreads = np.sum(totals.reshape(2, classes, pools, width) ** 2, axis=2)
        effects = np.divide(spreads, squares, out=np.ones_like(spreads), where=squares > 0)
        effects = effects.max(axis=0) * self.few_units(confidence)[:-1, None]
        sizes: Floats = (rows / np.maximum(effects, 1)).clip(self.sizes[:-1, None])
        return sizes


def _sums_by(keys: Integers, values: Floats, size: int) -> Floats:
    """The sum of the rows that have each key."""
    width = values.shape[1]
    cells = keys[:, None] * width + np.arange(width)
    sums = np.bincount(cells.ravel(), values.ravel(), size * width)
    return np.asarray(sums, float).reshape(size, width)


def listed_units(table: Table, seen: Table | None) -> Units:
    """Exact copies are sought in ``seen``, if given."""
    clusters = find_clusters(table, seen)
    codes, owners = clusters.codes, clusters.owners
    if notes := clusters.notes(TREATMENT):
        kind = "group" if clusters.groups else "row"
        if clusters.findings:
            require_groups(table.labels, codes, owners, f"distinct {kind}", clusters.notes("")[0])
        require_groups(table.labels, codes, owners, kind)
    subjects = Design.of_rows(codes, clusters.members).sizes[:-1] if clusters.blocks else None
    return Units(codes, owners, np.ones(len(codes)), table, clusters.blocks, subjects, notes)
