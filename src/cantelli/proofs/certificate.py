"""Polynomials whose mean is an upper bound."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from cantelli.model.arrays import Floats
from cantelli.model.checked import as_rows
from cantelli.model.quadratic import Quadratic, quadratic_forms


@dataclass(frozen=True, eq=False)
class Certificate:
    """The polynomial ``f(x) = u' matrix u``, with ``u = (axes @ (x - center), 1)``.

    f is never negative, and its mean depends on the first two moments alone. For a region
    ``q >= 0`` it also lies above ``1 + multiplier * q`` wherever the class can be, so it is
    at least 1 on the region. An infinite multiplier says that q is nowhere positive.
    """

    center: Floats = field(repr=False)
    axes: Floats = field(repr=False)
    matrix: Floats = field(repr=False)
    multiplier: float = 0.0

    @classmethod
    def constant(cls, value: float, center: Floats, multiplier: float = 0.0) -> Self:
        return cls(center, np.empty((0, len(center))), np.array([[value]]), multiplier)

    def __call__(self, X: ArrayLike) -> Floats:
        """Evaluate f at each row."""
        u = (self.axes @ (as_rows(X, width=len(self.center)) - self.center).T).T
        values: Floats = quadratic_forms(u, self.matrix[:-1, :-1]) + u @ (2 * self.matrix[-1, :-1])
        values += self.matrix[-1, -1]
        return values

    @property
    def quadratic(self) -> Quadratic:
        """f, multiplied out."""
        A = self.axes.T @ self.matrix[:-1, :-1] @ self.axes
        b = 2 * self.matrix[-1, :-1] @ self.axes
        return Quadratic.about(self.center, A, b, self.matrix[-1, -1])


@dataclass(frozen=True, eq=False)
class UnionCertificate(Certificate):
    """One polynomial above the regions of all a class's rivals, with a multiplier for each."""

    multiplier: float = field(default=0.0, repr=False)
    multipliers: tuple[float, ...] = ()
