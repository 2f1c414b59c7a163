"""Holding a proof to the claim that classes on the line can overlap no more."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cantelli.model.arrays import Flags, Integers
from cantelli.model.class_sequences import ClassSequences
from cantelli.model.errors import ProofError, quoted
from cantelli.model.moment_problem import MOST_DOUBT
from cantelli.model.polynomial import Polynomial
from cantelli.model.sets import walk_sets
from cantelli.proofs.checks import Span, require_one_each
from cantelli.proofs.interval_claim import nonnegative_mean
from cantelli.proofs.measure import Measure
from cantelli.proofs.overlap import bayes_error
from cantelli.proofs.positivity import DIP, stays_above

# A witness's moments are those given only to within their rounding, which may be worth this.
_SLACK = 10 * MOST_DOUBT


@dataclass(frozen=True, eq=False)
class SequenceBayesClaim:
    """No distributions with these moments have a larger Bayes error than some amount."""

    classes: ClassSequences

    def certified(self, certificate: tuple[Polynomial, ...]) -> Sequence[Span]:
        """Check that the polynomials of any m classes sum to at least m - 1; return their means."""
        sequences = self.classes.sequences
        require_one_each(certificate, len(sequences), "certificate")
        means = list(map(nonnegative_mean, certificate, sequences, strict=True))

        def is_unsettled(members: list[int]) -> bool:
            total = sum((certificate[index] for index in members), Polynomial([]))
            lows, highs = zip(*(sequences[index].support for index in members), strict=True)
            # Classes whose sum is at least their number can't bring a larger set down.
            if stays_above(total, len(members) * (1 - DIP), max(lows), min(highs)):
                return False
            floor = (len(members) - 1) * (1 - DIP)
            if floor and not stays_above(total, floor, max(lows), min(highs)):
                labels = quoted(self.classes.labels[index] for index in members)
                raise ProofError(
                    f"the certificates of classes {labels} sum to less than {len(members) - 1}."
                )
            return True

        def unsettled(sets: Integers) -> Flags:
            return np.array([is_unsettled(members) for members in sets.tolist()])

        walk_sets(len(sequences), unsettled)
        return means

    def attained(self, witness: tuple[Measure, ...]) -> Span:
        """Check the witnesses' moments, and return their Bayes error."""
        require_one_each(witness, len(self.classes.sequences), "witness")
        for each, sequence in zip(witness, self.classes.sequences, strict=True):
            each.check(sequence)
        error = bayes_error(witness, self.classes.priors)
        return Span(error * (1 - _SLACK), error)
