"""The one accumulator: count, mean and scatter of rows, in a stable pass that merges."""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Self

import numpy as np

from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError

# A block of this many cells stays in cache between its copy and its product.
_BLOCK_CELLS = 1 << 17
_RANGE = 1e250


@dataclass(frozen=True, eq=False)
class Tally:
    """Rows, summarised. ``a + b`` summarises the rows of both."""

    count: int
    mean: Floats
    scatter: Floats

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
        squares = total.scatter.diagonal()
        if (lost := ~(squares < _RANGE) | ((squares < 1 / _RANGE) & (total.mean != 0))).any():
            raise InputError(
                f"feature {lost.argmax()} varies on a scale whose square no float can hold. "
                "Rescale it to between 1e-100 and 1e100."
            )
        return cls(total.count, origin + total.mean, total.scatter)

    @classmethod
    def _consume(cls, block: Floats, origin: Floats) -> Self:
        block -= origin
        mean = np.ones(len(block)) @ block / len(block)
        block -= mean
        return cls(len(block), mean, block.T @ block)

    def __add__(self, other: "Tally") -> "Tally":
        count = self.count + other.count
        share, gap = other.count / count, other.mean - self.mean
        between = self.count * share * np.outer(gap, gap)
        return Tally(count, self.mean + share * gap, self.scatter + other.scatter + between)

    @property
    def covariance(self) -> Floats:
        """The scatter over n - 1. A single row has none."""
        return self.scatter / max(self.count - 1, 1)
