"""The kinds of array, and the rounding error that floats carry."""

import math

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Complexes = NDArray[np.complex128]
type Flags = NDArray[np.bool_]
type Integers = NDArray[np.intp]

EPS = 2.0**-52


def rounding(size: int) -> float:
    """Relative error of a sum of ``size`` products, with room to spare."""
    return 8 * EPS * math.sqrt(size + 1)


def binary_scale(size: float) -> float:
    """A power of two near ``size``: dividing by it rounds nothing."""
    return math.ldexp(0.5, math.frexp(size)[1])
