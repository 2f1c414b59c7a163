import dataclasses

import numpy as np
import pytest

import cantelli as ct
from cantelli.model.drift import drift_factor
from cantelli.proofs.drift_certificate import DriftCertificate, WidenedCertificate
from tests import problems
from tests.oracles import drift as oracle
from tests.oracles import sdp

FAN = ct.ClassMoments([[0, 0], [12, 3], [9, 12]], [np.eye(2), np.diag([2, 1]), np.diag([1, 1.5])])


def solve(A, b, c, mean, covariance, *drift):
    q = ct.Quadratic(A if np.any(A) else None, b, c)
    return ct.worst_case_probability(q, ct.Moments(mean, covariance), drift=ct.Drift(*drift))


def region(seed, d, kind, rank=None):
    *rest, covariance = problems.region(np.random.default_rng([seed, d]), d, kind, rank)
    return *rest, covariance / 400


def assert_within(witness, mean, covariance, shift, scale):
    points, weights = witness.points, witness.weights
    move = weights @ points - mean
    assert move @ np.linalg.solve(covariance, move) <= shift**2 + 1e-9
    spread = np.atleast_2d(np.cov(points.T, aweights=weights, bias=True))
    assert np.linalg.eigvalsh(scale**2 * covariance - spread).min() >= -1e-8


@pytest.mark.parametrize(
    ("margin", "shift", "scale", "value"),
    [
        (3, 1, 1, 0.2),
        (10, 1, 1, 1 / 82),
        (7, 1, 2, 0.1),
        (4, 0, 2, 0.2),
        (1, 2, 1, 1),
        (1, 1, 1, 1),
    ],
)
def test_half_spaces_are_exact(margin, shift, scale, value):
    bound = solve(0, [3, 4], -5 * margin, [0, 0], np.eye(2), shift, scale)
    assert (bound.upper, bound.lower) == pytest.approx((value, value), rel=1e-7)
    assert bound.verify()


@pytest.mark.parametrize("kind", problems.KINDS)
@pytest.mark.parametrize("seed", range(2))
def test_agrees_with_a_search_over_means(kind, seed):
    A, b, c, mean, covariance = problem = region(seed, 2, kind)
    bound = solve(*problem, 0.7, 1.1)
    expected = oracle.highest_on_circle(
        lambda moved: oracle.worst_probability(A, b, c, moved, 1.21 * covariance),
        *(mean, covariance, 0.7),
    )
    assert bound.upper == pytest.approx(expected, rel=1e-6) and expected < 1
    assert bound.lower == pytest.approx(expected, rel=1e-6)
    assert_within(bound.witness, mean, covariance, 0.7, 1.1)
    probes = mean + 5 * np.random.default_rng(seed).normal(size=(500, 2))
    assert (bound.certificate(probes) >= (ct.Quadratic(A, b, c)(probes) >= 0) - 1e-9).all()


@pytest.mark.parametrize("kind", problems.KINDS)
@pytest.mark.parametrize(("d", "rank"), [(1, None), (3, 0), (4, 2), (8, None)])
def test_more_drift_never_lowers_a_bound(kind, d, rank):
    problem = region(0, d, kind, rank)
    drifts = [(0, 1), (1e-4, 1), (0.1, 1), (0.1, 1.1), (0.5, 1.1), (2, 1.1), (2, 3)]
    bounds = [solve(*problem, *each) for each in drifts]
    values = np.array([each.upper for each in bounds])
    assert (np.diff(values) >= 0).all() and all(each.verify() for each in bounds)
    assert (values <= values[0] * drift_factor(*np.transpose(drifts)) * (1 + 1e-9)).all()


def test_a_sphere_gains_along_one_direction_only():
    rate, shift = 1e-4, 0.5
    level = (shift + np.sqrt(1 / rate - 1)) ** 2 + 4 / rate
    bound = solve(np.eye(5), np.zeros(5), -level, np.zeros(5), np.eye(5), shift)
    assert (bound.upper, bound.lower) == pytest.approx((rate, rate), rel=1e-7) and bound.verify()


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_change_nothing(unit):
    A, b, c, mean, covariance = problem = region(1, 3, "mixed")
    bound = solve(A / unit**2, b / unit, c, mean * unit, covariance * unit**2, 0.5)
    assert bound.upper == pytest.approx(solve(*problem, 0.5).upper, rel=1e-9) and bound.verify()


def test_the_factor_is_the_largest_eigenvalue():
    moments = np.array([[1.3**2 + 0.4**2, 0.4], [0.4, 1]])
    assert drift_factor(0.4, 1.3) == pytest.approx(np.linalg.eigvalsh(moments)[-1])


@pytest.mark.parametrize("seed", range(8))
def test_the_bayes_error_of_two_classes_is_exact(seed):
    means, covariances, priors = problems.two_classes(np.random.default_rng(seed), 2)
    classes = ct.ClassMoments(3 * means, covariances, priors=priors)
    bound = ct.worst_case_bayes_error(classes, drift=ct.Drift(0.8, 1.2))
    expected = oracle.worst_bayes_error(3 * means, covariances, priors, 0.8, 1.2)
    assert (bound.upper, bound.lower) == pytest.approx((expected, expected), rel=1e-5)
    assert bound.verify()


@pytest.mark.parametrize("ranks", [(0, 0), (0, 3), (1, 1), (1, 3), (2, 2)])
def test_singular_classes_drift_only_where_they_vary(ranks, rng):
    means, covariances, priors = problems.two_classes(rng, 3, ranks)
    classes = ct.ClassMoments(means, covariances, priors=priors)
    bound = ct.worst_case_bayes_error(classes, drift=ct.Drift(0.3, 1.1))
    assert bound.upper - bound.lower < 1e-7 and bound.verify()


def test_the_bayes_rule_holds_when_the_means_move_apart():
    bound = ct.worst_case_bayes_error(ct.ClassMoments([0, 20], [1, 1]), drift=ct.Drift(3))
    assert bound.upper == pytest.approx(0.5 / 50)
    assert bound.rule.predict_proba([-3, -50, 23, 70])[:, 1].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("build", [None, ct.rules.lda, ct.rules.qda])
def test_three_classes_bracket_every_drifted_problem(build, rng):
    means = np.array([[0.0, 0], [5, 0], [2, 6]])
    covariances = np.array([problems.covariance(rng, 2) / 2 + np.eye(2) / 2 for _ in means])
    classes = ct.ClassMoments(means, covariances)

    def worst(classes, **options):
        if build is None:
            return ct.worst_case_bayes_error(classes, **options)
        return ct.worst_case_error(rule, classes, **options)

    rule = build and build(classes)
    bounds = [worst(classes, drift=ct.Drift(shift, 1.1)) for shift in (0, 0.2, 0.6)]
    assert bounds[0].upper == pytest.approx(
        worst(ct.ClassMoments(means, 1.21 * covariances)).upper, rel=1e-5
    )
    assert bounds[0].upper < bounds[1].lower and bounds[1].upper < bounds[2].lower
    assert all(each.verify() and each.upper < 1.1 * each.lower for each in bounds)
    moved = np.array([each.weights @ each.points for each in bounds[2].witness])
    for witness, mean, covariance in zip(bounds[2].witness, means, covariances, strict=True):
        assert_within(witness, mean, covariance, 0.6, 1.1)
    if build is None:
        expected = sdp.worst_overlap(moved, 1.21 * covariances, classes.priors)
        assert bounds[2].lower == pytest.approx(expected, rel=1e-5)
    for _ in range(3):
        moves = np.linalg.cholesky(covariances) @ np.linalg.qr(rng.normal(size=(3, 2, 1))).Q
        other = ct.ClassMoments(means + 0.6 * moves[..., 0], 1.21 * covariances)
        assert worst(other).lower <= bounds[2].upper


def test_a_search_that_stops_at_once_is_still_proved():
    classes, options = (
        ct.ClassMoments([0, 4, 8], [1, 1, 1]),
        {"drift": ct.Drift(0.3), "max_steps": 0},
    )
    assert ct.worst_case_error(ct.rules.lda(classes), classes, **options).verify()
    assert ct.worst_case_bayes_error(classes, **options).verify()


def test_classes_that_can_meet_are_no_better_than_guessing():
    bound = ct.worst_case_bayes_error(ct.ClassMoments([0, 1, 2], [1, 1, 1]), drift=ct.Drift(2))
    assert (bound.upper, bound.lower) == pytest.approx((2 / 3, 2 / 3), rel=1e-3) and bound.verify()


def judged_by(bound, drift):
    return dataclasses.replace(bound, claim=dataclasses.replace(bound.claim, drift=drift))


@pytest.mark.parametrize("kind", ["linear", "mixed", "convex", "pair", "union", "widened", "many"])
def test_a_proof_holds_for_its_own_drift_only(kind):
    drift, three = ct.Drift(0.5, 1.1), ct.ClassMoments([0, 6, 12], [1, 1, 2])
    if kind == "pair":
        bound = ct.worst_case_bayes_error(ct.ClassMoments([0, 6], [1, 2]), drift=drift)
    elif kind == "many":
        bound = ct.worst_case_bayes_error(three, drift=drift)
    elif kind == "union":
        bound = ct.worst_case_error(ct.rules.lda(three), three, drift=drift)
    elif kind == "widened":
        bound = ct.worst_case_error(ct.rules.qda(FAN), FAN, drift=drift)
        assert isinstance(bound.certificate[0], WidenedCertificate)
    elif kind == "linear":
        bound = solve(0, [1, 2], -9, [0, 0], np.eye(2), 0.5, 1.1)
    else:
        bound = solve(*region(1, 3, kind), 0.5, 1.1)
    assert bound.verify()
    for other in ct.Drift(0.501, 1.1), ct.Drift(0.5, 1.101):
        with pytest.raises(ct.ProofError, match="certificate"):
            judged_by(bound, other).verify()
    with pytest.raises(ct.ProofError, match="witness"):
        judged_by(bound, ct.Drift(0.499, 1.1)).claim.attained(bound.witness)


def test_a_widened_proof_fails_if_a_part_is_changed():
    bound = ct.worst_case_error(ct.rules.qda(FAN), FAN, drift=ct.Drift(0.5))
    first, *rest = bound.certificate
    for change, message in (
        ({"matrix": 0.999 * first.matrix}, "some shift of the mean"),
        ({"pulls": (0.0, 0.0)}, "some shift of the mean"),
        ({"pulls": (-1.0, 1.0)}, "negative multiplier"),
        ({"pulls": first.pulls[:1]}, "for each rival"),
        ({"multipliers": (1e20, 1e20)}, "rounding decides"),
    ):
        with pytest.raises(ct.ProofError, match=message):
            bound.claim.certified((dataclasses.replace(first, **change), *rest))


def test_hinges_fail_if_a_part_is_changed():
    bound = ct.worst_case_bayes_error(ct.ClassMoments([0, 6], [1, 2]), drift=ct.Drift(0.5))
    first, second = bound.certificate
    for change, message in (
        ({"levels": first.levels - 1e-3}, "less than 1"),
        ({"shares": first.shares + 1e-3}, "less than 1"),
        ({"slopes": first.slopes / 2}, "less than 1"),
        ({"shares": -first.shares}, "positive shares"),
        ({"levels": first.levels[:0]}, "for each rival"),
    ):
        with pytest.raises(ct.ProofError, match=message):
            bound.claim.certified((dataclasses.replace(first, **change), second))


def test_a_region_of_one_point_is_not_proved_by_vanishing_multipliers():
    q, moments = ct.Quadratic.about([3, 0], -np.eye(2), [0, 0], 0), ct.Moments([0, 0], np.eye(2))
    bound = ct.worst_case_probability(q, moments, drift=ct.Drift(1))
    assert bound.upper == pytest.approx(0.2, rel=1e-5) and bound.verify()
    still = vars(ct.worst_case_probability(q, moments).certificate)
    parts = {"move": np.zeros(2), "bend": np.zeros((2, 2)), "multipliers": (1e-30, 1e-30)}
    with pytest.raises(ct.ProofError, match="rounding decides"):
        bound.claim.certified(DriftCertificate(**still, **parts))


def test_a_proof_at_a_mean_that_is_not_the_worst_fails():
    moments, drift = ct.Moments([0, 0], np.eye(2)), ct.Drift(1)
    bound = ct.worst_case_probability(ct.Quadratic(None, [1, 0], -4), moments, drift=drift)
    mild = ct.worst_case_probability(ct.Quadratic(None, [1, 0], -4), moments, drift=ct.Drift(0.5))
    with pytest.raises(ct.ProofError, match="some shift of the mean"):
        bound.claim.certified(mild.certificate)


def test_limits_allow_for_the_drift():
    classes, drift = ct.ClassMoments([0, 9], [1, 1], counts=[900, 900]), ct.Drift(0.5)
    three = ct.ClassMoments([0, 9, 18], [1, 1, 1], counts=[900] * 3)
    for worst in (
        lambda **options: ct.worst_case_error(ct.Quadratic(None, 1, -4), classes, **options),
        lambda **options: ct.worst_case_error(ct.Quadratic(1, 0, -16), classes, **options),
        lambda **options: ct.worst_case_error(ct.rules.lda(three), three, **options),
        lambda **options: ct.worst_case_bayes_error(classes, **options),
    ):
        bound = worst(drift=drift)
        assert max(bound.upper, worst().limit()) < bound.limit() < 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shift": -0.1}, r"shift .* got -0\.1"),
        ({"shift": np.nan}, "shift"),
        ({"shift": "1"}, "shift"),
        ({"scale": 0.5}, r"scale .* got 0\.5"),
        ({"scale": np.inf}, "scale"),
    ],
)
def test_refuses_a_bad_drift(options, message):
    with pytest.raises(ct.InputError, match=message):
        ct.Drift(**options)


def test_refuses_a_number_for_a_drift():
    with pytest.raises(ct.InputError, match=r"Drift\(shift=0.5\); got 0.3"):
        ct.worst_case_probability(ct.Quadratic(None, 1, -2), ct.Moments(0, 1), drift=0.3)


def test_a_saddle_whose_bracket_stays_open_is_still_proved():
    A, b, c = np.diag([1, -0.1]), np.array([0.0, 2.0]), -8.0
    bounds = [solve(A, b, c, np.zeros(2), np.eye(2) / 4, shift) for shift in (0.9, 0.99, 1)]
    expected = oracle.highest_on_circle(
        lambda moved: oracle.worst_probability(A, b, c, moved, np.eye(2) / 4),
        *(np.zeros(2), np.eye(2) / 4, 1),
    )
    assert bounds[-1].lower * (1 - 1e-6) <= expected <= bounds[-1].upper < 1.05 * expected
    assert all(each.verify() for each in bounds)
    assert bounds[0].upper < bounds[1].upper < bounds[2].upper


@pytest.mark.parametrize(
    ("curvature", "b", "c", "shift"),
    [
        ([1, -0.1], [0, 4], -32, 1),
        ([1, -0.1], [0.02, 4], -30, 1),
        ([1, 1, -0.1], [0, 0, 4], -34, 1),
    ],
)
def test_an_open_bracket_ends_at_the_optimum_of_the_relaxation(curvature, b, c, shift):
    problem = np.diag(curvature), np.array(b, float), c, np.zeros(len(b)), np.eye(len(b))
    bound = solve(*problem, shift)
    assert bound.lower < 0.999 * bound.upper and bound.verify()
    below, above = (
        oracle.relaxed_mean(problem, shift, bound.upper * k) for k in (0.99999, 1.00001)
    )
    assert below > 0 > above


@pytest.mark.parametrize("build", [ct.rules.lda, ct.rules.qda])
@pytest.mark.parametrize(("spacing", "shift"), [(1, 1), (0.5, 0.4)])
def test_a_class_gets_the_best_of_three_relaxations(build, spacing, shift):
    classes = ct.ClassMoments(spacing * FAN.means, FAN.covariances)
    rule = build(classes)
    bound = ct.worst_case_error(rule, classes, drift=ct.Drift(shift))
    for own, each in enumerate(classes.moments):
        leads = [other - rule.scores[own] for other in rule.scores if other is not rule.scores[own]]
        regions = [
            (np.zeros((2, 2)) if q.A is None else q.A, q.b, q.c, each.mean, each.covariance)
            for q in leads
        ]
        optima = [oracle.relaxed_union(regions, shift, widened=way) for way in (True, False)]
        best = min(*optima, bound.confusion[own].sum())
        assert bound.per_class[own] == pytest.approx(best, rel=5e-5)
    assert bound.upper < 1.1 * bound.lower and bound.verify()


def test_rivals_without_variance_can_be_widened():
    means = [[-9, -45, 37, -42], [-11, 23, -8, -5], [-25, 25, -11, -2], [30, 6, 19, -55]]
    classes = ct.ClassMoments(
        means, list(map(np.diag, [[3.5, 0.6, 3, 1.2], *[[0] * 4] * 2, [1] * 4]))
    )
    assert ct.worst_case_error(ct.rules.qda(classes), classes, drift=ct.Drift(1)).verify()


def test_a_steep_rule_keeps_a_narrow_bracket():
    A, b = np.diag([-3e10, -1e5, 0]), np.array([-3e10, 2e5, 2])
    bound = solve(A, b, -7.5e9 - 1e5 - 3, np.zeros(3), np.eye(3), 0.05)
    assert bound.upper < 1.001 * bound.lower and bound.verify()


@pytest.mark.parametrize("shift", [5e-324, 1e12])
def test_the_ends_of_the_range_of_shifts(shift):
    bound = ct.worst_case_error(ct.rules.qda(FAN), FAN, drift=ct.Drift(shift))
    still = ct.worst_case_error(ct.rules.qda(FAN), FAN).upper
    assert bound.upper == pytest.approx(1 if shift > 1 else still, rel=1e-6) and bound.verify()


@pytest.mark.parametrize(("slope", "shift"), [(1, 0.5), (4, 2), (6, 3)])
def test_the_worst_move_can_leave_an_axis_of_symmetry(slope, shift):
    bound = solve(np.diag([1, 0]), [0, slope], -40, np.zeros(2), np.eye(2), shift)
    assert bound.lower == pytest.approx(bound.upper, rel=1e-6) and bound.verify()


@pytest.mark.parametrize("is_bayes", [True, False])
def test_a_limit_does_not_depend_on_when_it_is_asked_for(is_bayes, monkeypatch):
    now = [0.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    classes = ct.ClassMoments([[0, 0], [4, 0], [2, 3]], [np.eye(2)] * 3, counts=[5000] * 3)

    def solve():
        options = {"drift": ct.Drift(0, 1.05), "time_limit": 4}
        if is_bayes:
            return ct.worst_case_bayes_error(classes, **options)
        return ct.worst_case_error(ct.rules.lda(classes), classes, **options)

    early, late = solve(), solve()
    limit = early.limit()
    now[0] = 1e12
    assert early.limit() == late.limit() == limit
