"""The worst case of a region in canonical form, when the mean may move within a ball.

The worst part of a distribution has a mean of its own. Moving the whole so that q is highest
there can only help, so that step alternates with the search for the worst part. `OtherMeans`
then shows that no other move does better.
"""

import math
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Floats, rounding
from cantelli.model.drift import Drift, shortened
from cantelli.solvers.ball import ball_top
from cantelli.solvers.canonical import Canonical
from cantelli.solvers.other_means import OtherMeans, Proof
from cantelli.solvers.tail import Tail, solve_tail
from cantelli.solvers.worst_region import Certain, Curved, Worst, worst_region

_MOST_MOVES = 200


class _Raised(Curved):
    """The worst case at one mean, raised to what could be proved for them all."""

    def __init__(self, form: Canonical, tail: Tail, proof: Proof) -> None:
        super().__init__(form, tail)
        self.probability = max(1 / (1 + proof.reach**2), tail.probability)

    def certificate(self) -> tuple[Floats, float]:
        times = self.probability / self._tail.probability
        return times * self._tail.certificate(), times * self._tail.multiplier


class Drifted(NamedTuple):
    """Lengths are in grown deviations. There is no ``proof`` where the mean doesn't matter."""

    worst: Worst
    move: Floats
    proof: Proof | None = None


def worst_drift(form: Canonical, drift: Drift | None, *, strict: bool) -> Drifted:
    """The drift must have been through `as_drift`."""
    form, radius = (form.grown(drift.scale), drift.shift / drift.scale) if drift else (form, 0.0)
    if not radius or form.constant >= 0 or form.peak() < 0 or (strict and not form.peak()):
        return Drifted(worst_region(form, strict=strict), np.zeros(len(form.slope)))
    if form.curvature.any():
        return _curved(form, radius)
    norm = math.hypot(*form.slope.tolist())
    move = form.slope / norm * radius
    moved = form.moved(move)
    flat = np.broadcast_to(0.0, (len(move),) * 2)
    proof = Proof(-moved.constant / (2 * norm), flat, (-moved.constant / 2, norm * radius))
    return Drifted(worst_region(moved, strict=False), move, proof)


def _curved(form: Canonical, radius: float) -> Drifted:
    move = ball_top(form.curvature, form.slope, radius)[0]
    if form.curvature.max() > 0:  # a start on a ridge would stay there
        axis = form.curvature.argmax()
        move[axis] += math.copysign(radius, form.slope[axis])
        move = shortened(move, radius)
    # q is raised by what rounding can have taken from it, with some to spare for the proof.
    room = 8 * rounding(0) * (abs(form.constant) + 2 * float(np.abs(form.slope) @ np.abs(move)))
    raised, falling, last = form.minus(-room), form.curvature.clip(max=0), 0.0
    for step in range(_MOST_MOVES + 1):
        moved = raised.moved(move)
        tail = solve_tail(form.curvature, moved.slope, moved.constant)
        if tail is None or tail.probability == 1:
            return Drifted(Certain(form), move)
        center, stakes = tail.worst_part()[1], 1 / tail.multiplier
        # Where q falls steeply, the part gives way to the move, and so softens that fall.
        curvature = form.curvature / (1 - falling / (tail.probability * stakes))
        tilt = moved.slope + form.curvature * center - curvature * move
        better, pull = ball_top(curvature, tilt, radius)
        gain = (curvature * (better + move) + 2 * tilt) @ (better - move)
        if gain <= 1e-13 * stakes or tail.probability <= last or step == _MOST_MOVES:
            break
        move, last = better, tail.probability

    assert tail is not None
    proof = OtherMeans(form, radius, room).prove(tail, center, pull)
    return Drifted(Certain(form) if proof is None else _Raised(moved, tail, proof), move, proof)
