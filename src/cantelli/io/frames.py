"""A pandas, Polars or Arrow frame as a table."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cantelli.io.features import as_features
from cantelli.model.arrays import Floats, Integers, column_names
from cantelli.model.table import Block, Table


@dataclass(frozen=True, eq=False)
class Held:
    features: tuple[str, ...]
    labels: tuple[Hashable, ...]
    counts: Integers
    notes: tuple[str, ...]
    whole: Block

    def blocks(self) -> Iterator[Block]:
        rows, codes, groups = self.whole
        step = max(2**18 // rows.shape[1], 1)
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            yield Block(rows[part], codes[part], None if groups is None else groups[part])


def frame_table(
    X: Any, labels: Sequence[Hashable], codes: Integers, *, groups: NDArray[np.uint64] | None = None
) -> Table:
    """The features of a frame that has no label column."""
    if not isinstance(X, pd.DataFrame):
        X = pd.DataFrame({name: np.asarray(X[name]) for name in column_names(X) or ()})
    notes: list[str] = []
    found: dict[str, Floats] = as_features(X, codes, None, notes, chosen=False)
    whole = Block(np.column_stack(list(found.values())), codes, groups)
    return Held(tuple(map(str, found)), tuple(labels), np.bincount(codes), tuple(notes), whole)
