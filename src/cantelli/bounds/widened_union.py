"""A bound under drift from one solve without it, in which each rival's region is widened.

That lets every point take the move that suits it best. It is exact for one half-space, and
near for far ones, where a single polynomial for all means is at its worst.
"""

import dataclasses

import numpy as np

from cantelli.bounds.budget import Budget
from cantelli.bounds.drift_search import NARROW
from cantelli.bounds.union import UnionSolution
from cantelli.model.arrays import Floats
from cantelli.model.drift import Drift
from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic
from cantelli.model.region import Mistake
from cantelli.proofs.certificate import UnionCertificate
from cantelli.proofs.drift_certificate import WidenedCertificate
from cantelli.proofs.witness import Witness
from cantelli.solvers.ball import ball_top
from cantelli.solvers.canonical import Canonical
from cantelli.solvers.other_means import widened

_MOST_SOLVES = 12
_EDGE = 1e-4  # an atom that misses a region by this share of its depth was aimed at it
_ROOM = 1e-11  # for rounding, as a share of q's terms


class WidenedUnion:
    """Any pulls give a bound. The best are those of the moves that its own witness takes."""

    def __init__(
        self, mistake: Mistake, forms: list[Canonical], drift: Drift, budget: Budget
    ) -> None:
        self._mistake, self._scale, self._radius = mistake, drift.scale, drift.shift / drift.scale
        self._forms = forms = [form.grown(drift.scale) for form in forms]
        # The first guess is that each region is met one deviation out on every axis.
        pulls = np.array([self._pull(each, np.hypot(each.slope, each.curvature)) for each in forms])
        self._pulls, self._union, share = pulls, self._solve(pulls, budget), 1.0
        for _ in range(0 if mistake.is_linear else _MOST_SOLVES):
            if budget.is_spent:
                break
            pulls = (1 - share) * self._pulls + share * self._wanted(self._union.witness())
            union, before = self._solve(pulls, budget), self.probability
            if union.probability < before:
                self._pulls, self._union = pulls, union
            else:
                share /= 2
            if abs(union.probability - before) <= NARROW / 10 * before:
                break

    @property
    def probability(self) -> float:
        return self._union.probability

    def certificate(self) -> WidenedCertificate:
        f, moments = self._union.certificate(), self._mistake.moments
        assert isinstance(f, UnionCertificate)
        axes = f.axes @ moments.whitening.inverse / self._scale
        pulls = tuple((self._pulls * self._radius**2).tolist())
        return WidenedCertificate(
            moments.mean, axes, f.matrix, multipliers=f.multipliers, pulls=pulls
        )

    def _solve(self, pulls: Floats, budget: Budget) -> UnionSolution:
        """In whitened coordinates."""
        mistake, size = self._mistake, self._mistake.moments.whitening.rank
        scores = []
        for form, pull in zip(self._forms, pulls.tolist(), strict=True):
            wide, turn = widened(form, self._radius, pull), form.rotation
            A = None if turn is None else turn * wide.curvature @ turn.T
            room = _ROOM * (abs(form.constant) + abs(wide.constant))
            scores.append(Quadratic(A, 2 * wide.unrotated(wide.slope), wide.constant + room))
        scores.insert(mistake.own, Quadratic(None, np.zeros(size), 0.0))
        white = Moments(np.zeros(size), np.eye(size))
        wide_mistake = dataclasses.replace(mistake, scores=tuple(scores), moments=white)
        return UnionSolution(wide_mistake, budget)

    def _wanted(self, witness: Witness) -> Floats:
        """For each rival, the pull at which its atoms' moves have the radius, on average."""
        pulls = self._pulls.copy()
        for index, form in enumerate(self._forms):
            z = witness.points if form.rotation is None else witness.points @ form.rotation
            wide = widened(form, self._radius, pulls[index])
            values = z**2 @ wide.curvature + 2 * z @ wide.slope + wide.constant
            weights = witness.weights * (values >= -_EDGE * abs(wide.constant))
            if weights.any():
                squares = weights @ (form.slope + form.curvature * z) ** 2 / weights.sum()
                pulls[index] = self._pull(form, np.sqrt(squares))
        return pulls

    def _pull(self, form: Canonical, slope: Floats) -> float:
        """The multiplier of the best move, kept clear of 0 and of every curvature."""
        least = float(form.curvature.max(initial=0.0)) * (1 + 1e-6)
        least += _ROOM * abs(form.constant) / self._radius**2
        return max(ball_top(form.curvature, slope, self._radius)[1], least)
