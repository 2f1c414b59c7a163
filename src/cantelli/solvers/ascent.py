"""The top of a smooth function of several arrays, each of length 1."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from cantelli.model.arrays import Floats

# L-BFGS first steps by 1. On spheres of this radius, that is a modest turn.
_RADIUS = 3.0


def ascend(
    visit: Callable[[list[Floats]], tuple[float, list[Floats]]], start: Sequence[Floats], most: int
) -> list[Floats]:
    """The highest point of about ``most`` visits.

    ``visit`` gives a value of order 1 and its gradients, or raises `StopIteration` to end there.
    """
    from scipy.optimize import minimize  # slow to import

    best = [each / np.linalg.norm(each) for each in start]
    ends, highest = np.cumsum([each.size for each in start]), -np.inf

    def loss(flat: Floats) -> tuple[float, Floats]:
        nonlocal best, highest
        parts = np.split(flat, ends[:-1])
        lengths = [np.linalg.norm(part) for part in parts]
        point = [(x / n).reshape(old.shape) for x, n, old in zip(parts, lengths, best, strict=True)]
        value, gradients = visit(point)
        if value >= highest:
            best, highest = point, value
        turns = zip(point, gradients, lengths, strict=True)
        return -value, np.concatenate([(np.vdot(x, g) * x - g) / n for x, g, n in turns], axis=None)

    flat = _RADIUS * np.concatenate(best, axis=None)
    with suppress(StopIteration):
        minimize(
            loss,
            flat,
            jac=True,
            method="L-BFGS-B",
            options={"maxfun": most, "maxcor": 20, "ftol": 1e-16, "gtol": 0.0},
        )
    return best
