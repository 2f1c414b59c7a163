import numpy as np
import pytest

import cantelli as ct
from cantelli.papers import cooke
from tests import problems
from tests.oracles import precise, sdp
from tests.properties import hard


def symmetric(rng):
    """A, b, c and variances, often with flat axes and with curvatures that whitening repeats."""
    d = rng.integers(1, 6)
    variances = 10 ** rng.uniform(-1, 1, d)
    A = rng.choice([-1, 0, 1], d) * 10 ** rng.uniform(-1, 1, d)
    A = np.where(rng.random(d) < 0.3, A[0] * variances[0] / variances, A)
    lift = np.maximum(A * variances, 0).sum() * rng.choice([1, 1, 0.5])
    b = rng.choice([-1, 0, 1]) * 10 ** rng.uniform(-1, 1)
    return A, b, -lift - 10 ** rng.uniform(-1, 1.5), variances


def assert_attained(bound):
    bound.witness.check(bound.moments)
    inside = bound.witness.weights[bound.q.on_rows(bound.witness.points) >= 0].sum()
    assert inside == pytest.approx(bound.value, rel=2e-9, abs=0)


@pytest.mark.parametrize(
    ("A", "b", "c", "variances", "value", "surface", "case"),
    [
        ([0], 1, -2, [1], 0.2, "linear", "root"),
        ([0, 0], -1, -2, [4, 9], 0.5, "linear", "root"),
        ([0, -3], 1, -2, [1, 1], 0.2, "paraboloid", "root"),
        ([0, 1], 1, -1, [1, 0.5], (2 + 2**0.5) / 4, "paraboloid", "root"),
        ([0, 1], 1, -1, [1, 1], 1, "paraboloid", "certain"),
        ([0, 1], 1, -4, [0, 1], 0.25, "paraboloid", "root"),
        ([1], 0, -4, [1], 0.25, "ellipsoid", "center"),
        ([1, 2], 0, -10, [1, 2], 0.5, "ellipsoid", "center"),
        ([1, 1], 0, -2, [1, 1], 1, "ellipsoid", "certain"),
        ([-1, -1], 6, -8, [1, 1], 0.2, "ellipsoid", "root"),
        ([-1, -1], 4, -4, [1, 1], 0.2, "ellipsoid", "root"),
        ([-1, -1], 4, -5, [1, 1], 0, "ellipsoid", "waist"),
        ([-1, 1], 2, -5, [1, 1], 0.25, "hyperboloid", "waist"),
        ([1, -1], 0, -4, [1, 100], 0.25, "hyperboloid", "center"),
        ([-1, 1], 0, -1, [100, 1], 1, "hyperboloid", "certain"),
        ([-1, -1], 1, 0, [1, 4], 1, "ellipsoid", "certain"),
        ([0], 0, -1, [1], 0, "linear", "root"),
    ],
)
def test_every_surface_and_case(A, b, c, variances, value, surface, case):
    bound = cooke.closed_form(A, b, c, variances)
    assert float(bound) == pytest.approx(value, rel=1e-14, abs=0)
    assert (bound.surface, bound.case) == (surface, case)
    assert_attained(bound)
    for whiten in (True, False):
        general = cooke.upper_bound(bound.q, bound.moments, whiten=whiten)
        assert value <= float(general) <= value + (1e-11 if whiten else 1e-7)


def test_the_closed_form_is_the_worst_case_and_its_witness_attains_it(rng):
    cases = set()
    for _ in range(400):
        bound = cooke.closed_form(*symmetric(rng))
        exact = ct.worst_case_probability(bound.q, bound.moments).upper
        assert bound.value == pytest.approx(exact, rel=1e-10, abs=0)
        assert_attained(bound)
        cases.add(bound.case)
    assert cases == {"certain", "center", "waist", "root"}


def test_both_bounds_against_the_semidefinite_program(rng):
    for kind in problems.KINDS * 3:
        bound = cooke.closed_form(*symmetric(rng))
        q, moments = bound.q, bound.moments
        exact = sdp.worst_probability(q.A, q.b, q.c, moments.mean, moments.covariance)
        assert bound.value == pytest.approx(exact, abs=1e-7)

        A, b, c, mean, covariance = problem = problems.region(rng, 3, kind)
        general = cooke.upper_bound(ct.Quadratic(A, b, c), ct.Moments(mean, covariance))
        assert general.value >= sdp.worst_probability(*problem) - 1e-7


@pytest.mark.parametrize("whiten", [True, False])
def test_a_symmetric_problem_stays_exact_when_it_is_turned_and_moved(rng, whiten):
    for _ in range(200):
        A, b, c, variances = problem = symmetric(rng)
        turn = np.linalg.qr(rng.normal(size=(len(A),) * 2))[0]
        units = 10 ** rng.uniform(-8, 8, len(A)) if whiten else np.ones(len(A))
        forth, back = units[:, None] * turn, turn.T / units
        mean = units * rng.normal(size=len(A)) * 1e6
        q = ct.Quadratic.about(mean, back.T * A @ back, b * back[0], c)
        bound = cooke.upper_bound(q, ct.Moments(mean, forth * variances @ forth.T), whiten=whiten)
        assert bound.value == pytest.approx(cooke.closed_form(*problem).value, abs=1e-9)


@pytest.mark.parametrize("kind", problems.KINDS)
def test_never_below_the_worst_case_in_any_units(rng, kind):
    for _ in range(50):
        d = rng.integers(1, 7)
        A, b, c, mean, S = problems.region(rng, d, kind, rng.choice([None, rng.integers(d + 1)]))
        units = 10 ** (rng.uniform(-1, 1, d) * rng.choice([0, 1, 10]))
        squares = np.outer(units, units)
        q, moments = ct.Quadratic(A / squares, b / units, c), ct.Moments(mean * units, S * squares)
        exact, bound = ct.worst_case_probability(q, moments).upper, cooke.upper_bound(q, moments)
        assert exact <= bound.value <= 1
        assert exact <= cooke.upper_bound(q, moments, whiten=False).value <= 1
        plain = cooke.upper_bound(ct.Quadratic(A, b, c), ct.Moments(mean, S))
        assert bound.value == pytest.approx(plain.value, abs=1e-9)


def test_the_axis_that_gave_the_bound_is_reported():
    q, moments = ct.Quadratic(np.diag([0, 1]), [1, 0], -4), ct.Moments([0, -0.5], np.diag([4, 1]))
    bound = cooke.upper_bound(q, moments)
    np.testing.assert_allclose(np.abs(bound.axes), [[0.5, 0], [0, 1]])
    assert bound.by_axis.tolist() == [bound.value, 1]


def test_a_sphere_in_many_dimensions(rng):
    d = 200
    covariance, step = problems.covariance(rng, d) + np.eye(d), rng.normal(size=d)
    q = ct.Quadratic.about(step, np.linalg.inv(covariance), np.zeros(d), -5 * d)
    moments = ct.Moments(np.zeros(d), covariance)
    exact = ct.worst_case_probability(q, moments).upper
    assert 0.1 < exact <= cooke.upper_bound(q, moments).value <= exact + 1e-10


@pytest.mark.parametrize("unit", [1e-100, 1e100])
@pytest.mark.parametrize(("A", "b", "c", "value"), [(1, 0, -10, 0.1), (0, 1, -1e75, 1e-150)])
def test_extreme_scales(A, b, c, value, unit):
    bound = cooke.closed_form(A, b * unit, c * unit**2, unit**2)
    general = cooke.upper_bound(bound.q, bound.moments)
    assert (bound.value, general.value) == pytest.approx((value, value), rel=1e-11, abs=0)


@pytest.mark.parametrize("rotation", [True, False])
def test_symmetric_form_undoes_a_change_of_features(rng, rotation):
    for _ in range(40):
        d = rng.integers(1, 6)
        change = rng.normal(size=(d, d))
        change = np.linalg.qr(change)[0] if rotation else change
        variances, start = rng.integers(1, 4, (2, d)), rng.normal(size=d)
        means = [start, start + 4 * change[:, 0]]
        classes = ct.ClassMoments(means, [change * each @ change.T for each in variances])
        form = cooke.symmetric_form(classes)
        matrix, turned = form.matrix, form.classes
        moved = matrix @ classes.covariances @ matrix.T
        np.testing.assert_allclose(moved, turned.covariances, atol=1e-9)
        np.testing.assert_allclose(classes.means @ matrix.T, turned.means, atol=1e-9)
        gap = turned.means[1] - turned.means[0]
        assert gap[0] > 0 and not gap[1:].any()
        if rotation:
            np.testing.assert_allclose(matrix @ matrix.T, np.eye(d), atol=1e-9)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (cooke.closed_form, (np.eye(2), 1, -1, [1, 1]), "one curvature for each of 2 variances"),
        (cooke.closed_form, ([1, 1], [1, 1], -1, [1, 1]), "b must be one number"),
        (cooke.closed_form, ([1, 1], 1, -1, [1, -1]), "no negative entry"),
        (cooke.vertex_form, ([1], np.nan, [1]), "d must be finite"),
        (cooke.mass_at_mean, ([1], 0), "epsilon must be one number above 0"),
        (cooke.upper_bound, (ct.Quadratic(None, [1, 1], 0), ct.Moments(0, 1)), "q has 2 features"),
        (cooke.upper_bound, (ct.Quadratic(1, 1, 0), ct.Moments(0, 1, count=1)), "from 1 rows"),
        (cooke.symmetric_form, (ct.ClassMoments([0, 1, 2], [1, 1, 1]),), "takes two classes"),
        (cooke.symmetric_form, (ct.ClassMoments([0, 1], [0, 0]),), "no variance along the line"),
        (
            cooke.symmetric_form,
            (ct.ClassMoments([[0, 0], [1, 1]], [np.eye(2), np.diag([1, 2])]),),
            "no change of features makes these classes symmetric",
        ),
    ],
)
def test_bad_input(function, arguments, message):
    with pytest.raises(ct.InputError, match=message):
        function(*arguments)


def test_a_region_without_interior_is_never_taken_for_empty(rng):
    for rank in [1, 2, 3, 4] * 10:
        root, point = rng.normal(size=(4, rank)), rng.normal(size=4)
        level = point @ root  # q = -|root' x - level|^2
        q = ct.Quadratic(-root @ root.T, 2 * root @ level, -level @ level)
        moments = ct.Moments(np.zeros(4), problems.covariance(rng, 4))
        exact = ct.worst_case_probability(q, moments).upper
        for whiten in (True, False):
            assert cooke.upper_bound(q, moments, whiten=whiten).value >= exact > 0


def test_a_mean_on_the_crest_of_a_singular_class(rng):
    for _ in range(60):
        turn, mean = np.linalg.qr(rng.normal(size=(3, 3)))[0], rng.normal(size=3) * 100
        centered = ct.Quadratic.about(mean, turn * [0, -2, 1] @ turn.T, np.zeros(3), 0)
        q = ct.Quadratic(centered.A, centered.b, centered.c)
        moments = ct.Moments(mean, np.outer(turn[:, 1], turn[:, 1]))
        exact = ct.worst_case_probability(q, moments).upper
        for whiten in (True, False):
            assert cooke.upper_bound(q, moments, whiten=whiten).value >= exact


def test_a_turned_problem_stays_exact_when_its_terms_span_many_decades(rng):
    A, moments = np.array([5e-8, -1e4, 5e-6, -5e5]), ct.Moments(np.zeros(4), np.eye(4))
    for _ in range(20):
        turn = np.linalg.qr(rng.normal(size=(4, 4)))[0]
        q = ct.Quadratic(turn * A @ turn.T, 6 * turn[:, 0], -3e7)
        exact = ct.worst_case_probability(q, moments).upper
        assert exact <= cooke.upper_bound(q, moments).value <= exact * (1 + 1e-4)


@pytest.mark.parametrize("whiten", [True, False])
def test_a_rise_in_the_last_digits_of_a_ridge_counts(whiten):
    q, moments = hard.region(np.random.default_rng(9004358))
    exact = precise.worst_probability(q.A, q.gradient, q.value, np.zeros(2), moments.covariance)
    assert cooke.upper_bound(q, moments, whiten=whiten).value >= exact * (1 - 1e-7) > 1e-9
