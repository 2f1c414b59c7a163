"""The edge of what is safe, approached from the safe side."""

import math
from collections.abc import Callable

from cantelli.model.drift import half_space_margin

_MOST_STEPS = 200


def last_safe(
    bound: Callable[[float], float], most: float, safe: float, unsafe: float, *, precision: float
) -> float:
    """The point nearest ``unsafe`` at which a monotone bound was seen to be at most ``most``.

    The search interpolates Cantelli margins: in those a half-space's bound is a straight line.
    Where that stalls, it bisects. ``precision`` is a share of the margin, or of the point.
    The caller vouches for ``safe``.
    """
    goal = half_space_margin(most)

    def room(point: float) -> float:
        value = bound(point)
        spare = min(half_space_margin(value) / goal - 1, 1e3)
        return max(spare, 0.0) if value <= most else min(spare, -1e-300)

    spare, short = room(safe), room(unsafe)
    if short >= 0:
        return unsafe
    seen, stalled = {spare: safe, short: unsafe}, False
    for _ in range(_MOST_STEPS):
        if spare <= precision or abs(unsafe - safe) <= precision * abs(safe) / 16:
            break
        # Aiming a little short of the root ends the search on its safe side.
        nearest = sorted(seen, key=abs)[:4]
        guesses = (_interpolated(seen, nearest[:count], precision / 4) for count in (4, 2))
        inside = (each for each in guesses if min(safe, unsafe) < each < max(safe, unsafe))
        middle = (safe + unsafe) / 2
        point = middle if stalled else next(inside, middle)
        here = room(point)
        seen[here], stalled = point, point != middle and abs(here) > abs(nearest[0]) / 2
        if here < 0:
            unsafe = point
        else:
            safe, spare = point, here
    return safe


def _interpolated(points: dict[float, float], values: list[float], aim: float) -> float:
    """Where the polynomial through these values and their points puts the aim (Lagrange)."""
    origin = points[values[0]]
    return origin + sum(
        (points[own] - origin) * math.prod((aim - v) / (own - v) for v in values if v != own)
        for own in values
    )
