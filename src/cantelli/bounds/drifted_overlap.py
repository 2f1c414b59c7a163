"""The worst-case Bayes error under drift."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from cantelli.bounds.budget import Budget
from cantelli.bounds.drift_search import DriftSearch
from cantelli.bounds.many_classes import ManyOverlap
from cantelli.bounds.two_classes import PairOverlap, steps_to_touch
from cantelli.model.arrays import Floats
from cantelli.model.ball import shortened
from cantelli.model.class_moments import ClassMoments
from cantelli.model.drift import Drift, half_space_bound, with_moments
from cantelli.model.moments import Moments
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.drift_certificate import Hinges
from cantelli.proofs.drift_claims import hinges_mean
from cantelli.proofs.witness import Witness
from cantelli.solvers.frontier import rising_root
from cantelli.solvers.pencil import Pencil, diagonalise

_NO_SHARE = 1e-300  # of the class that a constant rule always picks, whose hinge is 0


class DriftedOverlap:
    """Two classes are exact. More get the sum of the pairs' proofs, or a search's if better."""

    def __init__(self, classes: ClassMoments, budget: Budget, drift: Drift) -> None:
        count, priors = len(classes), classes.priors
        slopes = np.zeros((count, count, classes.dimension))
        levels, shares, doubts = np.zeros((3, count, count))
        # One start for the search moves each class towards the class that it overlaps most.
        moves, most = [np.zeros(each.whitening.rank) for each in classes.moments], np.zeros(count)
        for i, j in itertools.combinations(range(count), 2):
            pair = _DriftedPair([classes.moments[i], classes.moments[j]], priors[[i, j]], drift)
            places = [i, j], [j, i]
            slopes[places], levels[places], shares[places] = pair.hinges
            doubts[places] = pair.doubt
            for index, move in zip((i, j), pair.moves, strict=True):
                if pair.value > most[index]:
                    moves[index], most[index] = move, pair.value
        rivals = ~np.eye(count, dtype=bool)
        self.per_class, hinges = np.zeros(count), []
        for own, each in enumerate(classes.moments):
            row = own, rivals[own]
            hinges.append(Hinges(each.mean, slopes[row], levels[row], shares[row]))
            self.per_class[own] = hinges_mean(hinges[own], each, drift, doubts[row])
        self._certificate: tuple[Certificate | Hinges, ...] = tuple(hinges)
        self._worst: PairOverlap | ManyOverlap = pair.overlap
        if count == 2:
            return

        def solve(moments: list[Moments]) -> ManyOverlap:
            return ManyOverlap(with_moments(classes, moments), budget)

        search = DriftSearch(solve, classes.moments, priors, drift, float(priors @ self.per_class))
        guess = 1.0 * (np.arange(count) != priors.argmax())
        if priors @ guess < search.upper:
            self.per_class, search.upper = guess, float(priors @ guess)
            self._certificate = tuple(
                Certificate(mean, np.zeros((1, len(mean))), np.diag([0.0, risk]))
                for mean, risk in zip(classes.means, guess, strict=True)
            )
        middle = priors @ classes.means  # a large shift lets them all meet
        inward = [each.whitening.inverse @ (middle - each.mean) for each in classes.moments]
        self._worst = search.run([moves, [shortened(each, drift.shift) for each in inward]], budget)
        if search.proof is not None:
            self.per_class, self._certificate = search.per_class, search.proof

    def certificate(self) -> tuple[Certificate | Hinges, ...]:
        return self._certificate

    def witness(self) -> tuple[Witness, ...]:
        return self._worst.witness()


class _DriftedPair:
    """Both means move straight towards the point that the two classes then share.

    ``hinges`` holds the slopes, levels and shares of the two risks, and ``value`` their worth.
    """

    def __init__(self, both: Sequence[Moments], priors: Floats, drift: Drift) -> None:
        pencil = diagonalise(*both)
        self.moves = _worst_moves(pencil, both, priors, drift)
        moved = [each.moved(move, drift.scale) for each, move in zip(both, self.moves, strict=True)]
        self.overlap = PairOverlap(moved, priors)
        self.doubt = float(pencil.apart)  # such classes meet only by what rounding hides
        self.value, lost = float(priors.min()), np.eye(2)[priors.argmin()]
        self.hinges = np.zeros((2, both[0].dimension)), lost, lost.clip(_NO_SHARE)
        first, second = self.overlap.certificate()
        if not len(first.axes):
            return
        slopes = np.vstack([first.axes, -first.axes])
        shares = 1 / np.array([first.matrix[0, 0], second.matrix[0, 0]])
        level = first.matrix[0, 1] * shares[0] + slopes[0] @ (both[0].mean - first.center)
        levels = np.array([level, 1 - level - slopes[0] @ (both[1].mean - both[0].mean)])
        value = 0.0
        for i, each in enumerate(both):
            hinge = Hinges(each.mean, slopes[[i]], levels[[i]], shares[[i]])
            value += priors[i] * hinges_mean(hinge, each, drift, self.doubt)
        if value < self.value:
            self.hinges, self.value = (slopes, levels, shares), value


def _worst_moves(
    pencil: Pencil, both: Sequence[Moments], priors: Floats, drift: Drift
) -> list[Floats]:
    """In each class's whitened coordinates."""
    if pencil.apart or priors.min() == 0:
        return [np.zeros(each.whitening.rank) for each in both]
    tilt = math.log(priors[0] / priors[1])

    def excess(logit: float) -> float:
        distances = np.sqrt(pencil.frontier.squared_distances(logit))
        first, second = half_space_bound(distances, drift.shift, drift.scale)
        return math.log(second / first) - tilt

    steps = steps_to_touch(pencil, both, float(rising_root(excess, tilt - 23.0, tilt + 23.0)))
    return [shortened(step, drift.shift) for step in steps]
