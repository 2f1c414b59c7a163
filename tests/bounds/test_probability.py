import numpy as np
import pytest

import cantelli as ct
from tests import problems
from tests.oracles import precise, sdp


def solve(A, b, c, mean, covariance):
    q = ct.Quadratic(A if np.any(A) else None, b, c)
    return q, ct.worst_case_probability(q, ct.Moments(mean, covariance))


@pytest.mark.parametrize("kind", problems.KINDS)
@pytest.mark.parametrize(("d", "rank"), [(1, 1), (2, 2), (3, 1), (5, 5), (6, 3), (10, 10)])
@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_the_semidefinite_program(kind, d, rank, seed):
    problem = problems.region(np.random.default_rng([seed, d]), d, kind, rank if rank < d else None)
    _, bound = solve(*problem)
    assert bound.upper == pytest.approx(sdp.worst_probability(*problem), abs=1e-7)
    assert bound.upper - bound.lower <= 1e-7
    assert bound.verify()


@pytest.mark.parametrize("kind", ["mixed", "convex", "linear", "centred"])
@pytest.mark.parametrize("shrink", [1e-4, 1e-8, 1e-12])
def test_far_tails_keep_their_digits(kind, shrink):
    A, b, c, mean, covariance = problems.region(np.random.default_rng(3), 3, kind)
    _, bound = solve(A, b, c, mean, covariance * shrink)
    exact = precise.worst_probability(A, b, c, mean, covariance * shrink)
    assert exact <= bound.upper * (1 + 1e-14)
    assert bound.upper == pytest.approx(exact, rel=1e-9, abs=0)
    assert bound.lower == pytest.approx(exact, rel=1e-6, abs=0)
    assert bound.verify()


@pytest.mark.parametrize("distance", [1e2, 1e4, 1e6])
def test_far_ball(distance, rng):
    center = rng.normal(size=4)
    center *= distance / np.linalg.norm(center)
    _, bound = solve(-np.eye(4), 2 * center, 1 - center @ center, np.zeros(4), np.eye(4))
    assert bound.upper == pytest.approx(1 / (1 + (distance - 1) ** 2), rel=1e-8, abs=0)
    assert bound.verify()


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_a_feature_with_tiny_variance_is_not_drowned(order):
    covariance = np.array([[1, 0.5e-6], [0.5e-6, 1e-12]])[np.ix_(order, order)]
    problem = -np.eye(2), np.array([2.0, 2.0]), -1.75, np.zeros(2), covariance
    _, bound = solve(*problem)
    assert bound.upper == pytest.approx(precise.worst_probability(*problem), rel=1e-8, abs=0)


@pytest.mark.parametrize("seed", range(60))
def test_no_finite_distribution_beats_the_bound(seed):
    rng = np.random.default_rng(seed)
    d = rng.integers(1, 5)
    points = rng.normal(size=(rng.integers(1, 7), d))
    weights = rng.dirichlet(np.ones(len(points)))
    covariance = np.cov((points - points[0]).T, aweights=weights, bias=True).reshape(d, d)
    A, b = rng.normal(size=(d, d)), rng.normal(size=d)
    values = ct.Quadratic(A, b, 0)(points)
    q, bound = solve(A, b, 1e-9 - values.max(), weights @ points, covariance)
    assert weights[q(points) >= 0].sum() <= bound.upper * (1 + 1e-12)


@pytest.mark.parametrize("kind", problems.KINDS)
def test_the_proof_holds_as_a_user_would_check_it(kind, rng):
    A, b, c, mean, covariance = problems.region(rng, 3, kind)
    q, bound = solve(A, b, c, mean, covariance)

    points, weights = bound.witness.points, bound.witness.weights
    np.testing.assert_allclose(weights @ points, mean, atol=1e-10)
    np.testing.assert_allclose(
        np.cov(points.T, aweights=weights, bias=True), covariance, atol=1e-10
    )
    assert weights[q(points) >= 0].sum() == pytest.approx(bound.lower, abs=1e-12)

    f, probes = bound.certificate.quadratic, mean + 5 * rng.normal(size=(2000, 3))
    assert (f(probes) >= (q(probes) >= 0) - 1e-9).all()
    np.testing.assert_allclose(f(probes), bound.certificate(probes), atol=1e-9)
    assert f(mean) + np.trace(f.A @ covariance) == pytest.approx(bound.upper, abs=1e-10)


@pytest.mark.parametrize("seed", range(40))
def test_hard_covariances_still_prove(seed):
    rng = np.random.default_rng(seed)
    A, b, c, mean, _ = problems.region(rng, 6, problems.KINDS[seed % 6])
    turn = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    _, bound = solve(A, b, c, mean, turn * np.logspace(0, -12, 6) @ turn.T)
    assert bound.upper - bound.lower <= 1e-7
    assert bound.verify()


@pytest.mark.parametrize("seed", range(20))
def test_a_region_without_interior_is_never_taken_for_empty(seed):
    rng = np.random.default_rng(seed)
    root, point = rng.normal(size=(4, 1 + seed % 4)), rng.normal(size=4)
    level = point @ root  # q = -|root' x - level|^2
    _, bound = solve(-root @ root.T, 2 * root @ level, -level @ level, np.zeros(4), np.eye(4))
    nearest = root @ np.linalg.lstsq(root, point)[0]
    assert bound.upper == pytest.approx(1 / (1 + nearest @ nearest), rel=1e-5)
    assert bound.upper >= 1 / (1 + nearest @ nearest)
    assert bound.verify()


def test_many_features(rng):
    _, bound = solve(*problems.region(rng, 313, "mixed"))
    assert 0 < bound.lower <= bound.upper <= bound.lower + 1e-7 < 1
    assert bound.verify()


def test_refuses_a_covariance_from_too_few_rows():
    with pytest.raises(ct.MomentError, match=r"2 rows of 2 varying features.*audit"):
        ct.worst_case_probability(
            ct.Quadratic(None, [1, 1], -3), ct.Moments([0, 0], [[1, 1], [1, 1]], count=2)
        )


def test_refuses_another_dimension():
    with pytest.raises(ct.InputError, match="q has 2 features, but the moments have 1"):
        ct.worst_case_probability(ct.Quadratic(None, [1, 1], 0), ct.Moments(0, 1))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("radius", [0, 1e-16])
def test_a_point_at_the_origin(seed, radius):
    rng, d = np.random.default_rng(seed), 1 + seed % 5
    mean, covariance = rng.normal(size=d), problems.covariance(rng, d)
    q, bound = solve(-np.eye(d), np.zeros(d), radius**2, mean, covariance)
    exact = 1 / (1 + mean @ np.linalg.solve(covariance, mean))
    assert exact <= bound.upper <= exact + 1e-7 and bound.verify()

    classes = ct.ClassMoments([mean, mean], [covariance, covariance])
    strictly_inside = ct.worst_case_error(q, classes).per_class[0]
    assert strictly_inside == pytest.approx(exact if radius else 0, abs=1e-7)


@pytest.mark.parametrize("unit", [1e-100, 1e100])
@pytest.mark.parametrize(
    ("A", "b", "c", "value"), [(1, 0, -10, 0.1), (0, 1, -1e-60, 1), (0, 1, -1e75, 1e-150)]
)
def test_extreme_scales(A, b, c, value, unit):
    _, bound = solve(A, b * unit, c * unit**2, 0, unit**2)
    assert (bound.lower, bound.upper) == pytest.approx((value, value), rel=1e-7, abs=0)
    assert bound.verify()


def test_a_search_on_which_newtons_method_cycles():
    A, b = np.diag([-0.800531637, 0.448723322]), np.array([2.694141576, -0.33675826])
    for c in np.linspace(-23.34, -23.32, 21):
        _, bound = solve(A, b, c, np.zeros(2), np.eye(2))
        assert bound.upper - bound.lower <= 1e-7


@pytest.mark.parametrize("deficit", [1e-3, 1e-6, 3e-7, 1e-9, 1e-13])
@pytest.mark.parametrize(
    ("curvature", "slope"), [((1, 0), 2), ((1, 0), 0.5), ((0.03, 0.002), 180), ((-0.1, 0.02), 60)]
)
def test_values_just_below_one_match_the_closed_form(curvature, slope, deficit):
    """The best shift is then far from the first guess, whose contour is too wide for it."""
    constant = -sum(each for each in curvature if each > 0) - deficit
    q = ct.Quadratic(np.diag(curvature), [slope, 0], constant)
    bound = ct.worst_case_probability(q, ct.Moments([0, 0], np.eye(2)))
    exact = float(ct.papers.cooke.closed_form(curvature, slope, constant, [1, 1]))
    assert exact - 1e-13 <= bound.upper <= exact + 2e-10
    assert bound.upper - bound.lower < 1e-7 and bound.verify()


def test_a_boundary_beyond_the_range_of_squares():
    _, bound = solve(np.diag([1.0, 0]), [0, 1], -1e300, [0, 0], np.eye(2))
    assert 1e-300 <= bound.upper < 1e-100


@pytest.mark.parametrize(
    ("A", "b", "mean", "variance"), [(1e200, 0, 0, 1e200), (1, 0, 1e200, 1), (0, 1e300, 0, 1e100)]
)
def test_a_score_that_overflows_is_refused(A, b, mean, variance):
    with pytest.raises(ct.InputError, match="scale it down"):
        solve(A, b, -1, mean, variance)
    with pytest.raises(ct.InputError, match="scale it down"):
        ct.guaranteed_threshold(ct.Quadratic(A, b, -1), ct.Moments(mean, variance), 0.1)


@pytest.mark.parametrize("flattest", [-0.1, 0.01])
def test_a_thin_ridge_keeps_its_digits(flattest):
    """The eigensolver's error is then a share of the ridge's height, though the inputs' is not."""
    A, center = np.diag([-40, -1e11, flattest, -2e6]), np.array([3, 1 / 32, -40, 2])
    root = np.eye(4) + np.random.default_rng(0).normal(size=(4, 4)) / 3
    q, moments = ct.Quadratic.about(center, A, np.zeros(4), 20), ct.Moments([0] * 4, root @ root.T)
    bound = ct.worst_case_probability(q, moments)
    exact = precise.worst_probability(A, np.zeros(4), 20, -center, root @ root.T)
    assert bound.lower <= exact <= bound.upper <= bound.lower * (1 + 1e-6) and bound.verify()


def test_a_rise_in_the_last_digits_of_a_ridge_counts_beside_a_slope():
    A, b = -(2.0**44) * np.array([[1, -1], [-1, 1]]) + np.eye(2) / 32, np.ones(2) / 8
    _, bound = solve(A, b, -4, np.zeros(2), np.eye(2))
    exact = precise.worst_probability(A, b, -4, np.zeros(2), np.eye(2))
    assert bound.upper == pytest.approx(exact, rel=1e-6) and bound.verify()


@pytest.mark.parametrize("steepness", [1e13, 1e15, 1e17])
def test_a_slope_along_a_steep_ridge_is_not_lost(steepness):
    q = ct.Quadratic.about([1, 0], np.diag([-steepness, 0]), [0, 1], -0.5)
    bound = ct.worst_case_error(q, ct.ClassMoments([[0, 0], [1, 0]], [np.eye(2)] * 2))
    assert 1 / (1 + 1 + 0.5**2) <= bound.per_class[0] < 0.501 and bound.verify()


@pytest.mark.parametrize("height", [-8, 0.25, 8])
def test_a_rise_in_the_last_digits_counts_on_a_ridge_above_or_below_zero(height):
    A, center = -(2.0**42) * np.array([[1, -1], [-1, 1]]) + np.eye(2) / 64, np.array([1, -1]) / 8
    q, moments = ct.Quadratic.about(center, A, np.zeros(2), height), ct.Moments([0, 0], np.eye(2))
    exact = precise.worst_probability(A, np.zeros(2), height, -center, np.eye(2))
    bound = ct.worst_case_probability(q, moments)
    assert exact <= bound.upper <= 1.001 * bound.lower and bound.verify()
    assert exact <= ct.worst_case_probability(q, moments, drift=ct.Drift(1e-12)).upper


def test_a_rise_in_the_last_digits_counts_on_a_ridge_that_touches_zero():
    A, center = np.diag([1 / 64, 1 / 64, -1e8]), np.array([1, -1, 8]) / 8
    A[:2, :2] -= 2.0**42 * np.array([[1, -1], [-1, 1]])
    q = ct.Quadratic.about(center, A, np.zeros(3), 0)
    bound = ct.worst_case_probability(q, ct.Moments(np.zeros(3), np.eye(3)))
    exact = precise.worst_probability(A, np.zeros(3), 0, -center, np.eye(3))
    assert exact <= bound.upper <= 1.0001 * exact and bound.verify()


def test_a_ridge_lower_than_its_rounding_keeps_a_witness():
    q = ct.Quadratic.about([1, 0], np.diag([-1e15, 0.01]), [0, 0], 0.5)
    bound = ct.worst_case_probability(q, ct.Moments([0, 0], np.eye(2)))
    assert bound.lower == pytest.approx(0.5) and bound.verify()


@pytest.mark.parametrize("tied", [ct.Quadratic(None, [0, 0], 0), ct.Quadratic(None, [0, 1], -5)])
def test_a_rival_that_only_ties_adds_nothing_to_lower(tied):
    classes = ct.ClassMoments([[0, 5], [3, 5], [9, 6]], [np.diag([1, 0])] * 3)
    rule = ct.Rule([ct.Quadratic(None, [0, 0], 0), tied, ct.Quadratic(None, [1, 0], -6)])
    early, exact = (ct.worst_case_error(rule, classes, max_steps=steps) for steps in (0, None))
    assert early.lower <= exact.upper < early.upper and early.verify()


def test_a_slope_below_the_last_digit_of_a_ridge_gives_a_number():
    A = np.diag([-3.345353989936048, 0])
    q = ct.Quadratic.about([2.413393307187368, 0], A, [0, 4.25e-21], -7.452562861765535e-14)
    bound = ct.worst_case_probability(q, ct.Moments([0, 0], np.eye(2)))
    assert 0 < bound.upper < 0.147 and bound.verify()


@pytest.mark.parametrize("seed", range(8))
def test_a_rounded_square_far_from_the_origin_touches_zero(seed):
    rng = np.random.default_rng(seed)
    normal, mean = rng.normal(size=3), 100 * rng.normal(size=3)
    level = normal @ mean + np.linalg.norm(normal)  # q = -(normal' x - level)^2
    _, bound = solve(-np.outer(normal, normal), 2 * level * normal, -(level**2), mean, np.eye(3))
    assert 0.5 <= bound.upper < 0.5001 and bound.verify()


def test_a_mean_just_inside_a_strict_region_counts_for_lower():
    q = ct.Quadratic(-1, 1, np.nextafter(-0.25, 0))  # 2^-55 at the mean
    bound = ct.worst_case_error(q, ct.ClassMoments([0.5, 0.5], [1, 1]))
    assert bound.per_class[0] == 1 and bound.lower == pytest.approx(1) and bound.verify()
