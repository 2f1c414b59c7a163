"""The worst case of one class against all its rivals."""

import numpy as np

from cantelli.bounds.budget import Budget
from cantelli.bounds.region import RegionSolution, unwhitened
from cantelli.bounds.union_brackets import CurvedUnion, FlatUnion
from cantelli.limits.summary import any_rule_limit
from cantelli.model.region import Mistake
from cantelli.proofs.certificate import Certificate, UnionCertificate
from cantelli.proofs.witness import Witness
from cantelli.solvers.atoms import fill

# A region so slight is only added on to the others.
_SLIGHT = 1e-13


class UnionSolution:
    """The value lies between the largest of the rivals' own values, and their sum."""

    def __init__(self, mistake: Mistake, budget: Budget) -> None:
        self._mistake = mistake
        singles = {rival: RegionSolution(mistake.region(rival)) for rival in mistake.rivals}
        self.by_rival = {rival: each.probability for rival, each in singles.items()}
        self._worst = max(singles.values(), key=lambda each: each.probability)
        self._union: FlatUnion | CurvedUnion | None = None
        self._joint: list[int] = []
        largest = self._worst.probability
        self.probability = min(sum(self.by_rival.values()), 1.0)
        if self.probability - largest <= budget.tolerance * largest or budget.max_steps == 0:
            return

        joint = {
            rival: each for rival, each in singles.items() if each.probability > _SLIGHT * largest
        }
        if len(joint) < 2:
            return
        try:
            union = (FlatUnion if mistake.is_linear else CurvedUnion)(list(joint.values()))
        except np.linalg.LinAlgError:  # rounding bars even the start, and the sum must do
            return
        count = len(mistake.scores)
        budget.refine(union, f"class {mistake.own + 1} of {count}", jobs_left=count - mistake.own)
        union.finish()
        self._union = union
        added = sum(value for rival, value in self.by_rival.items() if rival not in joint)
        if union.proof is not None and union.upper + added < self.probability:
            self.probability, self._joint = union.upper + added, list(joint)

    def certificate(self) -> Certificate:
        mistake, moments = self._mistake, self._mistake.moments
        if len(self.by_rival) == 1:
            return self._worst.certificate()
        if self.probability == 1:
            return Certificate.constant(1.0, moments.mean)
        matrix, multipliers = np.zeros((moments.whitening.rank + 1,) * 2), {}
        if self._joint:
            assert self._union
            matrix, values = self._union.certificate()
            multipliers = dict(zip(self._joint, values.tolist(), strict=True))
        for rival in set(mistake.rivals) - set(self._joint):
            # These are solved again, as a solution for each pair of classes may not fit in memory.
            own, multipliers[rival] = RegionSolution(mistake.region(rival)).whitened_certificate
            matrix = matrix + own
        ordered = tuple(multipliers[rival] for rival in mistake.rivals)
        matrix = (matrix + matrix.T) / 2
        return UnionCertificate(
            moments.mean, moments.whitening.inverse, matrix, multipliers=ordered
        )

    def witness(self) -> Witness:
        if self._union is None or self._union.lower <= self._worst.probability:
            return self._worst.witness()
        return unwhitened(*fill(*self._union.atoms()), self._mistake.moments)

    def limit(self, confidence: float, fixed_rule: bool) -> float | None:
        if len(self.by_rival) == 1:
            return self._worst.limit(confidence, fixed_rule)
        return any_rule_limit(self.probability, self._mistake.moments, confidence)
