import numpy as np
import pytest
from scipy import integrate, stats

import cantelli as ct
from cantelli.gaussian.threshold import gaussian_threshold
from cantelli.solvers.canonical import Canonical
from cantelli.solvers.saddlepoint import gaussian_tail
from tests import problems
from tests.oracles import precise


def standard(a, b, c):
    d = len(a)
    return ct.gaussian_probability(
        ct.Quadratic(np.diag(a), b, c), ct.Moments(np.zeros(d), np.eye(d))
    )


@pytest.mark.parametrize(("d", "seed"), [(1, s) for s in range(100)] + [(2, s) for s in range(8)])
def test_agrees_with_quadrature_far_into_the_tails(d, seed):
    rng = np.random.default_rng(seed)
    a = rng.choice([-1, 1], d) * 10 ** rng.uniform(-6 if d == 1 else -1, 0, d)
    b, point = rng.normal(size=d), rng.normal(size=d)
    point *= rng.uniform(0, 21) / np.linalg.norm(point)
    c = -(a @ point**2 + b @ point)
    for sign in (1, -1):
        expected = precise.gaussian_probability(sign * a, sign * b, sign * c)
        assert standard(sign * a, sign * b, sign * c) == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize(
    ("d", "threshold", "upper"),
    [(3, 680, True), (40, 850, True), (400, 1400, True), (3, 1e-3, False), (100, 0.45, False)],
)
def test_rotated_noncentral_chi_square(d, threshold, upper, rng):
    covariance, sign = problems.covariance(rng, d) + np.eye(d), 1 if upper else -1
    mean = np.linalg.cholesky(covariance) @ np.full(d, 3 / np.sqrt(d))
    q = ct.Quadratic(sign * np.linalg.inv(covariance), np.zeros(d), -sign * threshold)
    expected = precise.noncentral_chi_square_tail(d, 9, threshold, upper=upper)
    assert expected < 1e-6
    got = ct.gaussian_probability(q, ct.Moments(mean, covariance))
    assert got == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize(("top", "bottom", "ratio"), [(1, 1, 1e8), (3, 20, 1e10), (50, 50, 3.0)])
def test_mixed_signs_give_the_f_distribution(top, bottom, ratio):
    a = np.concatenate([np.full(top, 1 / top), np.full(bottom, -ratio / bottom)])
    assert standard(a, 0 * a, 0) == pytest.approx(stats.f.sf(ratio, top, bottom), rel=1e-8, abs=0)


def test_difference_of_noncentral_terms():
    a, shifts = np.array([0.70956935, -0.41582937]), np.sqrt([0.08194705, 0.03305527])
    assert standard(a, 2 * a * shifts, a @ shifts**2 - 8.29) == pytest.approx(7.675969e-4, rel=1e-6)


def test_tails_beyond_floating_point_are_zero():
    assert standard([1, -1], [1, 1], -1e9) == 0
    assert standard([1, -1], [1, 1], 1e9) == 1


def test_bayes_error_of_unequal_covariances():
    classes = ct.ClassMoments([[-1, -1], [1, 1]], [[[2, 0.5], [0.5, 2]], np.eye(2)])
    assert float(ct.gaussian_bayes_error(classes)) == pytest.approx(0.1298366, abs=5e-8)


@pytest.mark.parametrize("seed", range(12))
def test_errors_agree_with_simulation_and_with_each_other(seed):
    rng = np.random.default_rng(seed)
    means, covariances, priors = problems.two_classes(rng, 1 + seed % 6)
    classes = ct.ClassMoments(means, covariances, priors=priors)
    rule = ct.rules.qda(classes)
    error = ct.gaussian_error(rule, classes)
    for code in (0, 1):
        rows = rng.multivariate_normal(means[code], covariances[code], 100_000)
        assert np.mean(rule.predict(rows) != code) == pytest.approx(
            error.per_class[code], abs=0.006
        )
    assert float(ct.gaussian_bayes_error(classes)) == pytest.approx(float(error), rel=1e-8)
    assert float(error) <= float(ct.gaussian_error(ct.rules.lda(classes), classes)) * (1 + 1e-9)
    assert float(error) <= ct.worst_case_bayes_error(classes).upper


@pytest.mark.parametrize("seed", range(10))
def test_identical_classes_are_a_coin_toss(seed):
    covariance = problems.covariance(np.random.default_rng(seed), 6)
    classes = ct.ClassMoments(np.zeros((2, 6)), [covariance, covariance * (1 + seed * 1e-16)])
    assert float(ct.gaussian_bayes_error(classes)) == pytest.approx(0.5, abs=1e-9)


def test_classes_on_one_line_are_a_problem_in_one_dimension():
    line = np.outer([1, 3], [1, 3])
    classes = ct.ClassMoments([[0, 0], [2, 6]], [line, line])
    assert float(ct.gaussian_bayes_error(classes)) == pytest.approx(stats.norm.cdf(-1), rel=1e-12)


@pytest.mark.parametrize("d", [1, 2, 7])
@pytest.mark.parametrize("tail", [1e-20, 1e-60, 1e-100])
def test_the_very_end_of_the_support(d, tail):
    assert standard(-np.ones(d), np.zeros(d), stats.chi2.ppf(tail, d)) == pytest.approx(
        tail, rel=1e-8, abs=0
    )


def test_waves_on_the_contour_are_not_stepped_over():
    a, b, c = np.array([-2.595e-3, 1e-20]), np.array([-0.1065, 0.0289]), -0.225781570461693
    for scale in np.linspace(0.97, 1.03, 40):
        z, weights = np.polynomial.hermite_e.hermegauss(300)
        expected = weights @ stats.norm.cdf((a[0] * z**2 + b[0] * z + c * scale) / b[1])
        assert standard(a, b, c * scale) == pytest.approx(expected / np.sqrt(2 * np.pi), rel=1e-8)


@pytest.mark.parametrize("level", [0, 1e9, 1e17])  # the last is coarser than the score's spread
def test_a_threshold_is_the_chi_square_quantile_at_any_level(level):
    score, moments = ct.Quadratic(np.eye(3), np.zeros(3), level), ct.Moments(np.zeros(3), np.eye(3))
    for rate in 0.9, 0.01, 1e-40:
        expected = pytest.approx(level + stats.chi2.isf(rate, 3), rel=1e-15, abs=1e-8)
        assert gaussian_threshold(score, moments, rate) == expected


@pytest.mark.parametrize("tilt", [0.3, 0.9, 2])
def test_a_ridge_that_rises_below_the_last_digit_of_its_depth(tilt):
    rise = 1e-17

    # The region is a slab about x = 1, so thin that the density across it is constant.
    def mass(y):
        return 2 * np.sqrt(rise * y * (y + 2 * tilt)) * stats.norm.pdf(1) * stats.norm.pdf(y)

    expected = sum(integrate.quad(mass, *ends, epsabs=0)[0] for ends in [(-12, -2 * tilt), (0, 12)])
    form = Canonical(np.array([-1, rise]), np.array([1, rise * tilt]), -1.0)
    assert gaussian_tail(form, strict=False) == pytest.approx(expected, rel=1e-6, abs=0)
