"""Holding a proof to the claim that a rule errs no more often than some amount."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cantelli.model.arrays import Flags, Floats
from cantelli.model.errors import ProofError
from cantelli.model.linalg import invert_lower
from cantelli.model.region import Mistake, Region
from cantelli.proofs.certificate import Certificate, UnionCertificate
from cantelli.proofs.checks import (
    PRECISION,
    Span,
    require_one_each,
    require_semidefinite,
    whitened,
    whitened_precision,
)
from cantelli.proofs.region_claim import RegionClaim
from cantelli.proofs.witness import Witness


@dataclass(frozen=True, eq=False)
class ErrorClaim:
    """On each class, the union of the rivals' regions can be no likelier than some amount."""

    mistakes: tuple[Mistake, ...]
    priors: Floats

    def certified(self, certificate: tuple[Certificate, ...]) -> Sequence[Span]:
        require_one_each(certificate, len(self.mistakes), "certificate")
        return list(map(certified_mean, self.mistakes, certificate, strict=True))

    def attained(self, witness: tuple[Witness, ...]) -> Span:
        require_one_each(witness, len(self.mistakes), "witness")
        return Span(
            *(self.priors @ list(map(_attained, self.mistakes, witness, strict=True))).tolist()
        )


def certified_mean(mistake: Mistake, certificate: Certificate) -> Span:
    rivals = mistake.rivals
    multipliers = [certificate.multiplier] * len(rivals)
    if isinstance(certificate, UnionCertificate):
        multipliers = list(certificate.multipliers)
    if len(multipliers) != len(rivals):
        raise ProofError(f"the certificate needs a multiplier for each of {len(rivals)} rivals.")

    spans: list[Span] = []
    doubtful = list(range(len(rivals)))
    if len(rivals) > 1 and mistake.is_linear:  # one factor can clear most half-spaces at once
        f = whitened(certificate, mistake.moments)
        mean = float(np.trace(f))
        precision = whitened_precision(mistake.moments)
        spans.append(Span(mean * (1 - precision), mean * (1 + precision)))
        factor = require_semidefinite(f, np.full(len(f), precision * mean), "is negative somewhere")
        gradients, values = _sides([mistake.region(rival) for rival in rivals])
        sides = np.column_stack([gradients @ mistake.moments.whitening.factor, values])
        doubtful = np.flatnonzero(~_covers(factor, sides, np.array(multipliers))).tolist()
    for index in doubtful:
        single = dataclasses.replace(certificate, multiplier=multipliers[index])
        spans += RegionClaim(mistake.region(rivals[index])).certified(single)
    return min(spans)


def _covers(factor: Floats, sides: Floats, multipliers: Floats) -> Flags:
    """Whether ``|factor' (z, 1)|`` is surely at least ``|1 + multiplier q / 2|``, for each q."""
    with np.errstate(all="ignore"):  # an infinite multiplier is left to the full check
        lines = multipliers[:, None] * sides / 2 + np.eye(len(factor))[-1]
        shares = lines @ invert_lower(factor).T
        covers: Flags = (multipliers >= 0) & (np.vecdot(shares, shares) <= 1)
    return covers


def _attained(mistake: Mistake, witness: Witness) -> Span:
    witness.check(mistake.moments)
    points, rivals = witness.points, mistake.rivals
    near: Flags = np.ones((len(rivals), len(points)), bool)
    if len(rivals) > 1 and mistake.is_linear:  # one product can rule out most points at once
        gradients, values = _sides([mistake.region(rival) for rival in rivals])
        terms = np.abs(gradients) @ np.abs(points).T + np.abs(values)[:, None]
        near = gradients @ (points - mistake.moments.mean).T + values[:, None] >= -PRECISION * terms
    inside = np.zeros((2, len(points)), bool)
    for rival, chosen in zip(rivals, near, strict=True):
        inside[:, chosen] |= RegionClaim(mistake.region(rival)).contains(points[chosen])
    return Span(*(inside @ witness.weights).tolist())


def _sides(regions: list[Region]) -> tuple[Floats, Floats]:
    """The gradients of linear regions, and their values at the mean."""
    values, gradients = zip(*(each.q.expand(each.moments.mean) for each in regions), strict=True)
    return np.array(gradients), np.array(values)
