"""A list of numbers on a support, and whether they are the moments of a measure."""

import math
from collections.abc import Iterable
from fractions import Fraction
from operator import mul

from cantelli.model.errors import InputError, MomentError
from cantelli.model.hankel import ROUNDINGS, Breach, Elimination, eliminate
from cantelli.model.polynomial import Number, Polynomial, nearest_float, over_one_denominator
from cantelli.model.rationals import Real, Support, as_moments, as_number, as_support, slop
from cantelli.model.recurrence import Probe, Recurrence, sweep

# Floats are refused where one rounding of each can move a result by more than this share.
MOST_DOUBT = 1e-6


class MomentProblem:
    """Moments about a center, with the standardised variable ``u = (x - origin) / unit``.

    Attributes
    ----------
    failure : the condition that the moments break, or None if they have a measure
    recurrences : the plain one, then one for each further matrix that the support needs
    fixing : the singular recurrence, if only one measure has these moments
    errors : how far one rounding can have moved each moment; None if they are exact
    """

    def __init__(
        self, moments: Iterable[Real], *, center: Real = 0.0, support: Support = None
    ) -> None:
        values, self._spacing = as_moments(moments)
        self.order = len(values) - 1
        self.center, self.support = as_number(center, "center"), as_support(support)
        self._numerators, self._denominator = over_one_denominator(values)
        self.failure: str | None = None
        self.recurrences: list[Recurrence] = []
        self.fixing: Recurrence | None = None
        try:
            self.errors = _errors(values, self._spacing) if self._spacing else None
            self._standardise()
            self._solve()
        except OverflowError, ZeroDivisionError:
            raise InputError(
                "the moments span more than the range of floating point: rescale the variable, "
                "or pass fewer of them."
            ) from None

    def _standardise(self) -> None:
        mass, first, second = (*self._numerators, 0, 0)[:3]
        self._mean = Fraction(first, mass) if mass > 0 else Fraction(0)
        self.origin = self._mean + Fraction(self.center) if self.center else self._mean
        spread = second * mass - first * first
        if self.order > 1 and mass > 0 and spread > 0:
            self.unit = 2.0 ** ((spread.bit_length() - (mass * mass).bit_length()) // 2)
        else:
            reach = min((abs(float(self.origin - end)) for end in self.ends), default=0.0)
            reach = reach or abs(float(self.origin))
            self.unit = 2.0 ** math.frexp(reach)[1] if reach else 1.0

    def _solve(self) -> None:
        finite = self.ends
        both = len(finite) == 2 and self.order % 2 == 0
        for ends in [(), finite] if both else [(), *((end,) for end in finite)]:
            if len(ends) > self.order:
                break
            elimination = self._eliminate(ends)
            if elimination.blur and len(elimination.shifts) > 1:  # it may be 0 only by rounding
                self.require_precise(elimination.blur / self.unit**2)
            if elimination.breach:
                self.failure = _explain(elimination.breach, elimination, ends)
                return
            self.recurrences.append(self._recurrence(elimination, ends))
            if elimination.blur is not None and not self.fixing:
                self.fixing = self.recurrences[-1]

    def _eliminate(self, ends: tuple[Number, ...]) -> Elimination:
        if not ends:
            return eliminate(self._numerators, self._denominator, self.errors)
        weight = self.weight(ends).substituted(self.center)
        starts = range(self.order + 1 - len(ends))
        moments = [
            sum(map(mul, weight.numerators, self._numerators[j:], strict=False)) for j in starts
        ]
        errors = self.errors and [self._error(weight, j, ends) for j in starts]
        return eliminate(moments, self._denominator * weight.denominator, errors)

    def _recurrence(self, elimination: Elimination, ends: tuple[Number, ...]) -> Recurrence:
        (top, bottom), unit = self._mean.as_integer_ratio(), self.unit
        mass, *squares = [a / b for a, b in elimination.ratios] or [0.0]
        diagonal = [(a * bottom - top * b) / (b * bottom) / unit for a, b in elimination.shifts]
        couplings = [math.sqrt(square) / unit for square in squares]
        if not all(couplings):
            raise OverflowError
        standard = tuple(map(self.standard, ends))
        return Recurrence(
            ends, standard, mass / unit ** len(ends), diagonal, couplings, elimination
        )

    def exact_probe(self, recurrence: Recurrence, x: Fraction) -> Probe:
        """`Recurrence.probe`, for where the last digits of a float would decide it."""
        shifts = [Fraction(*each) for each in recurrence.elimination.shifts]
        mass, *squares = (Fraction(*each) for each in recurrence.elimination.ratios)
        pull, below, total = sweep(shifts, squares, x - Fraction(self.center))
        return Probe(
            pull / Fraction(self.unit), below, total * self.weight(recurrence.ends).at(x) / mass
        )

    def require_precise(self, doubt: float) -> None:
        if doubt > MOST_DOUBT:
            raise MomentError(
                f"these {self.order} floating-point moments have lost the answer to rounding: "
                "their last digits decide it. Pass moments about the mean, with center=mean "
                "(computed from the source, not from these); or exact ones, as integers or "
                "Fractions; or fewer. With the rows, use MomentSequence.from_samples."
            )

    @property
    def resolution(self) -> float:
        """How far from its place rounding can leave an atom that the moments fix."""
        if not self.fixing:
            return 0.0
        elimination = self.fixing.elimination
        blur = min((elimination.blur or 0.0) / self.unit**2, MOST_DOUBT)
        moved = slop(self.center) + max(map(slop, self.fixing.ends), default=0.0)
        return ROUNDINGS * max(elimination.doubt, blur) * self.unit + moved

    @property
    def moments(self) -> tuple[Fraction, ...]:
        """The exact values, about `center`."""
        return tuple(Fraction(each, self._denominator) for each in self._numerators)

    @property
    def float_support(self) -> tuple[float, float]:
        return nearest_float(self.support[0]), nearest_float(self.support[1])

    @property
    def ends(self) -> tuple[Number, ...]:
        """The finite ends of the support."""
        return tuple(end for end in self.support if -math.inf < end < math.inf)

    def weight(self, ends: tuple[Number, ...]) -> Polynomial:
        """The product of the distances to these ends, on the support."""
        return Polynomial.with_roots(ends) * (-1 if self.support[1] in ends else 1)

    def standard_weight(self, ends: tuple[Number, ...]) -> Polynomial:
        """`weight`, with the distances in units."""
        return self.weight(ends) / Fraction(self.unit) ** len(ends)

    def standard(self, x: Number) -> float:
        """u, for a given x."""
        if abs(x) == math.inf:
            return float(x)
        try:  # in whole numbers, as a Fraction would spend most of its time reducing
            (a, b), (c, d) = x.as_integer_ratio(), self.origin.as_integer_ratio()
            return (a * d - c * b) / (b * d) / self.unit
        except OverflowError:
            return math.inf if x > self.origin else -math.inf

    def unstandard(self, u: Number) -> Fraction:
        """x, for a given u."""
        return self.origin + Fraction(u) * Fraction(self.unit)

    def expectation(self, f: Polynomial) -> Fraction:
        """The exact mean of a polynomial whose degree is at most the order."""
        f = f.substituted(self.center)
        return Fraction(
            sum(map(mul, f.numerators, self._numerators, strict=False)),
            f.denominator * self._denominator,
        )

    def allowance(self, f: Polynomial) -> float:
        """How far the rounding of the moments can have moved the mean of f."""
        ends = self.fixing.ends if self.fixing else ()
        return ROUNDINGS * self._error(f.substituted(self.center), 0, ends) if self.errors else 0.0

    def _error(self, centered: Polynomial, power: int, ends: tuple[Number, ...]) -> float:
        """Of the mean of the polynomial times a power, with the rounding of its way to the ends."""
        errors, shift = (self.errors or [])[power:], 0.0
        if ends:
            shift = (slop(self.center) + max(map(slop, ends))) / self._spacing / ROUNDINGS
        sizes = [nearest_float(abs(each)) for each in centered.coefficients]
        slopes = (j * size for j, size in enumerate(sizes[1:], 1))
        return float(
            sum(map(mul, sizes, errors, strict=False))
            + shift * sum(map(mul, slopes, errors, strict=False))
        )


def _errors(values: list[Number], spacing: float) -> list[float]:
    """An odd moment is a difference, so it has the rounding of its even neighbours."""
    sizes = [abs(float(each)) for each in values]
    roots = [*map(math.sqrt, sizes)]
    for j in range(1, len(sizes), 2):
        if j + 1 < len(sizes):
            sizes[j] = roots[j - 1] * roots[j + 1]
        elif j > 1 and sizes[0]:
            sizes[j] = max(sizes[j], sizes[j - 1] * (sizes[j - 1] / sizes[0]) ** (1 / (j - 1)))
    return [spacing * size for size in sizes]


def _explain(breach: Breach, elimination: Elimination, ends: tuple[Number, ...]) -> str:
    rank, moment = len(elimination.shifts), f"m{breach.order + len(ends)}"
    matrix = "the Hankel matrix"
    if ends:
        named = " and ".join(f"{nearest_float(end):g}" for end in ends)
        matrix = f"the localising matrix of the support's end{'s' * (len(ends) - 1)} at {named}"
    if breach.order == 2 * rank:
        hints = {0: "the total mass is negative", 1: "the variance is negative"}
        hint = hints.get(rank, f"{moment} is too small for the moments before it")
        hint = f"{moment} needs mass outside the support" if ends else hint
        return f"{matrix} is not positive semidefinite: {hint}"
    condition = {
        "semidefinite": "is not positive semidefinite",
        "rank": "breaks the rank condition",
        "range": "breaks the range condition",
    }[breach.condition]
    return (
        f"{matrix} {condition}: only one measure has the moments up to "
        f"m{2 * rank + len(ends)}, and its {moment} is not the given one"
    )
