"""Errors under the Gaussian model."""

from functools import partial

import gx2
import numpy as np

import cantelli as ct
from benchmarks.harness import Peer, Topic, within
from benchmarks.inputs import near_region, qda_regions, wishart_classes
from benchmarks.peers import EIGH, whiten_and_eigh

topic = Topic("Gaussian errors")

GX2 = Peer("gx2", within(5e-3))
DRAWS = 100_000
SIMULATION = Peer(f"{DRAWS:,} draws a class", within(5e-3))


def with_gx2(A, b, c, mean, covariance):
    parameters = gx2.norm_quad_to_gx2_params(mean, covariance, {"q2": A, "q1": b, "q0": c})
    return gx2.cdf(0, *parameters, side="upper")


def error_of_qda(classes):
    return ct.gaussian_error(ct.rules.qda(classes), classes)


@topic.race("`gaussian_probability`", GX2, {2: 3, 10: 3, 100: 3})
def region_beside_gx2(rng, d):
    problem = near_region(rng, d)
    return lambda: ct.gaussian_probability(*problem.checked()), partial(with_gx2, *problem)


@topic.race("`gaussian_probability`", EIGH, [1000])
def region_beside_floor(rng, d):
    problem = near_region(rng, d)
    floor = partial(whiten_and_eigh, problem.A, problem.covariance)
    return lambda: ct.gaussian_probability(*problem.checked()), floor


@topic.race("`gaussian_bayes_error`", GX2, [(2, 5), (2, 100)], error=ct.gaussian_bayes_error)
@topic.race("`gaussian_error` of QDA", GX2, [(2, 5), (2, 100)], error=error_of_qda)
def pair_beside_gx2(rng, size, error):
    pair = wishart_classes(rng, *size, 2)
    mistakes = qda_regions(*pair)
    return (
        lambda: error(ct.ClassMoments(*pair)).value,
        lambda: np.mean([with_gx2(*each) for each in mistakes]),
    )


@topic.race("`gaussian_bayes_error`", SIMULATION, [(3, 4), (10, 30)], error=ct.gaussian_bayes_error)
@topic.race("`gaussian_error` of QDA", SIMULATION, [(3, 4), (10, 30)], error=error_of_qda)
def classes_beside_simulation(rng, size, error):
    means, covariances = wishart_classes(rng, *size, 2)
    rule = ct.rules.qda(ct.ClassMoments(means, covariances))

    def class_error(code):
        rows = rng.multivariate_normal(means[code], covariances[code], DRAWS, method="cholesky")
        return np.mean(rule.predict(rows) != code)

    return (
        lambda: error(ct.ClassMoments(means, covariances)).value,
        lambda: np.mean([class_error(code) for code in range(len(means))]),
    )
