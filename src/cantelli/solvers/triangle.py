"""Symmetric matrices as vectors of equal norm, and linear maps between them as matrices."""

from functools import cache

import numpy as np

from cantelli.model.arrays import Floats

_BATCH = 2**17  # products at a time


class Triangle:
    """The lower triangle of a matrix of some size, row by row."""

    def __init__(self, size: int) -> None:
        self._size, (self._i, self._j) = size, np.tril_indices(size)
        self._factors = np.where(self._i == self._j, 1.0, np.sqrt(2))
        self.length = len(self._i)

    def packed(self, matrices: Floats) -> Floats:
        return matrices[..., self._i, self._j] * self._factors

    def unpacked(self, vectors: Floats) -> Floats:
        matrices = np.empty((*vectors.shape[:-1], self._size, self._size))
        matrices[..., self._i, self._j] = matrices[..., self._j, self._i] = vectors / self._factors
        return matrices

    def operator(self, lefts: Floats, rights: Floats) -> Floats:
        """The matrix of ``X -> sum of left @ X @ right'``, which must keep X symmetric."""
        size, matrix = self._size, np.empty((self.length, self.length))
        lefts, rights = lefts.reshape(-1, size * size), rights.reshape(-1, size * size)
        step = max(_BATCH // size**3, 1)
        for low in range(0, size, step):
            high = min(low + step, size)
            rows = slice(low * (low + 1) // 2, high * (high + 1) // 2)
            products = lefts[:, low * size : high * size].T @ rights[:, : high * size]
            products = products.reshape(-1, size, high, size)[self._i[rows] - low, :, self._j[rows]]
            matrix[rows] = self.packed(products + products.mT) * (self._factors[rows, None] / 2)
        return matrix


triangle = cache(Triangle)
