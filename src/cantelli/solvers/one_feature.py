"""Many two-class problems of one feature each, solved at once.

Arrays of ``deviations`` have a row for each class and a column for each problem.
"""

from typing import Any

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.drift import half_space_bound
from cantelli.solvers.frontier import Frontier

# No ratio goes past this, so that squares neither overflow nor vanish.
FAR = 1e100


def in_units(length: Any, unit: Any) -> Any:
    """``length / unit``, within `FAR`. No length is 0 in any unit."""
    return length / np.maximum(np.maximum(unit, np.abs(length) / FAR), np.finfo(float).tiny)


def beyond(margin: Any) -> Any:
    """The most mass at or past a point so many deviations from the mean (Cantelli)."""
    return np.where(margin == np.inf, 0, half_space_bound(margin))


def outside(near: Floats, far: Floats) -> Any:
    """The most mass outside an interval that reaches so far to either side (Selberg)."""
    near, far = np.clip(np.sort([near, far], axis=0), 1 / FAR, FAR)
    both_ends = np.minimum((4 + (far - near) ** 2) / (far + near) ** 2, 1)
    return np.where(near * (far - near) >= 2, beyond(near), both_ends)


def overlap(gap: Floats, deviations: Floats, priors: Floats) -> Floats:
    """The worst-case Bayes error. A gap of 0 or less tells nothing."""
    values = np.full(gap.shape, priors.min())
    # Nearer means than these change no digit, and would overflow the search.
    apart = (gap > 1e-12 * deviations.max(axis=0)) & (priors.min() > 0)
    if apart.any():
        first, second = (deviations[:, apart, None] / gap[apart, None]) ** 2
        frontier = Frontier(np.ones_like(first), first, second).padded()
        values[apart] = frontier.overlap(*priors) * deviations[:, apart].any(axis=0)
    return values


def likelier_interval(ratio: Floats, distance: Floats, log_odds: Any) -> tuple[Floats, Floats]:
    """Where the narrower of two Gaussians is the likelier, in its own deviations.

    The wider mean is ``distance`` of its own deviations above, ``ratio`` is that of the
    deviations, and ``log_odds`` that of the priors. An empty interval has equal ends.
    """
    level, bend = 2 * (log_odds - np.log(ratio)), (1 - ratio) * (1 + ratio)
    discriminant = distance**2 + bend * level
    reach = ratio * distance + np.sqrt(np.maximum(discriminant, 0))
    high = in_units(distance**2 + level, reach)
    low = np.where(bend > 0, -in_units(reach, bend), -FAR)
    return low, np.where(discriminant < 0, low, high)
