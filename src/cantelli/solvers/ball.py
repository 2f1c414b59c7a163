"""The top of a quadratic on a ball: the trust-region problem, in the quadratic's own axes."""

import math

import numpy as np

from cantelli.model.arrays import Floats


def ball_top(curvature: Floats, slope: Floats, radius: float) -> tuple[Floats, float]:
    """Where ``sum(curvature * z**2 + 2 * slope * z)`` is highest on ``|z| <= radius``.

    Also the constraint's multiplier, which is above 0 and every curvature.
    """
    highest = float(curvature.max(initial=0.0))
    gaps, size = highest - curvature, math.hypot(*slope.tolist()) / radius + highest
    # Newton's method on 1 / length rises to the root without passing it (More and Sorensen).
    above = max(float((np.abs(slope) / radius - gaps).max(initial=0.0)), 1e-15 * size, 1e-150)
    for _ in range(60):
        point = slope / (gaps + above)
        length = math.sqrt(point @ point)
        if length <= radius * (1 + 1e-14):
            break
        above += (length / radius - 1) / float((point / length) ** 2 @ (1 / (gaps + above)))
    if length > radius:
        point *= radius / length
    elif highest and length < radius * (1 - 1e-12):  # the steepest axis takes what is left
        axis = curvature.argmax()
        point[axis] = math.copysign(
            math.hypot(point[axis], (radius**2 - length**2) ** 0.5), point[axis]
        )
    return point, highest + above
