"""The phantom bootstrap: redraw the weights of the rows, with one bad row added to each class.

A worst case hangs on tails that a sample tends to miss, so an ordinary bootstrap is too
sure of itself. The phantom row stands for what was missed.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Floats, Integers

# In cross-fitting each row helps to fit the rules that judge the others. That at most doubles
# a variance.
MOST_INFLATION = 2.0
_BATCH = 4000
# So many groups a class get weights of their own. The rest are each too slight to matter
# alone, and are drawn as one Gaussian sum, so that the cost is not rows times draws.
_SEPARATE = 64
# Weights are drawn so many at a time, and stay in cache.
_CELLS = 2**16


class Draws(NamedTuple):
    """Each has an entry for each draw and class.

    Draw 0 is the sample itself, so that estimates and limits come from one formula.

    Attributes
    ----------
    real : the mean of each column over the real rows
    masses : the weight of those rows
    phantom : the weight of a phantom of one row
    """

    real: Floats
    masses: Floats
    phantom: Floats

    def means(self, phantoms: Floats, rows: Floats, columns: slice = slice(None)) -> Floats:
        """The means of some columns, with a phantom in each class that weighs so many ``rows``."""
        weights = self.phantom * rows
        shares = (weights / (self.masses + weights))[..., None]
        means: Floats = (1 - shares) * self.real[..., columns] + shares * phantoms
        return means

    def class_shares(self, sizes: Floats, rng: np.random.Generator) -> Floats:
        """Dirichlet draws of the classes' shares, from these effective counts.

        Like an exact binomial limit, they lean one row away from the commonest class.
        """
        masses = rng.standard_gamma(sizes, self.phantom.shape)
        masses[0] = sizes
        masses += self.phantom * (np.arange(len(sizes)) != sizes.argmax())
        shares: Floats = masses / masses.sum(axis=1, keepdims=True)
        return shares


def phantom_bootstrap(
    columns: Floats,
    codes: Integers,
    groups: Integers,
    counts: Floats,
    confidence: float,
    rng: np.random.Generator,
) -> Draws:
    """Give every group, and each class's phantom, a flat Dirichlet weight.

    Each of the ``columns`` has a value for each entry, which is the sum of ``counts`` rows of
    one class and group.
    """
    totals = np.bincount(codes, counts)
    centers = np.array([np.bincount(codes, column) / totals for column in columns])
    centred = [own - counts * center[codes] for own, center in zip(columns, centers, strict=True)]
    draws, classes = _BATCH * math.ceil(0.01 / (1 - confidence)), len(totals)
    sums = np.zeros((1 + draws, classes, len(columns) + 1))
    sums[0, :, -1] = totals
    for own, table in _tables([*centred, counts], classes, codes, groups):
        drawn = _weighted_sums(
            table.reshape(len(table), -1), _SEPARATE * table.shape[1], draws, rng
        )
        sums[1:, own] += drawn.reshape(draws, *table.shape[1:])

    phantom = np.vstack([np.zeros(classes), rng.standard_exponential((draws, classes))])
    masses = sums[..., -1]
    return Draws(centers.T + sums[..., :-1] / masses[..., None], masses, phantom)


def upper_percentile(values: Floats, confidence: float, inflation: float = 1.0) -> float:
    """The limit from a figure's draws, stretched from their median if its variance is inflated."""
    ordered = np.sort(values[1:])
    median, percentile = ordered[len(ordered) // 2], ordered[int(confidence * len(ordered))]
    return float(max(median + (percentile - median) * math.sqrt(inflation), values[0]))


def _tables(
    columns: list[Floats], classes: int, codes: Integers, groups: Integers
) -> Iterator[tuple[slice, Floats]]:
    """Independent parts of the sample: their classes, and their sums by group and class.

    One table of all classes would be mostly zeros, so only the groups that span classes share one.
    """
    some_class = np.empty(groups.max() + 1, np.intp)
    some_class[groups] = codes
    spanning = (np.bincount(groups, codes != some_class[groups]) > 0)[groups]
    parts = [(slice(code, code + 1), ~spanning & (codes == code)) for code in range(classes)]
    for own, flags in [*parts, (slice(0, classes), spanning)]:
        if len(chosen := np.flatnonzero(flags)):
            renumbered = np.cumsum(np.bincount(groups[chosen]) > 0)[groups[chosen]] - 1
            part = [column[chosen] for column in columns]
            yield own, _table(part, own.stop - own.start, codes[chosen] - own.start, renumbered)


def _table(columns: list[Floats], classes: int, codes: Integers, groups: Integers) -> Floats:
    """The sum of each column, for each group and class."""
    cells, size = groups * classes + codes, (groups.max() + 1) * classes
    table = np.empty((size, len(columns)))
    for index, column in enumerate(columns):
        table[:, index] = np.bincount(cells, column, size)
    return table.reshape(-1, classes, len(columns))


def _weighted_sums(table: Floats, most: int, draws: int, rng: np.random.Generator) -> Floats:
    """Sums of the table's rows under independent exponential weights, ``most`` of them exact."""
    sums = np.zeros((draws, table.shape[1]))
    if len(table) > most:
        norms = np.sqrt(np.einsum("ij,ij->j", table, table))
        norms[norms == 0] = 1.0
        leverage = np.abs(table / norms).max(axis=1).astype(np.float32)  # ties survive rounding
        separate = np.zeros(len(table), bool)
        separate[np.argsort(leverage, kind="stable")[-most:]] = True
        table, bulk = table[separate], table[~separate] / norms
        variances, axes = np.linalg.eigh(bulk.T @ bulk)
        root = (axes * np.sqrt(variances.clip(0))) @ axes.T
        sums = (bulk.sum(axis=0) + rng.standard_normal(sums.shape) @ root) * norms
    for batch in np.array_split(sums, math.ceil(draws * len(table) / _CELLS)):
        batch += rng.standard_exponential((len(batch), len(table))) @ table
    return sums
