"""The worst case of one class against all its rivals, under drift."""

import dataclasses
from functools import cached_property

import numpy as np

from cantelli.bounds.budget import Budget
from cantelli.bounds.drift_search import DriftSearch
from cantelli.bounds.drifted_region import DriftedRegion
from cantelli.bounds.union import UnionSolution
from cantelli.bounds.widened_union import WidenedUnion
from cantelli.model.arrays import Floats
from cantelli.model.drift import Drift, drift_factor
from cantelli.model.moments import Moments
from cantelli.model.region import Mistake
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.checks import whitened
from cantelli.proofs.drift_certificate import SumCertificate
from cantelli.proofs.witness import Witness


class DriftedUnion:
    """The best of three proofs: the rivals' own summed, a `DriftSearch` and a `WidenedUnion`."""

    def __init__(self, mistake: Mistake, budget: Budget, drift: Drift) -> None:
        self._mistake, self._budget, self._drift = mistake, budget, drift
        singles = self._singles()
        values = [each.probability for each in singles]
        self.by_rival = dict(zip(mistake.rivals, values, strict=True))
        self._worst = singles[values.index(max(values))]
        self._joint: UnionSolution | DriftedRegion = self._worst
        self._proof: Certificate | None = None
        self.probability = min(sum(values), 1.0)
        if self.probability - max(values) <= budget.tolerance * max(values):
            return

        summed = np.array([self.probability])
        search = DriftSearch(self._solve, [mistake.moments], np.ones(1), drift, budget, summed)
        worst, moves = search.climb([[self._worst.move]])
        if worst.probability > max(values):
            self._joint = worst
        if not search.is_done and min(values) > 0:  # an empty region can't be widened
            wide = WidenedUnion(mistake, [each.form for each in singles], drift, budget)
            if wide.probability < 1:
                search.offer(np.array([wide.probability]), (wide.certificate(),))
        search.mix(moves)
        if search.proof is not None:
            self.probability, self._proof = search.upper, search.proof[0]

    def certificate(self) -> Certificate:
        moments = self._mistake.moments
        if len(self.by_rival) == 1:
            return self._worst.certificate()
        if self._proof is not None or self.probability == 1:
            return self._proof or Certificate.constant(1.0, moments.mean)
        parts = tuple(each.certificate() for each in self._singles())
        total = np.sum([whitened(part, moments) for part in parts], axis=0)
        axes = moments.whitening.inverse
        return SumCertificate(moments.mean, axes, (total + total.T) / 2, parts=parts)

    def witness(self) -> Witness:
        return self._joint.witness()

    def limit(self, confidence: float, fixed_rule: bool) -> float | None:
        if len(self.by_rival) == 1:
            return self._worst.limit(confidence, fixed_rule)
        if self._mistake.moments.count is None:
            return None
        still = self._undrifted.limit(confidence, fixed_rule)
        factor = float(drift_factor(self._drift.shift, self._drift.scale))
        return None if still is None else min(still * factor, 1.0)

    @cached_property
    def _undrifted(self) -> UnionSolution:
        """Solved once, since a solve against the clock does not repeat."""
        return UnionSolution(self._mistake, self._budget.restarted())

    def _singles(self) -> list[DriftedRegion]:
        """These are not kept, as a solution for each pair of classes may not fit in memory."""
        mistake = self._mistake
        return [DriftedRegion(mistake.region(rival), self._drift) for rival in mistake.rivals]

    def _solve(
        self, moments: list[Moments], budget: Budget
    ) -> tuple[UnionSolution, Floats, tuple[Certificate]]:
        union = UnionSolution(dataclasses.replace(self._mistake, moments=moments[0]), budget)
        return union, np.array([union.probability]), (union.certificate(),)
