"""Witnesses on the line."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.errors import ProofError
from cantelli.model.moment_problem import MomentProblem
from cantelli.model.polynomial import Polynomial, nearest_float
from cantelli.proofs.checks import PRECISION, require_masses


@dataclass(frozen=True, eq=False)
class Measure:
    """Mass ``weights[i]`` on the number ``points[i]``."""

    points: Floats
    weights: Floats

    def check(self, problem: MomentProblem) -> None:
        """Raise `ProofError` unless this measure lies in the support and has these moments."""
        points, weights = self.points, self.weights
        if weights.ndim != 1 or points.shape != weights.shape:
            raise ProofError("the witness needs one point for each weight.")
        require_masses(points, weights)
        low, high = problem.float_support
        if not ((low <= points) & (points <= high)).all():
            raise ProofError("the witness has a point outside the support.")

        # Raw moments of a narrow variable would agree whatever its shape.
        standard = np.array([problem.standard(point) for point in points.tolist()])
        reach = (
            np.abs(standard) + 3 * (np.spacing(np.abs(points)) + problem.resolution) / problem.unit
        )
        terms, widest, power = weights, weights, Polynomial([1])
        variable = Polynomial([-problem.origin, 1]) / Fraction(problem.unit)
        for order in range(problem.order + 1):
            size = float(np.abs(terms).sum())
            slack = PRECISION * size + (widest.sum() - size) + problem.allowance(power)
            miss = float(terms.sum()) - nearest_float(problem.expectation(power))
            if not abs(miss) <= slack < np.inf:
                raise ProofError(f"the witness does not have the given moment m{order}.")
            with np.errstate(over="ignore"):
                terms, widest, power = terms * standard, widest * reach, power * variable

    def __repr__(self) -> str:
        return f"{type(self).__name__}({np.size(self.weights)} points)"
