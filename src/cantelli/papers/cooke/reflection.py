"""Section 4's reflections: keep one axis of q as x1, and make the others symmetric."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Floats, Integers, rounding
from cantelli.papers.cooke.cases import Extremum, solve
from cantelli.solvers.canonical import Canonical

# Rounding splits a repeated eigenvalue by an amount that depends on the conditioning. Every
# grouping gives a valid bound, so several are tried.
_SPLITS = (0.0, 1e-14, 1e-12, 1e-10, 1e-8, 1e-6)

# A slope this far below the other terms may be rounding, which must not dictate the axis.
_FAINT = 1e-6


class Choices(NamedTuple):
    """One candidate for x1 in each eigenspace, with the bound that it gives."""

    directions: Floats
    extrema: list[Extremum]
    curvature: Floats
    slope: Floats
    sizes: Integers


def choices_of_axis(form: Canonical, spread: Floats, excess: float = 0.0) -> Iterator[Choices]:
    """The candidates for x1, under each grouping of nearly equal curvatures.

    The form's variables are ``spread @ z``, for z of mean 0 and covariance I. ``excess`` is
    the mean of one more term of q, which is never negative.
    """
    order = np.argsort(form.curvature)
    steps, widest = np.diff(form.curvature[order]), np.abs(form.curvature).max()
    groupings = {tuple(np.flatnonzero(steps > split * widest) + 1): None for split in _SPLITS}
    for cuts in groupings:
        yield _choices(form, spread, excess, order, np.array([0, *cuts]))


def _choices(
    form: Canonical, spread: Floats, excess: float, order: Integers, starts: Integers
) -> Choices:
    # Raising each curvature to the highest of its group only enlarges the region. Then the
    # group can be turned freely, until all its slope lies along one direction.
    sizes = np.diff(starts, append=len(order))
    slopes, spread = form.slope[order], spread[order]
    curvature = form.curvature[order][starts + sizes - 1]
    slope = np.hypot.reduceat(np.abs(slopes), starts)
    units = slopes / np.repeat(np.where(slope > 0, slope, 1.0), sizes)
    units[starts[slope == 0]] = 1.0
    directions = np.zeros((len(starts), len(order)))
    directions[np.repeat(np.arange(len(starts)), sizes), order] = units

    along = np.sum(np.add.reduceat(units[:, None] * spread, starts) ** 2, axis=1)
    total = np.add.reduceat(np.vecdot(spread, spread), starts)
    a, pull, up = curvature * along, slope * np.sqrt(along), np.maximum(curvature, 0)
    size = max(min(abs(form.constant), np.abs(a).max()), pull.max())
    depth = abs(form.constant)
    steepness = math.hypot(pull.max(), math.sqrt(depth) * math.sqrt(up @ total))
    reach = max(depth / max(steepness, 1e-100 * depth, 1e-300) / 2, 1.0)
    to_level, to_lift = _cost_of_centering(curvature, slope, pull, _FAINT * size, reach)

    own = up * np.maximum(total - along, 0) + excess
    constant = form.constant + 4 * form.noise + rounding(len(order)) * depth
    level = constant + own + _sum_of_others(up * total + to_level)
    lift = own + _sum_of_others(up * total + to_lift)
    numbers = np.column_stack([a, 2 * pull, level, lift]).tolist()
    return Choices(directions, [solve(*each) for each in numbers], curvature, slope, sizes)


def _cost_of_centering(
    curvature: Floats, slope: Floats, pull: Floats, faint: float, reach: float
) -> tuple[Floats, Floats]:
    """What each axis adds to the level and the lift, once measured from its vertex.

    Reflection about the vertex adds the squared distance from the mean to the variance. A flat
    axis with a slope has no vertex, and costs infinitely much unless it is x1. ``reach`` is
    about how many deviations away the region lies.
    """
    with np.errstate(divide="ignore", over="ignore"):
        height = slope * (slope / np.where(slope > 0, np.abs(curvature), 1.0))
    # A faint slope is covered by a faint parabola instead: 2 z <= z**2 / reach + reach.
    covered = (pull <= faint) & (2 * pull * np.where(curvature > 0, 1 / reach, reach) < height)
    to_level = np.where(covered, pull * (reach + 1 / reach), np.where(curvature > 0, 0.0, height))
    to_lift = np.where(covered, pull / reach, np.where(curvature > 0, height, 0.0))
    return to_level, to_lift


def _sum_of_others(terms: Floats) -> Floats:
    """For each term, the sum of the rest. Subtracting it from the total would lose digits."""
    before, after = np.cumsum(terms[:-1]), np.cumsum(terms[:0:-1])[::-1]
    others: Floats = np.append(0.0, before) + np.append(after, 0.0)
    return others
