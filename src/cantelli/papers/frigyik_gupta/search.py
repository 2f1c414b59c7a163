"""The global search for the shift. Its objective has kinks, spikes and several peaks."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from cantelli.model.arrays import Floats

# Far from a mean, each point of the grid is e**_STEP times as far from it as the one before.
_STEP = 1 / 16

# Each zoom narrows a bracket 64-fold, so these reach the last digit.
_ZOOMS, _MIDDLE = 9, 64
_LEFT, _RIGHT = (np.linspace(side, -side, 2 * _MIDDLE + 1).clip(0) for side in (1, -1))
_AROUND = (np.arange(len(_LEFT))[:, None] + [-1, 0, 1]).clip(0, 2 * _MIDDLE)


def highest(
    objective: Callable[[Floats | float, Floats], Floats], cells: Iterable[tuple[float, Floats]]
) -> tuple[float, float]:
    """Where ``objective(anchor, offset)`` is highest, given rising offsets that resolve every peak.

    All peaks near the highest are refined: the grid may flatter one more than another.
    """
    found = []
    for anchor, grid in cells:
        values = objective(anchor, grid)
        padded = np.concatenate([[-1.0], values, [-1.0]])
        for peak in np.flatnonzero((values > padded[:-2]) & (values >= padded[2:])).tolist():
            found.append(
                [values[peak], anchor, *grid.take([peak - 1, peak, peak + 1], mode="clip")]
            )
    table = np.array(found)
    _, anchors, left, middle, right = table[table[:, 0] >= table[:, 0].max() / 2].T[..., None]
    rows = np.arange(len(anchors))[:, None]
    for _ in range(_ZOOMS):
        offsets = middle + (left - middle) * _LEFT + (right - middle) * _RIGHT
        values = objective(anchors, offsets)
        # A tie stays in the middle, which may be a mean or an atom to the last bit.
        tops = values.max(axis=1)
        peaks = np.where(values[:, _MIDDLE] == tops, _MIDDLE, values.argmax(axis=1))
        left, middle, right = offsets[rows, _AROUND[peaks]].T[..., None]
    return anchors[tops.argmax()].item(), middle[tops.argmax()].item()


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
