"""Holding a proof to the claim that three or more classes can overlap no more."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cantelli.model.arrays import Flags, Integers
from cantelli.model.errors import ProofError, quoted
from cantelli.model.sets import walk_sets
from cantelli.proofs.bayes_claim import BayesClaim
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.checks import PRECISION, Span, require_one_each, require_semidefinite, whitened
from cantelli.proofs.set_sums import SetSums, with_rounding


@dataclass(frozen=True, eq=False)
class OverlapClaim(BayesClaim):
    def certified(self, certificate: tuple[Certificate, ...]) -> Sequence[Span]:
        """Check that the polynomials of any m classes sum to at least m - 1; return their means."""
        classes = self.classes
        require_one_each(certificate, len(classes), "certificate")
        axes, spans = certificate[0].axes, []
        for each, moments in zip(certificate, classes.moments, strict=True):
            if not (np.array_equal(each.axes, axes) and np.array_equal(each.center, moments.mean)):
                raise ProofError("certificates must share their axes, and center on their means.")
            mean = float(np.trace(whitened(each, moments)))
            noise = (with_rounding(each.matrix) - each.matrix).diagonal()
            require_semidefinite(each.matrix, noise, "is negative somewhere")
            # What the check of the sums can't tell from 0 must be paid for in the mean.
            hidden = noise @ np.append(np.sum((axes @ moments.whitening.factor) ** 2, axis=1), 1)
            spans.append(Span(mean * (1 - PRECISION) + hidden, mean * (1 + PRECISION) + 2 * hidden))

        offsets = (classes.means - classes.means[:, None]) @ axes.T
        sums = SetSums(np.array([each.matrix for each in certificate]), offsets)

        def unsettled(sets: Integers) -> Flags:
            minima, size = sums.minima(sets) * (1 + PRECISION), sets.shape[1]
            if size > 1 and not minima.min() >= size - 1:
                labels = quoted(classes.labels[index] for index in sets[minima.argmin()])
                raise ProofError(
                    f"the certificates of classes {labels} sum to less than {size - 1}."
                )
            # Classes whose sum is at least their number can't bring a larger set down.
            below: Flags = minima < size
            return below

        try:
            walk_sets(len(classes), unsettled)
        except np.linalg.LinAlgError:
            raise ProofError("the certificates have a sum that falls without end.") from None
        return spans
