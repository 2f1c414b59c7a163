"""The global search for the shift. Its objective has kinks, spikes and several peaks."""

from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter

import numpy as np

from cantelli.model.arrays import Floats

# Far from a mean, each point of the grid is e**_STEP times as far from it as the one before.
_STEP = 1 / 16

# Each zoom narrows a bracket 32-fold, so these reach the last digit.
_ZOOMS, _MIDDLE = 11, 32
_LEFT, _RIGHT = (np.linspace(side, -side, 2 * _MIDDLE + 1).clip(0) for side in (1, -1))

# A function's values at offsets from an anchor.
type _Anchored = Callable[[float, Floats], Floats]


def highest(objective: _Anchored, cells: Iterable[tuple[float, Floats]]) -> tuple[float, float]:
    """The top's anchor and offset, given each anchor's rising offsets, which resolve all peaks.

    All peaks near the highest are refined: the grid may flatter one more than another.
    """
    peaks = []
    for anchor, grid in cells:
        values = objective(anchor, grid)
        padded = np.concatenate([[-1.0], values, [-1.0]])
        rises = np.flatnonzero((values > padded[:-2]) & (values >= padded[2:]))
        peaks += [(values[index], anchor, _around(grid, index)) for index in rises.tolist()]
    enough = max(value for value, _, _ in peaks) / 2
    tops = (_zoomed(objective, anchor, near) for value, anchor, near in peaks if value >= enough)
    return max(tops, key=itemgetter(0))[1:]


def _zoomed(
    objective: _Anchored, anchor: float, bracket: list[float]
) -> tuple[float, float, float]:
    for _ in range(_ZOOMS):
        left, middle, right = bracket
        offsets = middle + ((left - middle) * _LEFT + (right - middle) * _RIGHT)
        values = objective(anchor, offsets)
        best = int(values.argmax())
        # A tie stays in the middle, which may be a mean or an atom to the last bit.
        bracket = _around(offsets, _MIDDLE if values[_MIDDLE] == values[best] else best)
    return values[best], anchor, bracket[1]


def _around(points: Floats, index: int) -> list[float]:
    return [
        points.item(each) for each in (max(index - 1, 0), index, min(index + 1, len(points) - 1))
    ]


def neighbourhoods(means: Floats, deviations: Floats) -> Iterator[tuple[float, Floats]]:
    """Each mean, and offsets from it that reach halfway to its neighbours.

    Offsets keep their digits however narrow the class is, and however far from the origin.
    """
    anchors = np.unique(means)
    halves = np.concatenate([[0.0], np.diff(anchors) / 2, [0.0]])
    for anchor, left, right in zip(anchors.tolist(), halves[:-1], halves[1:], strict=True):
        lengths = np.append(deviations[means == anchor], [left, right])
        finest = lengths[lengths > 0].min() if lengths.any() else 1.0
        yield anchor, np.unique(np.append(-_fan(left, finest), _fan(right, finest))) + 0.0


def _fan(reach: float, finest: float) -> Floats:
    """Points from 0 to ``reach``: evenly spaced within ``finest``, and in ratio beyond."""
    end = np.arcsinh(reach / max(finest, reach * 1e-300))
    fan: Floats = np.sinh(np.linspace(0, end, int(end / _STEP) + 2))
    return fan / fan[-1] * reach if reach else fan
