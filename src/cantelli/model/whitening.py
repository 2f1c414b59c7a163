"""The one whitening: x = mean + factor @ z, where z has mean 0 and covariance I."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from cantelli.model.arrays import EPS, Floats, Integers
from cantelli.model.linalg import cholesky, invert_lower

# A feature that keeps this share of its deviation, given those before it, is far from singular.
CLEARLY_FREE = 1e-3

# A sum of covariances forgets a direction this much sooner than its terms do, so that it
# never keeps one which rounding happened to leave in one class and take from the other.
JOINT_SLACK = 8.0


def lost_variance(dimension: int) -> float:
    """The share of a feature's variance that rounding can't tell from none."""
    return 4 * EPS * dimension


@dataclass(frozen=True, eq=False)
class Whitening:
    """A factor of a covariance, with one column for each direction that varies.

    Attributes
    ----------
    factor : (d, rank) array
        ``factor @ factor.T`` is the covariance.
    pivots : (rank,) array
        The features that determine all others. ``factor[pivots]`` is lower triangular.
    deviations : (d,) array
        The standard deviation of each feature.
    """

    factor: Floats
    pivots: Integers
    deviations: Floats

    @property
    def rank(self) -> int:
        return len(self.pivots)

    @property
    def varying(self) -> int:
        """How many features are not constant."""
        return int(np.count_nonzero(self.deviations))

    @cached_property
    def inverse(self) -> Floats:
        """The (rank, d) matrix that takes ``x - mean`` to ``z``."""
        inverse = np.zeros(self.factor.shape[::-1])
        if self.rank:
            inverse[:, self.pivots] = invert_lower(self.factor[self.pivots])
        return inverse

    @property
    def thinnest(self) -> float:
        """The least share of its deviation that a pivot keeps, given those before it."""
        shares = self.factor[self.pivots].diagonal() / self.deviations[self.pivots]
        return min(shares.tolist(), default=1.0)

    @property
    def resolution(self) -> float:
        """How far, in standard deviations, rounding can move a point found by solving."""
        lost = JOINT_SLACK * lost_variance(len(self.factor))
        thinnest = self.thinnest if 0 < self.rank == self.varying else 0.0
        return lost / max(thinnest, math.sqrt(lost))


def correlation_of(covariance: Floats) -> tuple[Floats, Floats]:
    """Split a covariance into correlations and deviations. A constant feature keeps its row."""
    deviations = np.sqrt(covariance.diagonal())
    units = deviations if np.count_nonzero(deviations) == len(deviations) else _or_one(deviations)
    return covariance / (units[:, None] * units), deviations


def whiten(correlation: Floats, deviations: Floats, *, slack: float = 1.0) -> Whitening:
    """Factor by Cholesky, pivoted if the rank is in doubt. Correlations keep units out of it."""
    plain = cholesky(correlation)
    if plain is not None and min(plain.diagonal().tolist(), default=1) > CLEARLY_FREE:
        return Whitening(plain * deviations[:, None], np.arange(len(deviations)), deviations)

    tolerance = slack * lost_variance(len(deviations))
    packed, order, rank, _ = lapack.dpstrf(correlation, tol=tolerance, lower=1)
    order -= 1
    factor = np.empty((len(order), rank))
    factor[order] = np.tril(packed[:, :rank])
    factor *= deviations[:, None]
    return Whitening(factor, order[:rank].astype(np.intp), deviations)


def _or_one(values: Floats) -> Floats:
    return np.where(values > 0, values, 1.0)
