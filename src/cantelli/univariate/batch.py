"""Tail bounds for thousands of moment sequences that lie close together, as resampled ones do.

A certificate bounds the tail of every distribution, whatever moments it was built for. So a
few sequences are solved exactly, and each of the rest takes the best of their certificates.
"""

import math
from fractions import Fraction

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.errors import InputError
from cantelli.univariate.tail import worst_case_tail

# After the first, the sequences that are solved stand at these ranks of the bound so far.
_RANKS = (0.5, 0.8, 0.95, 0.99)
# Of a moment, beside that of the absolute values.
_ROUNDING = 1e-12
# Rounding can make the moments of a few atoms impossible. This share of a uniform law mends them.
_BLUR = 1e-10


def most_tails(moments: Floats, threshold: float, moves: Floats) -> Floats:
    """Upper bounds on ``P(X + move >= threshold)``, from rows ``(m1, ..., mn)`` with n even."""
    size, order = moments.shape
    raw = np.vstack([np.ones(size), moments.T])
    moved = np.array(
        [
            sum(math.comb(j, i) * raw[i] * moves ** (j - i) for i in range(j + 1))
            for j in range(order + 1)
        ]
    )
    sizes = (np.abs(raw[-1]) ** (1 / order) + np.abs(moves)) ** np.arange(order + 1)[:, None]
    uniform = np.array([(power % 2 == 0) / (power + 1) for power in range(order + 1)])
    bounds = np.ones(size)
    for used in range(2, order + 1, 2):
        for rank in (None, *_RANKS):
            chosen = 0 if rank is None else np.argsort(bounds)[int(rank * size)]
            blurred = moved[:, chosen] + _BLUR * (uniform * sizes[:, chosen] - moved[:, chosen])
            try:
                exact = map(Fraction, blurred[: used + 1].tolist())
                f = np.array(worst_case_tail(exact, threshold).certificate.coefficients, float)
            except InputError, OverflowError:  # the other certificates still hold
                continue
            means = f @ moved[: len(f)] + _ROUNDING * np.abs(f) @ sizes[: len(f)]
            bounds = np.fmin(bounds, means.clip(0))
    return bounds
