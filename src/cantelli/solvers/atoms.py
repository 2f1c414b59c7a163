"""Finite distributions with mean 0 and covariance I that put a given part where it hurts."""

import math

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.solvers.eigen import eigh

# Some suprema need a vanishing mass at infinity. It gets this share instead.
MOST_ODDS = 1e9


def place_atoms(
    weight: float, center: Floats, curvature: Floats | None = None, slope: Floats | None = None
) -> tuple[Floats, Floats]:
    """Return points and weights, of which the first make up a part with this weight and mean.

    Without ``curvature`` and ``slope`` the part is the single point ``center``. With them it
    also takes all the spare variance along which q curves up, on points that share one
    value of q. The weight is cut, if need be, to what unit variance allows.
    """
    odds = min(weight / (1 - weight), MOST_ODDS) if weight < 1 else MOST_ODDS
    odds, spare = _spare_variance(odds, center)
    weight, rest = odds / (1 + odds), 1 / (1 + odds)

    points, shares = center[None], np.ones(1)
    if curvature is not None and slope is not None and weight > 0 and (curvature > 0).any():
        spare = spare @ eigh((spare.T * curvature) @ spare)[1]
        gains = curvature @ spare**2
        rising = gains > 0
        if rising.any():
            directions = spare[:, rising] / math.sqrt(weight)
            tilts = (slope + curvature * center) @ directions
            offsets, shares = _level_pairs(directions, gains[rising] / weight, tilts)
            points, spare = center + offsets, spare[:, ~rising]

    others = _simplex(spare / math.sqrt(rest)) - odds * center
    weights = np.concatenate([weight * shares, np.full(len(others), rest / len(others))])
    return np.vstack([points, others]), weights


def _spare_variance(odds: float, center: Floats) -> tuple[float, Floats]:
    """Factor ``I - odds * center center'``, the variance not spent on moving the part's mean."""
    distance = float(np.linalg.norm(center))
    if not distance:
        return odds, np.eye(len(center))
    mirror = center / distance
    mirror[0] += math.copysign(1.0, mirror[0])
    basis = np.eye(len(center)) - np.outer(mirror, mirror / abs(mirror[0]))  # starts along center
    left = 1 - odds * distance**2
    if left < 1e-12:
        return distance**-2, basis[:, 1:]
    basis[:, 0] *= math.sqrt(left)
    return odds, basis


def _level_pairs(directions: Floats, gains: Floats, tilts: Floats) -> tuple[Floats, Floats]:
    """Two points along each direction, where ``gain * t**2 + 2 * tilt * t`` is the total gain."""
    total = gains.sum()
    far = -(tilts + np.copysign(np.sqrt(tilts**2 + gains * total), tilts)) / gains
    near = -total / (gains * far)
    shares = np.concatenate([far, -near]) * np.tile(gains / (total * (far - near)), 2)
    return np.hstack([directions * near, directions * far]).T, shares


def _simplex(factor: Floats) -> Floats:
    """k + 1 equally likely points with mean 0 and covariance ``factor @ factor.T``."""
    root = math.sqrt(factor.shape[1] + 1)
    total = factor.sum(axis=1)
    return np.vstack([root * factor.T - total / (root + 1), -total])
