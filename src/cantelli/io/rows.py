"""What every source of rows gives."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from cantelli.model.arrays import Floats


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """``notes`` lists each decision that was taken in reading them."""

    X: Floats
    y: NDArray[Any]
    features: tuple[str, ...]
    groups: NDArray[Any] | None = None
    notes: tuple[str, ...] = ()
