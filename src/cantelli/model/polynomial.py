"""Polynomials in one variable, in exact arithmetic."""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import zip_longest
from operator import mul
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cantelli.model.checked import as_floats
from cantelli.model.errors import InputError

type Number = Fraction | float


class Polynomial:
    """A polynomial with rational coefficients, lowest power first. Nothing in it is rounded.

    Examples
    --------
    >>> f = Polynomial([1, 2]) * Polynomial([1, 2]) / 25
    >>> f.coefficients
    (Fraction(1, 25), Fraction(4, 25), Fraction(4, 25))
    >>> f([-0.5, 2])
    array([0., 1.])
    """

    def __init__(self, coefficients: Iterable[Number], denominator: int = 1) -> None:
        try:
            numerators, common = over_one_denominator(coefficients)
            divisor = math.gcd(common * denominator, *numerators) * (
                denominator // abs(denominator)
            )
        except TypeError, AttributeError, ValueError, ArithmeticError:
            raise InputError(
                "a polynomial takes a list of finite ints, floats or Fractions, over a whole "
                f"number other than 0; got {coefficients!r} over {denominator!r}."
            ) from None
        while numerators and not numerators[-1]:
            numerators.pop()
        self.numerators = [each // divisor for each in numerators]
        self.denominator = common * denominator // divisor

    @classmethod
    def with_roots(cls, roots: Iterable[Number]) -> Polynomial:
        return math.prod((cls([-root, 1]) for root in roots), start=cls([1]))

    @property
    def coefficients(self) -> tuple[Fraction, ...]:
        return tuple(Fraction(each, self.denominator) for each in self.numerators)

    @property
    def degree(self) -> int:
        """The highest power; -1 for the zero polynomial."""
        return len(self.numerators) - 1

    def at(self, x: Number) -> Fraction:
        """The exact value at one point."""
        top, bottom = x.as_integer_ratio()
        total, power = 0, 1
        for each in reversed(self.numerators):
            total, power = total * top + each * power, power * bottom
        return Fraction(total * bottom, power * self.denominator)

    def __call__(self, x: ArrayLike) -> Any:
        """The value at a number, or at each of an array's, rounded once."""
        points = as_floats(x, "x")
        values = [nearest_float(self.at(point)) for point in points.ravel().tolist()]
        return np.reshape(values, points.shape) if points.ndim else values[0]

    def derivative(self) -> Polynomial:
        return Polynomial([j * c for j, c in enumerate(self.numerators)][1:], self.denominator)

    def substituted(self, offset: Number, slope: Number = 1) -> Polynomial:
        """The polynomial whose value at x is this one's at ``offset + slope * x``."""
        (shift, stretch), bottom = over_one_denominator([offset, slope])
        total: list[int] = []
        power = 1
        for each in reversed(self.numerators):
            pairs = zip([*total, 0], [0, *total], strict=True)
            total = [shift * same + stretch * lower for same, lower in pairs]
            total[0] += each * power
            power *= bottom
        return Polynomial(total, self.denominator * max(power // bottom, 1))

    def __add__(self, other: Polynomial | Number) -> Polynomial:
        other = _as_polynomial(other)
        common = math.lcm(self.denominator, other.denominator)
        first, second = common // self.denominator, common // other.denominator
        pairs = zip_longest(self.numerators, other.numerators, fillvalue=0)
        return Polynomial([a * first + b * second for a, b in pairs], common)

    def __sub__(self, other: Polynomial | Number) -> Polynomial:
        return self + other * -1

    def __mul__(self, other: Polynomial | Number) -> Polynomial:
        other = _as_polynomial(other)
        products = [0] * (len(self.numerators) + len(other.numerators))
        for i, a in enumerate(self.numerators):
            for j, b in enumerate(other.numerators, i):
                products[j] += a * b
        return Polynomial(products, self.denominator * other.denominator)

    def __truediv__(self, divisor: Number) -> Polynomial:
        return self * (1 / Fraction(divisor))

    def __repr__(self) -> str:
        terms = ", ".join(f"{nearest_float(each):.6g}" for each in self.coefficients)
        return f"Polynomial([{terms}])"


def over_one_denominator(numbers: Iterable[Number]) -> tuple[list[int], int]:
    ratios = [each.as_integer_ratio() for each in numbers]
    common = math.lcm(*[bottom for _, bottom in ratios])
    return [top * (common // bottom) for top, bottom in ratios], common


def power_sums(points: Iterable[Number], weights: Iterable[Number], order: int) -> list[Fraction]:
    """The exact moments of a finite measure."""
    (whole, bottom), (terms, common) = map(over_one_denominator, (points, weights))
    sums = []
    for _ in range(order + 1):
        sums.append(Fraction(sum(terms), common))
        terms, common = list(map(mul, terms, whole, strict=False)), common * bottom
    return sums


def nearest_float(value: Number) -> float:
    """Like ``float``, but a number beyond its range is infinite."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _as_polynomial(value: Polynomial | Number) -> Polynomial:
    return value if isinstance(value, Polynomial) else Polynomial([value])
