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
        self._certificate = tuple(map(Certificate.constant, self.per_class, means))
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
        steps = steps_to_touch(self._pencil, both, self._logit)
        mass = min(priors / [1 + step @ step for step in steps])
        witnesses = tuple(
            unwhitened(*place_atoms(mass / prior, step), each)
            for prior, step, each in zip(priors, steps, both, strict=True)
        )
        # The shared point must agree to the last bit. The narrower class knows it better.
        first, second = (witness.points[0] for witness in witnesses)
        narrower = both[0].whitening.deviations <= both[1].whitening.deviations
        first[:] = second[:] = np.where(narrower, first, second)
        return witnesses


def steps_to_touch(pencil: Pencil, both: Sequence[Moments], logit: float) -> list[Floats]:
    """The way from each mean to a point of the frontier, in that class's whitened coordinates."""
    # The inverse of the axes is their transpose times the summed covariances.
    factor = np.hstack([each.whitening.factor for each in both])
    moves = pencil.frontier.moves(logit) @ pencil.axes @ factor @ factor.T
    return [each.whitening.inverse @ move for each, move in zip(both, moves, strict=True)]
