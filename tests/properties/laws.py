"""Finite distributions, whose moments and errors are worked in exact arithmetic."""

from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

import numpy as np

import cantelli as ct

exact = np.frompyfunc(Fraction, 1, 1)


def values(q, points):
    offsets = exact(points) - exact(q.center)
    slopes = exact(q.gradient) + (0 if q.A is None else offsets @ exact(q.A))
    return (slopes * offsets).sum(axis=1) + Fraction(q.value)


class Law(NamedTuple):
    points: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, points, weights):
        masses = exact(np.asarray(weights, float))
        return cls(np.asarray(points, float), masses / masses.sum())

    def moments(self):
        """Correctly rounded, and so exact for the laws on a grid."""
        mean = self.weights @ exact(self.points)
        offsets = exact(self.points) - mean
        return ct.Moments(mean.astype(float), ((offsets.T * self.weights) @ offsets).astype(float))

    def mass(self, where):
        return self.weights[where].sum()


def classes_of(moments, priors=None):
    means, covariances = [each.mean for each in moments], [each.covariance for each in moments]
    return ct.ClassMoments(means, covariances, priors=priors)


def class_errors(rule, laws):
    winners = (np.argmax([values(q, law.points) for q in rule.scores], axis=0) for law in laws)
    pairs = enumerate(zip(laws, winners, strict=True))
    return [law.mass(winner != own) for own, (law, winner) in pairs]


def bayes_error(laws, priors):
    masses = defaultdict(lambda: [0] * len(laws))
    for own, (law, prior) in enumerate(zip(laws, exact(priors), strict=True)):
        for point, weight in zip(law.points.tolist(), law.weights, strict=True):
            masses[tuple(point)][own] += prior * weight
    return sum(sum(each) - max(each) for each in masses.values())


def grid_weights(rng, size, total=64):
    """Whole numbers above 0 that sum to a power of two, so that moments need no rounding."""
    return 1 + rng.multinomial(total - size, rng.dirichlet(np.full(size, 0.7)))


def grid_law(rng, d, reach=2):
    """A few atoms on a small grid: often singular, and often on a boundary or another's atom."""
    size = rng.integers(1, d + 4)
    return Law.of(rng.integers(-reach, reach + 1, (size, d)), grid_weights(rng, size))


def grid_quadratic(rng, d, curved=True):
    root = rng.integers(-1, 2, (d, rng.integers(d + 1)))
    A = (root * rng.choice([-1, -1, 1], root.shape[1])) @ root.T if curved else None
    return ct.Quadratic(A, rng.integers(-2, 3, d), rng.integers(-3, 4))


class ExactMap(NamedTuple):
    """``x -> matrix @ x + shift``, which rounds nothing on a grid, and nor does its inverse."""

    matrix: np.ndarray
    inverse: np.ndarray
    shift: np.ndarray

    @classmethod
    def drawn(cls, rng, d):
        """Whole shears, a permutation, a far origin, and units from 1e-9 to 1e9."""
        matrix, inverse, most = np.eye(d), np.eye(d), 10 ** rng.uniform(0, 2.5)
        for _ in range(3 * d * (d > 1)):
            (i, j), step = rng.choice(d, 2, replace=False), rng.integers(-3, 4)
            if max(np.abs(matrix).max(), np.abs(inverse).max()) * (1 + abs(step)) <= most:
                matrix[i] += step * matrix[j]
                inverse[:, j] -= step * inverse[:, i]
        order, units = rng.permutation(d), rng.choice([-1, 1], d) * 2.0 ** rng.integers(-30, 31, d)
        shift = units * rng.integers(-9, 10, d) * rng.choice([0, 1, 2**10])
        return cls(units[:, None] * matrix[order], inverse[:, order] / units, shift)

    def law(self, law):
        return law._replace(points=law.points @ self.matrix.T + self.shift)

    def quadratic(self, q):
        A = None if q.A is None else self.inverse.T @ q.A @ self.inverse
        center = self.matrix @ q.center + self.shift
        return ct.Quadratic.about(center, A, q.gradient @ self.inverse, q.value)


def extremal_region(rng, d):
    """A law on a simplex's corners, and a region with some on its boundary, of which none is worse.

    q is at most ``f - 1``, for a sum of squares f that is 1 on those corners and 0 on the rest.
    """
    corners = np.vstack([np.eye(d), np.zeros(d)])
    inside = np.arange(d) <= rng.integers(d)
    law = Law.of(corners, grid_weights(rng, d + 1, 2 ** rng.integers(3, 17)))
    line = np.append(inside, -1.0)
    if rng.random() < 0.5:  # 2 (l - 1) is at most l**2 - 1
        Q = np.outer(line, np.eye(d + 1)[-1])
    else:
        groups = (rng.integers(d, size=d) == np.arange(d)[:, None]) & inside
        Q = np.block([[1.0 * groups.T @ groups, np.zeros((d, 1))], [np.zeros(d), -1]])
    for _ in range(rng.integers(d + 2)):  # squares that are 0 on those corners
        side = rng.integers(-2, 3) * line + np.append(rng.integers(-2, 3, d) * ~inside, 0)
        Q = Q - np.outer(side, side) * 4.0 ** rng.integers(-3, 4)
    A = Q[:-1, :-1] if Q[:-1, :-1].any() else None
    return law, ct.Quadratic(A, Q[-1, :-1] + Q[:-1, -1], Q[-1, -1])


def extremal_overlap(rng, count, d):
    """Laws with equal priors, of which no others overlap more.

    Each pair shares one mass, and has the rest on planes to either side. The pairs are far
    apart, and a class that is left over lies on its plane alone.
    """
    laws = []
    for first in range(0, count, 2):
        shared = rng.integers(1, 60) * (first + 1 < count)
        for side in (-1, 1)[: count - first]:
            points = rng.integers(-4, 5, (rng.integers(2, 6), d))
            points[0], points[1:, 0] = 0, side * rng.integers(1, 5)
            points[:, 0] += 16 * first
            laws.append(Law.of(points, [shared, *grid_weights(rng, len(points) - 1, 64 - shared)]))
    return laws
