"""The edge of what is safe, approached from the safe side."""

from collections.abc import Callable

from cantelli.model.drift import half_space_margin

_MOST_STEPS = 200


def last_safe(
    bound: Callable[[float], float], most: float, safe: float, unsafe: float, *, precision: float
) -> float:
    """The point nearest ``unsafe`` at which a monotone bound was seen to be at most ``most``.

    The search is regula falsi, Illinois's form, on Cantelli margins: in those a half-space's
    bound is a straight line. ``precision`` is a share of the margin, or of the point.
    """
    goal = half_space_margin(most)

    def room(point: float) -> float:
        value = bound(point)
        spare = min(half_space_margin(value) / goal - 1, 1e3)
        return max(spare, 0.0) if value <= most else min(spare, -1e-300)

    spare, short, last_side = room(safe), room(unsafe), 0
    if short >= 0:
        return unsafe
    for step in range(_MOST_STEPS if spare > precision else 0):
        # Aiming a little short of the root ends the search on its safe side.
        share = 0.5 if step % 6 == 5 else (spare - precision / 4) / (spare - short)
        point = safe + min(max(share, 1e-6), 1 - 1e-6) * (unsafe - safe)
        if abs(unsafe - safe) <= precision * abs(safe) / 16:
            break
        if (here := room(point)) < 0:
            unsafe, short, spare, last_side = point, here, spare / (1 + (last_side < 0)), -1
        elif here <= precision:
            return point
        else:
            safe, spare, short, last_side = point, here, short / (1 + (last_side > 0)), 1
    return safe
