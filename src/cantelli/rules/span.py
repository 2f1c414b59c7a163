"""More features than rows: work in the span of the rows, with no d x d matrix.

Measure each feature in its pooled deviation. Covariances shrunk towards the identity are then
multiples of it outside the span, where the means agree, so no linear rule looks there.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cantelli.model.arrays import EPS, Floats, Integers
from cantelli.model.class_moments import ClassMoments
from cantelli.model.linalg import eigh
from cantelli.model.quadratic import Quadratic
from cantelli.model.rule import Rule
from cantelli.model.tally import Tally, require_range
from cantelli.rules.noise import fresh_means
from cantelli.rules.shrinkage import Shrunk, blend, unit_variances

# A Gram matrix squares lengths, so below this share of its largest eigenvalue axes are noise.
_FAINT = 1e4 * EPS


@dataclass(frozen=True, eq=False)
class Span:
    """Coordinates ``(x - center) @ axes`` that keep all that some training rows show.

    Attributes
    ----------
    axes : (d, rank) array
        Orthonormal, once each feature is in its pooled deviation.
    tallies : each class's training rows, in these coordinates
    varying : how many features are not constant
    """

    center: Floats
    axes: Floats
    tallies: list[Tally]
    varying: int

    @classmethod
    def of(cls, rows: Floats, codes: Integers, weights: Floats | None = None) -> Self:
        """Every code up to the largest needs a row. A weight counts as so many rows."""
        weights = np.ones(len(rows)) if weights is None else weights
        counts = np.bincount(codes, weights)
        # Measured from a real row of the class, a feature that is constant in it is exactly 0.
        origins = rows[np.unique(codes, return_index=True)[1]]
        with np.errstate(over="ignore", invalid="ignore"):
            residuals = rows - origins[codes]
            offsets = (np.eye(len(counts))[codes] * weights[:, None] / counts).T @ residuals
            residuals -= offsets[codes]
            residuals *= np.sqrt(weights)[:, None]
            squares = np.einsum("ij,ij->j", residuals, residuals)
        require_range(squares, np.abs(offsets).max(axis=0))
        gaps = origins - origins[0] + offsets
        variances = unit_variances(squares, gaps, counts.sum())
        scales = np.divide(1, np.sqrt(variances), out=np.zeros_like(variances), where=variances > 0)
        residuals *= scales
        gaps *= scales

        # Apart, so that classes which lie far from each other don't drown their own spread.
        axes = _with_directions(_axes_of(residuals), gaps)
        if not len(axes):
            axes = np.zeros((1, rows.shape[1]))
        spreads, means = residuals @ axes.T, gaps @ axes.T
        parts = (spreads[codes == code] for code in range(len(counts)))
        tallies = [
            Tally(count, mean, part.T @ part)
            for count, mean, part in zip(counts.tolist(), means, parts, strict=True)
        ]
        axes *= scales
        return cls(origins[0].copy(), axes.T, tallies, int(np.count_nonzero(scales)))

    def project(self, rows: Floats) -> Floats:
        coordinates: Floats = (rows - self.center) @ self.axes
        return coordinates

    def shrunk_classes(self, priors: Floats) -> ClassMoments:
        """Moments of full rank in these coordinates, for building rules."""
        moved = self.shrunk()
        return ClassMoments(fresh_means(self.tallies, moved), moved.covariances, priors=priors)

    def shrunk(self, intensity: float | None = None) -> Shrunk:
        """Each class's covariance, moved towards the pooled variances: see `blend`."""
        covariances, shares, extras = blend(self.tallies, intensity, self._noise_share)
        diagonal = np.arange(covariances.shape[1])
        covariances[:, diagonal, diagonal] += (shares + extras)[:, None]
        return Shrunk(covariances, shares)

    def pull_back(self, rule: Rule) -> Rule:
        """The same rule on the original features. Only a quadratic one costs a d x d matrix."""
        scores = []
        for score in rule.scores:
            value, gradient = score.expand(np.zeros(score.dimension))
            A = None if score.A is None else self.axes @ score.A @ self.axes.T
            scores.append(Quadratic.about(self.center, A, self.axes @ gradient, value))
        return Rule(scores, labels=rule.labels if rule.has_labels else None)

    def _noise_share(self, tally: Tally) -> float:
        """Ledoit and Wolf's intensity in the full space, with Gaussian sampling noise.

        It needs only the traces of the covariance and of its square, which the span keeps.
        """
        freedom = tally.count - 1
        if freedom <= 1:
            return 1.0
        covariance = tally.covariance
        trace, squares = np.trace(covariance), np.vdot(covariance, covariance)
        true_squares = (squares - trace**2 / freedom) * freedom**2 / ((freedom + 2) * (freedom - 1))
        distance = squares - 2 * trace + self.varying
        return (
            float(np.clip((squares - true_squares) / distance, 0.0, 1.0)) if distance > 0 else 1.0
        )


def _axes_of(vectors: Floats) -> Floats:
    """Orthonormal rows with the span of these."""
    squares, mixes = eigh(vectors @ vectors.T)
    kept = squares > _FAINT * squares[-1]
    axes: Floats = (mixes[:, kept] / np.sqrt(squares[kept])).T @ vectors
    return axes


def _with_directions(axes: Floats, directions: Floats) -> Floats:
    """Add an axis for each direction that leaves the span, by Gram-Schmidt done twice."""
    rank, axes = len(axes), np.vstack([axes, directions])
    for direction in directions:
        rest = direction
        for _ in range(2):
            rest = rest - (axes[:rank] @ rest) @ axes[:rank]
        if rest @ rest > _FAINT**2 * (direction @ direction):
            axes[rank] = rest / np.linalg.norm(rest)
            rank += 1
    return axes[:rank]
