"""The worst-case Bayes error of three or more classes, in the features' own coordinates."""

import numpy as np

from cantelli.bounds.budget import Budget
from cantelli.bounds.overlap import OverlapBracket
from cantelli.bounds.region import unwhitened
from cantelli.bounds.risks import Risks
from cantelli.model.arrays import EPS, Floats
from cantelli.model.class_moments import ClassMoments
from cantelli.model.errors import InputError, ProofError
from cantelli.model.moments import Moments
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.witness import Witness
from cantelli.solvers.atoms import fill

# Each step factors a matrix for every pair of classes.
MOST_ENTRIES = 60_000_000


class ManyOverlap:
    """Classes without prior are left out of the solver, and get a risk of 1."""

    def __init__(self, classes: ClassMoments, budget: Budget) -> None:
        count, priors = len(classes), classes.priors
        most = int((MOST_ENTRIES / (count * (count - 1) // 2)) ** 0.5) - 1
        if classes.dimension > most:
            raise InputError(
                f"the worst-case Bayes error of {count} classes takes up to {most} features; got "
                f"{classes.dimension}. Project them first, as on LDA's scores: that can only "
                "raise it."
            )
        self._classes, self._present = classes, np.flatnonzero(priors)
        risks = Risks([classes.moments[index] for index in self._present], priors[self._present])
        self._frame, size = risks.frame, len(risks.frame.axes) + 1
        self._atoms = np.empty((0, len(self._present)), bool), np.empty((0, size)), np.empty(0)
        # Always picking the commonest class is the certificate to beat.
        self.per_class = 1.0 * (np.arange(count) != priors.argmax())
        self._matrices = np.zeros((count, size, size))
        self._matrices[:, -1, -1] = self.per_class
        if len(self._present) == 1:
            return

        bracket = OverlapBracket(risks, budget.tolerance)
        budget.refine(bracket, "Bayes error")
        bracket.conclude()
        self._atoms = bracket.atoms
        if bracket.certificate is not None:
            self._matrices[self._present] = bracket.certificate
            self.per_class[self._present] = risks.means(bracket.certificate)

    def certificate(self) -> tuple[Certificate, ...]:
        pairs = zip(self._classes.means, self._matrices, strict=True)
        return tuple(Certificate(mean, self._frame.axes, matrix) for mean, matrix in pairs)

    def witness(self) -> tuple[Witness, ...]:
        classes, (present, points, weights) = self._classes, self._atoms
        # A shared point must agree to the last bit. The narrowest class knows each feature best.
        shared = np.empty((len(points), classes.dimension))
        narrowest = np.full(shared.shape, np.inf)
        members = np.zeros((len(classes), len(points)), bool)
        for place, (index, held) in enumerate(zip(self._present, present.T, strict=True)):
            each, members[index] = classes.moments[index], held
            own = each.mean + self._frame.whitened(place, points[held]) @ each.whitening.factor.T
            shared[held] = np.where(each.whitening.deviations < narrowest[held], own, shared[held])
            narrowest[held] = np.minimum(narrowest[held], each.whitening.deviations)

        witnesses = []
        for row, (each, held) in enumerate(zip(classes.moments, members, strict=True)):
            z = (shared[held] - each.mean) @ each.whitening.inverse.T
            if held.any():
                z = self._frame.flattened(int(self._present.searchsorted(row)), z)
            witnesses.append(_through(shared[held], z, weights[held] / classes.priors[row], each))
        return tuple(witnesses)


def _through(shared: Floats, z: Floats, weights: Floats, moments: Moments) -> Witness:
    """A distribution with these moments and these weights on the shared points, whitened as z."""
    witness = unwhitened(*fill(z, weights), moments)
    own, witness.points[: len(z)] = witness.points[: len(z)].copy(), shared
    try:
        witness.check(moments)
    except ProofError:  # the solver takes supports that all but meet as meeting
        slack = 1e-10 * moments.whitening.deviations + EPS * np.abs(moments.mean)
        off = np.flatnonzero((np.abs(shared - own) > slack).any(axis=1))
        witness.points[off] = own[off]
    return witness
