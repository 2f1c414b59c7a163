"""The threshold that a score of a Gaussian exceeds at a given rate."""

import math

import numpy as np
from scipy.special import ndtri

from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic
from cantelli.model.region import Region
from cantelli.solvers.canonical import canonical_form
from cantelli.solvers.saddlepoint import gaussian_tail


def gaussian_mean_and_sd(score: Quadratic, moments: Moments) -> tuple[float, float]:
    """The mean holds for any shape, and so does the deviation of a linear score."""
    score = score.matched(moments.features)
    value, gradient = score.expand(moments.mean)
    factor = moments.whitening.factor
    bend = np.zeros((0, 0)) if score.A is None else factor.T @ score.A @ factor
    terms = np.append(gradient @ factor, math.sqrt(2) * bend)
    return value + float(bend.trace()), float(np.hypot.reduce(terms, initial=0.0))


def gaussian_threshold(score: Quadratic, moments: Moments, rate: float) -> float:
    """The t with ``P(score(X) > t) == rate`` for Gaussian X."""
    mean, sd = gaussian_mean_and_sd(score, moments)
    if score.A is None or not sd:
        return mean - sd * float(ndtri(rate))
    from scipy.optimize import brentq  # slow to load

    form = canonical_form(Region(score, moments))
    centered = form._replace(constant=-float(form.curvature.sum()), stationary=None)

    def excess(level: float) -> float:
        return gaussian_tail(centered.minus(level), strict=True) - rate

    odds = math.sqrt(rate / (1 - rate))  # Cantelli's inequality gives a bracket
    return mean + float(brentq(excess, -sd * odds, sd / odds, xtol=1e-14 * sd, maxiter=2000))
