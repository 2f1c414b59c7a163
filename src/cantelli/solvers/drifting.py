"""The worst case of a region in canonical form, when the mean may move within a ball.

The worst part of a distribution has a mean of its own. Moving the whole so that q is highest
there can only help, so that step alternates with the search for the worst part. What shows that
no other move does better is a pair of multipliers: see `DriftCertificate`.
"""

import math
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Floats, rounding
from cantelli.model.ball import ball_top, shortened
from cantelli.model.drift import Drift, half_space_margin
from cantelli.model.linalg import eigh
from cantelli.solvers.canonical import Canonical
from cantelli.solvers.tail import Tail, solve_tail
from cantelli.solvers.worst_region import Certain, Curved, Worst, worst_region

# q is raised by this share of its terms, which leaves the proof room for rounding.
_ROOM = 1e-11
_MOST_MOVES = 200
_BLENDS = 0.0, 0.02, 0.1, 0.25, 0.5, 0.75, 1.0
_LEAST_RADIUS = 1e-30  # a smaller shift is raised to this, whose square is safe to divide by


class Proof(NamedTuple):
    """The move at which the certificate is centered, and what a `DriftCertificate` adds."""

    move: Floats
    bend: Floats
    multipliers: tuple[float, float]


class Drifted(NamedTuple):
    """Lengths are in grown deviations. There is no ``proof`` where the mean doesn't matter."""

    worst: Worst
    move: Floats
    proof: Proof | None = None


def worst_drift(form: Canonical, drift: Drift | None, *, strict: bool) -> Drifted:
    still = np.zeros(len(form.slope))
    if drift is None:
        return Drifted(worst_region(form, strict=strict), still)
    form, radius = form.grown(drift.scale), drift.shift / drift.scale
    worst = worst_region(form, strict=strict)
    if not radius or worst.probability in (0, 1):
        return Drifted(worst, still)
    radius = max(radius, _LEAST_RADIUS)
    if form.curvature.any():
        return _curved(form, radius)
    norm = math.hypot(*form.slope.tolist())
    move = form.slope / norm * radius
    moved = form.moved(move)._replace(rotation=None)
    proof = Proof(move, np.zeros((len(move),) * 2), (-moved.constant / 2, norm * radius))
    return Drifted(worst_region(moved, strict=False), move, proof)


def _curved(form: Canonical, radius: float) -> Drifted:
    move = ball_top(form.curvature, form.slope, radius)[0]
    if form.curvature.max() > 0:  # a start on a ridge would stay there
        axis = form.curvature.argmax()
        move[axis] += math.copysign(radius, form.slope[axis])
        move = shortened(move, radius)
    room = _ROOM * (abs(form.constant) + 2 * float(np.abs(form.slope) @ np.abs(move)))
    # Each axis takes a little of the room, and a proof that runs short is dear to redo.
    lift, worst_move = room * max(len(move) / 100, 1), None
    for _ in range(60):
        move, tail, pull = _climb(form.minus(-lift), move, radius, room)
        worst_move = move if worst_move is None else worst_move
        if tail is None or tail.probability == 1:
            break
        excess, bend, multipliers = _prove(form, tail, radius, pull, room)
        if excess <= -room / 4:
            proof = Proof(move, bend, multipliers)
            return Drifted(Curved(form.moved(move), tail), worst_move, proof)
        lift += 1.02 * excess + room  # the multipliers prove a little less, so ask for that
    return Drifted(Certain(form), move)


def _climb(
    form: Canonical, move: Floats, radius: float, room: float
) -> tuple[Floats, Tail | None, float]:
    """The worst move from this start, its tail, and the ball's multiplier there."""
    curvature, slope, pull = form.curvature, form.slope, 0.0
    for step in range(_MOST_MOVES + 1):
        moved = form.moved(move)
        tail = solve_tail(curvature, moved.slope, moved.constant)
        if tail is None:
            break
        center = tail.worst_part()[1]
        tilt = slope + curvature * center
        better, pull = ball_top(curvature, tilt, radius)
        gain = (curvature * (better + move) + 2 * tilt) @ (better - move)
        if gain <= 1e-3 * room or step == _MOST_MOVES:
            break
        # A convex region's part is one point, and it is quicker to head straight for it.
        move = better if curvature.max() > 0 else shortened(move + center, radius)
    return move, tail, pull


def _prove(
    form: Canonical, tail: Tail, radius: float, pull: float, room: float
) -> tuple[float, Floats, tuple[float, float]]:
    """The most that q can average on a part as heavy as the tail, and the proof of that."""
    fitted, plain = _bend(form.curvature, tail), np.diag(form.curvature.clip(0))
    best = math.inf, fitted, (0.0, 0.0)
    for share in _BLENDS:  # the fitted bend is exact at the worst move, but may be loose elsewhere
        bend = fitted + share * (plain - fitted)
        excess, multipliers = _multipliers(form, bend, tail.probability, radius, pull, room)
        if excess < best[0]:
            best = excess, bend, multipliers
        if excess <= -room / 4 or excess > best[0]:
            break
    return best


def _multipliers(
    form: Canonical, bend: Floats, mass: float, radius: float, pull: float, room: float
) -> tuple[float, tuple[float, float]]:
    """The least excess that this bend proves, and its multipliers."""
    curvature, slope, reach = form.curvature, form.slope, half_space_margin(mass)
    highest = max(float(curvature.max()), 0.0)

    def excess(spare: float) -> tuple[float, tuple[float, float]]:
        """With the move's multiplier fixed, the best move is explicit in the part's mean."""
        ball = highest + spare
        gains = ball / (ball - curvature)
        values, axes = eigh(np.diag(reach**2 * curvature * gains) - bend / mass)
        tilts = reach * (slope * gains) @ axes
        own = ball_top(values, tilts, 1.0)[1] + room / 8
        total = form.constant + slope**2 @ (gains / ball) + ball * radius**2 + bend.trace() / mass
        return float(total + own + tilts**2 @ (1 / (own - values))), (own, ball * radius**2)

    spare = max(pull - highest, 0.0) + room / 8 / radius**2 + rounding(0) * highest
    best, step = excess(spare), 2.0
    while best[0] > -room / 4 and step > 1 + 1e-4:  # the excess is convex in the multiplier
        nearby, then = min((excess(each), each) for each in (spare * step, spare / step))
        if nearby[0] < best[0] - room / 100:
            best, spare = nearby, then
        else:
            step **= 0.4
    return best


def _bend(curvature: Floats, tail: Tail) -> Floats:
    """A matrix above both 0 and the curvature, with no more than it needs along the part's mean."""
    bend = tail.certificate()[:-1, :-1] / tail.multiplier
    height = float(tail.best.height) * tail.scale
    bend = bend + np.eye(len(bend)) * (1e-13 * height)  # the contour's error
    toward = tail.arrowhead.projection(tail.best.reach, tail.best.corner)[:-1]
    if not toward.any():
        return bend
    toward /= np.abs(toward).max()
    stiffness = 0.0
    for matrix in bend, bend - np.diag(curvature):
        values, axes = eigh(matrix)
        stiffness = max(stiffness, float((toward @ axes) ** 2 @ (1 / values.clip(1e-14 * height))))
    return bend - np.outer(toward, toward) / stiffness
