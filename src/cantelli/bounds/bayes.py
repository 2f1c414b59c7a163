"""The worst-case Bayes error of two classes."""

import math

import numpy as np

from cantelli.bounds.probability import unwhitened
from cantelli.limits.summary import any_rule_limit, highest_priors, one_feature_bayes_limit
from cantelli.model.arrays import Floats
from cantelli.model.class_moments import ClassMoments, require_class_moments
from cantelli.model.labels import require_two
from cantelli.proofs.bound import BayesBound
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.claims import BayesClaim
from cantelli.proofs.witness import Witness
from cantelli.solvers.atoms import place_atoms
from cantelli.solvers.pencil import diagonalise


def worst_case_bayes_error(classes: ClassMoments) -> BayesBound:
    """The largest Bayes error over all distributions with these moments, for two classes.

    However the classes are shaped, the randomised ``.rule`` errs no more often than this.
    The witness shapes them so that no rule does better: both put mass on one point. The
    value is Frigyik and Gupta's lower bound, which is exact and holds in any dimension.

    Examples
    --------
    >>> worst_case_bayes_error(ClassMoments([70, 65], [16, 12.25]))
    BayesBound(upper=0.346154)
    """
    require_class_moments(classes)
    require_two(classes.labels, "worst_case_bayes_error")
    classes.require_enough_rows()
    solution = _Overlap(classes)
    upper = float(classes.priors @ solution.per_class)
    return BayesBound(upper, BayesClaim(classes), solution, solution.per_class, classes)


class _Overlap:
    """The certificate is ``l**2 / t`` and ``(1 - l)**2 / (1 - t)``, for an affine l.

    Those sum to at least 1 for any l and t, so only tightness rests on the solver.
    """

    def __init__(self, classes: ClassMoments) -> None:
        self._classes, priors = classes, classes.priors
        first, second = classes.moments
        axes, frontier, apart = diagonalise(first, second)
        self._pulls = None
        if apart or priors.min() == 0:
            self._slope, self._shares = axes[:1].sum(axis=0), np.full(2, 0.5)
            self._levels = np.zeros(2)
            variances = np.concatenate([frontier.first, frontier.second]) if apart else np.inf
        else:
            logit = float(frontier.balance(*priors))
            odds = priors[0] / priors[1] * math.exp(-logit)
            self._shares = np.array([odds, 1.0]) / (1 + odds)
            weights = self._shares / priors
            normal = weights[0] * frontier.normal(logit) @ axes
            scale = 1 / (weights.sum() + normal @ (second.mean - first.mean))
            self._slope, self._levels = scale * normal, scale * weights * [1, -1]
            self._pulls = np.outer([1, -1] / weights, normal)
            spreads = (self._slope @ each.whitening.factor for each in classes.moments)
            variances = np.array([spread @ spread for spread in spreads])
        self.per_class = (variances + self._levels**2) / self._shares

        self._guesses = not priors.min() > priors @ np.minimum(self.per_class, 1e300)
        if self._guesses:  # always picking the commoner class does as well
            self.per_class = np.eye(2)[priors.argmin()]

    def certificate(self) -> tuple[Certificate, ...]:
        means = self._classes.means
        if self._guesses:
            return tuple(map(Certificate.constant, self.per_class, means))
        return tuple(
            Certificate(mean, self._slope[None], np.outer([1, level], [1, level]) / share)
            for mean, level, share in zip(means, self._levels, self._shares, strict=True)
        )

    def witness(self) -> tuple[Witness, ...]:
        both, priors = self._classes.moments, self._classes.priors
        if self._pulls is None:
            return tuple(
                unwhitened(*place_atoms(0.0, np.zeros(each.whitening.rank)), each) for each in both
            )
        point, steps = self._shared_point(self._pulls)
        mass = min(priors / [1 + step @ step for step in steps])
        witnesses = tuple(
            unwhitened(*place_atoms(mass / prior, step), each)
            for prior, step, each in zip(priors, steps, both, strict=True)
        )
        for witness in witnesses:
            witness.points[0] = point  # to the last bit, or a rule could tell the two apart
        return witnesses

    def _shared_point(self, pulls: Floats) -> tuple[Floats, list[Floats]]:
        """The point of worst overlap, and the whitened step to it from each mean.

        It is ``mean + covariance @ pull`` for either class. The one that rounds less leads.
        """
        both = self._classes.moments
        spans = np.array([np.abs(self._slope) @ each.whitening.deviations for each in both])
        lead = int(np.argmin(spans**2 * np.abs(pulls).max(axis=1)))
        leader, follower = both[lead], both[1 - lead]
        step = pulls[lead] @ leader.whitening.factor
        move = leader.whitening.factor @ step
        steps = [step, follower.whitening.inverse @ (leader.mean - follower.mean + move)]
        point = np.where(follower.whitening.deviations > 0, leader.mean + move, follower.mean)
        return point, steps[::-1] if lead else steps

    def limit(self, confidence: float, fixed_rule: bool) -> float | None:
        classes = self._classes
        if classes.counts is None or classes.dimension == 1:
            return one_feature_bayes_limit(classes, confidence)
        pairs = zip(self.per_class.tolist(), classes.moments, strict=True)
        limits = np.array([any_rule_limit(value, each, confidence) for value, each in pairs])
        priors = highest_priors(classes, confidence)
        return float(min(priors @ limits, priors.min(), 0.5))
