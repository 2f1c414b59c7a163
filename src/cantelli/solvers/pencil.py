"""Coordinates in which both of two classes have diagonal covariances."""

from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Floats, rounding
from cantelli.model.linalg import eigh
from cantelli.model.moments import Moments
from cantelli.model.whitening import JOINT_SLACK, Whitening, correlation_of, lost_variance, whiten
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
    shares, axes = _principal_axes(joint.inverse, first)
    # Where one class has nearly all the variance, only the other can tell the axes apart.
    for thin, each in ((shares < _THIN, first), (shares > 1 - _THIN, second)):
        if np.count_nonzero(thin) > 1:
            axes[thin] = _principal_axes(axes[thin], each)[1]
    # Sums of squares keep the digits of a small variance, which an eigenvalue would not.
    variances = [np.sum((axes @ each.whitening.factor) ** 2, axis=1) for each in (first, second)]
    return Pencil(axes, Frontier(axes @ gap, *variances), apart=False)


def _principal_axes(axes: Floats, moments: Moments) -> tuple[Floats, Floats]:
    spread = axes @ moments.whitening.factor
    variances, rotation = eigh(spread @ spread.T)
    return variances, rotation.T @ axes


def _separation(first: Moments, second: Moments, joint: Whitening) -> Pencil | None:
    """Find a feature that the others determine in both classes, but with another intercept."""
    gap = second.mean - first.mean
    relations = np.eye(len(gap)) - joint.factor @ joint.inverse
    relations = np.delete(relations, joint.pivots, axis=0)
    misses, sizes = relations @ gap, np.abs(relations)
    hidden = [
        JOINT_SLACK * lost_variance(len(gap)) * np.sum((sizes * each.deviations) ** 2, axis=1)
        + np.sum((relations @ each.factor) ** 2, axis=1)
        for each in (first.whitening, second.whitening)
    ]
    varying = joint.deviations > 0
    noise = np.sqrt(hidden[0] + hidden[1])
    noise += rounding(0) * (sizes @ (varying * (np.abs(first.mean) + np.abs(second.mean))))
    clear = np.flatnonzero(np.abs(misses) > noise)
    if not clear.size:
        return None
    best = clear[[np.argmin(noise[clear] / np.abs(misses[clear]))]]
    variances = [(np.sqrt(each[best]) / misses[best]) ** 2 for each in hidden]
    return Pencil(relations[best] / misses[best], Frontier(np.ones(1), *variances), apart=True)
