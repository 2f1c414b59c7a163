"""The two forms of evidence on a held-out row, and the worst case that their means give.

``means`` has the mean of each power, for each class and for any number of draws before that.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from scipy.special import ndtr

from cantelli.limits.bootstrap import MOST_INFLATION
from cantelli.model.arrays import Floats
from cantelli.model.drift import drift_factor, half_space_bound

if TYPE_CHECKING:
    from cantelli.proofs.shape_claim import Shape


def are_probabilities(lowest: float, highest: float) -> bool:
    """Whether scores with this range lie in [0, 1], and span too much of it to be small numbers."""
    return lowest >= 0 and highest <= 1 and highest - lowest >= 0.5


@dataclass(frozen=True)
class Heights:
    """The values of a certificate. Their mean is an upper bound as it stands."""

    order = 1
    least_inflation = 1.0

    def phantoms(self, means: Floats, lows: Floats, highs: Floats) -> Floats:
        return np.maximum(1.0, 2.25 * highs)

    def worst(self, means: Floats, shift: float = 0.0) -> Floats:
        return np.clip(float(drift_factor(shift)) * means[..., 0], 0, 1)


@dataclass(frozen=True, eq=False)
class Margins:
    """How far a score is on the right side. A row is lost at or below its class's edge."""

    order: int = 2
    shape: "Shape | None" = None
    edges: Floats | float = 0.0
    support: tuple[Floats | float, Floats | float] | None = None

    @property
    def least_inflation(self) -> float:
        """A sample says so little of a sixth moment that its draws vary too little."""
        return MOST_INFLATION if self.order == 6 else 1.0

    def spread(self, means: Floats) -> tuple[Floats, Floats]:
        """Each mean's distance above the edge, and the variance."""
        return means[..., 0] - self.edges, (means[..., 1] - means[..., 0] ** 2).clip(0)

    def phantoms(self, means: Floats, lows: Floats, highs: Floats) -> Floats:
        centers, deviations = means[:, 0], np.sqrt(self.spread(means)[1])
        reach = np.maximum(1.5 * np.maximum(highs - centers, centers - lows), 4 * deviations)
        reach *= 1.0 if self.order == 2 else 1.5  # high moments hang on farther tails
        if self.support is not None:
            reach = np.maximum(centers - self.support[0], self.support[1] - centers)
        phantoms: Floats = np.minimum(self.edges, centers - reach)
        return phantoms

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


Form: TypeAlias = Heights | Margins
