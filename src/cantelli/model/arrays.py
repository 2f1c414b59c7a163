"""The kinds of array, and the rounding error that floats carry."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Complexes: TypeAlias = NDArray[np.complex128]
Flags: TypeAlias = NDArray[np.bool_]
Integers: TypeAlias = NDArray[np.intp]

EPS = 2.0**-52


def rounding(size: int) -> float:
    """Relative error of a sum of ``size`` products, with room to spare."""
    return 8 * EPS * math.sqrt(size + 1)


def binary_scale(size: float) -> float:
    """A power of two near ``size``: dividing by it rounds nothing."""
    return math.ldexp(0.5, math.frexp(size)[1])
