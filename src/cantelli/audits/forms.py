"""The two forms of evidence on a held-out row, and the worst case that their means give.

``means`` has the mean of each power, for each class and for any number of draws before that.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtr

from cantelli.audits.tails import MODERATE_SCATTER, Tails, ratio, scattered_moments
from cantelli.model.arrays import Floats
from cantelli.model.drift import drift_factor, half_space_bound

if TYPE_CHECKING:
    from cantelli.proofs.shape_claim import Shape

# The largest of some thousands of Gaussian margins lies about so many deviations out.
_LEAST_DEVIATIONS = 4.0
# A mislabelled row lies in another class, taken as at most the mirror image of its own.
_MIRRORED = 2.0


def are_probabilities(lowest: float, highest: float) -> bool:
    """Whether scores with this range lie in [0, 1], and span too much of it to be small numbers."""
    return lowest >= 0 and highest <= 1 and highest - lowest >= 0.5


@dataclass(frozen=True, eq=False)
class Heights:
    """The values of a certificate. Their mean is an upper bound as it stands.

    ``at_rivals`` is the least value of each class's certificate at another class's mean.
    """

    at_rivals: Floats | float = _MIRRORED**2
    order = 1

    def distances(self, values: Floats) -> Floats:
        """A certificate is a squared distance, which is 1 at the boundary."""
        return np.sqrt(np.maximum(values, 0))

    def phantoms(self, means: Floats, tails: Tails) -> Floats:
        """The value of each class's pseudo-observation, which is at least that of an error.

        A certificate's mean stands for a variance, and its mean square for a fourth moment.
        """
        squares = means[:, 0].clip(0)
        kurtosis = 1 + ratio(tails.variances, squares**2, 0.0)
        skewness = np.sqrt((kurtosis - 3).clip(0) / 1.5)  # as in a gamma distribution
        farthest = np.sqrt(tails.highs.clip(0))
        span = np.sqrt(np.maximum(self.at_rivals, _MIRRORED**2))
        reach = tails.reach(np.sqrt(squares), farthest, skewness, span)
        mislabelled = np.clip(self.at_rivals, 1.0, _MIRRORED**2)
        phantoms: Floats = np.maximum(reach**2, mislabelled)[:, None]
        return phantoms

    def worst(self, means: Floats, shift: float = 0.0) -> Floats:
        return np.clip(float(drift_factor(shift)) * means[..., 0], 0, 1)


@dataclass(frozen=True, eq=False)
class Margins:
    """How far a score is on the right side. A row is lost at or below its class's edge.

    ``support`` is the least and the greatest margin that each class can have, if that is known.
    """

    order: int = 2
    shape: Shape | None = None
    edges: Floats | float = 0.0
    support: tuple[Floats | float, Floats | float] | None = None

    def distances(self, values: Floats) -> Floats:
        return values

    def spread(self, means: Floats) -> tuple[Floats, Floats]:
        """Each mean's distance above the edge, and the variance."""
        return means[..., 0] - self.edges, (means[..., 1] - means[..., 0] ** 2).clip(0)

    def phantoms(self, means: Floats, tails: Tails) -> Floats:
        """The moments of each class's pseudo-observation, which is never on the right side."""
        reach, scatter = self.unseen(means, tails)
        gaps, _ = self.spread(means)
        return scattered_moments(means[:, 0], np.maximum(reach, gaps), scatter, self.order)

    def unseen(self, means: Floats, tails: Tails) -> tuple[Floats, Floats]:
        """How far from its mean each class's unseen rows are taken to lie, and their scatter."""
        centers = means[:, 0]
        if self.support is None:
            gaps, variances = self.spread(means)
            deviations = np.sqrt(variances)
            farthest = np.maximum(tails.highs - centers, centers - tails.lows)
            # A row that leads by x in its own class would be behind by x in another.
            span = gaps + _most_of_others(tails.highs - self.edges)
            reach = tails.reach(deviations, farthest, tails.skewness, span)
            reach = np.maximum(reach, _LEAST_DEVIATIONS * deviations)
            scatter = tails.scatter(reach)
            mislabelled = np.minimum(_MIRRORED * gaps, gaps + _most_of_others(gaps))
            reach = np.maximum(reach, mislabelled)
        else:
            lowest, highest = self.support
            reach = np.maximum(centers - lowest, highest - centers)
            scatter = np.full_like(reach, MODERATE_SCATTER)
        return reach, scatter if self.order > 2 else np.zeros_like(reach)

    def gaussian(self, means: Floats) -> Floats:
        errors: Floats = ndtr(-self._deviations_clear(means))
        return errors

    def worst(self, means: Floats, shift: float = 0.0) -> Floats:
        """``shift`` moves each class towards its edge by so many of its deviations."""
        k = self._deviations_clear(means)
        cantelli: Floats = half_space_bound(k, shift)
        if self.order == 2 and self.shape is None:
            return cantelli

        from cantelli.univariate.batch import most_tails  # a plain audit need not wait for these
        from cantelli.univariate.shapes import shaped_tail

        if self.shape is not None:
            return shaped_tail(k - shift, self.shape)
        reflected = means * (-1.0) ** np.arange(1, self.order + 1)
        edges, moves = np.broadcast_to(self.edges, k.shape[1]), shift * self.spread(means)[1] ** 0.5
        tails = [most_tails(reflected[:, c], -edges[c], moves[:, c]) for c in range(len(edges))]
        return np.minimum(cantelli, np.column_stack(tails))

    def _deviations_clear(self, means: Floats) -> Floats:
        gaps, variances = self.spread(means)
        k: Floats = gaps / np.sqrt(variances + 1e-300)
        return k.clip(-1e150, 1e150)


def _most_of_others(values: Floats) -> Floats:
    others = ~np.eye(len(values), dtype=bool)
    most: Floats = np.where(others, values, -np.inf).max(axis=1)
    return most


type Form = Heights | Margins
