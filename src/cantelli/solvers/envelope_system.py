"""Newton's equations for an envelope, once the multipliers t are eliminated."""

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.linalg import combined, invert_lower
from cantelli.solvers.newton import Operator, Preconditioned, factored
from cantelli.solvers.triangle import triangle


class EnvelopeSystem:
    """``sum of W dY W  -  sum of U <U, dY>``, for a symmetric dY."""

    def __init__(self, W: Floats, U: Floats, *, is_rough: bool) -> None:
        """A rough solution is iterated in single precision, which is twice as quick."""
        self._W, self._U, self._triangle = W, U, triangle(W.shape[1])
        self._dtype = np.float32 if is_rough else np.float64
        self.size = self._triangle.length

    def direct(self) -> Operator:
        lower = self._triangle
        matrix, pulls = lower.operator(self._W, self._W), lower.packed(self._U)
        matrix -= pulls.T @ pulls
        solve = factored(matrix)
        return lambda side: lower.unpacked(solve(lower.packed(side)))

    def preconditioned(self) -> Preconditioned:
        """In axes that make both the first W and their sum diagonal, the others nearly are."""
        root = invert_lower(np.linalg.cholesky(self._W.sum(axis=0)))
        axes = root.T @ np.linalg.eigh(root @ self._W[0] @ root.T)[1]
        W, U = axes.T @ self._W @ axes, axes.T @ self._U @ axes
        diagonals = W.diagonal(axis1=1, axis2=2)
        scales = (diagonals.T @ diagonals) ** -0.5
        unit = np.abs(axes).max() ** 2  # keeps a right side within single precision's range
        W, U = W.astype(self._dtype), U.astype(self._dtype)
        tall = W.reshape(-1, W.shape[1])

        def apply(x: Floats) -> Floats:
            x = (x * scales).astype(self._dtype)
            image = tall.T @ (x @ W).reshape(tall.shape) - combined(inner(U, x), U)
            symmetric: Floats = (image + image.T) * (scales / 2)
            return symmetric

        def back(x: Floats) -> Floats:
            dY = axes @ (x * scales * unit) @ axes.T
            symmetric: Floats = (dY + dY.T) / 2
            return symmetric

        return Preconditioned(apply, lambda side: axes.T @ side @ axes * scales / unit, back)


def inner(matrices: Floats, others: Floats) -> Floats:
    flat = matrices.reshape(len(matrices), -1)
    products: Floats = np.vecdot(flat, others.reshape(*others.shape[:-2], -1))
    return products
