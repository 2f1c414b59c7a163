"""Section 3 in four cases: the worst case of a symmetric problem, from four numbers."""

import math
from typing import Literal, NamedTuple

from cantelli.model.arrays import EPS, Floats, binary_scale

type Case = Literal["certain", "center", "waist", "root"]
type Surface = Literal["linear", "paraboloid", "ellipsoid", "hyperboloid"]


class Extremum(NamedTuple):
    """The worst case, and the mean along x1 of the mass that is misclassified."""

    value: float
    case: Case
    position: float


def solve(a: float, b: float, level: float, lift: float) -> Extremum:
    """The worst case of ``a x1**2 + b x1 + c + y >= 0``, for x1 of mean 0 and variance 1.

    y is the sum of the other axes' terms that curve up. Only its mean matters, the ``lift``;
    ``level`` is ``c + lift``. Their sum is taken as given because the two can nearly cancel.
    """
    if level + max(a, 0.0) >= 0:
        return Extremum(1.0, "certain", 0.0)
    scale = binary_scale(max(abs(b), -level, math.sqrt(abs(a)) * math.sqrt(-level), lift))
    a, b, depth, lift = a / scale, b / scale, -level / scale, lift / scale
    vertex = -b / (2 * a) if a else 0.0

    if a > 0 and (depth - 2 * a) * vertex * vertex <= a + lift:
        odds = (depth - a) / (a + lift - b * vertex / 2)
        return Extremum(1 / (1 + odds), "center", -odds * vertex)

    if a < 0:
        gap = depth - b * vertex / 2
        # Without lift, the value jumps from 0 as the gap closes. Rounding must not hide that.
        if not lift and abs(gap) <= 4 * EPS * depth:
            return Extremum(1 / (1 + vertex * vertex), "root", vertex)
        if gap > 0 and lift * vertex * vertex <= gap:
            return Extremum(lift / (lift + gap), "waist", vertex)

    reach = abs(b) / 2 + math.sqrt(max(b * b / 4 + depth * (a + lift), 0.0))
    position = math.copysign(depth / reach, b) if reach else 0.0
    return Extremum(1 / (1 + position * position) if reach else 0.0, "root", position)


def surface_of(a: float, b: float, others: Floats) -> Surface:
    """Name the surface from the curvature of each axis. A cylinder is named for its section."""
    up, down = (others > 0).any(), (others < 0).any()
    if a == 0 and not (up or down):
        return "linear"
    if a == 0 and b != 0:
        return "paraboloid"
    # With no other axis, the paper's names go by the sign of a.
    opposed = (a > 0 or up) if down else a < 0
    return "hyperboloid" if opposed else "ellipsoid"
