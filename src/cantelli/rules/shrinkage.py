"""Shrunk covariances, for building rules from few rows. Never for judging them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.class_moments import ClassMoments
from cantelli.model.tally import Tally
from cantelli.model.whitening import correlation_of

_TRACE = 1e-9


class Shrunk(NamedTuple):
    """For each class: a covariance of full rank, and how far it moved from the sample's."""

    covariances: Floats
    intensities: Floats


def shrunk_classes(tallies: list[Tally], priors: Floats) -> ClassMoments:
    """Moments with full rank on every feature that varies, whatever the units."""
    means = [tally.mean for tally in tallies]
    return ClassMoments(means, shrunk(tallies).covariances, priors=priors)


def shrunk(tallies: list[Tally], intensity: float | None = None) -> Shrunk:
    """Each class's covariance, with its correlations moved towards 0.

    It also gets some of the pooled variances: see `blend`.
    """
    pooled = unit_variances(
        np.sum([tally.scatter.diagonal() for tally in tallies], axis=0),
        np.array([tally.mean for tally in tallies]),
        sum(tally.count for tally in tallies),
    )
    covariances, shares, extras = blend(tallies, intensity, _noise_share)
    for tally, covariance, extra in zip(tallies, covariances, extras, strict=True):
        np.fill_diagonal(covariance, tally.scatter.diagonal() / tally.count + extra * pooled)
    return Shrunk(covariances, shares)


def blend(
    tallies: list[Tally], intensity: float | None, noise_share: Callable[[Tally], float]
) -> tuple[Floats, Floats, Floats]:
    """What each class keeps of its covariance, its intensity, and its extra pooled variance.

    By default it shrinks by the share that sampling noise explains, and gets one more row's
    worth, so that a feature which is constant in it alone is not taken for certain. A given
    intensity is kept to, but for the trace that gives full rank.
    """
    counts = np.array([tally.count for tally in tallies])
    if intensity is None:
        shares, extras = np.array([noise_share(tally) for tally in tallies]), 1 / counts
    else:
        shares, extras = np.full(len(counts), max(intensity, _TRACE)), np.full(len(counts), _TRACE)
    kept = np.array([tally.scatter for tally in tallies])
    kept *= ((1 - shares) / counts)[:, None, None]
    return kept, shares, extras


def unit_variances(squares: Floats, means: Floats, rows: float) -> Floats:
    """The pooled variances. A feature that differs only between classes gets a small one."""
    variances: Floats = np.where(squares > 0, squares, np.ptp(means, axis=0) ** 2) / rows
    return variances


def _noise_share(tally: Tally) -> float:
    """Schäfer and Strimmer's intensity, with a correlation's variance taken as Gaussian."""
    if tally.count <= 1:
        return 1.0
    correlation, deviations = correlation_of(tally.scatter)
    squares = correlation**2
    np.fill_diagonal(squares, 0.0)
    signal, varying = squares.sum(), np.count_nonzero(deviations)
    noise = (varying * (varying - 1) - 2 * signal + np.vdot(squares, squares)) / (tally.count - 1)
    return float(np.clip(noise / signal, 0.0, 1.0)) if signal else 1.0
