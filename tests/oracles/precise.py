"""Far tails in many digits."""

from fractions import Fraction
from itertools import pairwise

import mpmath as mp
import numpy as np


def worst_probability(A, b, c, mean, covariance):
    """The dual of the semidefinite program, by golden section on 60-digit eigenvalues."""
    with mp.workdps(60):
        d = len(b)
        frame, Q = mp.eye(d + 1), mp.zeros(d + 1)
        frame[:d, :d], frame[:d, d] = mp.cholesky(mp.matrix(covariance)), mp.matrix(mean)
        Q[:d, :d], Q[:d, d], Q[d, :d], Q[d, d] = (
            mp.matrix(A),
            mp.matrix(b / 2),
            mp.matrix(b / 2).T,
            c,
        )
        Q = frame.T * Q * frame

        def bound(log_shift):
            shifted = Q.copy()
            shifted[d, d] += mp.exp(log_shift)
            values = mp.eigsy(shifted, eigvals_only=True)
            return sum(value for value in values if value > 0) / mp.exp(log_shift)

        middle, golden = mp.log(abs(Q[d, d])), (mp.sqrt(5) - 1) / 2
        low, high = middle - 50, middle + 30
        x, y = high - golden * (high - low), low + golden * (high - low)
        at_x, at_y = bound(x), bound(y)
        for _ in range(75):
            if at_x < at_y:
                high, y, at_y = y, x, at_x
                at_x = bound(x := high - golden * (high - low))
            else:
                low, x, at_x = x, y, at_y
                at_y = bound(y := low + golden * (high - low))
        return float(min(at_x, at_y, 1))


def _one_variable(a, b, c):
    """P(a z^2 + b z + c >= 0), from the roots."""
    if a == 0:
        return mp.ncdf(c / abs(b))
    discriminant = b * b - 4 * a * c
    if discriminant <= 0:
        return mp.mpf(a > 0)
    low, high = sorted((-b + sign * mp.sqrt(discriminant)) / (2 * a) for sign in (-1, 1))
    if a > 0:
        return mp.ncdf(low) + mp.ncdf(-high)
    return mp.ncdf(-low) - mp.ncdf(-high) if low > 0 else mp.ncdf(high) - mp.ncdf(low)


def gaussian_probability(a, b, c):
    """P(sum(a z^2 + b z) + c >= 0) for one or two standard normals, by real quadrature."""
    with mp.workdps(25):
        a, b, c = [mp.mpf(x) for x in a], [mp.mpf(x) for x in b], mp.mpf(c)
        if len(a) == 1:
            return float(_one_variable(a[0], b[0], c))

        def density(z):
            return mp.npdf(z) * _one_variable(a[0], b[0], c + a[1] * z * z + b[1] * z)

        # The density has corners where the first variable's roots appear.
        corners = np.roots([float(a[1]), float(b[1]), float(c - b[0] ** 2 / (4 * a[0]))])
        cuts = sorted({*np.arange(-26.0, 27), *(z.real for z in corners if abs(z) < 26)})
        heights = [max(density(x), density((x + y) / 2), density(y)) for x, y in pairwise(cuts)]
        top = max(heights)
        pieces = (cuts[k : k + 2] for k, height in enumerate(heights) if height > 1e-14 * top)
        return float(top * sum(mp.quad(lambda z: density(z) / top, piece) for piece in pieces))


def noncentral_chi_square_tail(degrees, noncentrality, threshold, *, upper):
    """A Poisson mixture of incomplete gamma functions."""
    with mp.workdps(30):
        ends = (threshold / 2, mp.inf) if upper else (0, threshold / 2)
        half = mp.mpf(noncentrality) / 2
        return float(
            mp.fsum(
                mp.exp(-half)
                * half**k
                / mp.factorial(k)
                * mp.gammainc(degrees / 2 + k, *ends, regularized=True)
                for k in range(200)
            )
        )


def highest_sign(Q):
    """The sign of the supremum of (z, 1)' Q (z, 1) for an integer matrix, by exact elimination."""
    Q = np.array([[Fraction(int(entry)) for entry in row] for row in Q])
    while len(Q) > 1:
        pivot, row = Q[0, 0], Q[0, 1:]
        if pivot > 0 or (pivot == 0 and row.any()):
            return 1
        Q = Q[1:, 1:] - (np.outer(row, row) / pivot if pivot else 0)
    return int(np.sign(Q[0, 0]))
