"""Coordinates in which both of two classes have diagonal covariances."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Flags, Floats, Integers, rounding
from cantelli.model.linalg import eigh, invert_lower
from cantelli.model.moments import Moments
from cantelli.model.whitening import CLEARLY_FREE, JOINT_SLACK, Whitening, correlation_of, whiten
from cantelli.solvers.frontier import Frontier

_THIN = 1e-5
# A gap of this many standard deviations changes an error by about its square.
_IMMATERIAL = 1e-4
# More padding than this, as in single precision, shows even in a well-conditioned sum.
_COARSE = 1e-10


class Pencil(NamedTuple):
    """``axes @ x`` has the frontier's gap and variances.

    If the classes are ``apart``, a feature is constant in each, with two different values.
    That is then the only axis.
    """

    axes: Floats
    frontier: Frontier
    apart: bool


class Relations(NamedTuple):
    """Combinations of features whose variance is lost to rounding in every class.

    Attributes
    ----------
    rows : (k, d) array
        Each is 1 on its own feature, less that feature's regression on the joint pivots.
    features : (k,) array
    deviations : (k,) array
        The root of the classes' summed variances of each, with their padding.
    spans : (k,) array
        The range of the classes' means of each.
    errors : (k,) array
        A bound on the rounding error of each span.
    """

    rows: Floats
    features: Integers
    deviations: Floats
    spans: Floats
    errors: Floats

    @property
    def informative(self) -> Flags:
        """Which of them tell classes apart. Leaving the rest out can only raise a Bayes error."""
        return self.spans > self.errors + _IMMATERIAL * self.deviations


def joint_whitening(classes: Sequence[Moments], slack: float = 1.0) -> Whitening:
    """The sum of the covariances, whitened on its numerical support."""
    total = sum((each.covariance for each in classes[1:]), classes[0].covariance)
    padding = max(each.whitening.padding for each in classes)
    return whiten(*correlation_of(total), slack=slack, lost=padding)


def fixed_relations(classes: Sequence[Moments], joint: Whitening) -> Relations:
    size = len(joint.factor)
    features = np.delete(np.arange(size), joint.pivots)
    rows = (np.eye(size) - joint.factor @ joint.inverse)[features]
    deviations = np.linalg.norm(rows @ _stacked_factors(classes), axis=1)
    means = np.array([each.mean for each in classes])
    spans = np.ptp((means - means[0]) @ rows.T, axis=0)
    magnitudes = (joint.deviations > 0) * np.abs(means).sum(axis=0)  # a constant's mean is exact
    return Relations(rows, features, deviations, spans, rounding(0) * (np.abs(rows) @ magnitudes))


def diagonalise(first: Moments, second: Moments) -> Pencil:
    both = first, second
    gap = second.mean - first.mean
    joint = joint_whitening(both, JOINT_SLACK)
    axes = joint.inverse
    if joint.rank < first.dimension:
        relations = fixed_relations(both, joint)
        separating = relations.rows[relations.informative & (relations.deviations == 0)][:1]
        if len(separating):
            frontier = Frontier(np.ones(1), np.zeros(1), np.zeros(1))
            return Pencil(separating / (separating @ gap), frontier, apart=True)
        axes = np.vstack([axes, relations.rows[relations.informative]])
    if len(axes) > joint.rank or joint.thinnest <= CLEARLY_FREE or _is_coarse(both):
        # The sum lost digits, or lacks padding that matters. The factors have both.
        triangle = np.asarray(np.linalg.qr((axes @ _stacked_factors(both)).T, mode="r"))
        axes = invert_lower(triangle.T) @ axes
    shares, axes = _principal_axes(axes, first)
    # Where one class has nearly all the variance, only the other can tell the axes apart.
    for thin, each in ((shares < _THIN, first), (shares > 1 - _THIN, second)):
        if np.count_nonzero(thin) > 1:
            axes[thin] = _principal_axes(axes[thin], each)[1]
    # Sums of squares keep the digits of a small variance, which an eigenvalue would not.
    variances = [np.sum((axes @ each.whitening.factor) ** 2, axis=1) for each in (first, second)]
    return Pencil(axes, Frontier(axes @ gap, *variances), apart=False)


def _is_coarse(classes: Sequence[Moments]) -> bool:
    return max(each.whitening.padding for each in classes) > _COARSE


def _stacked_factors(classes: Sequence[Moments]) -> Floats:
    """A factor of the sum of the padded covariances."""
    return np.hstack([each.whitening.factor for each in classes])


def _principal_axes(axes: Floats, moments: Moments) -> tuple[Floats, Floats]:
    spread = axes @ moments.whitening.factor
    variances, rotation = eigh(spread @ spread.T)
    return variances, rotation.T @ axes
