"""A bracket under drift for three or more classes, from solves at drifted moments.

Any solve's polynomials hold everywhere, so their highest means bound the worst case from above.
A solve at moments within the drift bounds it from below. The means first climb the polynomials'
slopes. If that leaves a gap, the moments become mixtures of drifted ones, which no witness may
have, but whose polynomials guard every direction at once (Frank and Wolfe's method).
"""

import math
from collections.abc import Callable, Sequence
from typing import Generic, Protocol, TypeVar

import numpy as np

from cantelli.bounds.budget import Budget
from cantelli.model.arrays import Floats
from cantelli.model.drift import Drift
from cantelli.model.moments import Moments
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.drift_claims import highest_mean, padded

_CLIMBS, _MIXTURES = 8, 10
# A gap this narrow is not worth another solve.
_NARROW = 1e-5


class Solved(Protocol):
    @property
    def per_class(self) -> Floats: ...
    def certificate(self) -> tuple[Certificate, ...]: ...


S = TypeVar("S", bound=Solved)


class DriftSearch(Generic[S]):
    """``proof`` gives ``per_class`` and ``upper``. It is None until it beats the given upper."""

    def __init__(
        self,
        solve: Callable[[list[Moments]], S],
        classes: Sequence[Moments],
        weights: Floats,
        drift: Drift,
        upper: float,
    ) -> None:
        self._solve, self._classes, self._weights, self._drift = solve, classes, weights, drift
        self.upper, self.per_class = upper, weights
        self.proof: tuple[Certificate, ...] | None = None

    def run(self, starts: list[list[Floats]], budget: Budget) -> S:
        """Return the worst solve of all. Each start holds a whitened shift for each class."""
        starts = starts[: None if self._drift.shift and not budget.is_spent else 1]
        visits = ((start, self._visit(start, _squares(start))) for start in starts)
        moves, (lower, worst, slopes, tops) = max(visits, key=lambda visit: visit[1][0])
        enough, share = 1 + max(budget.tolerance, _NARROW), 1.0
        for _ in range(_CLIMBS if self._drift.shift else 0):
            if self.upper <= lower * enough or budget.is_spent:
                return worst
            aims = [self._longest(slope, move) for slope, move in zip(slopes, moves, strict=True)]
            trial = _mixed(moves, aims, share)
            found = self._visit(trial, _squares(trial))
            value = found[0]
            if lower <= value <= lower * (1 + _NARROW / 10):
                break
            if value > lower:
                moves, (lower, worst, slopes, tops) = trial, found
            else:
                share /= 2

        spreads, highest, share = _squares(moves), lower, 0.25
        for _ in range(_MIXTURES if self._drift.shift else 0):
            if self.upper <= highest * enough or budget.is_spent:
                break
            trial = _mixed(moves, tops, share)
            wider = _mixed(spreads, _squares(tops), share)
            value, _, _, others = self._visit(trial, wider)
            if value > highest:
                highest, moves, spreads, tops = value, trial, wider, others
            else:
                share /= 2
        return worst

    def _visit(
        self, moves: list[Floats], spreads: list[Floats]
    ) -> tuple[float, S, list[Floats], list[Floats]]:
        """Solve where the shifts have these first and second moments, and keep the best proof.

        Also gives each polynomial's slope at the mean, and the shift at which it is highest.
        """
        drift, moved = self._drift, []
        for each, move, spread in zip(self._classes, moves, spreads, strict=True):
            moved.append(each.moved(move, drift.scale, spread - np.outer(move, move)))
        solved = self._solve(moved)
        proof = solved.certificate()
        matrices = [padded(*pair, 1.5) for pair in zip(proof, self._classes, strict=True)]
        means, tops = zip(*(highest_mean(f, drift) for f in matrices), strict=True)
        per_class = np.array(means)
        if (upper := float(self._weights @ per_class)) < self.upper:
            self.upper, self.per_class, self.proof = upper, per_class, proof
        slopes = [f[:-1] @ np.append(move, 1.0) for f, move in zip(matrices, moves, strict=True)]
        return float(self._weights @ solved.per_class), solved, slopes, list(tops)

    def _longest(self, direction: Floats, otherwise: Floats) -> Floats:
        length = math.hypot(*direction.tolist())
        return direction / length * self._drift.shift if length else otherwise


def _mixed(old: list[Floats], new: list[Floats], share: float) -> list[Floats]:
    return [a + share * (b - a) for a, b in zip(old, new, strict=True)]


def _squares(moves: list[Floats]) -> list[Floats]:
    return [np.outer(move, move) for move in moves]
