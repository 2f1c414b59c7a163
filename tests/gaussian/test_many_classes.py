import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.datasets import load_wine

import cantelli as ct
from tests import problems


def random_classes(rng, size, d, ranks=None):
    covariances = [problems.covariance(rng, d, rank) for rank in ranks or [None] * size]
    priors = rng.dirichlet(np.full(size, 4.0))
    return ct.ClassMoments(rng.normal(size=(size, d)), covariances, priors=priors)


def simplex_error(size, gap):
    """The error of the nearest mean, for unit classes at ``gap`` times each unit vector."""

    def lost(z):
        return stats.norm.pdf(z) * -np.expm1((size - 1) * stats.norm.logcdf(z + gap))

    return integrate.quad(lost, -gap - 9, 9, points=[-gap / 2], epsabs=0, epsrel=1e-10)[0]


@pytest.mark.parametrize("name", ["lda", "qda"])
@pytest.mark.parametrize(
    ("size", "d", "ranks"), [(3, 1, None), (4, 2, None), (6, 5, None), (4, 3, [0, 1, 2, 3])]
)
def test_error_of_a_rule_agrees_with_simulation(name, size, d, ranks, rng):
    classes = random_classes(rng, size, d, ranks)
    blurred = ct.ClassMoments(classes.means, classes.covariances + np.eye(d))
    rule = getattr(ct.rules, name)(blurred)
    error = ct.gaussian_error(rule, classes)
    for code, each in enumerate(classes.moments):
        rows = rng.multivariate_normal(each.mean, each.covariance, 200_000)
        counted = np.mean(rule.predict(rows) != code)
        assert error.per_class[code] == pytest.approx(counted, abs=0.005)
    assert error.standard_error < 1e-3


@pytest.mark.parametrize("seed", range(4))
def test_bayes_error_agrees_with_quadrature(seed):
    classes = random_classes(np.random.default_rng(seed), 3 + seed, 2)
    axis = np.linspace(-12, 12, 1201)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1)
    densities = [
        prior * stats.multivariate_normal(each.mean, each.covariance).pdf(grid)
        for prior, each in zip(classes.priors, classes.moments, strict=True)
    ]
    expected = np.sum(np.sum(densities, axis=0) - np.max(densities, axis=0)) * 0.02**2
    error = ct.gaussian_bayes_error(classes)
    assert 0 < error.standard_error < 2e-4
    assert float(error) == pytest.approx(expected, abs=4 * error.standard_error + 1e-5)


@pytest.mark.parametrize(("size", "gap"), [(3, 1), (3, 6), (10, 0.3), (26, 4), (26, 9), (5, 30)])
def test_half_spaces_keep_relative_accuracy(size, gap):
    error = ct.gaussian_bayes_error(ct.ClassMoments(gap * np.eye(size), [np.eye(size)] * size))
    assert abs(float(error) - simplex_error(size, gap)) <= 4 * error.standard_error
    assert error.standard_error < 0.003 * float(error)


@pytest.mark.parametrize("radius", [2, 6, 20])
def test_overlapping_curved_regions_keep_relative_accuracy(radius):
    """The first class is lost outside a circle, or outside an ellipse that crosses it."""
    stretch = np.array([1 + radius**-2, 1 - radius**-2])
    scores = [ct.Quadratic(np.diag(a), [0, 0], -(radius**2)) for a in (np.ones(2), stretch)]
    rule = ct.Rule([ct.Quadratic(None, [0, 0], 0), *scores])
    classes = ct.ClassMoments(np.zeros((3, 2)), [np.eye(2)] * 3, priors=[1, 0, 0])
    angles = np.linspace(0, np.pi, 20_000, endpoint=False)
    steepest = np.maximum(1, stretch @ np.array([np.cos(angles), np.sin(angles)]) ** 2)
    error = ct.gaussian_error(rule, classes)
    expected = np.exp(-(radius**2) / steepest / 2).mean()
    assert float(error) == pytest.approx(expected, rel=0.02, abs=0)
    assert abs(float(error) - expected) <= 4 * error.standard_error


def test_values_are_exact_where_no_class_has_two_rivals():
    two = ct.gaussian_bayes_error(ct.ClassMoments([0, 2], [1, 3]))
    three = ct.gaussian_bayes_error(ct.ClassMoments([0, 1, 2], [1, 2, 3], priors=[0.5, 0, 0.5]))
    assert float(three) == pytest.approx(float(two), rel=1e-12)
    assert three.standard_error == two.standard_error == 0 and three.per_class[1] == 1


def test_ties_go_to_the_first_class():
    classes = ct.ClassMoments([0, 4, 4], [1, 1, 1])
    tail = stats.norm.cdf(-2)
    error = ct.gaussian_error(ct.rules.lda(classes), classes)
    np.testing.assert_allclose(error.per_class, [tail, tail, 1], rtol=1e-9)
    points = ct.ClassMoments([1, 1, 1], [0, 0, 0], priors=[0.2, 0.4, 0.4])
    assert ct.gaussian_bayes_error(points).per_class.tolist() == [1, 0, 1]


@pytest.mark.parametrize("seed", range(5))
def test_classes_that_differ_by_rounding_are_a_guess(seed):
    covariance = problems.covariance(np.random.default_rng(seed), 6)
    classes = ct.ClassMoments(np.zeros((4, 6)), [covariance * (1 + k * 2e-16) for k in range(4)])
    assert float(ct.gaussian_bayes_error(classes)) == pytest.approx(0.75, abs=1e-9)


def test_singular_classes_meet_only_those_on_their_support():
    line, other = np.outer([1, 3], [1, 3]), np.outer([1, 0], [1, 0])
    means = [[0, 0], [2, 6], [4, 12], [2, 6], [2, 6]]
    error = ct.gaussian_bayes_error(ct.ClassMoments(means, [line, line, line, other, np.eye(2)]))
    expected = stats.norm.cdf(-1) * np.array([1, 2, 1, 0, 0])
    np.testing.assert_allclose(error.per_class, expected, rtol=2e-4)


@pytest.mark.parametrize("name", ["lda", "qda"])
def test_results_repeat_whatever_the_units_and_order(name, rng):
    X, y = load_wine(return_X_y=True)

    def error(rows):
        classes = ct.ClassMoments.from_data(rows, y)
        return ct.gaussian_error(getattr(ct.rules, name)(classes), classes).per_class

    assert (error(X) == error(X)).all()
    moved = ((X + 100) * 10 ** rng.uniform(-6, 6, 13))[:, rng.permutation(13)]
    np.testing.assert_allclose(error(moved), error(X), rtol=1e-6)


def test_a_notebook_shows_each_class_and_any_sampling():
    three = ct.ClassMoments([0, 2, 4], [1, 1, 1], labels=["<a>", "b", "c"])
    shown = ct.gaussian_bayes_error(three)._repr_html_()
    assert all(each in shown for each in ("&lt;a&gt;", "15.9%", "31.7%", "21.2%", "standard error"))
    assert "sampled" not in ct.gaussian_bayes_error(ct.ClassMoments([0, 2], [1, 1]))._repr_html_()


def test_the_standard_error_is_honest():
    def miss(size, gap):
        error = ct.gaussian_bayes_error(ct.ClassMoments(gap * np.eye(size), [np.eye(size)] * size))
        return (error.value - simplex_error(size, gap)) / error.standard_error

    misses = [miss(size, gap) for size in (3, 4, 5, 6) for gap in (0.5, 2, 5)]
    assert 0.4 < np.sqrt(np.mean(np.square(misses))) < 2
