"""Distributions whose error is a lower bound."""

from dataclasses import dataclass

import numpy as np

from cantelli.model.arrays import Floats, rounding
from cantelli.model.errors import ProofError
from cantelli.model.moments import Moments
from cantelli.proofs.checks import require_masses


@dataclass(frozen=True, eq=False)
class Witness:
    """A distribution with mass ``weights[i]`` on the row ``points[i]``."""

    points: Floats
    weights: Floats

    def check(self, moments: Moments) -> None:
        """Raise `ProofError` unless this is a distribution with these moments."""
        points, weights = self.points, self.weights
        if weights.ndim != 1 or points.shape != (len(weights), moments.dimension):
            raise ProofError("the witness needs one point of the right dimension for each weight.")
        require_masses(points, weights)
        if not abs(weights.sum() - 1) <= 1e-12:
            raise ProofError(f"the weights of the witness sum to {weights.sum():.15g}, not 1.")

        offsets, deviations = points - moments.mean, moments.whitening.deviations
        slack = (1e-9 + 4 * moments.whitening.resolution + moments.whitening.padding) * deviations
        slack += rounding(0) * np.abs(moments.mean)  # a float can't be placed more finely
        if not (np.abs(weights @ offsets) <= slack).all():
            raise ProofError("the witness does not have the given mean.")
        offsets = offsets * np.sqrt(weights)[:, None]  # a matrix times itself takes half the work
        miss = offsets.T @ offsets - moments.covariance
        allowed = np.outer(slack, deviations + slack)
        if not (np.abs(miss) <= allowed + allowed.T).all():
            raise ProofError("the witness does not have the given covariance.")

    def __repr__(self) -> str:
        return f"Witness({len(self.weights)} points)"
