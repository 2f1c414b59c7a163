"""Worst cases from means and covariances, with their proofs and limits."""

from functools import partial

import cvxpy as cp
import numpy as np

import cantelli as ct
from benchmarks import peers
from benchmarks.harness import Floor, Topic
from benchmarks.inputs import gaussian_pair, qda_regions, region, wishart_classes
from benchmarks.peers import CONIC, CVXPY, EIGH

topic = Topic("Bounds")

DRIFT = ct.Drift(shift=0.3, scale=1.1)
ROUGH_CLARABEL = {"solver": "CLARABEL", "tol_gap_abs": 1e-6, "tol_gap_rel": 1e-6, "tol_feas": 1e-6}
EACH_EIGH = Floor("whitening + `eigh`, each class")
CHECKED_EIGH = Floor("whitening + `eigh`, and a check's products")


def upper(bound):
    return bound.upper


def witness(bound):
    return bound.witness


def verified(bound):
    return bound.verify() and bound.upper


def limit(bound):
    return bound.limit()


@topic.race("`worst_case_probability` and `verify()`", CVXPY, [5, 30], then=verified)
@topic.race("`worst_case_probability`", CVXPY, {5: 20, 30: 100, 100: 300})
def region_beside_cvxpy(rng, d, then=upper):
    problem = region(rng, d)
    rivals = peers.each_solver(peers.union, [peers.whitened(*problem)])
    rivals = rivals if d <= 30 else rivals[:1]  # Clarabel takes over a minute
    return lambda: then(ct.worst_case_probability(*problem.checked())), *rivals


@topic.race("`worst_case_probability`, with drift", EIGH, [400], drift=DRIFT)
@topic.race("`worst_case_probability` and `limit()`", EIGH, [400], then=limit)
@topic.race("`worst_case_probability` and `verify()`", EIGH, [400], then=verified)
@topic.race("`worst_case_probability` and its witness", EIGH, [400], then=witness)
@topic.race("`worst_case_probability`", EIGH, {400: 2, 1000: 2})
def region_beside_floor(rng, d, then=upper, drift=None):
    problem = region(rng, d)
    return (
        lambda: then(ct.worst_case_probability(*problem.checked(count=100 * d), drift=drift)),
        partial(peers.whiten_and_eigh, problem.A, problem.covariance),
    )


@topic.race("`worst_case_probability` and `verify()`", CHECKED_EIGH, [400])
def verified_beside_a_checked_floor(rng, d):
    """A check can't borrow the solver's work. Building the proof is not in the floor."""
    problem, points = region(rng, d), rng.normal(size=(d + 1, d))
    A, covariance = problem.A, problem.covariance
    factor = np.linalg.cholesky(covariance)

    def floor():
        peers.whiten_and_eigh(A, covariance)
        for _ in "above 0", "above q":  # two matrices are whitened, and shown to be semidefinite
            np.linalg.cholesky(factor.T @ covariance @ factor)
        return points.T @ points, points @ A  # the fewest points' covariance, and q at each

    return lambda: verified(ct.worst_case_probability(*problem.checked())), floor


@topic.race("`worst_case_error` of QDA, with drift", EACH_EIGH, [(2, 400)], drift=DRIFT)
@topic.race("`worst_case_error` of QDA and `limit()`", EACH_EIGH, [(2, 400)], then=limit)
@topic.race("`worst_case_error` of QDA and `verify()`", EACH_EIGH, [(2, 400)], then=verified)
@topic.race("`worst_case_error` of QDA", EACH_EIGH, [(2, 400)])
def error_beside_floor(rng, size, then=upper, drift=None):
    pair = gaussian_pair(rng, size[1])
    mistakes = qda_regions(*pair)

    def job():
        classes = ct.ClassMoments(*pair, counts=[100 * size[1]] * 2)
        return then(ct.worst_case_error(ct.Quadratic(*mistakes[0][:3]), classes, drift=drift))

    return job, lambda: [peers.whiten_and_eigh(each.A, each.covariance) for each in mistakes]


@topic.race(
    "`worst_case_error` of QDA, to 1e-3",
    CVXPY,
    {(2, 5): None, (3, 4): None, (10, 30): 2},
    build=ct.rules.qda,
)
@topic.race("`worst_case_error` of LDA, to 1e-3", CVXPY, [(2, 5), (3, 4), (10, 30)])
def error_beside_cvxpy(rng, size, build=ct.rules.lda):
    count, d = size
    means, covariances = wishart_classes(rng, count, d, 4 * np.sqrt(d))
    rule = build(ct.ClassMoments(means, covariances))

    def job():
        bound = ct.worst_case_error(rule, ct.ClassMoments(means, covariances), tolerance=1e-3)
        assert bound.upper - bound.lower <= 1e-3
        return bound.upper

    return job, partial(peers.rule_error, rule, means, covariances)


@topic.race("`worst_case_bayes_error` and `verify()`", CONIC, [(2, 5), (2, 300)], then=verified)
@topic.race("`worst_case_bayes_error`", CONIC, [(2, 5), (2, 30), (2, 300)])
def pair_beside_cvxpy(rng, size, then=upper):
    pair = gaussian_pair(rng, size[1])
    rivals = peers.each_solver(peers.pair_overlap, *pair)
    return lambda: then(ct.worst_case_bayes_error(ct.ClassMoments(*pair))), *rivals


@topic.race("`worst_case_bayes_error`, with drift", EIGH, [(2, 400)], drift=DRIFT)
@topic.race("`worst_case_bayes_error` and `limit()`", EIGH, [(2, 400)], then=limit)
def pair_beside_floor(rng, size, then=upper, drift=None):
    means, covariances = gaussian_pair(rng, size[1])

    def job():
        classes = ct.ClassMoments(means, covariances, counts=[100 * size[1]] * 2)
        return then(ct.worst_case_bayes_error(classes, drift=drift))

    return job, partial(peers.whiten_and_eigh, *covariances)


@topic.race("`worst_case_bayes_error`, to 1e-6", CVXPY, {(3, 4): None, (5, 20): 10})
def overlap_beside_cvxpy(rng, size):
    count, d = size
    means, covariances = wishart_classes(rng, count, d, 4)

    def program(**solver):
        parts = {s: cp.Variable((d + 1, d + 1), PSD=True) for s in peers.class_sets(count)}
        constraints = []
        for index, (mean, covariance) in enumerate(zip(means, covariances, strict=True)):
            whole = np.outer(*[np.append(mean, 1)] * 2) + np.pad(covariance, (0, 1))
            constraints.append(sum(Z for s, Z in parts.items() if index in s) << whole / count)
        total = sum((len(members) - 1) * Z[-1, -1] for members, Z in parts.items())
        return cp.Problem(cp.Maximize(total), constraints).solve(**solver)

    def job():
        bound = ct.worst_case_bayes_error(ct.ClassMoments(means, covariances), tolerance=1e-6)
        assert bound.upper - bound.lower <= 1e-6
        return bound.upper

    return job, partial(program, solver="SCS", eps=1e-6), partial(program, **ROUGH_CLARABEL)
