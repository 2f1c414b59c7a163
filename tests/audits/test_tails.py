"""An audit's limits cover the worst case where a sample tends to miss the rows that set it."""

import numpy as np
import pytest
from scipy import special, stats

import cantelli as ct
from cantelli.univariate import worst_case_tail
from tests.limits.test_summary_limits import assert_covers, moments_of_normal, saturated

SAMPLES = 40


def mirrored(draw, rows, rng):
    """Scores of two classes, each the other's mirror image about 0, and their labels."""
    return np.concatenate([draw(rng, rows), -draw(rng, rows)]), np.repeat([0, 1], rows)


def class_limits(figures):
    return np.array([each.worst_case.limit for each in figures.per_class])


def score_hits(draw, moments, threshold, rows, rng):
    """``moments`` are the first class's, from order 0."""
    truth = worst_case_tail(moments, threshold).upper
    hits = []
    for _ in range(SAMPLES):
        scores, y = mirrored(lambda rng, n: draw(rng, n) - threshold, rows, rng)
        result = ct.audit_scores(scores, y, positive=1, threshold=0, order=len(moments) - 1)
        hits.extend(class_limits(result["model"]) >= truth)
    return hits


def test_saturated_probabilities(rng):
    mean, sd = moments_of_normal(saturated)
    truth = sd**2 / (sd**2 + (0.1 - mean) ** 2)
    y, hits = np.repeat([0, 1], 100), []
    for _ in range(SAMPLES):
        scores = special.expit(30 * rng.normal(2.7 * (2 * y - 1)))
        result = ct.audit_scores(scores, y, positive=1, threshold=0.1)
        hits.append(class_limits(result["model"])[0] >= truth)
    assert_covers(hits)


@pytest.mark.parametrize("order", [2, 4, 6])
def test_lognormal_scores(order, rng):
    moments = np.exp(np.arange(order + 1) ** 2 / 2).tolist()
    assert_covers(score_hits(lambda rng, n: rng.lognormal(size=n), moments, 10, 200, rng))


@pytest.mark.parametrize("order", [2, 4, 6])
def test_mislabelled_scores(order, rng):
    share = 0.001

    def draw(rng, n):
        return rng.normal(np.where(rng.random(n) < share, 4, -4))

    moments = [
        (1 - share) * stats.norm(-4).moment(power) + share * stats.norm(4).moment(power)
        for power in range(1, order + 1)
    ]
    assert_covers(score_hits(draw, [1, *moments], 0, 1000, rng))


def mostly_zeros(rng, n):
    return (rng.random(n) < 0.02) * rng.standard_exponential(n)


@pytest.mark.parametrize(
    ("draw", "mean", "sd"),
    [
        (lambda rng, n: saturated(rng.standard_normal(n)), *moments_of_normal(saturated)),
        (mostly_zeros, 0.02, np.sqrt(0.04 - 0.02**2)),
    ],
    ids=["saturated", "mostly zeros"],
)
def test_a_nearly_constant_feature(draw, mean, sd, rng):
    truth = ct.ClassMoments([mean - 0.5, 0.5 - mean], [sd**2] * 2)
    hits = {"lda": [], "qda": [], "minimax": [], "estimator": []}
    for _ in range(SAMPLES):
        x, y = mirrored(lambda rng, n: draw(rng, n) - 0.5, 200, rng)
        for figures in ct.audit(x[:, None], y, features=["x"]).rules:
            errors = [ct.worst_case_error(rule, truth).per_class for rule in figures.fitted]
            hits[figures.name].extend(class_limits(figures) >= np.mean(errors, axis=0))
        model = ct.MinimaxClassifier(independent=True, random_state=0).fit(x[:, None], y)
        hits["estimator"].extend(model.class_limits_ >= ct.worst_case_error(model, truth).per_class)
    for each in hits.values():
        assert_covers(each)
