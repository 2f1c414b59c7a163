"""Holding a proof to a claim about every distribution within a drift of some moments."""

import copy
import dataclasses
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cantelli.model.arrays import Floats, rounding
from cantelli.model.class_moments import ClassMoments
from cantelli.model.drift import Drift, with_moments
from cantelli.model.errors import ProofError
from cantelli.model.moments import Moments
from cantelli.model.region import Mistake, Region
from cantelli.proofs.bayes_claim import BayesClaim
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.checks import (
    PRECISION,
    Span,
    require_one_each,
    require_semidefinite,
    whitened,
    whitened_precision,
)
from cantelli.proofs.drift_certificate import (
    DriftCertificate,
    Hinges,
    SumCertificate,
    WidenedCertificate,
)
from cantelli.proofs.drift_checks import (
    highest_mean,
    hinges_mean,
    moments_of,
    nearest_within,
    require_other_means,
    require_widened,
)
from cantelli.proofs.overlap_claim import OverlapClaim
from cantelli.proofs.region_claim import RegionClaim
from cantelli.proofs.union_claim import ErrorClaim, certified_mean
from cantelli.proofs.witness import Witness


@dataclass(frozen=True, eq=False)
class DriftRegionClaim:
    region: Region
    drift: Drift

    def certified(self, certificate: Certificate) -> Sequence[Span]:
        moments, drift = self.region.moments, self.drift
        grown = self._at(moments.moved(None, drift.scale))
        if not isinstance(certificate, DriftCertificate):
            means = grown.certified(certificate)
            return [highest_mean(certificate, moments, drift)] if drift.shift else means
        if not np.array_equal(certificate.center, moments.mean + certificate.move):
            raise ProofError("the certificate's center is not the mean plus its move.")
        # With the mean at the origin, a small move keeps its digits.
        q, origin = self.region.q.recentered(moments.mean), copy.copy(moments)
        q.center = origin.mean = np.zeros(moments.dimension)
        worst = nearest_within(certificate.move, origin, drift)
        certificate = dataclasses.replace(certificate, center=certificate.move)
        [mean] = RegionClaim(Region(q, worst, self.region.strict)).certified(certificate)
        mass = min(float(whitened(certificate, worst).trace()), 1.0)
        require_other_means(certificate, mass, grown.region, drift.shift / drift.scale)
        return [mean]

    def attained(self, witness: Witness) -> Span:
        return self._at(moments_of(witness, self.region.moments, self.drift)).attained(witness)

    def _at(self, moments: Moments) -> RegionClaim:
        return RegionClaim(dataclasses.replace(self.region, moments=moments))


@dataclass(frozen=True, eq=False)
class DriftErrorClaim:
    mistakes: tuple[Mistake, ...]
    priors: Floats
    drift: Drift

    def certified(self, certificate: tuple[Certificate, ...]) -> Sequence[Span]:
        require_one_each(certificate, len(self.mistakes), "certificate")
        return list(map(self._certified, self.mistakes, certificate, strict=True))

    def attained(self, witness: tuple[Witness, ...]) -> Span:
        require_one_each(witness, len(self.mistakes), "witness")
        moved = tuple(
            dataclasses.replace(mistake, moments=moments_of(each, mistake.moments, self.drift))
            for mistake, each in zip(self.mistakes, witness, strict=True)
        )
        return ErrorClaim(moved, self.priors).attained(witness)

    def _certified(self, mistake: Mistake, certificate: Certificate) -> Span:
        if isinstance(certificate, WidenedCertificate):
            return self._widened(mistake, certificate)
        if len(mistake.rivals) > 1 and not isinstance(certificate, SumCertificate):
            certified_mean(mistake, certificate)
            return highest_mean(certificate, mistake.moments, self.drift)
        parts = certificate.parts if isinstance(certificate, SumCertificate) else (certificate,)
        require_one_each(parts, len(mistake.rivals), "part")
        spans = [
            DriftRegionClaim(mistake.region(rival), self.drift).certified(part)[0]
            for rival, part in zip(mistake.rivals, parts, strict=True)
        ]
        return Span(*np.sum(spans, axis=0).tolist())

    def _widened(self, mistake: Mistake, certificate: WidenedCertificate) -> Span:
        grown = dataclasses.replace(mistake, moments=mistake.moments.moved(None, self.drift.scale))
        f, radius = whitened(certificate, grown.moments), self.drift.shift / self.drift.scale
        mean, rivals = float(f.trace()), mistake.rivals
        precision = whitened_precision(mistake.moments)
        require_semidefinite(f, np.full(len(f), precision * mean), "is negative somewhere")
        if not len(certificate.multipliers) == len(certificate.pulls) == len(rivals):
            raise ProofError("the certificate needs a multiplier and a pull for each rival.")
        for rival, t, pull in zip(rivals, certificate.multipliers, certificate.pulls, strict=True):
            require_widened(f, t, pull, grown.region(rival), radius)
        return Span(mean * (1 - precision), mean * (1 + precision))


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
        return list(map(highest_mean, polynomials, classes.moments, itertools.repeat(self.drift)))

    def attained(self, witness: tuple[Witness, ...]) -> Span:
        classes = self.classes
        require_one_each(witness, len(classes), "witness")
        moved = map(moments_of, witness, classes.moments, itertools.repeat(self.drift))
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
            terms = first.levels[j - 1], second.levels[i], slope @ (second.center - first.center)
            total = sum(terms) + rounding(0) * sum(map(abs, terms))
            enough = math.sqrt(first.shares[j - 1] + second.shares[i]) * (1 - PRECISION)
            if not (np.array_equal(slope, -second.slopes[i]) and total >= enough):
                pair = f"{classes.labels[i]!r} and {classes.labels[j]!r}"
                raise ProofError(f"the hinges of classes {pair} sum to less than 1 somewhere.")
        return list(map(hinges_mean, risks, classes.moments, itertools.repeat(self.drift)))
