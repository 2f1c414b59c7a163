"""Moment problems on the line as linear programs over a grid of atoms.

Each gives a lower bound on the supremum, which a fine enough grid brings close to it.
"""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog


def _conditions(law, order, grid):
    """The law's first moments, in polynomials that are orthonormal under it."""
    points, weights = law
    center, scale = weights @ points, np.ptp(points)
    own, rows = (np.vander((x - center) / scale, order + 1, True) for x in (points, grid))
    change = np.linalg.inv(np.linalg.qr(own * np.sqrt(weights)[:, None]).R)
    return (rows @ change).T, weights @ own @ change


def maximum(gains, **constraints):
    result = linprog(-gains, **constraints)
    assert result.success, result.message
    return -result.fun


def heaviest(law, order, grid, event):
    """The most mass on the grid's points in ``event``, for a law with these moments."""
    rows, targets = _conditions(law, order, grid)
    sizes = np.abs(rows).max(axis=0)
    return maximum(event / sizes, A_eq=rows / sizes, b_eq=targets)


def worst_bayes_error(laws, orders, priors, grid, supports):
    """One less the least total height of a roof over all the prior-weighted classes."""
    rows, targets = zip(
        *map(_conditions, laws, orders, [grid] * len(laws), strict=True), strict=True
    )
    size, count = len(grid), len(laws)
    roof = sparse.hstack([sparse.eye(size * count), -sparse.vstack([sparse.eye(size)] * count)])
    moments = sparse.block_diag([*map(sparse.coo_array, rows), sparse.coo_array((0, size))])
    limits = [(0, None if low <= x <= high else 0) for low, high in supports for x in grid]
    return 1 + maximum(
        np.repeat([0.0, -1.0], [size * count, size]),
        A_ub=roof,
        b_ub=np.zeros(size * count),
        A_eq=moments,
        b_eq=np.concatenate([p * each for p, each in zip(priors, targets, strict=True)]),
        bounds=limits + [(0, None)] * size,
    )
