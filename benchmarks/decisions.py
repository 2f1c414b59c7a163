"""Batches, curves, thresholds, drift and rankings."""

from functools import partial

import cvxpy as cp
import numpy as np
from scipy.optimize import brentq

import cantelli as ct
from benchmarks import inputs, peers
from benchmarks.bounds import EACH_EIGH
from benchmarks.harness import Floor, Peer, Topic, within
from benchmarks.inputs import Region
from benchmarks.peers import EIGH

topic = Topic("Decisions")

RATE = 0.05
# A slow loop is timed on so many problems, and scaled up.
LOOPED = 100
BATCH, FEATURES = 100_000, 20_000
LOOP = Peer("a loop of single calls", within(1e-5))
SEARCH = Peer("`brentq` over single calls, as precise", within(1e-4))


def single(*problem):
    return ct.worst_case_probability(*Region(*problem).checked()).upper


@topic.race(
    "`worst_case_probabilities`",
    Peer("parametrised CVXPY", within(1e-5), share=LOOPED / BATCH),
    {(BATCH, 3): 50},
)
def batch_beside_cvxpy(rng, size):
    batch, Q = inputs.regions(rng, *size), cp.Parameter((size[1] + 1,) * 2)
    program = peers.union_program([Q])

    def solve(*problem):
        Q.value = peers.whitened(*problem)
        return program.solve(solver="CLARABEL")  # SCS is slower here

    return (
        lambda: ct.worst_case_probabilities(*batch)[:LOOPED],
        lambda: list(map(solve, *(each[:LOOPED] for each in batch), strict=True)),
    )


@topic.race(
    "`worst_case_probabilities`",
    LOOP,
    dict.fromkeys([(2000, 1), (2000, 3), (1000, 10), (300, 30), (100, 60)], 1),
)
def batch_beside_a_loop(rng, size):
    batch = inputs.regions(rng, *size)
    return partial(ct.worst_case_probabilities, *batch), lambda: list(
        map(single, *batch, strict=True)
    )


@topic.race("`worst_case_probabilities`", EIGH, [(300, 30), (100, 60), (30, 200)])
def batch_beside_floor(rng, size):
    A, *_, covariances = batch = inputs.regions(rng, *size)

    def floor():
        factors = np.linalg.cholesky(covariances)
        np.linalg.eigh(factors.mT @ A @ factors)

    return partial(ct.worst_case_probabilities, *batch), floor


@topic.race("`worst_case_roc`, 1,000 points and AUC", EACH_EIGH, [400])
def roc_beside_floor(rng, d):
    pair = inputs.gaussian_pair(rng, d)
    A, b, c, *_ = inputs.qda_regions(*pair)[0]
    return (
        lambda: ct.worst_case_roc(ct.Quadratic(A, b, c), ct.ClassMoments(*pair)).auc,
        lambda: [peers.whiten_and_eigh(A, covariance) for covariance in pair[1]],
    )


@topic.race("`worst_case_roc`, 1,000 points and AUC", Floor("one bound"), {100: 30, 400: None})
def roc_beside_one_bound(rng, d):
    pair = inputs.gaussian_pair(rng, d)
    A, b, c, *moments = inputs.qda_regions(*pair)[0]

    def curve():
        roc = ct.worst_case_roc(ct.Quadratic(A, b, c), ct.ClassMoments(*pair))
        return roc.thresholds[500], roc.false_positive_rate[500], roc.auc

    threshold, rate, _ = curve()
    one_bound = partial(single, A, b, c - threshold, *moments)
    assert abs(one_bound() - rate) <= 1e-5
    return curve, one_bound


@topic.race("`guaranteed_threshold`", SEARCH, [5, 100])
def threshold_beside_a_search(rng, d):
    A, b, c, *moments = problem = inputs.region(rng, d)
    return (
        lambda: ct.guaranteed_threshold(*problem.checked(), RATE).value,
        lambda: brentq(lambda cut: single(A, b, c - cut, *moments) - RATE, -1e4, 1e4, rtol=1e-13),
    )


@topic.race("`guaranteed_threshold` and `limit()`", EIGH, [400], then=ct.Threshold.limit)
@topic.race("`guaranteed_threshold` and `verify()`", EIGH, [400], then=ct.Threshold.verify)
@topic.race("`guaranteed_threshold`", EIGH, [400], then=float)
def threshold_beside_floor(rng, d, then):
    problem = inputs.region(rng, d)
    return (
        lambda: then(ct.guaranteed_threshold(*problem.checked(count=100 * d), RATE)),
        partial(peers.whiten_and_eigh, problem.A, problem.covariance),
    )


@topic.race(
    "`order_statistic_threshold`, independent",
    Floor("one sort"),
    [1000, 1_000_000],
    independent=True,
)
@topic.race("`order_statistic_threshold`", Floor("one sort"), [1000, 1_000_000])
def order_statistic_beside_a_sort(rng, rows, independent=False):
    scores = inputs.skewed_sample(rng, rows)
    ours = partial(ct.order_statistic_threshold, scores, RATE, independent=independent)
    return ours, partial(np.sort, scores)


@topic.race("`drift_tolerance` of QDA", SEARCH, [(2, 5), (2, 100)], build=ct.rules.qda)
@topic.race("`drift_tolerance` of LDA", SEARCH, [(2, 5), (2, 100)], build=ct.rules.lda)
def tolerance_beside_a_search(rng, size, build):
    pair = inputs.gaussian_pair(rng, size[1])
    rule = build(ct.ClassMoments(*pair))

    def error(shift):
        return ct.worst_case_error(rule, ct.ClassMoments(*pair), drift=ct.Drift(shift)).upper

    most = (1 + error(0)) / 2
    return (
        lambda: ct.drift_tolerance(rule, ct.ClassMoments(*pair), most),
        lambda: brentq(lambda shift: error(shift) - most, 0, 50, rtol=1e-10),
    )


def one_marker(means, sds, counts, priors):
    """The errors of the minimax cut-off, and the Bayes errors, of one feature."""
    classes = ct.ClassMoments(means, sds**2, counts=counts, priors=priors)
    rule, figures = ct.rules.minimax(classes), []
    for gaussian, worst in (
        (ct.gaussian_error(rule, classes), ct.worst_case_error(rule, classes)),
        (ct.gaussian_bayes_error(classes), ct.worst_case_bayes_error(classes)),
    ):
        figures += [gaussian.value, worst.upper] + ([] if counts is None else [worst.limit()])
    return figures


MARKER_LOOP = Peer(LOOP.name, within(1e-8), share=LOOPED / FEATURES)


@topic.race("`rank_features`, with n and priors", MARKER_LOOP, [FEATURES], seconds=1, counted=True)
@topic.race("`rank_features`", MARKER_LOOP, [FEATURES], seconds=1)
def ranking_beside_a_loop(rng, features, counted=False):
    means, sds, counts = inputs.markers(rng, features)
    counts, priors = (counts, [0.9, 0.1]) if counted else (None, None)

    def job():
        ranking = ct.rank_features(means, sds, counts=counts, priors=priors, simultaneous=False)
        figures = *ranking.error, *ranking.bayes
        return np.transpose([each[:LOOPED] for each in figures if each is not None])

    def marker(j):
        return one_marker(means[:, j], sds[:, j], counts[:, j] if counted else None, priors)

    return job, lambda: list(map(marker, range(LOOPED)))
