"""Positive definite systems: factored when small, iterated when large, factored if that fails."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from scipy.linalg import lapack

from cantelli.model.arrays import Floats
from cantelli.model.linalg import cholesky

type Operator = Callable[[Floats], Floats]

# Up to the first many unknowns a factorisation is quicker than any iteration. Past the second,
# it takes too much memory, and the iteration's best must do.
_FEW, _MANY = 450, 5000
_MOST_ITERATIONS = 2000


class Preconditioned(NamedTuple):
    """A system in better coordinates, the way there for a right side, and the way back."""

    apply: Operator
    forward: Operator
    back: Operator


class System(Protocol):
    """``size`` is that of the matrix which `direct` factors."""

    @property
    def size(self) -> int: ...
    def direct(self) -> Operator: ...
    def preconditioned(self) -> Preconditioned: ...


class NewtonSolver:
    """Solves one system for several right sides. Each form of it is built only if needed."""

    def __init__(self, system: System, *, is_direct: bool) -> None:
        self._system, self._size = system, system.size
        self.is_direct = self._size <= _FEW or (is_direct and self._size <= _MANY)
        self._last: Floats | None = None

    def __call__(self, side: Floats, precision: float) -> Floats:
        """An iteration stops when its residual is this share of the right side."""
        if not self.is_direct:
            apply, forward, back = self._iterated
            # It gives up after about half of what a factorisation would cost.
            most = int(self._size**1.5 / 200) if self._size <= _MANY else _MOST_ITERATIONS
            self._last, done = _conjugate_gradients(
                apply, forward(side), self._last, precision, most
            )
            if done or self._size > _MANY:
                return back(self._last)
            self.is_direct = True
        return self._direct(side)

    @cached_property
    def _iterated(self) -> Preconditioned:
        return self._system.preconditioned()

    @cached_property
    def _direct(self) -> Operator:
        return self._system.direct()


def factored(matrix: Floats) -> Operator:
    """Solves for a right side of any shape. Only the lower triangle is read."""
    diagonal = matrix.diagonal().copy()
    for extra in 1e-15, 1e-12, 1e-9:  # rounding may have left it a little short of definite
        np.fill_diagonal(matrix, diagonal * (1 + extra))
        if (factor := cholesky(matrix)) is not None:
            return lambda side: lapack.dpotrs(factor.T, side.reshape(-1, 1))[0].reshape(side.shape)
    raise np.linalg.LinAlgError


def _conjugate_gradients(
    apply: Operator, side: Floats, start: Floats | None, precision: float, most: int
) -> tuple[Floats, bool]:
    solution = np.zeros_like(side) if start is None else start.copy()
    residual = side - apply(solution)
    direction, size = residual.copy(), np.vdot(residual, residual)
    enough = precision**2 * np.vdot(side, side)
    for _ in range(most):
        if size <= enough:
            break
        image = apply(direction)
        length = size / np.vdot(direction, image)
        solution += length * direction
        residual -= length * image
        before, size = size, np.vdot(residual, residual)
        direction = residual + size / before * direction
    return solution, bool(size <= enough)
