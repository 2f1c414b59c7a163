"""Serial dependence in the order of the rows, and the blocks that contain it.

Within a class, let ``e[i, j]`` be the rank of row i in feature j, less a smooth trend in i. If
the rows are independent, the products ``s[i, j] = e[i, j] e[i + 1, j]`` are uncorrelated and have
a known mean. With that taken off,

    t = sum(s) / sqrt(sum(s^2))

is about standard normal, whatever the features' tails and correlations. It is computed for each
feature and class, and for their sums.

Sorting independent rows by one column gives a trend to every related column. If that sort key is
among the features, only the order of rows that tie in it is tested, unless most features are
strongly autocorrelated, as when the key is a time or a subject's number.

Dependent rows are cut into a few long blocks, as in the method of batch means.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import ndtri

from cantelli.limits.units.design import FEWEST_UNITS, midranks
from cantelli.model.arrays import Flags, Floats, Integers

# The share of independent samples that the sum of all products may flag, and so may all the rest.
_LEVEL = 0.005
# Dependence is acted on if a feature or a class has this autocorrelation, or a feature has this
# design effect in blocks. The limits have room for less.
_LEAST_AUTOCORRELATION, _LEAST_DESIGN_EFFECT = 0.2, 3.0
# A sort seldom gives most of the other features this autocorrelation.
_BEYOND_A_SORT = 0.5
_TREND_DEGREE = 3
# A smaller class leaves too little beside its trend.
_FEWEST_ROWS = 12
# The choices, from the most. Each is a multiple of the five folds.
_BLOCKS = (20, 10)
# If the typical feature has this autocorrelation, and leaves a class worth fewer rows than this,
# a rule learns each of ten blocks from its neighbours. The rows are then cut into `FEWEST_UNITS`.
_SLOW_AUTOCORRELATION, _SLOW_SIZE = 0.55, 40
# Blocks are long enough if no feature has a larger share of its variance between them.
_MOST_BETWEEN = 0.15
# The test reads about so many cells and at most so many columns, in windows of consecutive rows.
_CELLS, _COLUMNS, _LEAST_ROWS, _WINDOW = 2**16, 256, 256, 16
# Ranks lie within (-1/2, 1/2), so a smaller residual is rounding.
_ROUNDING = 1e-9


class _Residuals(NamedTuple):
    """``e``, and ``s`` less its mean, for one class. Each feature is a row, of variance 1 or 0."""

    values: Floats
    products: Floats


def class_positions(codes: Integers, seen: Integers) -> Integers:
    """How many rows of its class precede each row. ``seen`` counts earlier ones, and is updated."""
    counts = np.bincount(codes, minlength=len(seen))
    order = codes.astype(np.min_scalar_type(len(seen))).argsort(kind="stable")
    positions = np.empty(len(codes), np.intp)
    positions[order] = np.arange(len(codes)) + np.repeat(seen - (counts.cumsum() - counts), counts)
    seen += counts
    return positions


def block_numbers(positions: Integers, class_sizes: Integers | int, blocks: int) -> Integers:
    """Block k holds the k-th stretch of every class, so a file may be sorted by class or not."""
    return (2 * positions + 1) * blocks // (2 * class_sizes)


def tested_columns(width: int) -> Integers:
    return np.arange(0, width, math.ceil(width / _COLUMNS))


def is_tested(positions: Integers, codes: Integers, counts: Integers, width: int) -> Flags:
    """The rows that the test reads: all of a small class, and even windows of a large one."""
    quota = max(_CELLS // (len(counts) * min(max(width, 8), _COLUMNS)), _LEAST_ROWS)
    periods = _WINDOW * np.maximum(counts // quota, 1)
    return np.asarray(positions % periods[codes] < _WINDOW)


def blocks_needed(rows: Floats, codes: Integers) -> int:
    """Into how many blocks to cut rows in this order, or 0 if they seem independent."""
    tested = np.flatnonzero(np.bincount(codes) >= _FEWEST_ROWS)
    ranks = [midranks(rows[codes == code].T) for code in tested]
    ties = [_drop_sort_keys(own) for own in ranks]
    if not ranks or not _is_dependent(ranks, ties):
        return 0
    if _varies_slowly(ranks):
        return FEWEST_UNITS
    long_enough = (each for each in _BLOCKS if _between_blocks(ranks, each)[0] <= _MOST_BETWEEN)
    return next(long_enough, _BLOCKS[-1])


def _varies_slowly(ranks: list[Floats]) -> bool:
    """Judge each class and feature as an AR(1), whose n rows are worth ``n (1 - r) / (1 + r)``.

    Von Neumann's ratio of squared successive differences to squares estimates ``2 (1 - r)``.
    """
    slow = []
    for own in ranks:
        varying = own[own.any(axis=1)]
        steps = np.diff(varying)
        r = 1 - np.vecdot(steps, steps) / np.vecdot(varying, varying) / 2
        sizes = own.shape[1] * (1 - r) / (1 + r)
        slow.append((r > _SLOW_AUTOCORRELATION) & (sizes < _SLOW_SIZE))
    return bool(np.concatenate(slow).mean() >= 0.5)


def _drop_sort_keys(ranks: Floats) -> Integers:
    """Zero the features that the rows seem sorted by. Give the lengths of the ties in them all.

    A key may turn once, as a one-hot level does, or a falling column with its missing values last.
    """
    changes = np.diff(ranks)
    rises, falls = changes > 0, changes < 0
    is_peak = ~(np.logical_or.accumulate(falls, axis=1) & rises).any(axis=1)
    is_trough = ~(np.logical_or.accumulate(rises, axis=1) & falls).any(axis=1)
    is_key = is_peak | is_trough
    ranks[is_key] = 0.0
    ends = 1 + np.flatnonzero(changes[is_key].any(axis=0))
    return np.diff(ends, prepend=0, append=ranks.shape[1])


def _is_dependent(ranks: list[Floats], ties: list[Integers]) -> bool:
    residuals = list(map(_residuals, ranks, ties, strict=True))
    if _is_significant(residuals):
        design_effect = _between_blocks([each.values for each in residuals], _BLOCKS[0])[1]
        by_feature = _autocorrelations(residuals)
        by_class = [each.products.sum() / max(np.sum(each.values**2), 1) for each in residuals]
        strongest = max(*by_feature, *by_class)
        if strongest > _LEAST_AUTOCORRELATION or design_effect > _LEAST_DESIGN_EFFECT:
            return True
    if all(len(lengths) == 1 for lengths in ties):
        return False
    residuals = [_residuals(own, np.array([own.shape[1]])) for own in ranks]
    if not _is_significant(residuals):
        return False
    return bool(np.median(_autocorrelations(residuals)) > _BEYOND_A_SORT)


def _residuals(ranks: Floats, ties: Integers) -> _Residuals:
    """Regress on a polynomial in the position, and on a mean for each run of ties."""
    starts = ties.cumsum() - ties
    polynomials = legvander(np.linspace(-1, 1, ranks.shape[1]), _TREND_DEGREE).T[1:]
    centred = np.vstack([polynomials, ranks])
    centred -= np.repeat(np.add.reduceat(centred, starts, axis=1) / ties, ties, axis=1)
    _, singular, trend = np.linalg.svd(centred[:_TREND_DEGREE], full_matrices=False)
    trend = trend[singular > _ROUNDING]
    e = centred[_TREND_DEGREE:] - centred[_TREND_DEGREE:] @ trend.T @ trend
    deviations = np.sqrt(np.vecdot(e, e) / e.shape[1])
    e /= np.where(deviations > _ROUNDING, deviations, np.inf)[:, None]

    # For the hat matrix H, E[e[i] e[i + 1]] = -v H[i, i + 1] and E[e[i]^2] = v (1 - H[i, i]).
    of_means = np.repeat(1 / ties, ties)
    diagonal = of_means + np.vecdot(trend.T, trend.T)
    beside = of_means[1:] + np.vecdot(trend.T[1:], trend.T[:-1])
    v = e**2 / np.maximum(1 - diagonal, _ROUNDING)
    products = e[:, 1:] * e[:, :-1] + beside * (v[:, 1:] + v[:, :-1]) / 2
    products[:, starts[1:] - 1] = 0.0
    return _Residuals(e, products)


def _autocorrelations(residuals: list[_Residuals]) -> Floats:
    """Of the features that vary, over these classes."""
    products = np.sum([each.products.sum(axis=1) for each in residuals], axis=0)
    squares = np.sum([np.vecdot(each.values, each.values) for each in residuals], axis=0)
    autocorrelations: Floats = products[squares > 0] / squares[squares > 0]
    return autocorrelations


def _is_significant(residuals: list[_Residuals]) -> bool:
    """Whether all the products together show dependence, or those of one class or feature do."""
    sums, squares = np.zeros((2, len(residuals) + 1, len(residuals[0].values) + 1))
    for code, (_, products) in enumerate(residuals):
        with_total = np.vstack([products, products.sum(axis=0)])
        sums[code] = with_total.sum(axis=1)
        squares[code] = np.vecdot(with_total, with_total)
    sums[-1] = sums.sum(axis=0)
    squares[-1] = squares.sum(axis=0)
    levels = np.full(sums.shape, _LEVEL / sums.size)  # Bonferroni's
    levels[-1, -1] = _LEVEL
    return bool((sums > -ndtri(levels) * np.sqrt(squares) + _ROUNDING).any())


def _between_blocks(centred: list[Floats], blocks: int) -> tuple[float, float]:
    """The analysis of variance of each feature by block, within classes.

    Returns the largest share of variance that lies between blocks beyond chance, and the largest
    ratio of the variance between blocks to that by chance.
    """
    between, by_chance, total = np.zeros((3, len(centred[0])))
    for own in centred:
        size = own.shape[1]
        lengths = np.bincount(block_numbers(np.arange(size), size, min(blocks, size)))
        between += np.add.reduceat(own, lengths.cumsum() - lengths, axis=1) ** 2 @ (1 / lengths)
        squares = np.vecdot(own, own)
        by_chance += squares * (len(lengths) - 1) / (size - 1)
        total += squares
    share = (between - by_chance) / np.maximum(total - by_chance, _ROUNDING)
    ratio = between / np.maximum(by_chance, _ROUNDING)
    return float(share.max()), float(ratio.max())
