"""Labelled rows that can be read many times, one block at a time."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cantelli.model.arrays import Floats, Integers


class Block(NamedTuple):
    """Consecutive rows, with NaN for a missing number. Readers must not write to them.

    ``codes`` index the table's labels. ``groups`` has the same key for all rows of one group.
    """

    rows: Floats
    codes: Integers
    groups: NDArray[np.uint64] | None


class Table(Protocol):
    """Labels are sorted, with a count each. ``notes`` lists each decision taken in reading."""

    @property
    def features(self) -> tuple[str, ...]: ...
    @property
    def labels(self) -> tuple[Hashable, ...]: ...
    @property
    def counts(self) -> Integers: ...
    @property
    def notes(self) -> tuple[str, ...]: ...

    def blocks(self) -> Iterator[Block]: ...
