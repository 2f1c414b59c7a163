"""Problems in floating point, at the edges of what the solvers take."""

import numpy as np

import cantelli as ct
from tests import problems
from tests.properties.laws import classes_of

SPECTRA = ("plain", "ill-conditioned", "singular", "zero", "repeated")


def rotation(rng, d):
    return np.linalg.qr(rng.normal(size=(d, d)))[0]


def factor(rng, d, spectrum=None):
    """A root of a covariance, whose condition number is at most 1e12."""
    spectrum = spectrum or rng.choice(SPECTRA, p=[0.25, 0.3, 0.2, 0.05, 0.2])
    deviations = {
        "plain": rng.uniform(0.3, 2, d),
        "ill-conditioned": np.geomspace(1, 10 ** -rng.uniform(2, 6), d),
        "singular": rng.uniform(0.3, 2, d) * (np.arange(d) < rng.integers(d)),
        "zero": np.zeros(d),
        "repeated": rng.choice([1.0, rng.choice([1, 2])], d),
    }[spectrum]
    return (rotation(rng, d) if rng.random() < 0.8 else np.eye(d)) * deviations


def units(rng, d):
    return 10 ** (rng.uniform(-6, 6, d) * rng.integers(2))


def moments(rng, scales, spectrum=None, reach=3.0):
    root = scales[:, None] * factor(rng, len(scales), spectrum)
    return ct.Moments(scales * reach * rng.normal(size=len(scales)), root @ root.T)


def quadratic(rng, center, scales, curved=True):
    """Its curvatures may repeat or vanish, and its boundary may pass through the center."""
    d, turn = len(center), rotation(rng, len(center))
    bends = rng.choice([0, 1, -1, rng.normal(), 10 ** rng.uniform(-8, 0)], d) / d
    A = (turn * bends) @ turn.T / np.outer(scales, scales) if curved else None
    gradient = rng.normal(size=d) * rng.choice([0, 1, 1, 1e-3]) / scales
    value = rng.choice([0, -1e-9, -(10 ** rng.uniform(-1, 5))], p=[0.15, 0.05, 0.8])
    return ct.Quadratic.about(center, A, gradient, value)


def region(rng, spectrum=None):
    scales = units(rng, rng.choice([1, 2, 3, 4, 6, 12]))
    own = moments(rng, scales, spectrum)
    return quadratic(rng, own.mean, scales, curved=rng.random() < 0.8), own


def priors(rng, count):
    weights = rng.dirichlet(np.full(count, 3.0)) if rng.random() < 0.6 else np.ones(count)
    if rng.random() < 0.25:
        weights[rng.integers(count)] = 1e-9 * weights.sum()
    return weights / weights.sum()


def classes(rng, count, spectrum=None):
    """Some share a covariance or a mean, and some are far narrower than the others."""
    scales, reach = units(rng, rng.integers(1, 5 if count > 2 else 7)), 10 ** rng.uniform(-0.5, 1)
    each = [moments(rng, scales, spectrum, reach) for _ in range(count)]
    if rng.random() < 0.25:
        each = [ct.Moments(own.mean, each[0].covariance) for own in each]
    if rng.random() < 0.1:
        each[1] = ct.Moments(each[0].mean, each[1].covariance)
    chances = priors(rng, count)
    if spectrum is None and rng.random() < 0.2:
        narrow = rng.integers(count)
        covariance = each[narrow].covariance * 4.0 ** -rng.integers(3, 21)
        each[narrow] = ct.Moments(each[narrow].mean, covariance)
    return classes_of(each, chances), scales


def rule(rng, classes, scales):
    """A discriminant, a minimax rule, or nearness to each mean. One mean may be on a boundary."""
    kind = rng.integers(5)
    if kind < 3:
        return (ct.rules.lda, ct.rules.qda, ct.rules.minimax)[kind](classes)
    scores = [
        ct.Quadratic(A / np.outer(scales, scales) if kind == 3 else None, b / scales, c)
        for A, b, c in problems.scores(rng, classes.means / scales, curved=kind == 3)
    ]
    if rng.random() < 0.3:
        scores[1] = scores[1].minus(scores[1](classes.means[0]) - scores[0](classes.means[0]))
    return ct.Rule(scores)


def drift(rng):
    """A shift, a scale, or both."""
    shift, growth = 10 ** rng.uniform(-4, 0.5, 2) * rng.choice([[1, 0], [0, 1], [1, 1]])
    return ct.Drift(shift, 1 + growth)


def drifted(rng, moments, drift):
    """Moments on the edge of what the drift allows."""
    step = rng.normal(size=moments.whitening.rank)
    step = moments.whitening.factor @ (step * drift.shift / (np.linalg.norm(step) or 1))
    return ct.Moments(moments.mean + step, moments.covariance * drift.scale**2)
