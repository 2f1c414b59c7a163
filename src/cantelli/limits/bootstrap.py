"""The phantom bootstrap: redraw the weights of the rows, with one bad row added to each class.

A worst case hangs on tails that a sample tends to miss, so an ordinary bootstrap is too
sure of itself. The phantom row stands for what was missed.
"""

import math
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Floats, Integers

_BATCH = 4000
# So many groups get weights of their own. The rest are each too slight to matter alone,
# and are drawn as one Gaussian sum, so that the cost does not grow with rows times draws.
_SEPARATE = 400


class Draws(NamedTuple):
    """For each draw and class: the mean of each column, and the class's share of the rows.

    Draw 0 is the sample itself, so that estimates and limits come from one formula.
    """

    means: Floats
    shares: Floats


def phantom_bootstrap(
    columns: Floats,
    phantoms: Floats,
    codes: Integers,
    groups: Integers,
    confidence: float,
    rng: np.random.Generator,
) -> Draws:
    """Give every group, and each class's phantom, a flat Dirichlet weight.

    ``columns`` has a row for each row of data, and ``phantoms`` one for each class.
    """
    classes, width = phantoms.shape
    centers = np.array([columns[codes == code].mean(axis=0) for code in range(classes)])
    cells, size = groups * classes + codes, (groups.max() + 1) * classes
    table = np.empty((size, width + 1))
    table[:, -1] = np.bincount(cells, minlength=size)
    for index, (column, center) in enumerate(zip(columns.T, centers.T, strict=True)):
        table[:, index] = np.bincount(cells, column - center[codes], minlength=size)

    counts = table[:, -1].reshape(-1, classes)
    group_sizes = counts.sum(axis=0) / np.count_nonzero(counts, axis=0)
    phantom_rows = np.column_stack([phantoms - centers, np.ones(classes)])
    draws = _BATCH * math.ceil(0.01 / (1 - confidence))
    sums = _weighted_sums(table.reshape(-1, classes * (width + 1)), draws, rng)
    sums = sums.reshape(draws, classes, width + 1)
    phantom_weights = rng.standard_exponential((draws, classes)) * group_sizes
    sums += phantom_weights[..., None] * phantom_rows

    # Like an exact binomial limit, the shares lean one row away from the commonest class.
    masses = sums[..., -1].copy()
    commonest = counts.sum(axis=0).argmax()
    masses[:, commonest] -= phantom_weights[:, commonest]
    means = centers + sums[..., :-1] / sums[..., -1:]
    masses = np.vstack([counts.sum(axis=0), masses])
    return Draws(np.concatenate([centers[None], means]), masses / masses.sum(axis=1, keepdims=True))


def _weighted_sums(table: Floats, draws: int, rng: np.random.Generator) -> Floats:
    """Sums of the table's rows under independent exponential weights."""
    sums = np.zeros((draws, table.shape[1]))
    if len(table) > _SEPARATE:
        norms = np.sqrt(np.einsum("ij,ij->j", table, table))
        norms[norms == 0] = 1.0
        leverage = np.abs(table / norms).max(axis=1).astype(np.float32)  # ties survive rounding
        separate = np.zeros(len(table), bool)
        separate[np.argsort(leverage, kind="stable")[-_SEPARATE:]] = True
        table, bulk = table[separate], table[~separate] / norms
        variances, axes = np.linalg.eigh(bulk.T @ bulk)
        root = (axes * np.sqrt(variances.clip(0))) @ axes.T
        sums = (bulk.sum(axis=0) + rng.standard_normal(sums.shape) @ root) * norms
    for batch in sums.reshape(-1, _BATCH, table.shape[1]):
        batch += rng.standard_exponential((_BATCH, len(table))) @ table
    return sums
