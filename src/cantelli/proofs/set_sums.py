"""The least value of the sum of some classes' polynomials."""

import numpy as np

from cantelli.model.arrays import Floats, Integers, rounding
from cantelli.model.linalg import combined
from cantelli.model.sets import membership

_BATCH = 2**19  # matrix entries at a time


class SetSums:
    """Polynomials ``u' matrix u``, with ``u = (x - center, 1)`` and a center for each class.

    ``offsets[i, j]`` leads from center i to center j. From a common origin, a far one would cost
    near centers the digits of their distance.

    Each is taken `with_rounding`, and each minimum is lowered by what computing it can have lost.
    A search passes a higher ``caution``, which leaves a later check room for its own rounding.
    """

    def __init__(self, matrices: Floats, offsets: Floats, *, caution: float = 1.0) -> None:
        matrices, doubt = with_rounding(matrices), caution * rounding(offsets.shape[2]) / 4
        bends = matrices[:, :-1, :-1]
        self._bends = bends + np.eye(offsets.shape[2]) * (1e-280 - doubt * bends)  # 0 has no factor
        self._steepness = np.trace(bends, axis1=1, axis2=2)
        # Each polynomial's half gradient and value at each center, by center and then by class.
        tilts = matrices[:, None, -1, :-1]
        slopes = tilts + offsets @ bends
        values = np.vecdot(slopes + tilts, offsets) + matrices[:, -1:, -1]
        terms = np.vecdot(offsets**2, bends.diagonal(axis1=1, axis2=2)[:, None]) + np.abs(values)
        # A search rescales its matrices afterwards, which rounds these terms once more.
        self._values = (values - caution**2 * doubt * terms).T
        self._slopes = slopes.transpose(1, 0, 2).copy()

    def minima(self, sets: Integers) -> Floats:
        """For each row of class indices. Raises `LinAlgError` unless each sum curves upwards."""
        step = max(_BATCH // (self._bends.shape[1] + 1) ** 2, 1)
        return np.concatenate([self._minima(sets[i : i + step]) for i in range(0, len(sets), step)])

    def _minima(self, sets: Integers) -> Floats:
        count, size = len(sets), self._bends.shape[1]
        # The steepest polynomial keeps its own center, where its terms don't cancel.
        centers = sets[np.arange(count), self._steepness[sets].argmax(axis=1), None]
        sums = np.empty((count, size + 1, size + 1))
        sums[:, :-1, :-1] = combined(membership(sets, len(self._bends)), self._bends)
        sums[:, -1, :-1] = sums[:, :-1, -1] = self._slopes[centers, sets].sum(axis=1)
        values = self._values[centers, sets].sum(axis=1)
        sums[:, -1, -1] = 2 * np.abs(values) + 1  # any corner will do that leaves a factor
        falls = np.linalg.cholesky(sums)[:, -1, :-1]
        minima: Floats = values - np.vecdot(falls, falls)
        return minima


def with_rounding(matrices: Floats, times: float = 1.0) -> Floats:
    """Raise each diagonal by well over what a Cholesky factor can err. The mean pays for it."""
    size = matrices.shape[-1]
    return matrices + np.eye(size) * (times * rounding(size - 1) * np.abs(matrices))
