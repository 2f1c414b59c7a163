"""The worst-case Bayes error of two classes."""

import math
from collections.abc import Sequence

import numpy as np

from cantelli.bounds.region import unwhitened
from cantelli.model.arrays import Floats
from cantelli.model.moments import Moments
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.witness import Witness
from cantelli.solvers.atoms import place_atoms
from cantelli.solvers.frontier import Frontier
from cantelli.solvers.pencil import Pencil, diagonalise


class PairOverlap:
    """The certificate is ``l**2 / t`` and ``(1 - l)**2 / (1 - t)``, for an affine l.

    Those sum to at least 1 for any l and t, so only tightness rests on the solver.
    """

    def __init__(self, both: Sequence[Moments], priors: Floats) -> None:
        self._both, self._priors, means = both, priors, [each.mean for each in both]
        self._pencil, self._logit = diagonalise(*both), None
        # Always picking the commoner class is the certificate to beat.
        self.per_class = np.eye(2)[priors.argmin()]
        self._certificate = tuple(map(Certificate.constant, self.per_class, means, strict=True))
        if priors.min() == 0:
            return

        axes, frontier, apart = self._pencil
        if apart:
            slope, shares, levels = axes[0], np.full(2, 0.5), np.zeros(2)
            variances = np.concatenate([frontier.first, frontier.second])
        else:
            self._logit = float(frontier.balance(*priors))
            odds = priors[0] / priors[1] * math.exp(-self._logit)
            shares = np.array([odds, 1.0]) / (1 + odds)
            weights = shares / priors
            normal = weights[0] * frontier.normal(self._logit) @ axes
            scale = 1 / (weights.sum() + normal @ (means[1] - means[0]))
            slope, levels = scale * normal, scale * weights * [1, -1]
            spreads = (slope @ each.whitening.factor for each in both)
            variances = np.array([spread @ spread for spread in spreads])

        risks = (variances + levels**2) / shares
        if priors @ risks < priors.min():
            self.per_class = risks
            self._certificate = tuple(
                Certificate(mean, slope[None], np.outer([1, level], [1, level]) / share)
                for mean, level, share in zip(means, levels, shares, strict=True)
            )

    def certificate(self) -> tuple[Certificate, ...]:
        return self._certificate

    def witness(self) -> tuple[Witness, ...]:
        both, priors = self._both, self._priors
        if self._logit is None:
            return tuple(
                unwhitened(*place_atoms(0.0, np.zeros(each.whitening.rank)), each) for each in both
            )
        point, steps = _meeting(both, steps_to_touch(self._pencil, both, self._logit))
        mass = min(priors / [1 + step @ step for step in steps])
        witnesses = tuple(
            unwhitened(*place_atoms(mass / prior, step), each)
            for prior, step, each in zip(priors, steps, both, strict=True)
        )
        for witness in witnesses:
            witness.points[0] = point  # to the last bit
        return witnesses


def _meeting(both: Sequence[Moments], steps: list[Floats]) -> tuple[Floats, list[Floats]]:
    """One point for the ends of both steps, which rounding has parted, and the steps to it."""
    pairs = list(zip(both, steps, strict=True))
    ends = [each.mean + each.whitening.factor @ step for each, step in pairs]
    # The class that is narrower and nearer knows a feature better.
    first, second = (each.whitening.deviations * math.hypot(1, *step) for each, step in pairs)
    point = np.where(first <= second, *ends)
    return point, [
        step + each.whitening.inverse @ (point - end)
        for (each, step), end in zip(pairs, ends, strict=True)
    ]


def steps_to_touch(pencil: Pencil, both: Sequence[Moments], logit: float) -> list[Floats]:
    """The way from each mean to a point of the frontier, in that class's whitened coordinates."""
    # Near an end of the frontier, the trace of variance that rounding leaves across a singular
    # class's support would carry the point off it.
    gap, *variances = pencil.frontier
    variances = [
        own * (np.argsort(np.argsort(-own)) < each.whitening.rank)
        for own, each in zip(variances, both, strict=True)
    ]
    spreads = [pencil.axes @ each.whitening.factor for each in both]
    # The spreads' rows are orthogonal, so the shortest step for a move is a sum of them.
    moves = Frontier(gap, *variances).moves(logit)
    weights = np.divide(moves, variances, np.zeros_like(moves), where=moves != 0)
    first, second = map(np.dot, weights, spreads, strict=True)
    # The axes are diagonal only to rounding, which a long step magnifies. This closes what is left.
    miss = gap - spreads[0] @ first + spreads[1] @ second
    return [first + miss @ spreads[0], second - miss @ spreads[1]]
