"""Rows that lie far closer to a few others than to the rest: jittered copies, or one subject's.

Let ``d[1] <= d[2] <= ...`` be the distances from a row to the others of its class. If the rows are
independent, and their density is about even nearby in some dimension D, then the gaps

    g[k] = k log(d[k + 1] / d[k])

are independent and exponential, with mean 1 / D. This is the model behind Levina and Bickel's
estimate of intrinsic dimension. A row has k near copies if ``g[k]`` is many times the mean of the
later gaps. Chance gives a few such rows, so a class is searched only if many of a sample are such.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import bdtrc

from cantelli.limits.units.copies import fingerprints
from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError
from cantelli.model.table import Block

# The search takes time in the square of the rows.
MOST_SEARCHED = 200_000
# In a longer table, near copies are sought among so many rows.
SAMPLED = 2**16
# A gap counts if it is so many times the mean, and if d[k + 1] / d[k] is at least this ratio.
_GAP, _RATIO = 10.0, 1.2
# A larger cluster, or a larger share of its class, is taken for a mode of the distribution.
_MOST_COPIES, _FEWEST_CLUSTERS = 128, 6
# The mean gap needs at least so many neighbours past the last copy.
_BEYOND = 16
# A class is searched if a binomial test, at this level, shows that over this share of its rows
# have near copies. It looks at so many.
_LEVEL, _BY_CHANCE, _PROBES = 1e-4, 0.05, 32
# Squared distances come from inner products, whose rounding hides a distance below this.
_RESOLUTION = 1e-6
# Distances are taken in at most so many columns, each with at least so many distinct values.
_COLUMNS, _FINE = 32, 20
# Together, so many coarser columns will do, if no value fills more than this share of any.
_MANY_COARSE, _COMMONEST = 16, 0.6
# Kurtosis over (skewness^2 + 1) is 1 for a variable of two values, and 1.8 for a uniform one.
_TWO_VALUED = 1.3
# The columns and their scales are judged on about so many rows.
_INSPECTED = 512
_BATCH_CELLS = 2**20


def fine_columns(rows: Floats) -> Integers:
    """The columns to measure in. Equal levels of a few coarse ones would pass for closeness."""
    ordered = np.sort(rows[:: len(rows) // _INSPECTED + 1].T)
    distinct = 1 + np.count_nonzero(ordered[:, 1:] > ordered[:, :-1], axis=1)
    # In a sorted column, a value that fills that share recurs so many places later.
    lag = int(_COMMONEST * ordered.shape[1])
    is_spread = (ordered[:, lag:] > ordered[:, : ordered.shape[1] - lag]).all(axis=1)
    is_graded = is_spread & (distinct > 2)
    usable = distinct >= _FINE
    if np.count_nonzero(usable) < _MANY_COARSE <= np.count_nonzero(is_graded):
        usable |= is_graded
    fine = np.flatnonzero(usable)
    return fine[:: max(math.ceil(len(fine) / _COLUMNS), 1)]


def find_near_copies(rows: Floats, codes: Integers) -> Integers:
    """Two rows of indices, which link near copies. ``rows`` has the `fine_columns` alone."""
    links = [np.empty((2, 0), np.intp)]
    for members, originals, neighbours in _classes_with_copies(rows, codes):
        found = np.unique(originals)[neighbours.links()]
        repeats = np.flatnonzero(np.isin(originals, found) & (originals != np.arange(len(members))))
        links += [members[found], members[np.array([originals[repeats], repeats])]]
    return np.hstack(links)


def refuse_near_copies(rows: Floats, codes: Integers) -> None:
    """For a sample of a table that is too long to search."""
    if any(_classes_with_copies(rows, codes)):
        raise InputError(
            "many rows are near copies of others, as one subject's rows are, and over "
            f"{MOST_SEARCHED:,} rows are too many to find them all. Give the column that groups "
            "them with --group (groups=) or, if each row is a draw of its own, pass --independent "
            "(independent=True)."
        )


def _classes_with_copies(
    rows: Floats, codes: Integers
) -> Iterator[tuple[Integers, Integers, _Neighbours]]:
    """For each such class: its rows, the first of those that equals each, and the distinct ones.

    Equal rows are left to the test of exact copies, since rounding alone can tie them.
    """
    if not rows.size:
        return
    prints = fingerprints(Block(rows, codes, None))
    has_ties = not np.diff(np.sort(prints)).all()
    for code in np.flatnonzero(np.bincount(codes) >= 2 * _FEWEST_CLUSTERS):
        members = distinct = np.flatnonzero(codes == code)
        originals = np.arange(len(members))
        if has_ties:
            _, firsts, places, _ = np.unique_all(prints[members])
            originals = firsts[places]
            distinct = members[np.sort(firsts)]
        neighbours = _Neighbours(rows.take(distinct, axis=0))
        if neighbours.have_copies():
            yield members, originals, neighbours


class _Neighbours:
    """The distinct rows of one class."""

    def __init__(self, rows: Floats) -> None:
        self._points = _standardised(rows)
        self._squares = np.einsum("ij,ij->i", self._points, self._points)
        self._most_copies = min(_MOST_COPIES, len(rows) // _FEWEST_CLUSTERS - 1)
        self._count = min(self._most_copies + max(self._most_copies, _BEYOND), len(rows) - 1)

    def have_copies(self) -> bool:
        if self._most_copies < 1 or not self._squares.any():
            return False
        size = len(self._points)
        probes = np.linspace(0, size - 1, min(_PROBES, size)).astype(np.intp)
        found = sum(np.sum(self._radii(each) > 0) for _, each in self._distances(probes))
        return bool(found and bdtrc(found - 1, len(probes), _BY_CHANCE) < _LEVEL)

    def links(self) -> Integers:
        """Two rows of indices: each row that has near copies, over each of those."""
        links = []
        for rows, squared in self._distances(np.arange(len(self._points))):
            origins, copies = np.nonzero(squared < self._radii(squared)[:, None])
            links.append([rows[origins], copies])
        return np.hstack(links)

    def _distances(self, rows: Integers) -> Iterator[tuple[Integers, Floats]]:
        """The squared distances from these rows to all, a batch of rows at a time."""
        batches = math.ceil(len(rows) * len(self._points) / _BATCH_CELLS)
        for batch in np.array_split(rows, batches):
            squared = -2 * self._points[batch] @ self._points.T
            squared += self._squares
            squared += self._squares[batch, None]
            yield batch, squared

    def _radii(self, squared: Floats) -> Floats:
        """For each row, a squared radius in the gap after its near copies, or -inf without any."""
        nearest = np.sort(np.partition(squared, self._count)[:, : self._count + 1])
        nearest = nearest[:, 1:].clip(_RESOLUTION**2)  # the first is the row itself
        log_ratios = np.diff(np.log(nearest)) / 2
        gaps = np.arange(1, self._count) * log_ratios
        later_sums = gaps.sum(axis=1, keepdims=True) - gaps.cumsum(axis=1)
        k = slice(self._most_copies)
        later_means = later_sums[:, k] / np.arange(self._count - 2, 0, -1)[k]
        is_wide = (gaps[:, k] > _GAP * later_means) & (log_ratios[:, k] > math.log(_RATIO))
        widest = np.where(is_wide, log_ratios[:, k], 0).argmax(axis=1)
        rows = np.arange(len(squared))
        radii = np.sqrt(nearest[rows, widest] * nearest[rows, widest + 1])
        return np.where(is_wide.any(axis=1), radii, -np.inf)


@np.errstate(all="ignore")  # a column that overflows, or is empty or constant, becomes zeros
def _standardised(rows: Floats) -> Floats:
    """Overwrite the rows, in units of each column's mean deviation. A gap takes the mean."""
    some = rows[:: len(rows) // _INSPECTED + 1]
    known = np.isfinite(some)
    counts = known.sum(axis=0)
    centers = np.sum(some / counts, axis=0, where=known)
    deviations = np.where(known, some - centers, 0.0)
    scales = counts / np.abs(deviations).sum(axis=0)
    if rows.shape[1] > 1:
        # Saturated probabilities and the like gather at the corners of a cube, in any sample.
        z = deviations * scales
        m2, m3, m4 = (np.sum(power, axis=0) / counts for power in (z * z, z * z * z, (z * z) ** 2))
        scales[m4 * m2 < _TWO_VALUED * (m3**2 + m2**3)] = 0.0
    rows -= centers
    rows *= scales
    if not np.isfinite(rows.sum()):
        rows[~np.isfinite(rows)] = 0.0
    return rows
