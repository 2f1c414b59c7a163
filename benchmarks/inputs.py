"""Random problems, as raw arrays, so that a timed job pays for its own checks."""

from typing import NamedTuple

import numpy as np
import pyarrow
import pyarrow.csv

import cantelli as ct


class Region(NamedTuple):
    """``x'Ax + b'x + c >= 0``, and the moments of x."""

    A: np.ndarray
    b: np.ndarray
    c: float
    mean: np.ndarray
    covariance: np.ndarray

    def checked(self, count=None):
        moments = ct.Moments(self.mean, self.covariance, count=count)
        return ct.Quadratic(self.A, self.b, self.c), moments


def gaussian_pair(rng, d):
    """Two classes with Wishart covariances, a few deviations apart."""
    factors = rng.normal(size=(2, d, 4 * d)) / np.sqrt(4 * d)
    direction = rng.normal(size=d)
    means = np.array([np.zeros(d), direction / np.linalg.norm(direction) * (4 + np.sqrt(d))])
    return means + rng.normal(size=d), factors @ factors.mT


def wishart_classes(rng, count, d, gap):
    """Means that lie about ``gap`` deviations apart, and covariances."""
    factors = rng.normal(size=(count, d, 2 * d)) / np.sqrt(2 * d)
    return rng.normal(size=(count, d)) * gap / np.sqrt(2 * d), factors @ factors.mT


def qda_regions(means, covariances):
    """Where QDA misclassifies each of two classes."""
    first, second = ct.rules.qda(ct.ClassMoments(means, covariances)).scores
    leads = second - first, first - second
    return [Region(q.A, q.b, q.c, *own) for q, *own in zip(leads, means, covariances, strict=True)]


def region(rng, d):
    return qda_regions(*gaussian_pair(rng, d))[0]


def near_region(rng, d):
    """A region two deviations of q from its mean: a tail that gx2 gets right."""
    A, b, _, mean, covariance = problem = region(rng, d)
    product, gradient = A @ covariance, b + 2 * A @ mean
    deviation = np.sqrt(2 * np.trace(product @ product) + gradient @ covariance @ gradient)
    return problem._replace(c=-(mean @ A @ mean + b @ mean + np.trace(product) + 2 * deviation))


def regions(rng, count, d):
    """A stack of mixed curvature, each with moments of its own and a worst case below 1."""
    roots, bends = rng.normal(size=(count, d, 2 * d)), rng.normal(size=(count, d, d))
    covariances, A = roots @ roots.mT / (2 * d), (bends + bends.mT) / (2 * d)
    means, b = rng.normal(size=(2, count, d))
    lifts = np.linalg.eigvals(A @ covariances).real.clip(0).sum(axis=1)
    at_mean = np.vecdot(np.vecdot(A, means[:, None]) + b, means)
    return A, b, -at_mean - lifts - 10 ** rng.uniform(-0.5, 1.5, count), means, covariances


def markers(rng, features):
    """A published table of two classes: means, SDs and counts."""
    shape = 2, features
    return rng.normal(0, 3, shape), rng.lognormal(size=shape), rng.integers(20, 2000, shape)


def skewed_sample(rng, size=500):
    return rng.normal(size=size) + rng.uniform() * rng.exponential(size=size)


def labelled_rows(rng, rows, d, classes=2, gap=3):
    """Gaussian classes of about equal size, whose means are about ``gap`` deviations apart."""
    y = rng.integers(classes, size=rows)
    directions = rng.normal(size=(classes, d))
    directions -= directions.mean(axis=0)
    means = directions * gap / np.linalg.norm(directions[0] - directions[1])
    return rng.normal(size=(rows, d)) + means[y], y


def write_rows(path, rng, rows, d):
    """Save labelled rows as a CSV file with the columns x0, x1, ... and label."""
    X, y = labelled_rows(rng, rows, d)
    columns = {f"x{index}": column for index, column in enumerate(X.round(6).T)}
    pyarrow.csv.write_csv(pyarrow.table(columns | {"label": y}), path)
    return path
