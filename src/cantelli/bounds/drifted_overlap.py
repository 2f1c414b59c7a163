"""The worst-case Bayes error under drift."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cantelli.bounds.budget import Budget
from cantelli.bounds.drift_search import DriftSearch
from cantelli.bounds.many_classes import ManyOverlap
from cantelli.bounds.two_classes import PairOverlap, steps_to_touch
from cantelli.model.arrays import Floats
from cantelli.model.class_moments import ClassMoments
from cantelli.model.drift import Drift, half_space_bound, shortened, with_moments
from cantelli.model.moments import Moments
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.drift_certificate import Hinges
from cantelli.proofs.witness import Witness
from cantelli.solvers.frontier import Frontier, rising_root
from cantelli.solvers.pencil import diagonalise

_NO_SHARE = 1e-300  # of the class that a constant rule always picks, whose hinge is 0


class DriftedOverlap:
    """Two classes are exact. More get the sum of the pairs' proofs, or a search's if better."""

    def __init__(self, classes: ClassMoments, budget: Budget, drift: Drift) -> None:
        self._classes, self._scale = classes, drift.scale
        count, priors = len(classes), classes.priors
        slopes = np.zeros((count, count, classes.dimension))
        levels, shares, risks = np.zeros((3, count, count))
        # Each class moves towards the class that it overlaps most.
        self._moves = [np.zeros(each.whitening.rank) for each in classes.moments]
        most = np.zeros(count)
        for i, j in itertools.combinations(range(count), 2):
            pair = _pair([classes.moments[i], classes.moments[j]], priors[[i, j]], drift)
            places, value = ([i, j], [j, i]), priors[[i, j]] @ pair.risks
            moves, slopes[places], levels[places], shares[places], risks[places] = pair
            for index, move in zip((i, j), moves, strict=True):
                if value > most[index]:
                    self._moves[index], most[index] = move, value
        rows = [(own, np.arange(count) != own) for own in range(count)]
        self.per_class: Floats = risks.sum(axis=1)
        self._certificate: tuple[Certificate | Hinges, ...] = tuple(
            Hinges(mean, slopes[row], levels[row], shares[row])
            for mean, row in zip(classes.means, rows, strict=True)
        )
        self._worst = self._search(drift, budget) if count > 2 else None

    def certificate(self) -> tuple[Certificate | Hinges, ...]:
        return self._certificate

    def witness(self) -> tuple[Witness, ...]:
        if self._worst is not None:
            return self._worst.witness()
        pairs = zip(self._classes.moments, self._moves, strict=True)
        moved = [each.moved(move, self._scale) for each, move in pairs]
        return PairOverlap(moved, self._classes.priors).witness()

    def _search(self, drift: Drift, budget: Budget) -> ManyOverlap:
        """Improve on the pairs' proofs, and return the worst solve."""
        classes, priors = self._classes, self._classes.priors

        def solve(
            moments: list[Moments], budget: Budget
        ) -> tuple[ManyOverlap, Floats, tuple[Certificate, ...]]:
            overlap = ManyOverlap(with_moments(classes, moments), budget)
            return overlap, overlap.per_class, overlap.certificate()

        search = DriftSearch(solve, classes.moments, priors, drift, budget, self.per_class)
        guess = 1.0 * (np.arange(len(classes)) != priors.argmax())
        flat = np.zeros((1, classes.dimension))
        pairs = zip(classes.means, guess, strict=True)
        search.offer(guess, tuple(Certificate(x, flat, np.diag([0, risk])) for x, risk in pairs))
        middle = priors @ classes.means  # a large shift lets them all meet
        steps = [each.whitening.inverse @ (middle - each.mean) for each in classes.moments]
        worst, moves = search.climb([self._moves, [shortened(each, drift.shift) for each in steps]])
        search.mix(moves)
        if search.proof is not None:
            self.per_class, self._certificate = search.per_class, search.proof
        return worst


class _Pair(NamedTuple):
    """For each of two classes: its whitened move, its hinge, and the most that it averages."""

    moves: list[Floats]
    slopes: Floats
    levels: Floats
    shares: Floats
    risks: Floats


def _pair(both: Sequence[Moments], priors: Floats, drift: Drift) -> _Pair:
    """Both means move straight towards the point that the two classes then share.

    Only their score along the normal there matters, so the proof is that of one feature.
    """
    moves, lost = [np.zeros(each.whitening.rank) for each in both], np.eye(2)[priors.argmin()]
    guess = np.zeros((2, both[0].dimension)), lost, lost.clip(_NO_SHARE), lost
    if not priors.min():
        return _Pair(moves, *guess)
    pencil = diagonalise(*both)
    if pencil.apart:
        normal, deviations = pencil.axes[0], np.sqrt(np.concatenate(pencil.frontier[1:]))
    else:
        logit = _balance(pencil.frontier, priors, drift)
        moves = [shortened(step, drift.shift) for step in steps_to_touch(pencil, both, logit)]
        normal = pencil.frontier.normal(logit) @ pencil.axes
        deviations = np.array([math.hypot(*normal @ each.whitening.factor) for each in both])

    gap = normal @ (both[1].mean - both[0].mean) - drift.shift * deviations.sum()
    if gap <= 1e-9 * deviations.sum():
        return _Pair(moves, *guess)
    variances = (drift.scale * deviations / gap) ** 2
    line = PairOverlap([Moments(0, variances[0]), Moments(1, variances[1])], priors)
    first, second = line.certificate()
    if not len(first.axes):
        return _Pair(moves, *guess)
    steepness = first.axes.item() / gap
    shares = 1 / np.array([first.matrix[0, 0], second.matrix[0, 0]])
    levels = np.abs([first.matrix[0, 1], second.matrix[0, 1]]) * shares
    levels -= steepness * drift.shift * deviations  # from the moved means back to the given ones
    return _Pair(moves, np.outer([steepness, -steepness], normal), levels, shares, line.per_class)


def _balance(frontier: Frontier, priors: Floats, drift: Drift) -> float:
    """The logit of the point at which both drifted classes can hold the same mass."""
    tilt = math.log(priors[0] / priors[1])

    def excess(logit: float) -> float:
        distances = np.sqrt(frontier.squared_distances(logit))
        first, second = half_space_bound(distances, drift.shift, drift.scale)
        return math.log(second / first) - tilt

    return float(rising_root(excess, tilt - 23.0, tilt + 23.0))
