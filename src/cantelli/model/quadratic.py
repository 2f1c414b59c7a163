"""Quadratic functions of the features."""

import copy
import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from cantelli.model.arrays import Flags, Floats
from cantelli.model.checked import as_floats, rows_by_name
from cantelli.model.errors import InputError
from cantelli.model.exact import exact_expansion
from cantelli.model.names import by_name, feature_names, positions

# A value this far below its terms has lost enough digits to be worth redoing exactly. The
# errors of many terms mostly cancel too, so each further feature earns more room.
_CANCELLED = 1e-3


class Quadratic:
    """The function ``q(x) = x'Ax + b'x + c``, callable on a point or on rows.

    ``A=None`` is a linear function, ``b=None`` or 0 has no linear term, and numbers do in one
    dimension. A Series or data frame names the `features`, which are then matched by name with
    those of moments, rules and rows. Internally q is
    held about a `center`, by its `gradient` and `value` there, so that rules for data
    far from the origin lose no digits. `b` and `c` always refer to the origin.

    Examples
    --------
    >>> circle = Quadratic([[1, 0], [0, 1]], [0, 0], -25)
    >>> circle([3, 4])
    0.0
    >>> circle([[0, 0], [6, 8]])
    array([-25.,  75.])
    """

    A: Floats | None
    center: Floats
    gradient: Floats
    value: float
    features: tuple[str, ...] | None = None

    def __init__(self, A: ArrayLike | None, b: ArrayLike | None, c: float) -> None:
        if features := feature_names(b, A):
            self.features = features
            A = by_name(A, features, "A", square=True)
            b = by_name(b, features, "b")
        matrix = None if A is None else as_floats(A, "A", ndim=2)
        if matrix is not None and (b is None or (isinstance(b, (int, float)) and b == 0)):
            b = np.zeros(len(matrix))
        if b is None:
            raise InputError("A and b can't both be None. For a constant, give b as d zeros.")
        gradient = as_floats(b, "b", ndim=1)
        constant = as_floats(c, "c")
        size = gradient.size
        misfit = matrix is not None and matrix.shape != (size, size)
        if misfit or gradient.ndim != 1 or not size or constant.size != 1:
            raise InputError(
                "A, b and c must have shapes (d, d), (d,) and (); "
                f"got {None if A is None else np.shape(A)}, {np.shape(b)} and {np.shape(c)}."
            )
        self.A = None if matrix is None else (half := matrix * 0.5) + half.T
        self.center, self.gradient, self.value = np.zeros(size), gradient, constant.item()

    @classmethod
    def about(cls, center: ArrayLike, A: ArrayLike | None, b: ArrayLike | None, c: float) -> Self:
        """Return ``u'Au + b'u + c`` with ``u = x - center``.

        >>> Quadratic.about(1e9, 1, 0, -4)(1e9 + 3)
        5.0
        """
        q = cls(A, b, c)
        if names := feature_names(center):
            q.features = q.features or names
            center = by_name(center, q.features, "center")
        q.center = as_floats(center, "center", ndim=1)
        if q.center.shape != q.gradient.shape:
            raise InputError(f"center must have shape {q.gradient.shape}; got {q.center.shape}.")
        return q

    @property
    def dimension(self) -> int:
        return len(self.gradient)

    @property
    def b(self) -> Floats:
        return self.expand(np.zeros(self.dimension))[1]

    @property
    def c(self) -> float:
        return self.expand(np.zeros(self.dimension))[0]

    def __call__(self, X: ArrayLike) -> Any:
        """Evaluate at one point, giving a float, or at each row, giving an array."""
        rows = rows_by_name(X, self.dimension, self.features)
        values = self.on_rows(rows)
        return values.item() if np.ndim(X) < 2 and len(rows) == 1 else values

    def on_rows(self, rows: Floats) -> Floats:
        """Evaluate on a matrix that is already checked."""
        offsets = rows - self.center
        values: Floats = offsets @ self.gradient + self.value
        if self.A is not None:
            values += quadratic_forms(offsets, self.A)
        return values

    def expand(self, point: Floats) -> tuple[float, Floats]:
        """Return the value and gradient at ``point``, to full accuracy."""
        return self.stepped(point - self.center)

    def stepped(self, offset: Floats) -> tuple[float, Floats]:
        """`expand` at ``center + offset``, without rounding that sum."""
        half = self.gradient if self.A is None else self.gradient + self.A.dot(offset)
        value = self.value + float(half.dot(offset))
        if abs(value) * len(offset) < _CANCELLED * self.terms(np.abs(offset)):
            return exact_expansion(self.A, self.gradient, self.value, offset)
        return value, half if self.A is None else half + (half - self.gradient)

    def terms(self, distances: Floats) -> Any:
        """The sum of the absolute terms of q at these distances from its center."""
        slopes = np.abs(self.gradient)
        if self.A is not None:
            slopes = slopes + distances.dot(np.abs(self.A))
        return np.vecdot(slopes, distances) + abs(self.value)

    def recentered(self, point: Floats) -> Quadratic:
        """The same function, held about ``point``."""
        moved = copy.copy(self)
        moved.center, (moved.value, moved.gradient) = point, self.expand(point)
        return moved

    def reordered(self, order: list[int]) -> Quadratic:
        """The same function of features that come in another order."""
        A = None if self.A is None else self.A[np.ix_(order, order)]
        return Quadratic.about(self.center[order], A, self.gradient[order], self.value)

    def matched(self, features: tuple[str, ...] | None) -> Quadratic:
        """The same function of these features, if both they and its own have names."""
        if not (features and self.features) or features == self.features:
            return self
        mismatch = "the quadratic has other features than expected"
        matched = self.reordered(positions(features, self.features, mismatch))
        matched.features = features
        return matched

    def minus(self, level: float) -> Quadratic:
        """``q - level``, rounded up, so that no point at which q passes the level is lost."""
        lowered = copy.copy(self)
        lowered.value = self.value - level
        if math.fsum([self.value, -level, -lowered.value]) > 0:
            lowered.value = math.nextafter(lowered.value, math.inf)
        return lowered

    def __neg__(self) -> Quadratic:
        negated = copy.copy(self)
        negated.A = None if self.A is None else -self.A
        negated.gradient, negated.value = -self.gradient, -self.value
        return negated

    def __sub__(self, other: Quadratic) -> Quadratic:
        """The difference, held about whichever center costs fewer digits to move to."""
        if not (isinstance(other, Quadratic) and other.dimension == self.dimension):
            raise InputError(
                f"only a Quadratic of the same dimension can be taken from {self!r}; "
                f"got {other!r}. For a number, use q.minus(number)."
            )
        other = other.matched(self.features)
        distances = np.abs(self.center - other.center)
        if distances.any() and other.terms(distances) < self.terms(distances):
            return -(other - self)
        value, gradient = self.expand(other.center)
        A = self.A if other.A is None else (0.0 if self.A is None else self.A) - other.A
        difference = Quadratic.about(
            other.center, A, gradient - other.gradient, value - other.value
        )
        difference.features = self.features or other.features
        return difference

    def __repr__(self) -> str:
        return f"Quadratic({'linear, ' * (self.A is None)}dimension={self.dimension})"


def quadratic_forms(rows: Floats, matrix: Floats) -> Floats:
    """``row' matrix row`` for each. The products keep the rows' layout, by row or by column."""
    products = np.matmul(rows, matrix, out=np.empty_like(rows))
    forms: Floats = np.einsum("ij,ij->i", products, rows)
    return forms


def plain_expansions(
    A: Floats | None, b: Floats, c: Floats, points: Floats
) -> tuple[Floats, Floats, Flags]:
    """`Quadratic.expand` for stacks, and which values are finite and need no exact redoing."""
    half, slopes, distances = b, np.abs(b), np.abs(points)
    if A is not None:
        half = b + np.vecdot(A, points[:, None])
        slopes = slopes + np.vecdot(np.abs(A), distances[:, None])
    values, terms = c + np.vecdot(half, points), np.vecdot(slopes, distances) + np.abs(c)
    is_plain = (np.abs(values) * points.shape[1] >= _CANCELLED * terms) & np.isfinite(terms)
    return values, half + (half - b), is_plain
