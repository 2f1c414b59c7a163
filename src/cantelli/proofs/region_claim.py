"""Holding a proof to the claim that a region can be no likelier."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cantelli.model.arrays import EPS, Flags, Floats, rounding
from cantelli.model.errors import ProofError
from cantelli.model.linalg import cholesky
from cantelli.model.region import Region
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.checks import (
    PRECISION,
    Span,
    require_semidefinite,
    whitened,
    whitened_precision,
)
from cantelli.proofs.witness import Witness


@dataclass(frozen=True, eq=False)
class RegionClaim:
    """No distribution with the region's moments gives it more than some probability."""

    region: Region

    def certified(self, certificate: Certificate) -> Sequence[Span]:
        """Check that f is above 0 and ``1 + multiplier * q``, and return its mean."""
        f = whitened(certificate, self.region.moments)
        q, q_slack = self.whitened_q()
        multiplier = certificate.multiplier
        if multiplier == np.inf and self.region.strict:
            if not self.is_nowhere_positive():
                raise ProofError("the certificate says that q is nowhere positive, but it is.")
            multiplier, one = 0.0, np.zeros_like(f)
        elif 0 <= multiplier < np.inf:
            one = np.diag(np.arange(len(f)) == len(f) - 1).astype(float)
        else:
            raise ProofError(f"the certificate's multiplier can't be {multiplier}.")

        # A region with almost no interior needs a huge multiplier, which magnifies rounding.
        precision = min(whitened_precision(self.region.moments) + multiplier * q_slack[-1], 1e-6)
        mean = float(np.trace(f))
        slack = np.full(len(f), precision * abs(mean))
        require_semidefinite(f, slack, "is negative somewhere")
        slack += multiplier * q_slack + PRECISION * one.diagonal()
        excess = f - one - multiplier * q
        factor = require_semidefinite(excess, slack, "is below 1 in part of the region")

        if multiplier * abs(q[-1, -1]) > 1e17:  # past this, even the check at one point is noise
            raise ProofError("the certificate's multiplier is so large that rounding decides it.")
        if multiplier:
            lowest = np.linalg.solve(factor[:-1, :-1].T, -factor[-1, :-1]).astype(np.float64)
            self._check_at(lowest, f, multiplier)
        return [Span(mean * (1 - precision), mean * (1 + precision))]

    def attained(self, witness: Witness) -> Span:
        """Check the witness's moments, and return its mass in the region."""
        witness.check(self.region.moments)
        return Span(*(self.contains(witness.points) @ witness.weights).tolist())

    def contains(self, points: Floats) -> Flags:
        """Two rows: whether each point is surely in the region, and whether it may be."""
        q, moments = self.region.q, self.region.moments
        centered, moves = q.recentered(moments.mean), points - moments.mean
        pulls = 0.0 if q.A is None else moves @ q.A
        values = np.vecdot(centered.gradient + pulls, moves) + centered.value
        slopes = np.abs(centered.gradient + 2 * pulls)
        slack = 2 * EPS * np.vecdot(slopes, np.abs(points))  # the points' own rounding

        def noise(offsets: Floats, distances: Floats) -> Floats:
            terms: Floats = q.terms(np.abs(offsets)) + 4 * centered.terms(distances)
            return rounding(q.dimension) * terms

        # Noise grows at most with the square of distance, so a typical point's settles most.
        distances = np.abs(moves)
        typical = distances.sum(axis=0) / max(len(points), 1) + 1e-300
        most = noise(np.abs(moments.mean - q.center) + typical, typical)
        close = np.abs(values) <= slack + most * (distances / typical).max(axis=1, initial=1) ** 2
        blur = slack.copy()
        slack[close] += noise(points[close] - q.center, distances[close])
        surely, maybe = values > slack, values >= -slack
        if self.region.strict and maybe.any() and not surely.any() and self.is_nowhere_positive():
            # Such a boundary has no inside beside it, so a point that ties is out.
            # Either way of evaluating q may be the one with the digits to show that it doesn't.
            own = q.on_rows(points) - rounding(0) * q.terms(np.abs(points - q.center)) / 4
            maybe &= np.maximum(own, values - rounding(0) * centered.terms(distances) / 4) > blur
        return np.array([surely, maybe])

    def is_nowhere_positive(self) -> bool:
        """Whether q is at most 0 wherever the class can be, to within rounding."""
        q, q_slack = self.whitened_q()
        return cholesky(np.diag(q_slack + 1e-300) - q) is not None

    def _check_at(self, lowest: Floats, f: Floats, multiplier: float) -> None:
        """Where f comes closest to failing, the allowance for rounding must not replace the 1."""
        moments = self.region.moments
        centered, point = self.region.q.recentered(moments.mean), np.append(lowest, 1.0)
        value, _ = centered.stepped(moments.whitening.factor @ lowest)
        if not point @ f @ point >= 0.9 + multiplier * value:
            raise ProofError("the certificate is below 1 in part of the region.")

    def whitened_q(self) -> tuple[Floats, Floats]:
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
        slope_error = noise * math.hypot(*(slopes @ sizes))
        slack[-1] = noise * abs(value) + slope_error
        if slope_error:
            slack[:-1] += slope_error * (slope_error / slack[-1])
        return matrix, slack
