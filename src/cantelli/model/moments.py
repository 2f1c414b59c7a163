"""The mean and covariance of one distribution."""

import copy
from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from cantelli.model.arrays import Floats
from cantelli.model.checked import as_count, as_floats
from cantelli.model.covariance import checked_whitening, epsilon_of
from cantelli.model.errors import InputError, MomentError
from cantelli.model.names import as_names, by_name, feature_names
from cantelli.model.whitening import Whitening, correlation_of, whiten


class Moments:
    """The mean and covariance of one distribution.

    Parameters
    ----------
    mean : (d,) array, or a number in one dimension
    covariance : (d, d) array, or a variance in one dimension
        It may be singular. One that no distribution has is refused, never repaired.
        Bounds hold for every covariance within its rounding, which for float32 is float32's.
    count : int, optional
        The number of rows behind these moments, for `Bound.limit`.
    label, features : optional
        Names for the class and the features. The features default to those of a Series or data
        frame, and whatever else has names is matched to them.

    Examples
    --------
    >>> Moments([0, 0], [[1, 1], [1, 1]])
    Moments(dimension=2, rank=1, count=None)
    """

    features: tuple[str, ...] | None = None

    def __init__(
        self,
        mean: ArrayLike,
        covariance: ArrayLike,
        *,
        count: int | None = None,
        label: Hashable | None = None,
        features: Iterable[str] | None = None,
    ) -> None:
        self._owner = owner = "" if label is None else f" of class {label!r}"
        subject = f"the covariance{owner}"
        self.mean = as_floats(mean, f"the mean{owner}", ndim=1)
        self.features = named = feature_names(mean, covariance)
        if features is not None:
            self.features = as_names(features, self.mean.size, "features")
        if named:
            self.mean = as_floats(by_name(mean, self.features, f"the mean{owner}"), "mean", ndim=1)
            covariance = by_name(covariance, self.features, subject, square=True)
        self.covariance = as_floats(covariance, subject, ndim=2)
        self.count = None if count is None else as_count(count, f"the count{owner}")
        self.dimension = size = self.mean.size
        if self.mean.ndim != 1 or not size or self.covariance.shape != (size, size):
            raise InputError(
                f"the mean and covariance{owner} must have shapes (d,) and (d, d); "
                f"got {np.shape(mean)} and {np.shape(covariance)}."
            )
        names = self.features or range(size)
        self.whitening = checked_whitening(self.covariance, epsilon_of(covariance), subject, names)

    def unpadded(self) -> Moments:
        """The same moments, whitened on their numerical support. No bound may rest on that."""
        other = copy.copy(self)
        other.whitening = whiten(*correlation_of(self.covariance), lost=self.whitening.padding)
        return other

    def moved(self, move: Floats | None, scale: float, extra: Floats | None = None) -> Moments:
        """With a whitened move of the mean, scaled deviations, and extra whitened covariance."""
        moved, old = copy.copy(self), self.whitening
        factor, deviations = old.factor * scale, old.deviations * scale
        moved.mean = self.mean if move is None else self.mean + old.factor @ move
        moved.covariance = self.covariance * scale**2
        if extra is not None and extra.any():
            factor = old.factor @ np.linalg.cholesky(scale**2 * np.eye(old.rank) + extra)
            moved.covariance = factor @ factor.T
            deviations = np.sqrt(moved.covariance.diagonal())
        moved.whitening = Whitening(factor, old.pivots, deviations, old.padding)
        return moved

    def require_enough_rows(self) -> None:
        """Refuse a sample covariance that is singular only for want of rows."""
        if self.count is None:
            return
        varying = self.whitening.varying
        if self.count <= max(varying, 1):
            raise MomentError(
                f"the covariance{self._owner} comes from {self.count} rows of {varying} varying "
                "features, so it misses whole directions and any error computed from it would "
                "be far too low. Use cantelli.audit on the rows, which judges out of sample."
            )

    def __repr__(self) -> str:
        rank = self.unpadded().whitening.rank
        return f"Moments(dimension={self.dimension}, rank={rank}, count={self.count})"
