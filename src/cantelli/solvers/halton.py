"""Standard normal points that are spread more evenly than random ones.

They are Halton's, with the digits of each coordinate scrambled afresh for every replicate.
SciPy's engines would serve, but importing ``scipy.stats`` takes ten times as long as a small job.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, islice

import numpy as np
from scipy.special import ndtri

from cantelli.model.arrays import EPS, Floats

REPLICATES = 16


@lru_cache(maxsize=4)
def normal_points(dimension: int, length: int) -> Floats:
    """A (dimension, length, REPLICATES) array. Any run of a replicate's points is even."""
    rng, points = np.random.default_rng(0), np.empty((dimension, length, REPLICATES))
    for coordinate, base in zip(points, islice(_primes(), dimension), strict=True):
        cells, width = np.zeros((1, REPLICATES)), 1.0
        while len(cells) < length:
            needed, width = min(base, math.ceil(length / len(cells))), width / base
            digits = [rng.choice(base, needed, replace=False) for _ in range(REPLICATES)]
            cells = (width * np.transpose(digits)[:, None] + cells).reshape(-1, REPLICATES)
        uniform = cells[:length] + width * rng.random(coordinate.shape)
        ndtri(uniform.clip(EPS, 1 - EPS), out=coordinate)
    return points


def _primes() -> Iterator[int]:
    return (n for n in count(2) if all(n % k for k in range(2, math.isqrt(n) + 1)))
