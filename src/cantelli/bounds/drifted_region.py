"""The worst case of one region under drift."""

import dataclasses

from cantelli.bounds.region import RegionSolution, in_features, region_limit
from cantelli.model.arrays import Floats
from cantelli.model.drift import Drift
from cantelli.model.region import Region
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.drift_certificate import DriftCertificate
from cantelli.proofs.witness import Witness
from cantelli.solvers.canonical import canonical_form
from cantelli.solvers.drifting import worst_drift


class DriftedRegion:
    """Solves in the canonical coordinates of the grown covariance."""

    def __init__(self, region: Region, drift: Drift) -> None:
        self._region, self._drift = region, drift
        self.form = canonical_form(region, cautious=True)
        self._drifted = worst_drift(self.form, drift, strict=region.strict)
        self.probability = self._drifted.worst.probability

    @property
    def move(self) -> Floats:
        """The worst shift of the mean, in the class's whitened coordinates."""
        return self._drift.scale * self.form.unrotated(self._drifted.move)

    def certificate(self) -> Certificate:
        moments, drifted = self._region.moments, self._drifted
        if self.probability == 1:
            return Certificate.constant(1.0, moments.mean)
        still = in_features(drifted.worst, self.form, moments, self._drift.scale)
        if drifted.proof is None or not len(still.axes):
            return still
        move, (_, bend, multipliers) = moments.whitening.factor @ self.move, drifted.proof
        polynomial = moments.mean + move, still.axes, still.matrix, still.multiplier
        return DriftCertificate(*polynomial, move=move, bend=bend, multipliers=multipliers)

    def witness(self) -> Witness:
        moved = self._region.moments.moved(self.move, self._drift.scale)
        return RegionSolution(dataclasses.replace(self._region, moments=moved)).witness()

    def limit(self, confidence: float, fixed_rule: bool) -> float | None:
        still = worst_drift(self.form, None, strict=self._region.strict).worst.probability
        return region_limit(still, self._region, self._drift, confidence, fixed_rule)
