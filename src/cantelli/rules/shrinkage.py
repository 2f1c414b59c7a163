"""Shrunk covariances, for building rules from few rows. Never for judging them."""

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.class_moments import ClassMoments
from cantelli.model.tally import Tally
from cantelli.model.whitening import correlation_of


def shrunk_classes(tallies: list[Tally], priors: Floats) -> ClassMoments:
    """Moments with full rank on every feature that varies, whatever the units."""
    return ClassMoments([tally.mean for tally in tallies], shrunk(tallies), priors=priors)


def shrunk(tallies: list[Tally], intensity: float | None = None) -> list[Floats]:
    """Each class's covariance, with its correlations moved towards 0.

    By default they move by the share that sampling noise explains. The class then gets one
    more row's worth of the pooled variances, so that a feature which is constant in it alone
    is not taken for certain.
    """
    prior_row = unit_variances(
        np.sum([tally.scatter.diagonal() for tally in tallies], axis=0),
        np.array([tally.mean for tally in tallies]),
        sum(tally.count for tally in tallies),
    )
    covariances = []
    for tally in tallies:
        share = _noise_share(tally) if intensity is None else intensity
        covariance = tally.scatter * ((1 - share) / tally.count)
        np.fill_diagonal(covariance, (tally.scatter.diagonal() + prior_row) / tally.count)
        covariances.append(covariance)
    return covariances


def unit_variances(squares: Floats, means: Floats, rows: float) -> Floats:
    """The pooled variances. A feature that differs only between classes gets a small one."""
    return np.where(squares > 0, squares, np.ptp(means, axis=0) ** 2) / rows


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
