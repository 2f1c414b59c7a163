"""The one accumulator: count, mean and scatter of rows, in a stable pass that merges."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Self

import numpy as np

from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError, quoted

# A block of this many cells stays in cache between its copy and its product.
_BLOCK_CELLS = 1 << 17
_RANGE = 1e250


@dataclass(frozen=True, eq=False)
class Tally:
    """Rows, summarised. ``a + b`` summarises the rows of both."""

    count: float  # of rows, or their total weight
    mean: Floats
    scatter: Floats
    # What rounding took from the mean. Far from the origin, many additions would miss it.
    residue: Floats | float = 0.0

    @classmethod
    def of(cls, rows: Floats, chosen: Integers) -> "Tally":
        """Summarise ``rows[chosen]``, copying one block at a time."""
        width = rows.shape[1]
        step = max(_BLOCK_CELLS // width, 4 * width)
        # Measured from a real row, an offset costs no digits and a constant stays exact.
        origin = rows[chosen[0]]
        blocks = (rows[chosen[start : start + step]] for start in range(0, len(chosen), step))
        with np.errstate(over="ignore", invalid="ignore"):
            total = reduce(add, (cls._consume(block, origin) for block in blocks))
        require_range(total.scatter.diagonal(), total.mean)
        return cls._about(origin, total.mean, total.count, total.scatter)

    @classmethod
    def _consume(cls, block: Floats, origin: Floats) -> Self:
        block -= origin
        mean = np.ones(len(block)) @ block / len(block)
        block -= mean
        return cls(len(block), mean, block.T @ block)

    @classmethod
    def _about(cls, origin: Floats, offset: Floats, count: float, scatter: Floats) -> Self:
        mean = origin + offset
        return cls(count, mean, scatter, (origin - mean) + offset)

    def __add__(self, other: "Tally") -> "Tally":
        count = self.count + other.count
        share = other.count / count
        gap = (other.mean - self.mean) + (other.residue - self.residue)
        scatter = np.outer(gap, gap)
        scatter *= self.count * share
        scatter += self.scatter
        scatter += other.scatter
        return self._about(self.mean, self.residue + share * gap, count, scatter)

    def reordered(self, order: Sequence[int]) -> "Tally":
        """The tally of these features, in this order."""
        residue = np.broadcast_to(self.residue, self.mean.shape)[order]
        return Tally(self.count, self.mean[order], self.scatter[np.ix_(order, order)], residue)

    @property
    def covariance(self) -> Floats:
        """The scatter over n - 1. A single row has none."""
        return self.scatter / max(self.count - 1, 1)


def merge_tallies(parts: Iterable[Mapping[Hashable, Tally]]) -> dict[Hashable, Tally]:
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


def _rank(tally: Tally) -> tuple[float, list[float], list[float]]:
    return tally.count, sorted(tally.mean.tolist()), sorted(tally.scatter.diagonal().tolist())


def require_range(squares: Floats, offsets: Floats) -> None:
    """Refuse sums of squares that overflowed, or that vanished though the mean is off a row."""
    if (lost := ~(squares < _RANGE) | ((squares < 1 / _RANGE) & (offsets != 0))).any():
        raise InputError(
            f"feature {lost.argmax()} varies on a scale whose square no float can hold. "
            "Rescale it to between 1e-100 and 1e100."
        )
