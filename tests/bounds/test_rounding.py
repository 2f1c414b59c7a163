"""Variance that is lost to rounding is unknown, not zero."""

import dataclasses
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from scipy import stats

import cantelli as ct
from cantelli.decisions.scores import fitted_score
from cantelli.io.moments_file import read_moments, write_moments
from tests.oracles import precise
from tests.properties.laws import exact

EPS = np.finfo(float).eps
DURATION = ct.Quadratic(None, [-1, 1], 0)


def timestamps(seed, count=2, gap=6, span=3e8):
    """Start and end times. Only the duration, which rounding hides, tells the classes apart."""
    rng, y = np.random.default_rng(seed), np.arange(4000) % count
    start = 1.4e9 + rng.integers(0, span, len(y))
    return np.column_stack([start, start + np.round(30 + gap * y + 3 * rng.normal(size=len(y)))]), y


def durations(X, y):
    """The moments of the exact differences, in which nothing cancels."""
    return ct.ClassMoments.from_data(X[:, 1] - X[:, 0], y)


def nearest_mean(count, gap, weights):
    return ct.Rule(
        ct.Quadratic(None, np.multiply(k, weights), -k * (30 + gap * k / 2)) for k in range(count)
    )


# From a variance far above the cut of the numerical rank to one far below it.
@pytest.mark.parametrize("span", [1e6, 3e7, 1e8, 3e8, 3e9])
@pytest.mark.parametrize(("count", "gap"), [(2, 6), (2, 60), (3, 6), (3, 60)])
@pytest.mark.parametrize("drift", [None, ct.Drift(0.1, 1.05)])
def test_errors_are_at_least_those_of_the_exact_durations(span, count, gap, drift):
    for seed in range(1 if drift else 4):
        X, y = timestamps(seed, count, gap, span)
        classes, truth = ct.ClassMoments.from_data(X, y), durations(X, y)
        error = ct.worst_case_error(nearest_mean(count, gap, [-1, 1]), classes, drift=drift)
        least = ct.worst_case_error(nearest_mean(count, gap, [1]), truth, drift=drift).lower
        assert error.verify() and error.upper >= least * (1 - 1e-6)  # the means' own rounding
        if span == 1e6:
            assert error.upper <= 1.001 * least

        # The start is noise, which lowers the Bayes error of 4,000 rows only a little.
        bayes = ct.worst_case_bayes_error(classes, drift=drift)
        least = ct.worst_case_bayes_error(truth, drift=drift).lower
        assert bayes.verify() and bayes.upper >= 0.995 * least


def test_the_bound_of_a_duration_is_at_least_that_of_its_exact_moments():
    X, y = timestamps(0)
    bound = ct.worst_case_error(DURATION.minus(33), ct.ClassMoments.from_data(X, y))
    assert bound.verify() and bound.upper >= 0.504


def test_a_certificate_that_ignores_the_lost_variance_is_rejected():
    X, y = timestamps(0)
    moments, q = ct.ClassMoments.from_data(X, y)[0], DURATION.minus(33)
    honest, blind = (ct.worst_case_probability(q, each) for each in (moments, moments.unpadded()))
    assert blind.upper < 0.001 and honest.upper > 0.5
    with pytest.raises(ct.ProofError, match="below 1"):
        dataclasses.replace(blind, claim=honest.claim).verify()


def test_thresholds_curves_batches_and_files_allow_for_it(tmp_path):
    X, y = timestamps(0)
    write_moments(ct.ClassMoments.from_data(X, y), path := tmp_path / "moments.json")
    classes, truth, one = read_moments(path), durations(X, y), ct.Quadratic(None, 1, 0)

    threshold = ct.guaranteed_threshold(DURATION, classes[0], 0.05)
    assert threshold.verify()
    assert threshold.value >= ct.guaranteed_threshold(one, truth[0], 0.05).value

    cuts = np.arange(31.0, 46)
    roc = ct.worst_case_roc(DURATION, classes, thresholds=cuts)
    best = ct.worst_case_roc(one, truth, thresholds=cuts)
    assert (roc.false_positive_rate >= best.false_positive_rate).all()
    assert (roc.true_positive_rate <= best.true_positive_rate).all() and roc.auc <= best.auc

    batch = ct.worst_case_probabilities(
        None, [-1, 1], -cuts, classes[0].mean, classes[0].covariance
    )
    assert (batch[::-1] >= best.false_positive_rate).all()


@pytest.mark.parametrize("name", ["lda", "qda", "minimax"])
@pytest.mark.parametrize("seed", range(3))
def test_a_built_in_rule_errs_on_its_rows_no_more_than_its_bound(name, seed):
    X, y = timestamps(seed)
    classes = ct.ClassMoments.from_data(X, y)
    rule = getattr(ct.rules, name)(classes)
    bound = ct.worst_case_error(rule, classes)
    assert bound.verify() and bound.upper >= np.mean(rule.predict(X) != y) > 0.15


@pytest.mark.parametrize("seed", range(8))
def test_gaussian_figures_take_the_most_variance_that_rounding_allows(seed):
    classes = ct.ClassMoments.from_data(*timestamps(seed))
    for error in ct.gaussian_error(DURATION.minus(33), classes), ct.gaussian_bayes_error(classes):
        assert stats.norm.cdf(-1) < error.value < 0.4


@pytest.mark.parametrize("seed", range(6))
def test_a_curved_bound_covers_covariances_that_round_to_the_given_one(seed):
    rng = np.random.default_rng(seed)
    deviations = np.array([1, 1, 10 ** -(7 + seed / 3)])
    factor = np.linalg.qr(rng.normal(size=(3, 3)))[0] * deviations
    unit = np.linalg.inv(factor)[-1]
    A, b, c = np.zeros((3, 3)), unit, -8.0
    A[0, 0] = 1.0
    true = exact(factor) @ exact(factor).T
    with mp.workdps(60):
        rows = [[mp.mpf(x.numerator) / x.denominator for x in row] for row in true]
    bound = ct.worst_case_probability(
        ct.Quadratic(A, b, c), ct.Moments([0] * 3, true.astype(float))
    )
    assert bound.verify() and bound.upper >= precise.worst_probability(A, b, c, [0] * 3, rows)


def test_large_pivots_do_not_hide_a_lost_variance():
    """Each feature keeps 1/64 of its deviation given the earlier ones, yet the last z is lost."""
    factor = np.eye(6, k=-1) + np.diag([1] + [2.0**-6] * 5)
    last = np.linalg.inv(factor)[-1]
    covariance = factor @ factor.T
    worst = exact(covariance) * (1 + Fraction(EPS / 2) * np.outer(*[np.sign(last).astype(int)] * 2))
    variance = exact(last) @ worst @ exact(last)
    bound = ct.worst_case_probability(
        ct.Quadratic(None, last, -100), ct.Moments([0] * 6, covariance)
    )
    assert variance > 100 and bound.upper >= variance / (variance + 100**2)


@pytest.mark.parametrize("count", [2, 3])
def test_exact_structure_changes_no_bound(count, rng):
    """A constant, a copy and the last of some one-hot columns add nothing to the others."""
    y = np.arange(600) % count
    hot = np.eye(3)[(rng.random(600) < 0.3 + 0.2 * y) + rng.integers(2, size=600)]
    free = np.column_stack([rng.normal(size=(600, 2)) + y[:, None], hot[:, :2]])
    redundant = np.column_stack([free, hot[:, 2], free[:, 0], np.full(600, 0.1)])

    def figures(X):
        classes = ct.ClassMoments.from_data(X, y)
        rules = ct.rules.lda(classes), ct.rules.qda(classes)
        bounds = [ct.worst_case_error(rule, classes) for rule in rules]
        bounds.append(ct.worst_case_bayes_error(classes))
        assert all(each.verify() for each in bounds)
        return [each.upper for each in bounds]

    np.testing.assert_allclose(figures(redundant), figures(free), rtol=1e-6)


def test_a_redundant_feature_adds_nothing_to_a_mahalanobis_threshold(rng):
    free = rng.normal(size=(500, 2))
    X = np.column_stack([free, free.sum(axis=1)])
    moments = ct.Moments(X.mean(axis=0), np.cov(X.T))
    threshold = ct.guaranteed_threshold(fitted_score("mahalanobis", [moments]), moments, 0.05)
    assert threshold.verify() and threshold.value == pytest.approx(2 / 0.05)


def test_a_variance_of_exactly_zero_is_exact():
    moments = ct.Moments([0, 5], [[1e20, 0], [0, 0]])
    assert ct.worst_case_probability(ct.Quadratic(None, [0, 1], -5 - 1e-12), moments).upper == 0


def test_simple_problems_keep_every_digit():
    assert ct.worst_case_probability(ct.Quadratic(None, 1, -2), ct.Moments(0, 1)).upper == 0.2


@pytest.mark.parametrize(("rows", "states", "noise"), [(3, 6, 1.0), (6, 3, 1e-3), (6, 3, 0.0)])
def test_single_precision_is_accepted_and_allowed_for(rows, states, noise, rng):
    """An innovation covariance ``H P H' + R``, bounded along its thinnest direction."""
    for _ in range(60):
        H = rng.normal(size=(rows, states)).astype(np.float32)
        P = (root := rng.normal(size=(states, states)).astype(np.float32)) @ root.T
        R = np.float32(noise) * np.eye(rows, dtype=np.float32)
        given, true = H @ P @ H.T + R, H.astype(float) @ P @ H.T.astype(float) + R
        variances, axes = np.linalg.eigh(true)
        variance, mean = max(variances[0], 0), np.zeros(rows)
        cut = 3 * np.sqrt(variance + 1e-7 * variances[-1])
        bound = ct.worst_case_probability(
            ct.Quadratic(None, axes[:, 0], -cut), ct.Moments(mean, given)
        )
        assert bound.verify() and bound.upper >= variance / (variance + cut**2)
        if noise == 1:
            assert bound.upper == pytest.approx(0.1, rel=1e-2)
        batch = ct.worst_case_probabilities(None, axes[:, 0], np.full(12, -cut), mean, given)
        np.testing.assert_allclose(batch, bound.upper, rtol=1e-6)
        ct.Moments(mean, given.tolist())  # as a file would hold it


def test_single_precision_hides_more_than_double():
    q = DURATION.minus(1e-3)
    single = ct.worst_case_probability(q, ct.Moments([0, 0], np.ones((2, 2), np.float32)))
    double = ct.worst_case_probability(q, ct.Moments([0, 0], np.ones((2, 2))))
    hidden = 2.0**-25  # added to one variance, it rounds away
    assert single.upper >= hidden / (hidden + 1e-6) and double.upper < 1e-8


@pytest.mark.parametrize("other", [np.float32, np.float64])
@pytest.mark.parametrize("count", [2, 12])
def test_single_precision_is_seen_among_several_covariances(other, count):
    q, means = DURATION.minus(1e-3), np.zeros((count, 2))
    covariances = [np.ones((2, 2), np.float32)] + [np.ones((2, 2), other)] * (count - 1)
    alone = ct.worst_case_probability(q, ct.Moments(means[0], covariances[0])).upper
    for given in covariances, np.array(covariances, np.float32):
        assert ct.worst_case_probability(q, ct.ClassMoments(means, given)[0]).upper == alone
        batch = ct.worst_case_probabilities(None, [-1, 1], -1e-3, means, given)
        assert batch[0] == pytest.approx(alone, rel=1e-9)


@pytest.mark.parametrize("matrix", [[[1, 0.5], [0.501, 1]], [[1, 1.001], [1.001, 1]]])
def test_a_typo_in_single_precision_is_still_refused(matrix):
    with pytest.raises(ct.MomentError):
        ct.Moments([0, 0], np.array(matrix, np.float32))
