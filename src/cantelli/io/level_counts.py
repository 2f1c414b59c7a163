"""Contingency tables of a column's values against the classes, in memory of a fixed size."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from cantelli.model.arrays import Flags, Floats, Integers

# One pass over a table: blocks of values, NaN where missing, and the class of each row.
type Passes = Callable[[], Iterable[tuple[Floats, Integers]]]

# A small sample rules out nearly every ordinary column.
_SCREEN_ROWS = 256
_LEAST_SCREEN_ROWS = 32
_SCREEN_CELLS = 1 << 21
# The values in a sample of this size are counted over all rows. A shorter table is counted exactly.
_SAMPLE_ROWS = 4096
# Multiplicative hashing, by 2**64 over the golden ratio, to many more slots than there are levels.
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_HASH_BITS = 16


@dataclass(eq=False)
class LevelCounts:
    """One column's levels, which are its distinct values in a sample of the rows.

    Attributes
    ----------
    sample : (m,) ndarray
        The column in the sampled rows, which are the same for all columns.
    levels : (k,) ndarray
        Sorted.
    counts : (k, G) ndarray
        The rows of the whole table, by level and class.
    missing : (G,) ndarray
        The rows without a value, by class.
    first, last : (k,) ndarray
        The first and the last row of each level.
    """

    sample: Floats
    levels: Floats
    counts: Integers
    missing: Integers
    first: Integers
    last: Integers

    @classmethod
    def empty(cls, sample: Floats, n_classes: int) -> LevelCounts:
        levels = np.unique(sample[~np.isnan(sample)])
        return cls(
            sample,
            levels,
            counts=np.zeros((len(levels), n_classes), np.intp),
            missing=np.zeros(n_classes, np.intp),
            first=np.full(len(levels), np.iinfo(np.intp).max),
            last=np.zeros(len(levels), np.intp),
        )

    def add(self, values: Floats, classes: Integers, start: int) -> None:
        """Count a block whose first row is row ``start`` of the table."""
        self.missing += np.bincount(classes[np.isnan(values)], minlength=len(self.missing))
        if not len(self.levels):
            return
        # Most rows of a long table are of no sampled level. A hash spares them the search.
        taken = np.zeros(1 << _HASH_BITS, bool)
        taken[_slots(self.levels)] = True
        rows = np.flatnonzero(taken[_slots(values)])
        places = self.levels[:-1].searchsorted(values[rows])
        matches = self.levels[places] == values[rows]
        rows = rows[matches]
        places = places[matches]
        np.add.at(self.counts.reshape(-1), places * len(self.missing) + classes[rows], 1)
        np.minimum.at(self.first, places, start + rows)
        np.maximum.at(self.last, places, start + rows)

    @property
    def sizes(self) -> Integers:
        """The rows of each level."""
        sizes: Integers = self.counts.sum(axis=1)
        return sizes

    @property
    def is_whole(self) -> bool:
        return bool((np.floor(self.levels) == self.levels).all())


def count_levels(
    passes: Passes, class_sizes: Integers, columns: Integers, always: Integers
) -> dict[int, LevelCounts]:
    """The counts of those ``columns`` that may follow the class, and of those in ``always``."""
    size = int(np.clip(_SCREEN_CELLS // len(columns), _LEAST_SCREEN_ROWS, _SCREEN_ROWS))
    values, classes = _sample(passes, class_sizes, columns, size)
    columns = np.union1d(columns[may_follow_class(values, classes)], always)
    if not len(columns):
        return {}

    values, _ = _sample(passes, class_sizes, columns, _SAMPLE_ROWS)
    found = {
        column: LevelCounts.empty(sample, len(class_sizes))
        for column, sample in zip(columns.tolist(), values.T, strict=True)
    }
    start = 0
    for values, classes in passes():
        for column, counts in found.items():
            counts.add(values[:, column], classes, start)
        start += len(classes)
    return found


def effective_counts(passes: Passes, class_sizes: Integers, column: int) -> Integers:
    """Kish's effective size of each class, if the column names subjects and each blank is one.

    It is ``sum(n)**2 / sum(n**2)`` over the subjects' numbers of rows n, which is the size of the
    class over the mean n of its rows. That mean is taken in a sample.
    """
    columns = np.array([column])
    found = count_levels(passes, class_sizes, columns, columns)[column]
    _, classes = _sample(passes, class_sizes, columns, _SAMPLE_ROWS)
    filled = ~np.isnan(found.sample)
    n = np.ones(len(classes))
    n[filled] = found.counts[found.levels.searchsorted(found.sample[filled]), classes[filled]]
    sizes: Integers = np.rint(class_sizes * np.bincount(classes) / np.bincount(classes, n)).astype(
        np.intp
    )
    return sizes


def may_follow_class(values: Floats, classes: Integers) -> Flags:
    """For each column, whether these rows allow it to be subjects' codes or a recoded label."""
    return _constant_in_each_class(values, classes) | may_be_codes(values, classes)


def may_be_codes(values: Floats, classes: Integers) -> Flags:
    """For each column, whether its values are whole, and none is found in two classes."""
    whole: Flags = ~np.asarray((np.floor(values) < values).any(axis=0))
    order = values[:, whole].argsort(axis=0)
    ordered = np.take_along_axis(values[:, whole], order, axis=0)
    same_value = ordered[1:] == ordered[:-1]
    other_class = np.diff(classes[order], axis=0) != 0
    whole[whole] = ~(same_value & other_class).any(axis=0)
    return whole


def _slots(values: Floats) -> Integers:
    bits = (values + 0.0).view(np.uint64)  # the sum turns -0.0 into 0.0
    return ((bits * _HASH_FACTOR) >> np.uint64(64 - _HASH_BITS)).astype(np.intp)


def _constant_in_each_class(values: Floats, classes: Integers) -> Flags:
    """For each column, whether it varies between the classes and within none."""

    def varies(rows: Floats) -> Flags:
        return np.asarray(
            np.fmin.reduce(rows, initial=np.inf) < np.fmax.reduce(rows, initial=-np.inf)
        )

    within = np.any([varies(values[classes == each]) for each in np.unique(classes)], axis=0)
    return np.asarray(~within & (varies(values) | np.isnan(values).any(axis=0)))


def _sample(
    passes: Passes, class_sizes: Integers, columns: Integers, size: int
) -> tuple[Floats, Integers]:
    """About ``size`` random rows, with at least an equal share of that number from each class."""
    rates = np.maximum(size / class_sizes.sum(), size / len(class_sizes) / class_sizes)
    rng = np.random.default_rng(0)  # what a column is taken for must not depend on a seed
    parts = []
    for values, classes in passes():
        rows = np.flatnonzero(rng.random(len(classes)) < rates[classes])
        parts.append((values[np.ix_(rows, columns)], classes[rows]))
    sampled, their_classes = zip(*parts, strict=True)
    return np.concatenate(sampled), np.concatenate(their_classes)
