"""Whether a polynomial stays above 0 on an interval, decided in whole numbers.

On any piece of the interval, a polynomial lies above the least of its Bernstein coefficients,
and equals the outer two at the ends. So pieces are halved until each is settled.
"""

import math
from fractions import Fraction
from operator import add

from cantelli.model.polynomial import Number, Polynomial

# A certificate touches its floor, which no halving can show. It may dip by this share of it.
DIP = Fraction(1, 2**36)
# Enough halvings to cross the range of floats, twice.
_DEEPEST = 4400


def stays_above(f: Polynomial, floor: Number, low: Number, high: Number) -> bool:
    """True proves ``f >= floor`` from ``low`` to ``high``, of which either may be infinite.

    False means that f falls to the floor or below it.
    """
    if low >= high:
        return low > high or f.at(low) >= floor
    excess = f - floor
    if low == -math.inf and high == math.inf:
        halves = [excess, excess.substituted(0, -1)]
    elif high == math.inf:
        halves = [excess.substituted(low)]
    elif low == -math.inf:
        halves = [excess.substituted(high, -1)]
    else:  # x = low + (high - low) / (1 + y)
        scaled = excess.substituted(low, Fraction(high) - Fraction(low))
        halves = [Polynomial(scaled.numerators[::-1]).substituted(1)]
    return all(map(_stays_positive_from_zero, halves))


def _stays_positive_from_zero(f: Polynomial) -> bool:
    """In ``t = y / (1 + y)``, which ends at 1, the Bernstein coefficients are f's own, rescaled."""
    n = f.degree
    first = [c * math.factorial(j) * math.factorial(n - j) for j, c in enumerate(f.numerators)]
    pieces = [(first, 0)]
    while pieces:
        coefficients, depth = pieces.pop()
        if min(coefficients, default=0) >= 0:
            continue
        if coefficients[0] < 0 or coefficients[-1] < 0 or depth == _DEEPEST:
            return False
        left, right = [], []
        for doublings in range(n, -1, -1):  # de Casteljau
            left.append(coefficients[0] << doublings)
            right.append(coefficients[-1] << doublings)
            coefficients = list(map(add, coefficients, coefficients[1:], strict=False))
        pieces += [(left, depth + 1), (right, depth + 1)]
    return True
