"""The largest probability of a quadratic region, over all whitened distributions.

With Q the arrowhead matrix of q and e the last unit vector, the semidefinite program of
Vandenberghe, Boyd and Comanor has a dual in one variable:

    sup P(q >= 0) = min over s > 0 of g(s) / s,    g(s) = trace (Q + s e e')+

Every s gives a valid bound, so the search decides only how tight it is. It is written in
`lanes`, so that one problem and a stack of them take the very same steps.
"""

import math
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import EPS, Floats, binary_scale
from cantelli.solvers.arrowhead import Arrowhead, Arrowheads
from cantelli.solvers.lanes import Lanes, column, dot, larger, root, smaller, some, where

_TOLERANCE = 1e-13
_SAFETY = 1 + 1e-12  # more than the contour integral's error
_MOST_STEPS = 100
_OVERSIZE = 16
# Beyond this ratio between the terms of q, squares would leave the range of a float.
_EXTREME = 1e-140


class Tangent(NamedTuple):
    """g and its slope at ``s = shift``. The corner is ``constant + shift``, to more digits."""

    corner: Lanes
    shift: Lanes
    height: Lanes
    slope: Lanes
    reach: Lanes

    @property
    def imbalance(self) -> Lanes:
        """Negative left of the best shift, and positive right of it."""
        return self.shift * self.slope - self.height

    @property
    def bound(self) -> Lanes:
        return smaller(larger(_SAFETY * self.height / self.shift, _EXTREME**2), 1.0)


class _Dual(NamedTuple):
    """The function g. ``lift`` is the sum of the positive curvatures."""

    arrowhead: Arrowhead | Arrowheads
    constant: Lanes
    lift: Lanes

    def tangent(self, reach: Lanes, corner: Lanes, wanted: Lanes = True) -> tuple[Tangent, Lanes]:
        """The tangent and g's curvature. The error scales with the circle, so that must fit g."""
        rise, rate, bend = self.arrowhead.rise(reach, corner, wanted)
        while True:
            height = self.lift + rise
            wanted = wanted & (height < reach / _OVERSIZE) & (reach > _EXTREME**2)
            if not some(wanted):
                return Tangent(corner, corner - self.constant, height, rate, reach), bend
            reach = where(wanted, larger(2 * height, 1e-10 * reach), reach)
            again = self.arrowhead.rise(reach, corner, wanted)
            rise, rate, bend = where(wanted, again, (rise, rate, bend))


class Tail(NamedTuple):
    """A finished search, on q divided by ``scale``."""

    scale: float
    arrowhead: Arrowhead
    best: Tangent
    left: Tangent
    right: Tangent

    @property
    def probability(self) -> float:
        return float(self.best.bound)

    @property
    def multiplier(self) -> float:
        return 1 / float(self.best.shift * self.scale)

    def certificate(self) -> Floats:
        """The matrix of a polynomial above both 0 and ``1 + multiplier * q``."""
        best = self.best
        return self.arrowhead.positive_part(best.reach, best.corner) / float(best.shift)

    def worst_part(self) -> tuple[float, Floats]:
        """The weight and mean of the part of a worst distribution that lies in the region.

        The parts at the two ends of the bracket are mixed so that q averages 0. That is
        right whether the minimum is smooth or at a kink.
        """
        left, right, step = self.left, self.right, 1e-10
        while not left.shift and step < 1:  # the search came from the right alone
            corner = right.corner - step * right.shift
            point, _ = _Dual(self.arrowhead, left.corner, left.height).tangent(right.reach, corner)
            left, right = (point, right) if point.imbalance < 0 else (left, point)
            step *= 8
        below, above = -left.imbalance, right.imbalance
        if above <= 0 or not left.shift:
            left, below, above = right, 1.0, 0.0
        mixed = below * self.arrowhead.projection(right.reach, right.corner)
        mixed += above * self.arrowhead.projection(left.reach, left.corner)
        weight = float(mixed[-1])
        if weight <= 0:
            return 0.0, np.zeros(len(mixed) - 1)
        return weight / (below + above), mixed[:-1] / weight


def solve_tail(curvature: Floats, slope: Floats, constant: float) -> Tail | None:
    """Minimise g(s) / s for a q that is positive somewhere. None means that the bound is 1."""
    rises = [value for value in curvature.tolist() if value > 0]
    lift, highest = sum(rises), max(rises, default=0.0)
    norm = math.hypot(*slope.tolist())
    # A nearer boundary is the safe side, and keeps the squares of the poles within range.
    constant = max(constant, -max(1e130 * lift, 1e65 * norm))
    scale = binary_scale(max(-constant, norm))
    if constant + lift >= -_EXTREME * scale:
        return None
    curvature, slope = curvature / scale, slope / scale
    arrowhead = Arrowhead(curvature, slope)
    dual = _Dual(arrowhead, constant / scale, lift / scale)
    start = _bracket(dual, curvature, slope * slope, highest / scale, norm / scale)
    return Tail(scale, arrowhead, *_search(dual, *start))


def solve_tails(curvature: Floats, slope: Floats, constants: Floats) -> Tangent:
    """The best tangent for each constant, with its own row of curvature and slope or a shared one.

    Each q must be positive somewhere, have a bound below 1, and need no scaling.
    """
    rising, squares = curvature.clip(0), slope * slope
    dual = _Dual(Arrowheads(curvature, slope), constants, rising.sum(axis=-1) + 0 * constants)
    norm = np.sqrt(squares.sum(axis=-1))
    return _search(dual, *_bracket(dual, curvature, squares, rising.max(axis=-1), norm))[0]


def _search(dual: _Dual, reach: Lanes, corner: Lanes) -> tuple[Tangent, Tangent, Tangent]:
    """The best tangent, and the nearest on its left and right. The start is on its right."""
    constant, going, last_imbalance = dual.constant, reach > 0, math.inf
    left = Tangent(constant, 0.0, dual.lift, 0.0, reach)  # g is at least the leading block's share
    point, bend = dual.tangent(reach, corner, going)
    best = right = point
    imbalance = point.imbalance
    for _ in range(_MOST_STEPS):
        turn = left.slope - right.slope
        going = going & (abs(imbalance) > _TOLERANCE * point.height) & (turn < 0)
        if not some(going):
            break

        # g is convex, so where its tangents cross they bound the minimum from below.
        width = right.corner - left.corner
        back = (left.height + left.slope * width - right.height) / where(going, turn, -1.0)
        crossing = right.corner - back
        floor = right.height - right.slope * back
        going &= best.height * (crossing - constant) * (1 - _TOLERANCE) > floor * best.shift

        aim, is_closing = _aim(point, bend), abs(imbalance) < last_imbalance / 2
        corner = where(is_closing & (left.corner < aim) & (aim < right.corner), aim, crossing)
        going &= (left.corner < corner) & (corner < right.corner)
        if not some(going):
            break

        last_imbalance = abs(imbalance)
        point, bend = dual.tangent(right.reach, corner, going)  # NaN once a problem has stopped
        best = where(point.height * best.shift < best.height * point.shift, point, best)
        imbalance = point.imbalance
        left, right = where(imbalance <= 0, point, left), where(imbalance > 0, point, right)
    return best, left, right


def _aim(point: Tangent, bend: Lanes) -> Lanes:
    """The best corner if g were a constant plus the top eigenvalue of a 2 x 2 matrix.

    In one dimension it is. In more, that matches g's slope and bend as Newton's method would,
    and is far nearer from afar. The eigenvalue's growth to the best corner solves a quadratic.
    """
    rate, rest = larger(point.slope, _EXTREME**2), 1 - point.slope
    excess, stiffness = point.imbalance / rate, bend / rate
    spare, pull = (point.shift - point.height) * stiffness, excess * stiffness
    discriminant = spare * spare - (spare + 2 * rest * rest) * pull
    divisor = larger(spare + root(larger(discriminant, 0.0)), _EXTREME)
    growth = larger(1 - pull / divisor, 0.05)
    return point.corner - 2 * rest * (rate + rest / growth) * excess / divisor


def _bracket(
    dual: _Dual, curvature: Floats, squares: Floats, highest: Lanes, norm: Lanes
) -> tuple[Lanes, Lanes]:
    """Return a largest eigenvalue and its corner, not far right of the best shift.

    The corner is explicit in the largest eigenvalue w, and g lies between w and w + lift.
    So g(s) / s is rising wherever (w + lift) / s is.
    """
    _, constant, lift = dual
    deficit, least = -constant - lift, larger(lift, _EXTREME**2)
    above = larger(4 * norm**2 / deficit, 2 * norm * root(lift / deficit))
    # g(s) / s is at least 1 - deficit / s, so further out rounding would hide its slope.
    above = larger(smaller(above, larger(1e10 * deficit, 2 * norm)), least)
    going: Lanes = True
    found: Lanes = None
    while some(going):
        largest = highest + above
        gaps = np.reciprocal(column(largest) - curvature)
        # Rounded down, so that the eigenvalue can't leave its circle.
        corner = largest - dot(gaps, squares) * (1 + 4 * EPS)
        if found:
            going &= corner - constant >= (largest + lift) * (1 + dot(gaps * squares, gaps))
        found = where(going, (largest, corner), found or (largest, corner))
        going, above = going & (above > least), above / 4
    return found[0], found[1]
