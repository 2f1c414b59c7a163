"""Holding a proof to the claim that two classes can overlap no more."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cantelli.model.arrays import EPS, rounding
from cantelli.model.class_moments import ClassMoments
from cantelli.model.errors import ProofError
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.checks import PRECISION, Span, require_one_each, require_semidefinite, whitened
from cantelli.proofs.overlap import bayes_error
from cantelli.proofs.witness import Witness


@dataclass(frozen=True, eq=False)
class BayesClaim:
    """No two distributions with these moments overlap by more than some amount."""

    classes: ClassMoments

    def certified(self, certificate: tuple[Certificate, ...]) -> Sequence[Span]:
        """Check that both polynomials are above 0 and their sum above 1; return their means."""
        require_one_each(certificate, 2, "certificate")
        spans = []
        for each, moments in zip(certificate, self.classes.moments, strict=True):
            # In this form a polynomial's terms can't cancel, and so can't inflate the slack.
            if len(each.axes) > 1 or not np.array_equal(each.center, moments.mean):
                raise ProofError(
                    "a certificate must have one axis, and its class's mean as center."
                )
            mean = float(np.trace(whitened(each, moments)))
            diagonal = np.abs(each.matrix.diagonal())
            require_semidefinite(each.matrix, PRECISION * diagonal, "is negative somewhere")
            # What the mean would be if nothing cancelled sets the scale of its rounding.
            terms = float(
                diagonal[:-1] @ np.sum((each.axes * moments.whitening.deviations) ** 2, axis=1)
            )
            noise = rounding(moments.dimension) * math.sqrt(terms)
            slack = PRECISION * mean + noise * (2 * math.sqrt(abs(mean)) + noise)
            spans.append(Span(mean - slack, mean + slack))

        # The steeper polynomial keeps its own center, where its terms don't cancel.
        flat, steep = sorted(certificate, key=lambda each: np.trace(each.matrix[:-1, :-1]))
        if not np.array_equal(flat.axes, steep.axes):
            raise ProofError("the two certificates must be polynomials in the same axes.")
        move = np.eye(len(flat.matrix))
        move[:-1, -1] = flat.axes @ (steep.center - flat.center)
        total = steep.matrix + move.T @ flat.matrix @ move
        slacks = PRECISION * np.abs(total.diagonal())
        total[-1, -1] -= 1
        require_semidefinite(total, slacks, "has two parts whose sum is below 1 somewhere")
        return spans

    def attained(self, witness: tuple[Witness, ...]) -> Span:
        """Check the witnesses' moments, and return their Bayes error."""
        require_one_each(witness, len(self.classes), "witness")
        for each, moments in zip(witness, self.classes.moments, strict=True):
            each.check(moments)
        error = bayes_error(witness, self.classes.priors)
        resolution = max(each.whitening.resolution for each in self.classes.moments)
        # The last digits of a nearly singular covariance can move the value this much.
        return Span(error * (1 - min(PRECISION + resolution**2 / EPS, 1e-2)), error)
