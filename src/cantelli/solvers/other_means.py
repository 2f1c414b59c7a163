"""The proof that no move of the mean lets a region hold more than some mass.

`DriftCertificate` states the inequality, and the names here are its own. It is the dual of a
semidefinite program, in which the part may be a mixture over several u and v. That program's
optimum never falls as the drift grows, and for most regions it is the worst case itself.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from cantelli.model.arrays import Floats, rounding
from cantelli.model.drift import half_space_margin
from cantelli.model.linalg import cholesky, eigh
from cantelli.solvers.ascent import ascend
from cantelli.solvers.ball import ball_top
from cantelli.solvers.canonical import Canonical
from cantelli.solvers.tail import Tail

_ROOM = 1e-11  # for the errors of the solvers, as a share of the mass
_CLOSED = 1e-8  # a share of the mass that is not worth a search over mixtures
_MOST_AXES = 8  # of a mixture; two were enough for every random region that we tried
_STEEPEST = 1e6  # a bend need not follow q down further than this many times its highest rise


class Proof(NamedTuple):
    """``reach`` is how far a part of the mass can be from the mean."""

    reach: float
    bend: Floats
    multipliers: tuple[float, float]


class _Mixture(NamedTuple):
    """The mean of q on a mixture of parts, and its derivatives in their u and in the reach."""

    value: float
    gradient: Floats
    rate: float
    bend: Floats
    pull: float


class OtherMeans(NamedTuple):
    """A region, the radius of the ball of means, and how far rounding can have moved q."""

    form: Canonical
    radius: float
    room: float

    def prove(self, tail: Tail, center: Floats, pull: float) -> Proof | None:
        """From the worst move that was found: its tail, its part's mean, the ball's multiplier.

        The mass is the tail's if that can be proved, and else the least that can. None means 1.
        """
        # The mass is raised by enough to make the room that the tail's own terms need.
        mass = tail.probability + 2 * _ROOM * tail.probability * max(len(center) / 100, 1)
        reach, stakes = half_space_margin(mass), 1 / tail.multiplier
        if not reach:
            return None
        problem = self._replace(room=self.room + _ROOM * min(stakes, -self.form.constant))
        bend, part = _fitted_bend(self.form.curvature, tail), center / reach
        proof = problem._settle(reach, bend, pull, 2 * reach * mass * stakes, part)
        if proof is None or proof.reach < reach - _CLOSED / (2 * reach * mass):
            reach, mixture = problem._relax(reach, part)
            other = problem._settle(reach, mixture.bend, mixture.pull, mixture.rate)
            proof = max(proof, other, key=lambda each: each.reach if each else 0.0)
        return proof

    def _settle(
        self, reach: float, bend: Floats, pull: float, rate: float, part: Floats | None = None
    ) -> Proof | None:
        """Shorten the reach until this bend proves it. The excess falls at about this rate."""
        for step in range(40):
            excess, proof = self._excess(reach, bend, pull, part)
            if excess <= 0:
                return proof
            reach -= min(1.5**step * (excess + self.room / 4) / rate, reach / 2)
        return None

    def _excess(
        self, reach: float, bend: Floats, pull: float, part: Floats | None = None
    ) -> tuple[float, Proof]:
        """By how much the inequality fails. A guess at the worst u may save an `eigh`."""
        form, radius, room = self
        highest = max(float(form.curvature.max()), 0.0)
        pull = max(pull, highest) + room / 8 / radius**2 + rounding(0) * highest
        # With its multiplier fixed, the best v is explicit, and leaves a quadratic in u.
        wide, weight = widened(form, radius, pull), 1 + reach**2
        curve, tilt = np.diag(reach**2 * wide.curvature) - weight * bend, reach * wide.slope
        rest = wide.constant + weight * float(bend.trace()) + room / 4

        excess = math.inf
        if part is not None:
            own = max(float(part @ (curve @ part + tilt)), 0.0) + room / 8
            if (factor := cholesky(own * np.eye(len(tilt)) - curve)) is not None:
                root = solve_triangular(factor, tilt, lower=True, check_finite=False)
                excess = rest + own + float(root @ root)
        if not excess <= 0:
            values, axes = eigh(curve)
            own = ball_top(values, tilt @ axes, 1.0)[1] * (1 + rounding(0)) + room / 8
            excess = rest + own + float((tilt @ axes) ** 2 @ (1 / (own - values)))
        return excess, Proof(reach, bend, (own, pull * radius**2))

    def _relax(self, reach: float, part: Floats) -> tuple[float, _Mixture]:
        """The reach at which q averages 0 on the best mixture, by Newton's method."""
        size, longest = abs(self.form.constant), reach  # a witness attains that reach
        # The first column is the mean of u, and the others its spread. The last row is unused
        # length. No entry may start at 0, where a symmetry could hold it.
        columns = np.zeros((len(part) + 1, min(len(part), _MOST_AXES) + 1))
        columns[:-1, 0] = part
        nudge = np.random.default_rng(0).normal(size=columns.shape) / math.sqrt(columns.size)

        def visit(point: list[Floats]) -> tuple[float, list[Floats]]:
            mixture = self._mixture(reach, point[0][:-1])
            return mixture.value / size, [np.pad(mixture.gradient / size, ((0, 1), (0, 0)))]

        for step in range(12):
            [columns] = ascend(visit, [columns + nudge * (0.02 if step else 0.3)], 500)
            mixture = self._mixture(reach, columns[:-1])
            change = min(max(mixture.value / mixture.rate, reach - longest), 0.75 * reach)
            if abs(change) <= 1e-8 * reach:
                break
            reach -= change
        return reach, mixture

    def _mixture(self, reach: float, columns: Floats) -> _Mixture:
        """For this factor of the moments of u, with the best moves and the least bend."""
        curvature, weight = self.form.curvature[:, None], 1 + reach**2
        slopes = np.zeros(columns.shape)
        slopes[:, 0] = self.form.slope
        tilts = slopes + curvature * reach * columns
        moves, pull = ball_top(curvature.repeat(columns.shape[1]), tilts.ravel(), self.radius)
        points = reach * columns + moves.reshape(columns.shape)
        tilts = slopes + curvature * points
        bend = _least_bend(self.form.curvature, columns)
        spread = float(bend.trace() - np.vdot(columns, bend @ columns))
        value = self.form.constant + float(np.vdot(slopes + tilts, points)) + weight * spread
        rate = max(2 * float(np.vdot(columns, tilts)) + 2 * reach * spread, 1e-300)
        return _Mixture(value, 2 * (reach * tilts - weight * bend @ columns), rate, bend, pull)


def widened(form: Canonical, radius: float, pull: float) -> Canonical:
    """The most that ``q(z + v) + pull * (radius**2 - v @ v)`` can be, as a quadratic in z.

    For any pull above 0 and the curvature, its region holds every point within the radius of q's.
    """
    gains = pull / (pull - form.curvature)
    constant = form.constant + float(form.slope**2 @ gains) / pull + pull * radius**2
    return Canonical(form.curvature * gains, form.slope * gains, constant, form.rotation)


def _fitted_bend(curvature: Floats, tail: Tail) -> Floats:
    """The tail's own bend, with no more than it needs along the part's mean."""
    bend = tail.certificate()[:-1, :-1] / tail.multiplier
    bend += np.eye(len(bend)) * (1e-13 * float(tail.best.height) * tail.scale)  # the contour errs
    toward = tail.arrowhead.projection(tail.best.reach, tail.best.corner)[:-1]
    if not toward.any():
        return bend
    toward /= np.abs(toward).max()
    stiffness = 0.0
    for matrix in bend, bend - np.diag(curvature):
        if (factor := cholesky(matrix)) is None:
            return bend
        root = solve_triangular(factor, toward, lower=True, check_finite=False)
        stiffness = max(stiffness, float(root @ root))
    return bend - np.outer(toward, toward / stiffness)


def _least_bend(curvature: Floats, columns: Floats) -> Floats:
    """The bend whose trace is least on the variance that these u leave, ``I - U U'``."""
    highest = float(curvature.max())
    if not curvature.min() < 0 < highest:
        return np.diag(curvature.clip(0))
    curvature = curvature.clip(-_STEEPEST * highest)
    used, axes = eigh(columns @ columns.T)
    deviations = np.sqrt((1 - used).clip(1e-9))
    values, turn = eigh((axes * deviations).T * curvature @ (axes * deviations))
    root = axes / deviations @ (turn * np.sqrt(values.clip(0)))
    bend: Floats = root @ root.T
    shortfall = max(-float(np.linalg.eigvalsh(bend - np.diag(curvature))[0]), 0.0)
    return bend + shortfall * np.eye(len(bend))
