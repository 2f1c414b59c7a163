"""A bracket under drift for three or more classes, from solves at drifted moments.

Any solve's polynomials hold everywhere, so their highest means bound the worst case from above.
A solve at moments within the drift bounds it from below. The means first climb the polynomials'
slopes. If that leaves a gap, the moments become mixtures of drifted ones, which no witness may
have. The value is concave in those, and at its top the polynomials are the best that there are.
"""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cantelli.bounds.budget import Budget
from cantelli.model.arrays import Floats
from cantelli.model.drift import Drift
from cantelli.model.linalg import eigh
from cantelli.model.moments import Moments
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.checks import whitened
from cantelli.proofs.set_sums import with_rounding
from cantelli.solvers.ascent import ascend
from cantelli.solvers.ball import ball_top

_CLIMBS, _MIXTURES = 8, 120
NARROW = 1e-5  # a gap that is not worth another solve
_ROUGH = 1e-4  # the tolerance of a second search, where the first one stalls


class _Visit[S](NamedTuple):
    """A solve at one whitened move for each class, and its whitened polynomials."""

    value: float
    solution: S
    moves: list[Floats]
    matrices: list[Floats]


class DriftSearch[S]:
    """Lowers the given ``per_class``. ``proof`` is None until it has.

    ``solve`` gives a solution, values and polynomials, for drifted moments and a budget.
    """

    def __init__(
        self,
        solve: Callable[[list[Moments], Budget], tuple[S, Floats, tuple[Certificate, ...]]],
        classes: Sequence[Moments],
        weights: Floats,
        drift: Drift,
        budget: Budget,
        per_class: Floats,
    ) -> None:
        self._solve, self._classes, self._weights = solve, classes, weights
        self._drift, self._budget, self._highest = drift, budget, 0.0
        self.upper, self.per_class = float(weights @ per_class), per_class
        self.proof: tuple[Certificate, ...] | None = None

    @property
    def is_done(self) -> bool:
        """Whether no polynomials could do better, or no further solve should begin."""
        enough = self._highest * (1 + max(self._budget.tolerance, NARROW))
        return self.upper <= enough or not self._drift.shift or self._budget.is_spent

    def offer(self, per_class: Floats, proof: tuple[Certificate, ...]) -> None:
        if (upper := float(self._weights @ per_class)) < self.upper:
            self.upper, self.per_class, self.proof = upper, per_class, proof

    def climb(self, starts: list[list[Floats]]) -> tuple[S, list[Floats]]:
        """The worst solve that is found, and its moves. A start has a whitened move a class."""
        starts = starts[:1] if self.is_done else starts  # the witness needs one solve
        worst, share = max(map(self._visit, starts), key=lambda visit: visit.value), 1.0
        for _ in range(_CLIMBS):
            if self.is_done:
                break
            pairs = zip(worst.matrices, worst.moves, strict=True)
            found = self._visit(
                [move + share * (self._uphill(f, move) - move) for f, move in pairs]
            )
            if worst.value <= found.value <= worst.value * (1 + NARROW / 10):
                break
            worst, share = (found, share) if found.value > worst.value else (worst, share / 2)
        return worst.solution, worst.moves

    def mix(self, moves: list[Floats]) -> None:
        """Search the mixtures. A class has columns for its move's spread, then one for its mean."""
        shift, unit = self._drift.shift, self._highest or self.upper

        def visit(point: list[Floats]) -> tuple[float, list[Floats]]:
            if self.is_done:
                raise StopIteration
            means, spreads = [shift * x[:, -1] for x in point], [shift * x[:, :-1] for x in point]
            value, _, _, matrices = self._visit(means, [each @ each.T for each in spreads])
            gradients = [shift * f[:-1, :-1] @ x for f, x in zip(matrices, point, strict=True)]
            for gradient, f, weight in zip(gradients, matrices, self._weights, strict=True):
                gradient[:, -1] += f[:-1, -1]
                gradient *= 2 * shift * weight / unit
            return value / unit, gradients

        if self.is_done:
            return
        spreads = [np.eye(len(move)) / math.sqrt(2 * len(move) or 1) for move in moves]
        pairs = zip(spreads, moves, strict=True)
        start = [np.column_stack([each, move / shift]) for each, move in pairs]
        ascend(visit, start, _MIXTURES)
        # At a kink the polynomials jump from side to side. A rough solve gives a blend of them.
        rough = max(self._budget.tolerance, _ROUGH)
        self._budget = dataclasses.replace(self._budget, tolerance=rough)
        ascend(visit, start, _MIXTURES // 2)

    def _visit(self, moves: list[Floats], spreads: Sequence[Floats | None] = ()) -> _Visit[S]:
        """Solve where the moves have these means and covariances, and keep the best proof."""
        parts = zip(self._classes, moves, spreads or [None] * len(moves), strict=True)
        moved = [each.moved(move, self._drift.scale, spread) for each, move, spread in parts]
        solution, values, proof = self._solve(moved, self._budget)
        value = float(self._weights @ values)
        # The polynomials pay for what their checks can't tell from 0.
        padded = [dataclasses.replace(f, matrix=with_rounding(f.matrix, 1.5)) for f in proof]
        matrices = list(map(whitened, padded, self._classes, strict=True))
        self.offer(np.array([self._top(f) for f in matrices]), proof)
        self._highest = max(self._highest, value)
        return _Visit(value, solution, moves, matrices)

    def _top(self, f: Floats) -> float:
        """The mean of a whitened polynomial, at the worst drift for it."""
        mean = float(self._drift.scale**2 * f[:-1, :-1].trace() + f[-1, -1])
        if self._drift.shift and f[:-1].any():
            curvature, axes = eigh(f[:-1, :-1])
            point, _ = ball_top(curvature, slope := f[-1, :-1] @ axes, self._drift.shift)
            mean += float((curvature * point + 2 * slope) @ point) * (1 + 1e-11)
        return mean

    def _uphill(self, f: Floats, move: Floats) -> Floats:
        slope = f[:-1, :-1] @ move + f[:-1, -1]
        length = math.hypot(*slope.tolist())
        return slope / length * self._drift.shift if length else move
