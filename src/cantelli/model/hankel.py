"""Exact elimination of a Hankel matrix, which decides whether its moments have a measure.

This is Chebyshev's algorithm without fractions. Step k holds ``E[p_k(x) x**l]`` for the monic
orthogonal polynomial p_k, times the Hankel determinant before it: a whole number.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import zip_longest
from operator import mul
from typing import Literal, NamedTuple

from cantelli.model.errors import InputError
from cantelli.model.polynomial import Polynomial

type Ratio = tuple[int, int]

# Computed moments are off by several roundings. A pivot within this many of 0 is taken for 0.
ROUNDINGS = 16
# A step costs its entries times the square of their bits. This much takes a second or two.
_MOST_WORK = 10**12


class Breach(NamedTuple):
    """One of Curto and Fialkow's conditions, and the order of the moment that breaks it."""

    condition: Literal["semidefinite", "rank", "range"]
    order: int


@dataclass(eq=False)
class Elimination:
    """The recurrence ``p_(k+1) = (x - shifts[k]) p_k - ratios[k] p_(k-1)``, as far as it goes.

    Attributes
    ----------
    ratios : each pivot ``E[p_k**2]`` over the one before; the first is the total mass
    doubt : the largest share of a pivot that one rounding of the moments can change
    blur : None, unless a pivot is 0; then the ratio that one rounding could hide there
    breach : why no measure has these moments, if none does
    """

    shifts: list[Ratio] = field(default_factory=list)
    ratios: list[Ratio] = field(default_factory=list)
    doubt: float = 0.0
    blur: float | None = None
    breach: Breach | None = None

    def last_polynomial(self, last_shift: Fraction | None = None) -> Polynomial:
        """If a pivot is 0, the measure lies on its roots. If not, a last shift picks a measure."""
        shifts = [Fraction(*each) for each in self.shifts]
        if last_shift is not None:
            shifts[len(self.ratios) - 1 :] = [last_shift]
        return monic_polynomials(shifts, [Fraction(*each) for each in self.ratios])[-1]


def monic_polynomials(shifts: Iterable[Fraction], ratios: Iterable[Fraction]) -> list[Polynomial]:
    """Each p_k of the recurrence that `Elimination` describes."""
    found = [Polynomial([]), Polynomial([1])]
    for shift, ratio in zip(shifts, ratios, strict=False):
        found.append(found[-1] * Polynomial([-shift, 1]) + found[-2] * -ratio)
    return found[1:]


def eliminate(moments: list[int], denominator: int, errors: list[float] | None) -> Elimination:
    """Eliminate ``moments / denominator``, which rounding may have moved by ``errors``."""
    result, order = Elimination(), len(moments) - 1
    before, row, minor, norm_before = [0] * len(moments), moments, 1, (1, 1)
    roots = [math.sqrt(each) for each in errors[::2]] if errors else []
    monic_before: list[float] = []
    monic, work = [1.0], 0

    while row:
        pivot, scale, noise, norm = row[0], minor * denominator, 0.0, 0.0
        if errors:
            noise, norm = sum(map(mul, map(abs, monic), roots, strict=False)) ** 2, pivot / scale
        if pivot <= 0 or (errors and norm <= ROUNDINGS * noise):
            result.blur = noise and noise / (norm_before[0] / norm_before[1])
            excess = _excess(row, scale, monic, errors) if errors else row
            result.breach = _first_breach(excess, order)
            break
        result.doubt = max(result.doubt, noise and noise / norm)
        ratio = pivot * norm_before[1], scale * norm_before[0]
        result.ratios.append(ratio)
        if len(row) == 1:
            break

        if (work := work + len(row) * pivot.bit_length() ** 2) > _MOST_WORK:
            raise InputError(
                f"these moments have too many digits to be solved exactly at order {order}. "
                "Use a lower order: samples of floats allow about 50. Samples that are whole "
                "numbers of their smallest unit allow more."
            )
        shift = row[1] * minor - before[1] * pivot, pivot * minor
        result.shifts.append(shift)
        if errors:
            a, b = shift[0] / shift[1], ratio[0] / ratio[1]
            terms = zip_longest([0.0, *monic], monic, monic_before, fillvalue=0.0)
            monic_before, monic = monic, [up - a * same - b * old for up, same, old in terms]
        square, divisor = pivot * pivot, minor * minor
        following = [
            (shift[1] * row[i + 1] - shift[0] * row[i] - square * before[i + 1]) // divisor
            for i in range(1, len(row) - 1)
        ]
        before, row, minor, norm_before = row, following, pivot, (pivot, scale)
    return result


def _excess(row: list[int], scale: int, monic: list[float], errors: list[float]) -> list[float]:
    """Each ``E[p**2 x**j]`` that rounding can't explain. A measure on p's roots has none."""
    rank, excess = len(monic) - 1, []
    for j in range(len(row)):
        value = sum(c * (row[i - rank] / scale) for i, c in enumerate(monic, j) if i >= rank)
        noise = sum(
            abs(a * b) * errors[i + k] for i, a in enumerate(monic, j) for k, b in enumerate(monic)
        )
        # The pivot itself was judged by a cruder estimate.
        excess.append(min(value, 0.0) if not j else value)
        if abs(excess[-1]) <= ROUNDINGS * noise:
            excess[-1] = 0.0
    return excess


def _first_breach(excess: list[int] | list[float], order: int) -> Breach | None:
    """``excess`` runs up to the last moment, and says how each differs from the atoms' own."""
    for at, value in enumerate(excess, order + 1 - len(excess)):
        if value:
            corner = order - order % 2
            if at < corner or (at == corner and value < 0):
                return Breach("semidefinite", at)
            return Breach("range" if order % 2 else "rank", at)
    return None
