"""Candidates for a Bayes certificate: a matrix for each class, about its center in one frame."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from cantelli.bounds.region import embedded
from cantelli.bounds.survey import by_size
from cantelli.bounds.two_classes import PairOverlap
from cantelli.model.arrays import Flags, Floats, Integers
from cantelli.model.moments import Moments
from cantelli.proofs.set_sums import SetSums, with_rounding
from cantelli.solvers.joint import JointFrame
from cantelli.solvers.packing import Packing

# A steeper wall could part supports that only rounding has moved off each other.
_STIFFEST = 1e14


class Risks:
    def __init__(self, classes: Sequence[Moments], priors: Floats) -> None:
        self._classes, self.priors = classes, priors
        self.frame = frame = JointFrame(classes)
        self.maps = frame.maps(priors)
        self._pairs = np.array(list(itertools.combinations(range(len(classes)), 2)), np.intp)
        factors = [frame.axes @ each.whitening.factor for each in classes]
        self._moments, self._walls = np.zeros_like(self.maps), np.zeros_like(self.maps)
        self._moments[:, :-1, :-1] = [each @ each.T for each in factors]
        self._moments[:, -1, -1] = 1.0
        self._walls[:, :-1, :-1] = [each.T @ each for each in frame.walls]
        self.has_walls, self._stiffness = bool(self._walls.any()), 1e3

    def means(self, risks: Floats) -> Floats:
        """With more allowance than the check asks for, since its own sum rounds too."""
        means: Floats = np.sum(with_rounding(risks, 1.5) * self._moments, axis=(1, 2))
        return means

    def total(self, risks: Floats) -> float:
        return float(self.priors @ self.means(risks))

    def sums(self, risks: Floats) -> SetSums:
        return SetSums(risks, self.frame.offsets, caution=2.0)

    def owed(self, risks: Floats, points: Floats) -> Flags:
        """At each point, the classes whose risk is below 1: the set that fails most there."""
        offsets = points - np.column_stack([self.frame.centers, np.zeros(len(risks))])[:, None]
        owed: Flags = np.vecdot(offsets @ risks, offsets).T < 1
        return owed

    def nearest_pairs(self) -> Integers:
        distances = self.sums(self._with_walls(np.eye(self.maps.shape[1]), 1e6)).minima(self._pairs)
        return self._pairs[np.argsort(distances, kind="stable")]

    def of(self, packing: Packing, members: Flags) -> Floats:
        """The packing's risks, in the form that is worth most on these sets."""
        groups = list(by_size(members))

        def worth(multipliers: Floats, stiffness: float) -> tuple[float, float]:
            risks = self._with_walls(multipliers, stiffness)
            sums = self.sums(risks)
            least = min(sums.minima(s).min() / (s.shape[1] - 1) for s in groups)
            return self.total(risks) / max(float(least), 1e-300), float(least)

        if self.has_walls:
            # Off its support a class's risk must rise steeply, but too steep a wall costs rounding.
            choices = (min(self._stiffness * each, _STIFFEST) for each in (1, 6, 300, 1 / 6))
            self._stiffness = min(choices, key=lambda each: worth(packing.multipliers, each)[0])
        best, chosen, gap = math.inf, packing.multipliers, packing.gap
        for multipliers in packing.lifted():
            total, least = worth(multipliers, self._stiffness)
            if total < best:
                best, chosen = total, multipliers
            if least > 1 - gap or total > 1.001 * best:
                break
        return self._with_walls(chosen, self._stiffness)

    def walls_alone(self) -> Floats:
        """Enough for classes of which no two meet."""
        risks = self._with_walls(1e-14 * np.eye(self.maps.shape[1]), 1.0)
        return risks * (2 / max(float(self.sums(risks).minima(self._pairs).min()), 1e-100))

    def summed_pairs(self, most: float) -> Floats | None:
        """Each pair's risks sum to 1, so those of m classes sum to 1 for each of their pairs.

        None if their mean is over ``most``.
        """
        risks = np.zeros_like(self._walls)
        for pair in self._pairs:
            overlap = PairOverlap([self._classes[i] for i in pair.tolist()], self.priors[pair])
            if (most := most - self.priors[pair] @ overlap.per_class) < 0:
                return None
            for index, each in zip(pair, overlap.certificate(), strict=True):
                risks[index] += embedded(each.matrix, (each.axes @ self.frame.back).T)
        return (risks + risks.mT) / 2

    def _with_walls(self, multipliers: Floats, stiffness: float) -> Floats:
        whiteners = self.frame.whiteners
        risks = whiteners.mT @ multipliers @ whiteners / self.priors[:, None, None]
        walled: Floats = (risks + risks.mT) / 2 + stiffness * self._walls
        return walled
