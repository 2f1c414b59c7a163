"""The sampling noise in class means, which with many features is most of the gap between them.

A rarer class has the noisier mean. A rule that ignores this cuts so near to that mean that no
fresh row of the class is on its side.
"""

import numpy as np

from cantelli.model.arrays import EPS, Floats
from cantelli.model.linalg import eigh, invert_lower
from cantelli.model.tally import Tally
from cantelli.rules.shrinkage import Shrunk

# However noisy a gap between means is, this share of it stays.
_KEPT = 0.02


def mean_noise(tallies: list[Tally], moved: Shrunk) -> tuple[Floats, Floats]:
    """How far each mean is likely off, as a squared distance, and the metric of that distance.

    It is a fresh row's distance over the count. Training rows seem nearer than that, as they
    shaped the metric. The Sherman-Morrison formula takes a typical one back out.
    """
    root = invert_lower(np.linalg.cholesky(moved.covariances.mean(axis=0)))
    precision, counts = root.T @ root, np.array([tally.count for tally in tallies])
    distances = np.array([np.vdot(precision, tally.covariance) for tally in tallies])
    leverages = distances * (1 - moved.intensities) / (len(tallies) * np.maximum(counts - 1, 1))
    return distances / np.maximum(1 - leverages, 1e-3) / counts, precision


def fresh_means(tallies: list[Tally], moved: Shrunk) -> Floats:
    """Where fresh rows of each class are expected, along the gaps between the sample means."""
    noise, precision = mean_noise(tallies, moved)
    means, contrasts = np.array([tally.mean for tally in tallies]), np.eye(len(tallies))[1:]
    contrasts[:, 0] = -1
    gaps = contrasts @ means
    squares, mixes = eigh(gaps @ precision @ gaps.T)
    kept = squares > 1e4 * EPS * squares[-1]
    # Contrasts whose gaps are orthonormal, and then the share of each that is noise.
    contrasts = (mixes[:, kept] / np.sqrt(squares[kept])).T @ contrasts
    shares, axes = np.linalg.eigh((contrasts * noise) @ contrasts.T)
    contrasts = axes.T @ contrasts
    damping = (1 - _KEPT) / np.maximum(shares, 1 - _KEPT)
    fresh: Floats = means - (noise[:, None] * contrasts.T * damping) @ (contrasts @ means)
    return fresh
