"""The rivals that several topics share: conic programs in CVXPY, and the floor of one `eigh`."""

import itertools
from functools import partial

import cvxpy as cp
import numpy as np

from benchmarks.harness import Floor, Peer, within

CVXPY = Peer("CVXPY", within(5e-3))  # SCS is this rough
CONIC = Peer("CVXPY", within(1e-4))  # on second-order cones
EIGH = Floor("whitening + `eigh`")


def whiten_and_eigh(A, covariance):
    factor = np.linalg.cholesky(covariance)
    np.linalg.eigh(factor.T @ A @ factor)


def each_solver(program, *arguments):
    return [partial(program, *arguments, solver=solver) for solver in ("SCS", "CLARABEL")]


def whitened(A, b, c, mean, covariance):
    """A region as one matrix, in coordinates in which the second moments are the identity."""
    frame = np.block([[np.linalg.cholesky(covariance), mean[:, None]], [0 * mean, 1]])
    Q = frame.T @ np.block([[A, b[:, None] / 2], [b / 2, c]]) @ frame
    return Q / np.abs(Q).max()


def union_program(regions):
    """The most mass that the union of whitened regions can hold."""
    parts = [cp.Variable(Q.shape, PSD=True) for Q in regions]
    inside = [cp.sum(cp.multiply(Q, Z)) >= 0 for Q, Z in zip(regions, parts, strict=True)]
    room = sum(parts) << np.eye(regions[0].shape[0])
    return cp.Problem(cp.Maximize(sum(Z[-1, -1] for Z in parts)), [room, *inside])


def union(regions, **solver):
    return union_program(regions).solve(**solver)


def rule_error(rule, means, covariances):
    """A rule's worst case on equally likely classes, to 1e-3."""

    def class_error(own, mean, covariance):
        leads = [other - own for other in rule.scores if other is not own]
        forms = [(0 * covariance if q.A is None else q.A, q.b, q.c) for q in leads]
        regions = [whitened(*form, mean, covariance) for form in forms]
        return union(regions, solver="SCS", eps=1e-3)

    return np.mean(list(map(class_error, rule.scores, means, covariances, strict=True)))


def minimax_error(means, covariances, **solver):
    """The least worst-case error of a hyperplane, from the point where two ellipsoids touch."""
    point, radius = cp.Variable(means.shape[1]), cp.Variable()
    roots = np.linalg.inv(np.linalg.cholesky(covariances))
    inside = [cp.norm(r @ (point - m)) <= radius for r, m in zip(roots, means, strict=True)]
    return 1 / (1 + cp.Problem(cp.Minimize(radius), inside).solve(**solver) ** 2)


def pair_overlap(means, covariances, **solver):
    """The worst-case Bayes error of two equally likely classes."""
    return minimax_error(means, covariances, **solver) / 2


def class_sets(count):
    """Every set of two or more classes. A program for the Bayes error has a matrix for each."""
    return [s for size in range(2, count + 1) for s in itertools.combinations(range(count), size)]
