"""The worst cases of many regions in canonical form, wherever rounding decides nothing."""

import numpy as np

from cantelli.model.arrays import Flags, Floats, rounding
from cantelli.solvers.canonical import NEAR
from cantelli.solvers.tail import solve_tails

# Terms further from 1 than this need the scaling that a single problem gets.
_RANGE = 1e30
_AT_ONCE = 2048


def worst_regions(curvature: Floats, slope: Floats, constants: Floats, least: Floats) -> Floats:
    """`worst_region`'s value for each constant, or NaN for a problem that needs its care.

    Curvature and slope have a row for each problem, or are shared. A problem whose
    positive trace is below its entry of ``least`` gets NaN too.
    """
    squares, rising, falling = slope * slope, curvature.clip(0), np.minimum(curvature, -1e-300)
    lift, norm = rising.sum(axis=-1), np.sqrt(squares.sum(axis=-1))
    peaks = np.where(lift > 0, np.inf, constants - (squares / falling).sum(axis=-1))
    raised = constants - 2 * rounding(0) * constants  # where it is negative, as in `Canonical`
    values = np.full(len(constants), np.nan)
    values[(peaks < -NEAR * np.abs(constants)) & (least == 0)] = 0.0
    is_clear = (peaks > NEAR * np.abs(constants)) & _moderate(np.abs(constants))
    values[is_clear & (raised + lift >= 0) & (least <= np.abs(constants))] = 1.0

    size = np.maximum(lift, norm)
    is_open = (
        is_clear & (raised + lift < 0) & _moderate(size) & _moderate(np.abs(curvature).max(-1))
    )
    waiting = np.flatnonzero(is_open)
    for start in range(0, len(waiting), _AT_ONCE):
        rows = waiting[start : start + _AT_ONCE]
        own = slice(None) if curvature.ndim == 1 else rows
        best = solve_tails(curvature[own], slope[own], raised[rows])
        values[rows] = np.where(best.height >= least[rows], best.bound, np.nan)
    return values


def _moderate(sizes: Floats) -> Flags:
    return (sizes > 1 / _RANGE) & (sizes < _RANGE)
