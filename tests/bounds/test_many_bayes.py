import dataclasses
import itertools

import numpy as np
import pytest
from sklearn import datasets

import cantelli as ct
from cantelli.bounds import budget, overlap
from cantelli.model.arrays import rounding
from cantelli.solvers import newton, packing_system
from tests import problems
from tests.oracles import sdp, set_sums
from tests.properties import hard
from tests.properties.accuracy import assert_at_most


def solve(means, covariances, priors=None, **options):
    return ct.worst_case_bayes_error(ct.ClassMoments(means, covariances, priors=priors), **options)


def assert_tight(bound, share=1e-6):
    assert 0 <= bound.upper - bound.lower <= share * bound.upper + 1e-12
    assert bound.verify()


@pytest.mark.parametrize(
    ("means", "value"), [((0, 2, 4), 1 / 3), ((0, 1, 10, 11), 0.4), ((-5, 0, 1, 4, 9), 0.253863)]
)
def test_unit_variances_on_the_line(means, value):
    bound = solve(means, np.ones(len(means)))
    assert bound.upper == pytest.approx(value, abs=5e-7)
    assert_tight(bound)


@pytest.mark.parametrize(
    ("name", "value", "digits"),
    [("iris", 0.076975, 6), ("wine", 0.094827, 6), ("digits", 0.1287, 4)],
)
def test_real_moments(name, value, digits):
    classes = ct.ClassMoments.from_data(*getattr(datasets, f"load_{name}")(return_X_y=True))
    bound = ct.worst_case_bayes_error(classes, tolerance=10.0 ** -(digits + 1))
    assert bound.lower - 0.5 * 10**-digits <= value <= bound.upper + 0.5 * 10**-digits
    assert_tight(bound, 10.0**-digits)
    assert bound.upper < bound.limit() <= 1 - 1 / len(classes)


@pytest.mark.parametrize("singular", [False, True])
@pytest.mark.parametrize(("count", "d"), [(3, 1), (3, 8), (4, 2), (4, 5), (5, 3), (5, 8)])
@pytest.mark.parametrize("seed", range(2))
def test_agrees_with_a_program_over_all_sets(seed, count, d, singular):
    problem = problems.many_classes(np.random.default_rng([seed, count, d]), count, d, singular)
    bound = solve(*problem)
    assert bound.upper == pytest.approx(sdp.worst_overlap(*problem), abs=1e-6)
    assert bound.upper - bound.lower < 1e-6 and bound.verify()


@pytest.mark.parametrize("seed", range(3))
def test_seven_crowded_classes_agree_with_the_univariate_solver(seed):
    """Sets of up to seven matter here, and all but pairs must be found on the way."""
    rng = np.random.default_rng(seed)
    means, variances = rng.normal(size=7), rng.uniform(0.2, 2, 7)
    sequences = [
        ct.univariate.MomentSequence([1, 0, v], center=m)
        for m, v in zip(means, variances, strict=True)
    ]
    bound = solve(means, variances)
    assert bound.upper == pytest.approx(ct.univariate.worst_case_bayes_error(sequences).upper)
    assert max(map(len, bound.overlaps)) > 3
    assert_tight(bound)


def test_units_order_and_an_offset_change_nothing(rng):
    means, covariances, priors = problems.many_classes(rng, 5, 4)
    change, order = (
        rng.normal(size=(4, 4)) * 10.0 ** np.array([[-6], [0], [3], [6]]),
        rng.permutation(5),
    )
    moved = solve(
        ((means + 1e5) @ change.T)[order], (change @ covariances @ change.T)[order], priors[order]
    )
    assert moved.upper == pytest.approx(solve(means, covariances, priors).upper, rel=1e-6)
    assert_tight(moved)


@pytest.mark.parametrize("spread", [1e2, 1e4, 1e6])
def test_small_values_keep_their_digits(spread):
    bound = solve(np.array([0, 1, 3]) * spread, [1, 1, 1], [0.4, 0.4, 0.2])
    assert 1.6 <= bound.upper * (4 + spread**2) < 2.5
    assert_tight(bound)


def test_collinear_features_far_from_zero_do_not_part_the_classes():
    means = np.array([0, 2, 4])[:, None] * [1, 0.1] + [1e9, 1e9 / 3]
    bound = solve(means, [np.outer([1, 0.1], [1, 0.1])] * 3)
    assert bound.upper == pytest.approx(1 / 3, abs=1e-6) and bound.verify()


def test_classes_that_never_meet():
    bound = solve([[0, 0], [0, 1], [0, 2]], [np.diag([1.0, 0.0])] * 3)
    assert bound.upper < 1e-12 and bound.overlaps == {} and bound.verify()
    assert bound.rule.predict([[5, 0], [5, 1], [5, 2]]).tolist() == [0, 1, 2]


def test_overlaps_add_up_to_the_value(rng):
    means, covariances, priors = problems.many_classes(rng, 5, 2)
    bound = ct.worst_case_bayes_error(
        ct.ClassMoments(means / 2, covariances, priors=priors, labels=list("abcde"))
    )
    total = sum((len(labels) - 1) * mass for labels, mass in bound.overlaps.items())
    assert total == pytest.approx(bound.upper, rel=1e-3)
    assert list(bound.overlaps.values()) == sorted(bound.overlaps.values(), reverse=True)
    assert solve([0, 4], [1, 1]).overlaps == {(0, 1): pytest.approx(0.1)}


@pytest.mark.parametrize("singular", [False, True])
def test_the_rule_keeps_its_guarantee(rng, singular):
    laws = [
        rng.exponential(size=(30, 3)) * [1, 1, index or not singular] + index * np.array([2, 1, 0])
        for index in range(4)
    ]
    bound = solve([x.mean(axis=0) for x in laws], [np.cov(x.T, bias=True) for x in laws])
    errors = [1 - bound.rule.predict_proba(x)[:, index].mean() for index, x in enumerate(laws)]
    worst = [
        w.weights @ (1 - bound.rule.predict_proba(w.points)[:, i])
        for i, w in enumerate(bound.witness)
    ]
    assert (errors < bound.per_class).all() and (worst <= bound.per_class + 1e-12).all()
    assert np.mean(worst) == pytest.approx(bound.upper, rel=1e-5)


@pytest.mark.parametrize("singular", [False, True])
def test_stopping_early_gives_a_wider_proved_bracket(rng, singular):
    means, covariances, priors = problems.many_classes(rng, 7, 4, singular)
    exact, widths = solve(3 * means, covariances, priors), []
    for options in {"max_steps": 0}, {"time_limit": 0}, {"max_steps": 6}, {"tolerance": 1e-3}:
        bound = solve(3 * means, covariances, priors, **options)
        assert bound.lower <= exact.upper and exact.lower <= bound.upper and bound.verify()
        widths.append(1 - bound.lower / bound.upper)
    assert widths[0] == widths[1] > widths[2] > widths[3] and widths[3] < 1.001e-3


def test_no_steps_give_the_sum_over_pairs():
    means = [0, 20, 50]
    pairs = [solve(pair, [1, 1]).upper * 2 / 3 for pair in itertools.combinations(means, 2)]
    assert solve(means, [1, 1, 1], max_steps=0).upper == pytest.approx(sum(pairs))


def test_a_survey_that_is_cut_short_still_proves_its_bound(rng, monkeypatch):
    means, variances = rng.normal(size=8) * 4, np.ones(8)
    exact = solve(means, variances)
    monkeypatch.setattr(overlap, "_WORK", 10 * overlap._OVERHEAD)
    bound = solve(means, variances)
    assert exact.upper * 1.01 < bound.upper and bound.verify()


def test_iteration_alone_agrees_with_factoring(rng, monkeypatch):
    problem = problems.many_classes(rng, 5, 6)
    exact = solve(*problem)
    monkeypatch.setattr(newton, "_FEW", 0)
    monkeypatch.setattr(newton, "_MANY", 0)
    bound = solve(*problem, tolerance=1e-5)
    assert bound.upper == pytest.approx(exact.upper, rel=1e-5)
    assert_tight(bound, 2e-5)


@pytest.mark.parametrize("singular", [False, True])
def test_solving_by_class_agrees_with_solving_by_atom(rng, monkeypatch, singular):
    problem, bounds = problems.many_classes(rng, 7, 2, singular), []
    for overhead in np.inf, 0:
        monkeypatch.setattr(packing_system, "_OVERHEAD", overhead)
        bounds.append(solve(*problem))
        assert_tight(bounds[-1], 1e-4 if singular else 1e-6)
    assert bounds[0].upper == pytest.approx(bounds[1].upper, rel=1e-4 if singular else 1e-6)


@pytest.mark.parametrize("steps", [5, None])
@pytest.mark.parametrize("seed", range(10))
def test_upper_is_what_exact_arithmetic_makes_of_the_certificate(seed, steps):
    """The search and `verify()` share their sums, so this holds both to something else."""
    classes, _ = hard.classes(np.random.default_rng(seed), 3 + seed % 3)
    bound = ct.worst_case_bayes_error(classes, max_steps=steps)
    lift = rounding(len(bound.certificate[0].axes))
    assert_at_most(set_sums.proved(bound.certificate, classes, lift), bound.upper)


def forged(bound, matrices):
    per_class = matrices[:, -1, -1] + np.trace(matrices[:, :-1, :-1], axis1=1, axis2=2) / len(
        matrices
    )
    copy = dataclasses.replace(bound, upper=per_class.mean(), per_class=per_class)
    pairs = zip(bound.certificate, matrices, strict=True)
    vars(copy)["certificate"] = tuple(dataclasses.replace(c, matrix=m) for c, m in pairs)
    return copy


@pytest.mark.parametrize("count", [3, 4, 7])
def test_verify_takes_no_set_on_trust(count):
    """Equal constant risks that satisfy every set but the largest."""
    bound, matrices = solve(np.zeros(count), np.ones(count)), np.zeros((count, 2, 2))
    matrices[:, -1, -1] = (count - 1) / count
    assert forged(bound, matrices).verify()
    matrices[:, -1, -1] = (count - 2) / (count - 1)
    with pytest.raises(ct.ProofError, match=f"sum to less than {count - 1}"):
        forged(bound, matrices).verify()


def test_verify_refuses_a_slightly_lower_certificate():
    bound = solve([0, 2, 4, 9], np.ones(4))
    matrices = np.array([each.matrix for each in bound.certificate])
    assert forged(bound, matrices).verify()
    with pytest.raises(ct.ProofError, match="sum to less"):
        forged(bound, matrices * (1 - 1e-6)).verify()
    matrices[0, -1, -1] -= 0.5
    with pytest.raises(ct.ProofError, match="negative somewhere"):
        forged(bound, matrices).verify()


def test_progress_goes_to_standard_error_when_asked(capsys):
    solve([0, 2, 4], [1, 1, 1])
    assert capsys.readouterr() == ("", "")
    solve([0, 2, 4], [1, 1, 1], progress=True)
    output = capsys.readouterr()
    assert not output.out and "Bayes error: between" in output.err


@pytest.mark.parametrize(
    "options", [{"tolerance": -1}, {"tolerance": np.nan}, {"time_limit": "1"}, {"max_steps": 1.5}]
)
def test_bad_options_are_named(options):
    with pytest.raises(ct.InputError, match=next(iter(options))):
        solve([0, 2, 4], [1, 1, 1], **options)


def test_too_large_a_problem_is_refused():
    with pytest.raises(ct.InputError, match="100 classes takes up to 109 features"):
        solve(np.zeros((100, 110)), [np.eye(110)] * 100)


# Rounding may hide a variance r = 16 eps across the line, where the gap is g = miss / sqrt(2). With
# it, the third class shares a mass of (1 + sqrt(2))^2 r / (3 g^2) with the other two.
REACH = (1 + np.sqrt(2)) ** 2 * 2 * 16 * np.finfo(float).eps / 3


@pytest.mark.parametrize(
    ("miss", "value"), [(1e-12, 1 / 3), (1e-4, 1 / 6 + REACH / 1e-8), (1, 1 / 6)]
)
def test_a_class_off_the_others_line_overlaps_only_by_rounding(miss, value):
    bound = solve([[0, 0], [2, 2], [4, 4 + miss]], [np.ones((2, 2))] * 3)
    assert bound.upper == pytest.approx(value)
    assert_tight(bound)


def test_verify_charges_all_the_rounding_that_it_credits():
    """The middle risk is 0 everywhere, written with terms so large that their allowance is not."""
    bound = solve([0, 10, 1000], [0, 1, 0])
    size = 0.0137 / 2 / rounding(2)
    steep, nothing = np.diag([1e3, 1e3, 0]) * size, np.outer([1, -1, 0], [1, -1, 0]) * size
    axes, matrices = [np.ones((2, 1))] * 3, [steep, nothing, steep]
    certificate = tuple(map(ct.Certificate, bound.classes.means, axes, matrices, strict=True))
    assert bound.claim.certified(certificate)[1].least >= 3 * bound.lower


def test_many_identical_classes_need_no_enumeration():
    bound = solve(np.zeros(40), np.ones(40))
    assert bound.upper == pytest.approx(39 / 40)
    assert_tight(bound)


def test_progress_shows_only_what_is_proved(capsys, monkeypatch):
    monkeypatch.setattr(budget, "_QUIET", 0)
    monkeypatch.setattr(overlap, "_BEAM", 3)
    bound = solve(np.arange(9) / 2, np.ones(9), progress=True, tolerance=1e-3)
    shown = [float(line.split()[-1]) for line in capsys.readouterr().err.splitlines()]
    assert len(shown) > 10 and min(shown) >= bound.lower


def test_one_hot_features_without_steps():
    X = np.eye(4)[[2, 2, 0] * 10 + [1, 0, 3, 3, 1] * 10 + [2, 1, 0] * 10]
    X = np.column_stack([X, np.repeat([0, 9, 18], [30, 50, 30]) + np.arange(110) % 2])
    classes = ct.ClassMoments.from_data(X, np.repeat([0, 1, 2], [30, 50, 30]))
    pairs = map(list, itertools.combinations(range(3), 2))
    summed = sum(
        solve(classes.means[pair], classes.covariances[pair], share / share.sum()).upper
        * share.sum()
        for pair in pairs
        for share in [classes.priors[pair]]
    )
    bound = ct.worst_case_bayes_error(classes, max_steps=0)
    assert bound.upper == pytest.approx(summed) and bound.verify()


@pytest.mark.parametrize("far", [1.1e9, 1.1e12, 1.1e15])
def test_a_far_class_costs_the_others_no_digits(far):
    """It adds no error, and the other two have the closed form at two thirds of the prior."""
    bound = solve([far, 0.1, 2.2], np.ones(3))
    assert bound.upper >= 1 / 3 / (1 + 1.05**2)
    assert_tight(bound)


@pytest.mark.parametrize("means", [[1.0, 2.0, 1e9], [0.0, 1e-9, 1.0], [1.0, 1.0, 2.0, 1e10]])
def test_points_that_all_but_meet_share_no_mass_in_the_witness(means):
    bound, twins = solve(means, np.zeros(len(means))), len(means) - len(set(means))
    assert bound.verify() and bound.lower <= twins / len(means) <= bound.upper


def test_a_far_line_beside_a_point_gives_no_overflow():
    covariances = [np.zeros((2, 2)), np.ones((2, 2)), np.diag([0.0, 1.0])]
    assert solve([[0, 0], [1e6, 3e6], [1, 3]], covariances).verify()
