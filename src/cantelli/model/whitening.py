"""The one whitening: x = mean + factor @ z, where z has mean 0 and covariance I.

A covariance S is known only to its rounding. If each correlation may be off by ``r / d``, the
true covariance is at most ``S + r diag(S)`` in the semidefinite order. A larger covariance never
lowers a worst case, so bounds factor that matrix: `whiten_padded`. `whiten` factors S itself and
finds its numerical rank, for building rules and searching. No bound may rest on that rank.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import lapack

from cantelli.model.arrays import EPS, Floats, Integers
from cantelli.model.linalg import cholesky, invert_lower

# A feature that keeps this share of its deviation, given those before it, is far from singular.
CLEARLY_FREE = 1e-3

# A sum of covariances forgets a direction this much sooner than its terms do, so that it
# never keeps one which rounding happened to leave in one class and take from the other.
JOINT_SLACK = 8.0

# Padding that would move no variance by more than this share is left out, so that the simplest
# problems keep their exact answers. `verify` allows 1e-9.
_NEGLIGIBLE = 1e-13


def lost_variance(dimension: int, eps: float = EPS) -> float:
    """The share r of each variance that rounding can't tell from none, at this machine epsilon.

    It allows 4 epsilons in each correlation, and 8 more for scaling and factoring the matrix.
    """
    return 4 * eps * (dimension + 2)


@dataclass(frozen=True, eq=False)
class Whitening:
    """A factor of a covariance, with one column for each direction that varies.

    Attributes
    ----------
    factor : (d, rank) array
        ``factor @ factor.T`` is the covariance, perhaps with its padding.
    pivots : (rank,) array
        The features that determine all others. ``factor[pivots]`` is lower triangular.
    deviations : (d,) array
        The standard deviation of each feature.
    padding : float
        The share of each variance that covers the rounding of the covariance.
    """

    factor: Floats
    pivots: Integers
    deviations: Floats
    padding: float = 0.0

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


def needs_padding(correlation_norm: Any, padding: Any) -> Any:
    """Whether padding could matter, from the largest absolute row sum of the correlations.

    By Gershgorin's theorem, the least eigenvalue is at least 2 minus that sum. It broadcasts.
    """
    return padding > _NEGLIGIBLE * (2 - correlation_norm)


def whiten_padded(correlation: Floats, deviations: Floats, padding: float) -> Whitening | None:
    """Factor ``S + padding * diag(S)``, or return None if even that is indefinite.

    Only a feature whose variance is exactly 0 has no column.
    """
    pivots = deviations.nonzero()[0]
    has_constants = len(pivots) < len(deviations)
    matrix = correlation[np.ix_(pivots, pivots)] if has_constants else correlation
    norm = lapack.dlange("1", matrix.T)
    if needs_padding(norm, padding):
        matrix = matrix.copy()
        matrix.flat[:: len(pivots) + 1] += padding
    lower = cholesky(matrix)
    if lower is None:
        return None
    factor = lower
    if has_constants:
        factor = np.zeros((len(deviations), len(pivots)))
        factor[pivots] = lower
    return Whitening(factor * deviations[:, None], pivots, deviations, padding)


def whiten(
    correlation: Floats, deviations: Floats, *, slack: float = 1.0, lost: float | None = None
) -> Whitening:
    """Factor by Cholesky, pivoted if the rank is in doubt. Correlations keep units out of it.

    A feature gets no column if its share of variance, given the others, is below ``slack * lost``.
    ``lost`` is by default that of double precision.
    """
    tolerance = slack * (lost or lost_variance(len(deviations)))
    clear = max(CLEARLY_FREE, math.sqrt(tolerance))
    plain = cholesky(correlation)
    if plain is not None and min(plain.diagonal().tolist(), default=1) > clear:
        return Whitening(plain * deviations[:, None], np.arange(len(deviations)), deviations)

    packed, order, rank, _ = lapack.dpstrf(correlation, tol=tolerance, lower=1)
    order -= 1
    factor = np.empty((len(order), rank))
    factor[order] = np.tril(packed[:, :rank])
    factor *= deviations[:, None]
    return Whitening(factor, order[:rank].astype(np.intp), deviations)


def _or_one(values: Floats) -> Floats:
    return np.where(values > 0, values, 1.0)
