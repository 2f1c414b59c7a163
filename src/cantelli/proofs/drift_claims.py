"""Holding a proof to a claim about every distribution within a drift of some moments."""

import copy
import dataclasses
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cantelli.model.arrays import Floats, rounding
from cantelli.model.ball import ball_top, shortened
from cantelli.model.class_moments import ClassMoments
from cantelli.model.drift import Drift, with_moments
from cantelli.model.errors import ProofError
from cantelli.model.moments import Moments
from cantelli.model.region import Mistake, Region
from cantelli.model.whitening import JOINT_SLACK, lost_variance
from cantelli.proofs.bayes_claim import BayesClaim
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.checks import PRECISION, Span, require_one_each, require_semidefinite, whitened
from cantelli.proofs.drift_certificate import DriftCertificate, Hinges, SumCertificate
from cantelli.proofs.overlap_claim import OverlapClaim
from cantelli.proofs.region_claim import RegionClaim
from cantelli.proofs.set_sums import with_rounding
from cantelli.proofs.union_claim import ErrorClaim, certified_mean
from cantelli.proofs.witness import Witness


@dataclass(frozen=True, eq=False)
class DriftRegionClaim:
    region: Region
    drift: Drift

    def certified(self, certificate: Certificate) -> Sequence[Span]:
        moments = self.region.moments
        if not isinstance(certificate, DriftCertificate):
            means = self._at(moments.moved(None, self.drift.scale)).certified(certificate)
            return [_drifted(certificate, moments, self.drift)] if self.drift.shift else means
        if not np.array_equal(certificate.center, moments.mean + certificate.move):
            raise ProofError("the certificate's center is not the mean plus its move.")
        # With the mean at the origin, a small move keeps its digits.
        q, origin = self.region.q.recentered(moments.mean), copy.copy(moments)
        q.center = origin.mean = np.zeros(moments.dimension)
        worst = _within(certificate.move, origin, self.drift)
        certificate = dataclasses.replace(certificate, center=certificate.move)
        [mean] = RegionClaim(Region(q, worst, self.region.strict)).certified(certificate)
        self._check_other_means(certificate, min(float(whitened(certificate, worst).trace()), 1.0))
        return [mean]

    def attained(self, witness: Witness) -> Span:
        return self._at(_moments_of(witness, self.region.moments, self.drift)).attained(witness)

    def _at(self, moments: Moments) -> RegionClaim:
        return RegionClaim(dataclasses.replace(self.region, moments=moments))

    def _check_other_means(self, certificate: DriftCertificate, mass: float) -> None:
        """The inequality of `DriftCertificate`, as a matrix in ``(u, v, 1)``."""
        grown = self.region.moments.moved(None, self.drift.scale)
        q, q_slack = self._at(grown).whitened_q()
        size, multipliers = len(q) - 1, np.array(certificate.multipliers)
        if certificate.bend.shape != (len(certificate.axes),) * 2 or not multipliers.min() > 0:
            raise ProofError("the certificate needs a square bend and positive multipliers.")
        turn = certificate.axes @ grown.whitening.factor
        bend = turn.T @ (certificate.bend + certificate.bend.T) @ turn / 2
        slack = np.full(size, PRECISION * (abs(bend.trace()) + mass * multipliers[0]))
        require_semidefinite(bend, slack, "has a bend that is negative somewhere")
        require_semidefinite(bend - q[:-1, :-1], slack + q_slack[:-1], "bends less than q")

        mass = min(mass * (1 + PRECISION), 1.0)
        lengths = math.sqrt((1 - mass) / mass), self.drift.shift / self.drift.scale
        mean = np.zeros((size + 1, 2 * size + 1))
        mean[:-1, :-1], mean[-1, -1] = np.kron(lengths, np.eye(size)), 1.0
        spare = np.diag(np.append(multipliers.repeat(size), -multipliers.sum()))
        spare[:size, :size] += bend / mass
        spare[-1, -1] -= bend.trace() / mass
        slack = 2 * q_slack @ mean**2 + 4 * rounding(size) * np.abs(spare.diagonal())
        require_semidefinite(spare - mean.T @ q @ mean, slack, "fails for some shift of the mean")


@dataclass(frozen=True, eq=False)
class DriftErrorClaim:
    mistakes: tuple[Mistake, ...]
    priors: Floats
    drift: Drift

    def certified(self, certificate: tuple[Certificate, ...]) -> Sequence[Span]:
        require_one_each(certificate, len(self.mistakes), "certificate")
        return list(map(self._certified, self.mistakes, certificate))

    def attained(self, witness: tuple[Witness, ...]) -> Span:
        require_one_each(witness, len(self.mistakes), "witness")
        moved = tuple(
            dataclasses.replace(mistake, moments=_moments_of(each, mistake.moments, self.drift))
            for mistake, each in zip(self.mistakes, witness, strict=True)
        )
        return ErrorClaim(moved, self.priors).attained(witness)

    def _certified(self, mistake: Mistake, certificate: Certificate) -> Span:
        if len(mistake.rivals) > 1 and not isinstance(certificate, SumCertificate):
            certified_mean(mistake, certificate)
            return _drifted(certificate, mistake.moments, self.drift)
        parts = certificate.parts if isinstance(certificate, SumCertificate) else (certificate,)
        require_one_each(parts, len(mistake.rivals), "part")
        spans = [
            DriftRegionClaim(mistake.region(rival), self.drift).certified(part)[0]
            for rival, part in zip(mistake.rivals, parts, strict=True)
        ]
        return Span(*np.sum(spans, axis=0).tolist())


@dataclass(frozen=True, eq=False)
class DriftBayesClaim:
    classes: ClassMoments
    drift: Drift

    def certified(self, certificate: tuple[Certificate | Hinges, ...]) -> Sequence[Span]:
        classes = self.classes
        require_one_each(certificate, len(classes), "certificate")
        polynomials = tuple(each for each in certificate if isinstance(each, Certificate))
        if len(polynomials) < len(classes):
            return self._hinged([each for each in certificate if isinstance(each, Hinges)])
        # Whether risks sum to enough depends on no moments, so any will do to check it.
        moved = with_moments(classes, map(copy.copy, classes.moments))
        for own, each in zip(moved.moments, polynomials, strict=True):
            own.mean = each.center
        OverlapClaim(moved).certified(polynomials)
        return list(map(_drifted, polynomials, classes.moments, itertools.repeat(self.drift)))

    def attained(self, witness: tuple[Witness, ...]) -> Span:
        classes = self.classes
        require_one_each(witness, len(classes), "witness")
        moved = map(_moments_of, witness, classes.moments, itertools.repeat(self.drift))
        return BayesClaim(with_moments(classes, moved)).attained(witness)

    def _hinged(self, risks: list[Hinges]) -> list[Span]:
        classes, count = self.classes, len(self.classes)
        require_one_each(risks, count, "set of hinges")
        for each, mean in zip(risks, classes.means, strict=True):
            shapes = each.slopes.shape, each.levels.shape, each.shares.shape
            if shapes != ((count - 1, len(mean)), (count - 1,), (count - 1,)):
                raise ProofError("each class needs one hinge for each rival.")
            if not (np.array_equal(each.center, mean) and each.shares.min() > 0):
                raise ProofError("hinges must center on their means, and have positive shares.")
        for i, j in itertools.combinations(range(count), 2):
            first, second, slope = risks[i], risks[j], risks[i].slopes[j - 1]
            total = first.levels[j - 1] + second.levels[i] + slope @ (second.center - first.center)
            enough = math.sqrt(first.shares[j - 1] + second.shares[i]) * (1 - PRECISION)
            if not (np.array_equal(slope, -second.slopes[i]) and total >= enough):
                pair = f"{classes.labels[i]!r} and {classes.labels[j]!r}"
                raise ProofError(f"the hinges of classes {pair} sum to less than 1 somewhere.")
        spans = []
        for each, moments in zip(risks, classes.moments, strict=True):
            least, most = (hinges_mean(each, moments, self.drift, doubt) for doubt in (0, 2))
            spans.append(Span(least * (1 - PRECISION), most * (1 + PRECISION)))
        return spans


def hinges_mean(risk: Hinges, moments: Moments, drift: Drift, doubt: float | Floats) -> float:
    """The most that the risk can average, with ``doubt`` times the variance that rounding hides."""
    terms = np.sum((risk.slopes * moments.whitening.deviations) ** 2, axis=1)
    # Unlike a matrix product, this rounds a hinge alike whether it is alone or among others.
    variances = np.sum(np.vecdot(risk.slopes[:, None], moments.whitening.factor.T) ** 2, axis=1)
    variances += doubt * JOINT_SLACK * lost_variance(moments.dimension) * terms
    levels = (risk.levels + drift.shift * np.sqrt(variances)).clip(0)
    return float(np.sum((drift.scale**2 * variances + levels**2) / risk.shares))


def highest_mean(f: Floats, drift: Drift) -> tuple[float, Floats]:
    """The most that a whitened polynomial can average, and the move at which it does."""
    value, move = drift.scale**2 * f[:-1, :-1].trace() + f[-1, -1], np.zeros(len(f) - 1)
    if drift.shift and f[:-1].any():
        curvature, axes = np.linalg.eigh(f[:-1, :-1])
        slope = f[-1, :-1] @ axes
        point, multiplier = ball_top(curvature, slope, drift.shift)
        # This holds for any multiplier above every curvature, however it was found.
        gaps = np.maximum(multiplier - curvature, 0.0)
        value, move = value + multiplier * drift.shift**2 + slope**2 @ (1 / gaps), axes @ point
    return float(value), move


def padded(certificate: Certificate, moments: Moments, times: float) -> Floats:
    """The whitened polynomial, raised by so many times what its checks can't tell from 0."""
    matrix = with_rounding(certificate.matrix, times)
    return whitened(dataclasses.replace(certificate, matrix=matrix), moments)


def _drifted(certificate: Certificate, moments: Moments, drift: Drift) -> Span:
    least, most = (highest_mean(padded(certificate, moments, n), drift)[0] for n in (1, 2))
    return Span(least * (1 - PRECISION), most * (1 + PRECISION))


def _moments_of(witness: Witness, moments: Moments, drift: Drift) -> Moments:
    """The moments within the drift that the witness must have, if it has any."""
    points, weights = witness.points, witness.weights
    if weights.ndim != 1 or points.shape != (len(weights), moments.dimension):
        return moments  # its own check says what is wrong
    return _within(moments.mean + weights @ (points - moments.mean), moments, drift)


def _within(mean: Floats, moments: Moments, drift: Drift) -> Moments:
    """The drifted moments whose mean is nearest this one. Its last digits are not drift."""
    inverse = moments.whitening.inverse
    blur = rounding(0) * math.hypot(*(np.abs(inverse) @ np.abs(moments.mean)).tolist())
    move = shortened(inverse @ (mean - moments.mean), drift.shift and drift.shift + blur)
    return moments.moved(move, drift.scale)
