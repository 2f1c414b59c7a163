"""Newton's equations for an envelope, once the multipliers t are eliminated."""

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.linalg import combined
from cantelli.solvers.newton import Preconditioned


class EnvelopeSystem:
    """``sum of W dY W  -  sum of U <U, dY>``, on the lower triangle of dY."""

    def __init__(self, W: Floats, U: Floats, parts: Floats) -> None:
        self._W, self._U, self._parts = W, U, parts
        self._i, self._j = np.tril_indices(W.shape[1])
        self._factors = np.where(self._i == self._j, 1.0, np.sqrt(2))
        self.size = len(self._i)

    def packed(self, matrices: Floats) -> Floats:
        return matrices[..., self._i, self._j] * self._factors

    def unpacked(self, vector: Floats) -> Floats:
        matrix = np.empty(self._W.shape[1:])
        matrix[self._i, self._j] = matrix[self._j, self._i] = vector / self._factors
        return matrix

    def matrix(self) -> Floats:
        matrix, W = np.empty((self.size, self.size)), self._W
        for i in range(W.shape[1]):  # the rows (i, 0) to (i, i)
            products = W[:, : i + 1].transpose(1, 2, 0) @ W[:, i]
            start = i * (i + 1) // 2
            matrix[start : start + i + 1] = self.packed(products + products.mT)
        pulls = self.packed(self._U)
        matrix *= self._factors[:, None] / 2
        matrix -= pulls.T @ pulls
        return matrix

    def preconditioned(self) -> Preconditioned:
        """Near the end most directions belong to one part, and along those all W are diagonal."""
        axes = np.linalg.eigh(combined(np.arange(len(self._parts)), self._parts))[1]
        W, U = axes.T @ self._W @ axes, axes.T @ self._U @ axes
        diagonals = W.diagonal(axis1=1, axis2=2)
        scales = (diagonals.T @ diagonals) ** -0.5
        wide, tall = np.hstack(list(W)), W.reshape(-1, W.shape[1])

        def apply(x: Floats) -> Floats:
            x = x * scales
            image = wide @ (x @ W).reshape(tall.shape) - combined(inner(U, x), U)
            symmetric: Floats = (image + image.T) * (scales / 2)
            return symmetric

        return Preconditioned(
            apply,
            lambda side: axes.T @ self.unpacked(side) @ axes * scales,
            lambda x: self.packed(axes @ (x * scales) @ axes.T),
        )


def inner(matrices: Floats, others: Floats) -> Floats:
    flat = matrices.reshape(len(matrices), -1)
    products: Floats = np.vecdot(flat, others.reshape(*others.shape[:-2], -1))
    return products
