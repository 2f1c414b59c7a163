"""What a bound asserts, and how a certificate and a witness are held to it.

The checks use the inputs and the proof alone. They allow for rounding and nothing more: a
proof passes if it holds for inputs that differ from the given ones in their last digits.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import EPS, Floats, rounding
from cantelli.model.class_moments import ClassMoments
from cantelli.model.errors import ProofError
from cantelli.model.linalg import cholesky
from cantelli.model.moments import Moments
from cantelli.model.region import Region
from cantelli.model.whitening import JOINT_SLACK, lost_variance
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.witness import Witness

_PRECISION = 1e-9


class Span(NamedTuple):
    """A number that rounding leaves somewhere between two ends."""

    least: float
    most: float


@dataclass(frozen=True, eq=False)
class RegionClaim:
    """No distribution with the region's moments gives it more than some probability."""

    region: Region

    def certified(self, certificate: Certificate) -> Sequence[Span]:
        """Check that f is above 0 and ``1 + multiplier * q``, and return its mean."""
        f = _whitened(certificate, self.region.moments)
        q, q_slack = self._whitened_q()
        multiplier = certificate.multiplier
        if multiplier == np.inf and self.region.strict:
            _require_semidefinite(-q, q_slack, "says that q is nowhere positive, but it is")
            multiplier, one = 0.0, np.zeros_like(f)
        elif 0 <= multiplier < np.inf:
            one = np.diag(np.arange(len(f)) == len(f) - 1).astype(float)
        else:
            raise ProofError(f"the certificate's multiplier can't be {multiplier}.")

        # A region with almost no interior needs a huge multiplier, which magnifies rounding.
        precision = min(_PRECISION + multiplier * q_slack[-1], 1e-6)
        mean = float(np.trace(f))
        slack = np.full(len(f), precision * abs(mean))
        _require_semidefinite(f, slack, "is negative somewhere")
        slack += multiplier * q_slack + _PRECISION * one.diagonal()
        _require_semidefinite(f - one - multiplier * q, slack, "is below 1 in part of the region")
        return [Span(mean * (1 - precision), mean * (1 + precision))]

    def attained(self, witness: Witness) -> Span:
        """Check the witness's moments, and return its mass in the region."""
        q, moments = self.region.q, self.region.moments
        witness.check(moments)
        centered = q.recentered(moments.mean)
        values, offsets = centered.on_rows(witness.points), witness.points - q.center
        slopes = np.abs(q.gradient + (0 if q.A is None else 2 * offsets @ q.A))
        terms = q.terms(np.abs(offsets)) + centered.terms(np.abs(witness.points - moments.mean))
        slack = rounding(q.dimension) * terms
        slack += 2 * EPS * np.vecdot(slopes, np.abs(witness.points))  # the points' own rounding
        weights = witness.weights
        return Span(float(weights[values > slack].sum()), float(weights[values >= -slack].sum()))

    def _whitened_q(self) -> tuple[Floats, Floats]:
        """The matrix of q in whitened coordinates, and a diagonal that covers its rounding."""
        q, moments = self.region.q, self.region.moments
        factor, sizes = moments.whitening.factor, np.abs(moments.whitening.factor)
        value, gradient = q.expand(moments.mean)
        matrix = np.zeros((factor.shape[1] + 1,) * 2)
        matrix[-1, -1] = value
        matrix[-1, :-1] = matrix[:-1, -1] = gradient @ factor / 2
        noise = 4 * rounding(q.dimension)
        slack, slopes = np.zeros(len(matrix)), np.abs(gradient)
        if q.A is not None:
            slopes += np.abs(q.A) @ np.abs(moments.mean - q.center)
            matrix[:-1, :-1] = factor.T @ q.A @ factor
            slack[:-1] = noise * (sizes.T @ (np.abs(q.A) @ sizes.sum(axis=1))).max(initial=0.0)
        slope_error = noise * float(np.linalg.norm(slopes @ sizes))
        slack[-1] = noise * abs(value) + slope_error
        if slope_error:
            slack[:-1] += slope_error**2 / slack[-1]
        return matrix, slack


@dataclass(frozen=True, eq=False)
class ErrorClaim:
    """A rule errs on each class no more often than that class's region allows."""

    regions: tuple[Region, ...]
    priors: Floats

    def certified(self, certificate: tuple[Certificate, ...]) -> Sequence[Span]:
        _require_one_each(certificate, len(self.regions), "certificate")
        pairs = zip(self.regions, certificate, strict=True)
        return [RegionClaim(region).certified(each)[0] for region, each in pairs]

    def attained(self, witness: tuple[Witness, ...]) -> Span:
        _require_one_each(witness, len(self.regions), "witness")
        pairs = zip(self.regions, witness, strict=True)
        spans = [RegionClaim(region).attained(each) for region, each in pairs]
        return Span(*(self.priors @ spans).tolist())


@dataclass(frozen=True, eq=False)
class BayesClaim:
    """No two distributions with these moments overlap by more than some amount."""

    classes: ClassMoments

    def certified(self, certificate: tuple[Certificate, ...]) -> Sequence[Span]:
        """Check that both polynomials are above 0 and their sum above 1; return their means."""
        _require_one_each(certificate, 2, "certificate")
        spans = []
        for each, moments in zip(certificate, self.classes.moments, strict=True):
            mean = float(np.trace(_whitened(each, moments)))
            diagonal = np.abs(each.matrix.diagonal())
            _require_semidefinite(each.matrix, _PRECISION * diagonal, "is negative somewhere")
            # What the mean would be if nothing cancelled sets the scale of its rounding.
            terms = float(diagonal[:-1] @ (each.axes**2 @ moments.whitening.deviations**2))
            noise = rounding(moments.dimension) * math.sqrt(terms)
            slack = _PRECISION * mean + noise * (2 * math.sqrt(abs(mean)) + noise)
            unseen = 2 * JOINT_SLACK * lost_variance(moments.dimension) * terms
            spans.append(Span(mean - slack, mean + slack + unseen))

        # The steeper polynomial keeps its own center, where its terms don't cancel.
        flat, steep = sorted(certificate, key=lambda each: np.trace(each.matrix[:-1, :-1]))
        if not np.array_equal(flat.axes, steep.axes):
            raise ProofError("the two certificates must be polynomials in the same axes.")
        move = np.eye(len(flat.matrix))
        move[:-1, -1] = flat.axes @ (steep.center - flat.center)
        total = steep.matrix + move.T @ flat.matrix @ move
        slacks = _PRECISION * np.abs(total.diagonal())
        total[-1, -1] -= 1
        _require_semidefinite(total, slacks, "has two parts whose sum is below 1 somewhere")
        return spans

    def attained(self, witness: tuple[Witness, ...]) -> Span:
        """Check the witnesses' moments, and return their Bayes error."""
        _require_one_each(witness, 2, "witness")
        for each, moments in zip(witness, self.classes.moments, strict=True):
            each.check(moments)
        masses: dict[bytes, list[float]] = {}
        for index, (each, prior) in enumerate(zip(witness, self.classes.priors, strict=True)):
            for point, weight in zip(each.points + 0.0, each.weights, strict=True):  # -0 is 0
                masses.setdefault(point.tobytes(), [0.0, 0.0])[index] += prior * weight
        error = float(sum(min(pair) for pair in masses.values()))
        resolution = max(each.whitening.resolution for each in self.classes.moments)
        return Span(error * (1 - math.sqrt(resolution)), error)


def _whitened(certificate: Certificate, moments: Moments) -> Floats:
    """The matrix of a certificate in coordinates with mean 0 and covariance I."""
    factor, deviations = moments.whitening.factor, moments.whitening.deviations
    miss = np.abs(factor @ factor.T - moments.covariance)
    if not (miss <= _PRECISION * np.outer(deviations, deviations)).all():
        raise ProofError("the covariance has changed since it was factored.")
    axes, matrix, size = certificate.axes, certificate.matrix, len(certificate.axes)
    if axes.shape != (size, moments.dimension) or matrix.shape != (size + 1, size + 1):
        raise ProofError("the certificate has the wrong shape.")
    if not np.array_equal(matrix, matrix.T):
        raise ProofError("the certificate's matrix is not symmetric.")
    change = np.zeros((size + 1, factor.shape[1] + 1))
    change[:-1, :-1] = axes @ factor
    change[:, -1] = *(axes @ (moments.mean - certificate.center)), 1.0
    whitened: Floats = change.T @ matrix @ change
    return whitened


def _require_semidefinite(matrix: Floats, slack: Floats, fault: str) -> None:
    # Cholesky's success does not depend on the scale of each row, as eigenvalues' would.
    factor = cholesky(matrix + np.diag(slack + 1e-300))
    if factor is None or not np.isfinite(factor).all():
        raise ProofError(f"the certificate {fault}.")


def _require_one_each(parts: Sequence[object], count: int, what: str) -> None:
    if len(parts) != count:
        raise ProofError(f"expected one {what} for each of {count} classes; got {len(parts)}.")
