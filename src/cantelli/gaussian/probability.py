"""The probability of a quadratic region under a Gaussian."""

from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic
from cantelli.model.region import Region
from cantelli.solvers.canonical import canonical_form
from cantelli.solvers.saddlepoint import gaussian_tail


def gaussian_probability(q: Quadratic, moments: Moments) -> float:
    """``P(q(X) >= 0)`` for Gaussian X: the generalised chi-square distribution.

    Any signs and any rank are fine, and small tails keep their relative accuracy.

    Examples
    --------
    >>> outside_circle = Quadratic([[1, 0], [0, 1]], [0, 0], -400)
    >>> f"{gaussian_probability(outside_circle, Moments([0, 0], [[1, 0], [0, 1]])):.6e}"
    '1.383897e-87'
    """
    region = Region(q, moments)
    moments.require_enough_rows()
    return region_probability(region)


def region_probability(region: Region) -> float:
    return gaussian_tail(canonical_form(region), strict=region.strict)
