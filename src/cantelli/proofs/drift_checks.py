"""What the checks under drift are built from. Like the others, they use no solver's code."""

import dataclasses
import math

import numpy as np

from cantelli.model.arrays import Floats, rounding
from cantelli.model.drift import Drift, shortened
from cantelli.model.errors import ProofError
from cantelli.model.moments import Moments
from cantelli.model.region import Region
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.checks import (
    PRECISION,
    Span,
    require_semidefinite,
    whitened,
    whitened_precision,
)
from cantelli.proofs.drift_certificate import DriftCertificate, Hinges
from cantelli.proofs.region_claim import RegionClaim
from cantelli.proofs.set_sums import with_rounding
from cantelli.proofs.witness import Witness


def require_other_means(
    certificate: DriftCertificate, mass: float, grown: Region, radius: float
) -> None:
    """The inequality of `DriftCertificate`, as a matrix in ``(u, v, 1)``."""
    claim = RegionClaim(grown)
    q, q_slack = claim.whitened_q()
    size, multipliers = len(q) - 1, np.array(certificate.multipliers)
    is_square = certificate.bend.shape == (len(certificate.axes),) * 2
    if not (is_square and len(multipliers) == 2 and multipliers.min() > 0 and mass > 0):
        raise ProofError("the certificate needs a square bend, two positive multipliers and mass.")
    turn = certificate.axes @ grown.moments.whitening.factor
    bend = turn.T @ (certificate.bend + certificate.bend.T) @ turn / 2
    precision = whitened_precision(grown.moments)
    slack = np.full(size, precision * (abs(bend.trace()) + mass * multipliers[0]))
    require_semidefinite(bend, slack, "has a bend that is negative somewhere")
    require_semidefinite(bend - q[:-1, :-1], slack + q_slack[:-1], "bends less than q")
    # A q that only touches 0 meets the inequality at any mass, with next to no bend or multiplier.
    # On a ridge that is nearly flat, a true proof may have as little.
    if (pull := multipliers[0] + bend.trace() / mass) < 100 * q_slack[-1]:
        gentlest = -np.linalg.eigvalsh(q[:-1, :-1] + np.diag(q_slack[:-1]))[-1]
        if pull < 1e-4 * gentlest and claim.is_nowhere_positive():
            raise ProofError("the certificate's multipliers are so small that rounding decides it.")

    mass = min(mass * (1 + precision), 1.0)
    spare = np.diag(np.append(multipliers.repeat(size), -multipliers.sum()))
    spare[:size, :size] += bend / mass
    spare[-1, -1] -= bend.trace() / mass
    _require_above(spare, q, q_slack, (math.sqrt((1 - mass) / mass), radius))


def require_widened(
    f: Floats, multiplier: float, pull: float, grown: Region, radius: float
) -> None:
    """One inequality of `WidenedCertificate`, for its whitened f, as a matrix in ``(z, v, 1)``."""
    q, q_slack = RegionClaim(grown).whitened_q()
    if not (multiplier >= 0 and pull >= 0):
        raise ProofError("the certificate has a negative multiplier.")
    if not multiplier * (q_slack[-1] + rounding(len(q)) * pull) < 0.01:
        raise ProofError("the certificate's multiplier is so large that rounding decides it.")
    size = len(q) - 1
    spare = multiplier * pull * np.diag(np.repeat([0.0, 1, -1], [size, size, 1]))
    places = np.r_[:size, -1]
    slack = whitened_precision(grown.moments) * f.trace()
    spare[np.ix_(places, places)] += f + slack * np.eye(size + 1)
    spare[-1, -1] -= 1 - PRECISION
    _require_above(spare, multiplier * q, multiplier * q_slack, (1.0, radius))


def _require_above(spare: Floats, q: Floats, q_slack: Floats, lengths: tuple[float, float]) -> None:
    """A polynomial in ``(u, v, 1)`` must be above q at the sum of u and v, times their lengths."""
    size = len(q) - 1
    places, times = np.r_[:size, : size + 1], np.repeat([*lengths, 1.0], [size, size, 1])
    slack = 2 * q_slack[places] * times**2 + 4 * rounding(size) * np.abs(spare.diagonal())
    excess = spare - q[np.ix_(places, places)] * np.outer(times, times)
    require_semidefinite(excess, slack, "fails for some shift of the mean")


def hinges_mean(risk: Hinges, moments: Moments, drift: Drift) -> Span:
    """The most that the risk can average."""
    terms = np.sum((risk.slopes * moments.whitening.deviations) ** 2, axis=1)
    seen = np.linalg.norm(risk.slopes @ moments.whitening.factor, axis=1)
    noise = rounding(moments.dimension) * np.sqrt(terms)
    deviations = np.array([(seen - noise).clip(0), seen + noise])
    levels = (risk.levels + drift.shift * deviations).clip(0)
    least, most = np.sum(((drift.scale * deviations) ** 2 + levels**2) / risk.shares, axis=1)
    return Span(float(least) * (1 - PRECISION), float(most) * (1 + PRECISION))


def highest_mean(certificate: Certificate, moments: Moments, drift: Drift) -> Span:
    """The most that a polynomial can average, with once or twice what its checks may have lost."""
    ends = []
    for times in 1, 2:
        matrix = with_rounding(certificate.matrix, times)
        f = whitened(dataclasses.replace(certificate, matrix=matrix), moments)
        ends.append(float(drift.scale**2 * f[:-1, :-1].trace() + f[-1, -1]) + _rise(f, drift.shift))
    return Span(ends[0] * (1 - PRECISION), ends[1] * (1 + PRECISION))


def _rise(f: Floats, radius: float) -> float:
    """The most that f gains within a ball. Any multiplier above its curvature bounds that."""
    if not (radius and f[:-1].any()):
        return 0.0
    curvature, axes = np.linalg.eigh(f[:-1, :-1])
    slopes, highest = f[-1, :-1] @ axes, max(float(curvature[-1]), 0.0)
    curvature, slopes, highest = curvature * radius**2, slopes * radius, highest * radius**2
    # The best multiplier is no further above than this, and the bound is flat there.
    above = (math.hypot(*slopes.tolist()) + highest + 1e-300) * np.geomspace(1e-13, 1, 33)
    for _ in range(6):
        bounds = highest + above + (slopes / (highest - curvature + above[:, None])) @ slopes
        best = int(bounds.argmin())
        above = np.geomspace(above[max(best - 1, 0)], above[min(best + 1, 32)], 33)
    return float(bounds[best])


def moments_of(witness: Witness, moments: Moments, drift: Drift) -> Moments:
    """The moments within the drift that the witness must have, if it has any."""
    points, weights = witness.points, witness.weights
    if weights.ndim != 1 or points.shape != (len(weights), moments.dimension):
        return moments  # its own check says what is wrong
    return nearest_within(moments.mean + weights @ (points - moments.mean), moments, drift)


def nearest_within(mean: Floats, moments: Moments, drift: Drift) -> Moments:
    """The drifted moments whose mean is nearest this one. Its last digits are not drift."""
    inverse = moments.whitening.inverse
    blur = rounding(0) * math.hypot(
        *(np.abs(inverse) @ np.maximum(abs(mean), abs(moments.mean))).tolist()
    )
    move, radius = inverse @ (mean - moments.mean), drift.shift and drift.shift + blur
    nearest = moments.moved(shortened(move, radius), drift.scale)
    if len(move) == len(mean) and math.hypot(*move.tolist()) < radius:
        nearest.mean = mean  # the way there and back would only round it
    return nearest
