"""Sums of products without cancellation, for quadratics written far from their data."""

import math

import numpy as np

from cantelli.model.arrays import Floats


def exact_expansion(A: Floats | None, b: Floats, c: float, x: Floats) -> tuple[float, Floats]:
    """The value and gradient of ``x'Ax + b'x + c``, as if worked in twice the precision."""
    terms = np.concatenate([[c], *_products(b, x)]).tolist()
    if A is None:
        return math.fsum(terms), b
    products, errors = _products(A, x)
    leading = _leading(products, 53 - len(x).bit_length())  # so short that their sums are exact
    exact, rest = leading.sum(axis=1), (products - leading + errors).sum(axis=1)
    high = exact + rest
    low = exact - high + rest
    terms += np.concatenate([[low @ x], *_products(high, x)]).tolist()
    return math.fsum(terms), 2 * high + b + 2 * low


def accurate_product(left: Floats, right: Floats, sizes: Floats) -> Floats:
    """``left @ right``, with about half as many digits again. ``sizes`` are those of right's rows.

    Leading parts so short that their product is exact are split off (Ozaki's method).
    """
    exponents, bits = np.frexp(sizes)[1], (53 - len(right).bit_length()) // 2
    left, right = np.ldexp(left, exponents), np.ldexp(right.T, -exponents)
    a, b = _leading(left, bits), _leading(right, bits)
    product: Floats = a @ b.T + (a @ (right - b).T + (left - a) @ right.T)
    return product


def _leading(rows: Floats, bits: int) -> Floats:
    shifts = bits - np.frexp(np.abs(rows).max(axis=1, keepdims=True))[1]
    leading: Floats = np.ldexp(np.rint(np.ldexp(rows, shifts)), -shifts)
    return leading


def _products(left: Floats, right: Floats) -> tuple[Floats, Floats]:
    """Rounded products and their exact rounding errors (Dekker's method)."""
    product = left * right
    (a, a_rest), (b, b_rest) = _halves(left), _halves(right)
    return product, a * b - product + a * b_rest + a_rest * b + a_rest * b_rest


def _halves(values: Floats) -> tuple[Floats, Floats]:
    scaled = values * (2.0**27 + 1)
    high = scaled - (scaled - values)
    return high, values - high
