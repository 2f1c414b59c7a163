"""Coordinates in which both of two classes have diagonal covariances."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Floats, rounding
from cantelli.model.linalg import cholesky, eigh, invert_lower
from cantelli.model.moments import Moments
from cantelli.model.whitening import (
    CLEARLY_FREE,
    JOINT_SLACK,
    Whitening,
    correlation_of,
    lost_variance,
    whiten,
)
from cantelli.solvers.frontier import Frontier

_THIN = 1e-5


class Pencil(NamedTuple):
    """``axes @ x`` has the frontier's gap and variances.

    If the classes are ``apart``, their means differ along a direction in which neither
    varies. That is then the only axis, with the most variance that rounding could hide.
    """

    axes: Floats
    frontier: Frontier
    apart: bool


def diagonalise(first: Moments, second: Moments) -> Pencil:
    joint = whiten(*correlation_of(first.covariance + second.covariance), slack=JOINT_SLACK)
    gap = second.mean - first.mean
    if joint.rank < first.dimension and (pencil := _separation(first, second, joint)):
        return pencil
    shares, axes = _principal_axes(_joint_axes(joint, first, second), first)
    # Where one class has nearly all the variance, only the other can tell the axes apart.
    for thin, each in ((shares < _THIN, first), (shares > 1 - _THIN, second)):
        if np.count_nonzero(thin) > 1:
            axes[thin] = _principal_axes(axes[thin], each)[1]
    # Sums of squares keep the digits of a small variance, which an eigenvalue would not.
    variances = [np.sum((axes @ each.whitening.factor) ** 2, axis=1) for each in (first, second)]
    return Pencil(axes, Frontier(axes @ gap, *variances), apart=False)


def _joint_axes(joint: Whitening, first: Moments, second: Moments) -> Floats:
    """Axes in which the covariances sum to I. Where the sum lost digits, the factors have them."""
    if joint.thinnest > CLEARLY_FREE:
        return joint.inverse
    spread = joint.inverse @ np.hstack([first.whitening.factor, second.whitening.factor])
    factor = cholesky(spread @ spread.T)
    return joint.inverse if factor is None else invert_lower(factor) @ joint.inverse


def _principal_axes(axes: Floats, moments: Moments) -> tuple[Floats, Floats]:
    spread = axes @ moments.whitening.factor
    variances, rotation = eigh(spread @ spread.T)
    return variances, rotation.T @ axes


def fixed_relations(classes: Sequence[Moments], joint: Whitening) -> tuple[Floats, Floats, Floats]:
    """The combinations of features in which no class varies, as rows.

    Also the most variance that rounding could hide there in each class, and the largest gap
    between means that it could explain.
    """
    size = len(joint.factor)
    relations = np.delete(np.eye(size) - joint.factor @ joint.inverse, joint.pivots, axis=0)
    sizes = np.abs(relations)
    hidden = np.array(
        [
            JOINT_SLACK
            * lost_variance(size)
            * np.sum((sizes * each.whitening.deviations) ** 2, axis=1)
            + np.sum((relations @ each.whitening.factor) ** 2, axis=1)
            for each in classes
        ]
    )
    means = (joint.deviations > 0) * np.sum([np.abs(each.mean) for each in classes], axis=0)
    return relations, hidden, np.sqrt(hidden.sum(axis=0)) + rounding(0) * (sizes @ means)


def _separation(first: Moments, second: Moments, joint: Whitening) -> Pencil | None:
    """Find a feature that the others determine in both classes, but with another intercept."""
    relations, hidden, noise = fixed_relations([first, second], joint)
    misses = relations @ (second.mean - first.mean)
    clear = np.flatnonzero(np.abs(misses) > noise)
    if not clear.size:
        return None
    best = clear[[np.argmin(noise[clear] / np.abs(misses[clear]))]]
    variances = [(np.sqrt(each[best]) / misses[best]) ** 2 for each in hidden]
    return Pencil(relations[best] / misses[best], Frontier(np.ones(1), *variances), apart=True)
