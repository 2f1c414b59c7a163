"""Finite distributions with mean 0 and covariance I that put a given part where it hurts."""

import math

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.linalg import eigh
from cantelli.solvers.canonical import Canonical

# Some suprema need a vanishing mass at infinity. It gets this share instead.
_MOST_ODDS = 1e9


def place_atoms(weight: float, center: Floats, q: Canonical | None = None) -> tuple[Floats, Floats]:
    """Return points and weights, of which the first make up a part with this weight and mean.

    Without ``q`` the part is the single point ``center``. With it, the part also takes all
    the spare variance along which q curves up, on points that share one value of q. The
    weight is cut, if need be, to what unit variance allows and to what keeps that value >= 0.
    """
    weight, rest, spare = _spare_variance(weight, center)
    points, shares = center[None], np.ones(1)
    if q is not None and weight > 0 and (q.curvature > 0).any():
        q = q.divided_by(max(np.abs(q.curvature).max(), np.abs(q.slope).max()))
        spare, gains = _by_curvature(spare, q.curvature)
        depth = -float((q.curvature * center + 2 * q.slope) @ center + q.constant)
        if 0 < (gain := gains[gains > 0].sum()) < weight * depth:
            weight, rest, spare = _spare_variance(gain / depth, center)
            spare, gains = _by_curvature(spare, q.curvature)
        if (rising := gains > 0).any():
            directions = spare[:, rising] / math.sqrt(weight)
            tilts = (q.slope + q.curvature * center) @ directions
            offsets, shares = _level_pairs(directions, gains[rising] / weight, tilts)
            points, spare = center + offsets, spare[:, ~rising]

    others = _simplex(spare / math.sqrt(rest)) - weight / rest * center
    weights = np.concatenate([weight * shares, np.full(len(others), rest / len(others))])
    return np.vstack([points, others]), weights


def _spare_variance(weight: float, center: Floats) -> tuple[float, float, Floats]:
    """Return the part's weight, the rest's, and a factor of the variance that is left.

    Moving the part's mean to ``center`` spends ``odds * center center'`` of it.
    """
    odds = min(weight / (1 - weight), _MOST_ODDS) if weight < 1 else _MOST_ODDS
    spare, distance = np.eye(len(center)), math.hypot(*center.tolist())
    if distance:
        mirror = center / distance
        mirror[0] += math.copysign(1.0, mirror[0])
        spare -= np.outer(mirror, mirror / abs(mirror[0]))  # the first column is along center
        left = 1 - odds * distance * distance
        if left < 1e-12:
            odds, spare = distance**-2, spare[:, 1:]
        else:
            spare[:, 0] *= math.sqrt(left)
    return odds / (1 + odds), 1 / (1 + odds), spare


def _by_curvature(spare: Floats, curvature: Floats) -> tuple[Floats, Floats]:
    """Turn the factor to the axes of q, and give what each column adds to q's mean."""
    spare = spare @ eigh((spare.T * curvature) @ spare)[1]
    return spare, curvature @ spare**2


def _level_pairs(directions: Floats, gains: Floats, tilts: Floats) -> tuple[Floats, Floats]:
    """Two points along each direction, where ``gain * t**2 + 2 * tilt * t`` is the total gain."""
    total = gains.sum()
    far = -(tilts + np.copysign(np.hypot(tilts, np.sqrt(gains) * math.sqrt(total)), tilts)) / gains
    near = -total / (gains * far)
    shares = np.concatenate([far, -near]) * np.tile(gains / (total * (far - near)), 2)
    return np.hstack([directions * near, directions * far]).T, shares


def _simplex(factor: Floats) -> Floats:
    """k + 1 equally likely points with mean 0 and covariance ``factor @ factor.T``."""
    root = math.sqrt(factor.shape[1] + 1)
    total = factor.sum(axis=1)
    return np.vstack([root * factor.T - total / (root + 1), -total])
