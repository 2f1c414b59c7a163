"""The solution for one quadratic region, and the way back to the features' coordinates."""

from functools import cached_property

import numpy as np

from cantelli.limits.summary import any_rule_limit, half_space_limit
from cantelli.model.arrays import Floats
from cantelli.model.drift import Drift, drift_factor, half_space_bound, half_space_margin
from cantelli.model.moments import Moments
from cantelli.model.region import Region
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.witness import Witness
from cantelli.solvers.canonical import Canonical, canonical_form
from cantelli.solvers.worst_region import Worst, worst_region


class RegionSolution:
    """Solves in canonical coordinates, and gives the proof in the features' own."""

    def __init__(self, region: Region) -> None:
        self._region = region
        self.form = canonical_form(region, cautious=True)
        self._worst = worst_region(self.form, strict=region.strict)
        self.probability = self._worst.probability

    def certificate(self) -> Certificate:
        return in_features(self._worst, self.form, self._region.moments)

    @cached_property
    def whitened_certificate(self) -> tuple[Floats, float]:
        """The certificate's matrix in the class's whitened coordinates, and its multiplier."""
        matrix, multiplier = self._worst.certificate()
        if len(matrix) == 1:
            return embedded(matrix, np.empty((len(self.form.slope), 0))), multiplier
        return embedded(matrix, self.form.rotation), multiplier

    def witness(self) -> Witness:
        atoms, weights = self._worst.atoms()
        return unwhitened(self.form.unrotated(atoms), weights, self._region.moments)

    def limit(self, confidence: float, fixed_rule: bool) -> float | None:
        return region_limit(self.probability, self._region, None, confidence, fixed_rule)


def region_limit(
    worst_case: float, region: Region, drift: Drift | None, confidence: float, fixed_rule: bool
) -> float | None:
    """A confidence limit under the drift, from the worst case without it."""
    q, moments = region.q, region.moments
    linear = q.A is None or not q.A.any()
    is_tight = linear and (fixed_rule or moments.dimension == 1)
    limit = (half_space_limit if is_tight else any_rule_limit)(worst_case, moments, confidence)
    if limit is None or drift is None:
        return limit
    if linear:
        return float(half_space_bound(half_space_margin(limit), drift.shift, drift.scale))
    return min(limit * float(drift_factor(drift.shift, drift.scale)), 1.0)


def in_features(worst: Worst, form: Canonical, moments: Moments, scale: float = 1.0) -> Certificate:
    """The certificate of a form that was solved with deviations ``scale`` times the moments'."""
    matrix, multiplier = worst.certificate()
    if len(matrix) == 1:
        return Certificate.constant(matrix.item(), moments.mean, multiplier)
    axes = moments.whitening.inverse / scale
    axes = axes if form.rotation is None else form.rotation.T @ axes
    return Certificate(moments.mean, axes, matrix, multiplier)


def embedded(matrix: Floats, basis: Floats | None) -> Floats:
    """The matrix in ``(z, 1)`` of a polynomial that is given in ``(basis' z, 1)``."""
    if basis is None:
        return matrix
    change = np.zeros((len(basis) + 1, len(matrix)))
    change[:-1, :-1], change[-1, -1] = basis, 1.0
    changed: Floats = change @ matrix @ change.T
    return changed


def unwhitened(atoms: Floats, weights: Floats, moments: Moments) -> Witness:
    return Witness(moments.mean + atoms @ moments.whitening.factor.T, weights)
