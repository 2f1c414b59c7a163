"""The one accumulator: count, mean and scatter of rows, in a stable pass that merges."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import add
from typing import Any, Self

import numpy as np

from cantelli.model.arrays import Floats, Integers
from cantelli.model.checked import row_blocks
from cantelli.model.errors import InputError, quoted
from cantelli.model.threads import NARROW, one_blas_thread

# So many cells of a class stay in cache between their copy and their product.
_BLOCK_CELLS = 1 << 16
# With more classes than this, blocks stop growing.
_CROWD = 16
_SHORT_ROW = 10
# A thread gets enough cells that its buffers are small beside them.
_PART_CELLS, _PARTS = 1 << 23, (8, 4, 2)
_RANGE = 1e250


@dataclass(frozen=True, eq=False)
class Tally:
    """Rows, summarised. ``a + b`` summarises the rows of both."""

    count: float  # of rows, or their total weight
    mean: Floats
    scatter: Floats
    # What rounding took from the mean. Far from the origin, many additions would miss it.
    residue: Floats | float = 0.0

    @staticmethod
    def of(rows: Floats, chosen: Integers | None = None) -> Tally:
        """Summarise the rows, or the ``chosen`` ones, copying one block at a time."""
        step, running = _block_rows(rows.shape[1], 1), _Running()
        with np.errstate(over="ignore", invalid="ignore"):
            for start in range(0, len(rows if chosen is None else chosen), step):
                part = slice(start, start + step)
                running.add(rows[part].copy("K") if chosen is None else rows[chosen[part]])
            return running.total()

    @classmethod
    def _about(cls, origin: Floats, offset: Floats, count: float, scatter: Floats) -> Self:
        mean = origin + offset
        return cls(count, mean, scatter, (origin - mean) + offset)

    @np.errstate(over="ignore", invalid="ignore")
    def __add__(self, other: Tally) -> Tally:
        count = self.count + other.count
        share = other.count / count
        gap = (other.mean - self.mean) + (other.residue - self.residue)
        scatter = np.outer(gap, gap)
        scatter *= self.count * share
        scatter += self.scatter
        scatter += other.scatter
        require_range(scatter.diagonal(), 0.0)
        return self._about(self.mean, self.residue + share * gap, count, scatter)

    def reordered(self, order: Sequence[int]) -> Tally:
        """The tally of these features, in this order."""
        if list(order) == list(range(len(self.mean))):
            return self
        residue = np.broadcast_to(self.residue, self.mean.shape)[order]
        return Tally(self.count, self.mean[order], self.scatter[np.ix_(order, order)], residue)

    @property
    def covariance(self) -> Floats:
        """The scatter over n - 1. A single row has none."""
        return self.scatter / max(self.count - 1, 1)


class _Running:
    """A tally so far, and the raw sums of later rows about its mean.

    Raw sums are cheap to add to. While they hold no more rows than the tally, what cancels in
    centring them is at most twice what the merge adds back, so no digits are lost.
    """

    def __init__(self) -> None:
        self.tally: Tally | None = None
        self.count: float = 0
        self.sums: Any = 0.0
        self.products: Any = 0.0

    def add(self, block: Floats, weights: Floats | None = None) -> None:
        """Take in rows, and overwrite them."""
        shares = np.ones(len(block)) if weights is None else weights
        count = len(block) if weights is None else float(weights.sum())
        tally = self.tally
        if tally and self.count + count > tally.count:
            tally = self.total()
        # Measured from the mean so far or a real row, an offset costs no digits and a constant
        # stays exact.
        origin = tally.mean if tally else block[shares.argmax()].copy()
        block -= origin
        sums = shares @ block
        if tally and count <= tally.count:
            self.count += count
            self.sums += sums
            self.products += _products(block, weights)
        else:
            block -= sums / count
            self._merge(origin, sums / count, count, _products(block, weights))

    def total(self) -> Tally:
        assert self.tally, "no rows were added"
        if self.count:
            offset = self.sums / self.count
            self.products -= self.count * np.outer(offset, offset)
            self._merge(self.tally.mean, offset, self.count, self.products)
            self.count, self.sums, self.products = 0, 0.0, 0.0
        return self.tally

    def _merge(self, origin: Floats, offset: Floats, count: float, scatter: Floats) -> None:
        part = Tally._about(origin, offset, count, scatter)
        self.tally = self.tally + part if self.tally else part
        require_range(self.tally.scatter.diagonal(), offset)


def _products(block: Floats, weights: Floats | None) -> Floats:
    if weights is not None:
        block *= np.sqrt(weights)[:, None]
    gram: Floats = block.T @ block
    return gram


def tally_classes(X: Any, codes: Integers, weights: Floats | None = None) -> dict[int, Tally]:
    """A tally for each code that occurs, in rising order, from one pass over an array or a frame.

    Only a block at a time is copied or converted. A positive weight counts as so many rows.
    """
    running: defaultdict[int, _Running] = defaultdict(_Running)
    size = int(codes.max(initial=0)) + 1
    step = _block_rows(X.shape[1], size)
    with np.errstate(over="ignore", invalid="ignore"):
        for start, rows in row_blocks(X, step):
            own = codes[start : start + step]
            order = own.astype(np.min_scalar_type(size)).argsort(kind="stable")  # by radix
            grouped, end = in_order(rows, order), 0
            for code, count in enumerate(np.bincount(own).tolist()):
                if count:
                    part, end = slice(end, end + count), end + count
                    heft = None if weights is None else weights[start + order[part]]
                    running[code].add(grouped[part], heft)
        return {code: running[code].total() for code in sorted(running)}


def in_order(rows: Floats, order: Integers) -> Floats:
    """A copy of ``rows[order]``. NumPy is slow along short rows, so those are held by column."""
    if rows.shape[1] < _SHORT_ROW:
        return rows.T.take(order, axis=1, mode="clip").T
    places, copy = np.empty_like(order), np.empty(rows.shape)
    places[order] = np.arange(len(order))
    copy[places] = rows  # faster than reading them out of order
    return copy


def tally_in_threads(X: Any, codes: Integers) -> dict[int, Tally]:
    """`tally_classes`, on several cores if X is long. The cuts don't depend on their number."""
    rows, width = X.shape
    most = rows * width // max(_PART_CELLS, 16 * (codes.max() + 1) * width**2)
    parts = next((each for each in _PARTS if each <= most), 1)
    if parts < 2 or width > NARROW:
        return tally_classes(X, codes)
    cuts = [slice(*ends) for ends in pairwise(np.arange(parts + 1) * rows // parts)]
    with one_blas_thread(), ThreadPoolExecutor(os.process_cpu_count()) as pool:
        found = pool.map(lambda cut: tally_classes(getattr(X, "iloc", X)[cut], codes[cut]), cuts)
        return merge_tallies(found)


def _block_rows(width: int, classes: int) -> int:
    """Enough that each class's product outweighs the work of adding it to the rest."""
    return max(min(classes, _CROWD) * _BLOCK_CELLS // width, (classes + 2) * width)


def merge_tallies[Name: Hashable](parts: Iterable[Mapping[Name, Tally]]) -> dict[Name, Tally]:
    """Add up each label's tallies, and sort the labels. No digit depends on the parts' order."""
    by_label = defaultdict(list)
    for part in parts:
        for label, tally in part.items():
            by_label[label].append(tally)
    try:
        labels = sorted(by_label)  # type: ignore[type-var]
    except TypeError:
        raise InputError(f"the parts' labels differ in type: {quoted(by_label)}.") from None
    return {label: reduce(add, sorted(by_label[label], key=_rank)) for label in labels}


def _rank(tally: Tally) -> tuple[float, bytes]:
    """Any order will do, if that of the features does not change it."""
    return tally.count, np.sort([tally.mean, tally.scatter.diagonal()]).tobytes()


class _ScaleError(InputError):
    """Its argument is the feature."""

    def __str__(self) -> str:
        return (
            f"feature {self.args[0]!r} varies on a scale whose square no float can hold. Rescale "
            "it to between 1e-100 and 1e100, or correct the cell if one is mistyped."
        )


def require_range(squares: Floats, offsets: Floats | float) -> None:
    """Refuse sums of squares that overflowed, or that vanished though the mean is off a row."""
    if (lost := ~(squares < _RANGE) | ((squares < 1 / _RANGE) & (offsets != 0))).any():
        raise _ScaleError(int(lost.argmax()))


@contextmanager
def named_features(names: Sequence[str] | None) -> Iterator[None]:
    """Within this, `require_range` refuses a feature by its name, not its number."""
    try:
        yield
    except _ScaleError as error:
        (place,) = error.args
        raise InputError(str(_ScaleError(names[place] if names else place))) from None
