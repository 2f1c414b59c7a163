"""Holding a proof to the claim that a tail of some shape can be no heavier."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, get_args

import numpy as np

from cantelli.model.errors import InputError, ProofError, quoted
from cantelli.model.moment_problem import MomentProblem
from cantelli.model.polynomial import Number, Polynomial
from cantelli.model.sequence import MomentSequence
from cantelli.proofs.checks import PRECISION, Span
from cantelli.proofs.interval_claim import IntervalClaim, nonnegative_mean
from cantelli.proofs.measure import Measure
from cantelli.proofs.positivity import DIP, stays_above

type Shape = Literal["symmetric", "unimodal", "symmetric-unimodal"]
SHAPES = get_args(Shape.__value__)


def check_shape(shape: object) -> None:
    if not isinstance(shape, str) or shape not in SHAPES:
        raise InputError(f"shape must be None or one of {quoted(SHAPES)}; got {shape!r}.")


@dataclass(frozen=True, eq=False, repr=False)
class UniformMixture(Measure):
    """A unimodal law: mass ``weights[i]`` spread evenly from ``mode`` to ``points[i]``."""

    mode: float

    def check(self, problem: MomentProblem) -> None:
        # Two points can stand for a uniform law, up to its third moment.
        shares = 0.5 + np.array([[-1.0], [1.0]]) / math.sqrt(12)
        points = self.mode + shares * (self.points - self.mode)
        Measure(points.ravel(), np.tile(self.weights / 2, 2)).check(problem)

    def tail(self, threshold: float) -> float:
        """``P(X >= threshold)``."""
        low, high = np.minimum(self.points, self.mode), np.maximum(self.points, self.mode)
        crossing = (low < threshold) & (threshold < high)
        shares = np.divide(
            high - threshold, high - low, out=1.0 * (low >= threshold), where=crossing
        )
        return float(self.weights @ shares)


@dataclass(frozen=True, eq=False)
class ShapeClaim:
    """No distribution of this shape, mean and variance has a heavier tail than some amount."""

    sequence: MomentSequence
    threshold: Number
    shape: Shape

    def certified(self, certificate: Polynomial) -> Sequence[Span]:
        """A symmetric law is a mixture of pairs of points, or if unimodal of uniform laws.

        On each of those, f must average at least the tail. Unimodal laws with a free mode are
        no such family, and no polynomial bounds them by its mean. Their certificate is a square
        that is above 1 on the tail, to which the Vysochanskij-Petunin inequality applies.
        """
        gap = Fraction(self.threshold) - self.sequence.origin
        if gap <= 0 or self.shape == "unimodal":
            [mean] = self._shapeless.certified(certificate)
            if certificate.degree < 2 or self.shape != "unimodal":
                return [mean]
            c, b, a = certificate.coefficients
            if b * b != 4 * a * c:
                raise ProofError("the certificate is not a square.")
            return [Span(*(max(4 * each / 9, (4 * each - 1) / 3) for each in mean))]

        mean = nonnegative_mean(certificate, self.sequence)
        centered = certificate.substituted(self.sequence.origin)
        level, _, bend = (*centered.coefficients, *[Fraction(0)] * 3)[:3]
        if self.shape == "symmetric":  # f(y) + f(-y) against 1
            total, tail = Polynomial([2 * level, 0, 2 * bend]), Polynomial([1])
        else:  # the integral of f from -y to y, against the length in the tail
            total, tail = (
                Polynomial([0, 2 * level, 0, 2 * bend / 3]),
                Polynomial([-gap, 1]),
            )
        if not stays_above(total - tail * (1 - DIP), 0, gap, math.inf):
            raise ProofError(f"the certificate is below the tail of some {self.shape} law.")
        return [mean]

    def attained(self, witness: Measure) -> Span:
        """Check the witness's shape and moments, and return its tail."""
        witness.check(self.sequence)
        mean, spacing = self.sequence.mean, 4 * np.spacing(np.abs(witness.points).max())
        mode = witness.mode if isinstance(witness, UniformMixture) else mean
        if "symmetric" in self.shape:
            offsets = np.append(witness.points + witness.points[::-1], 2 * mode) - 2 * mean
            if np.abs(offsets).max() > spacing or (witness.weights != witness.weights[::-1]).any():
                raise ProofError("the witness is not symmetric.")
        if isinstance(witness, UniformMixture):
            least = witness.tail(float(self.threshold) + spacing) * (1 - PRECISION)
            return Span(least, witness.tail(float(self.threshold)))
        if "unimodal" in self.shape:
            raise ProofError("the witness is not unimodal.")
        return self._shapeless.attained(witness)

    @property
    def _shapeless(self) -> IntervalClaim:
        return IntervalClaim(self.sequence, self.threshold, math.inf)
