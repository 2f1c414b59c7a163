import dataclasses
from fractions import Fraction

import numpy as np
import pytest

import cantelli as ct
from cantelli.univariate import MomentSequence, best_case_bayes_error, worst_case_bayes_error
from tests.oracles import grid
from tests.problems import exact_moments, finite_law, normal_moments


def normal(order, mean, deviation=1, **options):
    return MomentSequence(normal_moments(order, 0, deviation), center=mean, **options)


def only(points, weights, kind=Fraction, order=8, **options):
    """A sequence that no other law has."""
    return MomentSequence(list(map(kind, exact_moments(points, weights, order))), **options)


def assert_tight(bound, share=1e-7):
    assert 0 <= bound.upper - bound.lower <= share * bound.upper
    assert bound.verify()


@pytest.mark.parametrize(
    ("order", "means", "value", "digits"),
    [
        (4, (0, 1), 0.3661, 4),
        (2, (0, 2, 4), 1 / 3, 8),
        (2, (0, 1, 10, 11), 0.4, 8),
        (3, (0, 1, 10, 11), 0.4, 8),
        (2, (-5, 0, 1, 4, 9), 0.253863, 6),
        (12, (3, 3, 3), 2 / 3, 12),
        (1, (0, 50), 0.5, 12),
    ],
)
def test_known_values(order, means, value, digits):
    bound = worst_case_bayes_error([normal(order, mean) for mean in means])
    assert bound.upper == pytest.approx(value, abs=0.5 * 10**-digits)
    assert_tight(bound)


@pytest.mark.parametrize("seed", range(10))
def test_two_moments_of_two_classes_match_the_closed_form(seed):
    rng = np.random.default_rng(seed)
    means, deviations = rng.normal(size=2) * 10.0 ** rng.integers(4), 10 ** rng.uniform(-2, 2, 2)
    priors = rng.dirichlet([1, 1])
    exact = ct.worst_case_bayes_error(ct.ClassMoments(means, deviations**2, priors=priors))
    bound = worst_case_bayes_error(
        list(map(normal, (2, 2), means, deviations, strict=True)), priors=priors
    )
    assert exact.lower <= bound.upper == pytest.approx(exact.upper, rel=1e-8)
    assert_tight(bound)


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_a_linear_program(seed):
    rng = np.random.default_rng(seed)
    count = 2 + seed % 3
    laws = [finite_law(rng) for _ in range(count)]
    laws = [(x * rng.uniform(0.5, 1) + rng.normal(), w) for x, w in laws]
    orders, priors = rng.integers(2, 7, count), rng.dirichlet(np.full(count, 5))
    supports = [(x.min() - rng.uniform(0, 1), x.max() + rng.uniform(0, 1)) for x, _ in laws]
    sequences = [
        MomentSequence(exact_moments(*law, order), support=support)
        for law, order, support in zip(laws, orders, supports, strict=True)
    ]
    bound = worst_case_bayes_error(sequences, priors=priors)
    assert_tight(bound)
    atoms = np.union1d(np.linspace(np.min(supports), np.max(supports), 200), supports)
    coarse = grid.worst_bayes_error(laws, orders, priors, atoms, supports)
    assert coarse - 1e-7 <= bound.upper <= coarse + 2e-3
    atoms = np.union1d(atoms[::4], np.concatenate([each.points for each in bound.witness]))
    fine = grid.worst_bayes_error(laws, orders, priors, atoms, supports)
    assert bound.upper == pytest.approx(fine, abs=1e-6)


def test_eight_classes(rng):
    means, deviations = rng.normal(size=8) * 3, rng.uniform(0.3, 1.5, 8)
    values = []
    for order in 2, 4, 6:
        bound = worst_case_bayes_error(
            list(map(normal, [order] * 8, means, deviations, strict=True))
        )
        assert_tight(bound)
        values.append(bound.upper)
    x = np.linspace(-20, 20, 8001)[:, None]
    densities = np.exp(-(((x - means) / deviations) ** 2) / 2) / deviations / np.sqrt(2 * np.pi)
    assert values[0] > values[1] > values[2] > 1 - densities.max(axis=1).mean() * 40 / 8


@pytest.mark.parametrize("gap", [1, 3, 100])
def test_order_twelve_on_narrow_variables_far_from_zero(gap):
    expected = worst_case_bayes_error([normal(12, 0), normal(12, gap)]).upper
    tenth = Fraction(1, 10)
    central = [normal(12, 10, 0.1), normal(12, 10 + gap / 10, 0.1)]
    exact = [normal_moments(12, 10, tenth), normal_moments(12, 10 + gap * tenth, tenth)]
    for sequences in central, exact:
        bound = worst_case_bayes_error(sequences)
        assert bound.upper == pytest.approx(expected, rel=1e-7, abs=0)
        assert_tight(bound)


@pytest.mark.parametrize("kind", [Fraction, float])
def test_classes_with_one_law_share_only_their_atoms(kind):
    first, second = only([0.1, 0.7, 2], [1, 1, 2], kind), only([0.7, 3], [1, 4], kind)
    for others, value in [
        ([second], 0.1),
        ([only([5], [1])], 0),
        ([MomentSequence([1, 0, 1], center=5, support=(2, None))], 0.05),
        ([second, first], 0.4),
    ]:
        bound = worst_case_bayes_error([first, *others])
        assert value <= bound.upper <= value + (1e-8 if kind is Fraction else 1e-5)
        assert bound.lower == pytest.approx(value, abs=1e-8) and bound.verify()


def test_supports_that_part_touch_or_barely_meet():
    below = MomentSequence([1, -1, 2], support=(None, 0))
    for start, value in (0.5, 0), (0, 0.25), (-1e-9, 0.25):
        bound = worst_case_bayes_error([below, MomentSequence([1, 1, 2], support=(start, None))])
        assert bound.upper == pytest.approx(value, rel=1e-7, abs=0)
        assert_tight(bound)


def test_priors_go_by_label_and_may_be_zero():
    classes = {"b": normal(4, 1), "a": normal(4, 0), "none": normal(4, 0.5)}
    bound = worst_case_bayes_error(classes, priors={"a": 0.7, "b": 0.3, "none": 0})
    pair = worst_case_bayes_error([classes["a"], classes["b"]], priors=[0.7, 0.3])
    assert bound.labels == ("b", "a", "none") and bound.upper == pytest.approx(pair.upper)
    assert_tight(bound)
    assert worst_case_bayes_error(classes, priors=[1, 0, 0]).upper == 0


def test_the_rule_keeps_its_guarantee_on_any_law_with_the_moments(rng):
    laws = [
        (x + shift, w) for (x, w), shift in zip(map(finite_law, [rng] * 3), (0, 3, 5), strict=True)
    ]
    sequences = [MomentSequence(exact_moments(x, w, 5), support=(x.min(), None)) for x, w in laws]
    bound = worst_case_bayes_error(sequences)
    for index, (law, worst) in enumerate(zip(laws, bound.witness, strict=True)):
        errors = [
            w @ (1 - bound.rule.predict_proba(x)[:, index])
            for x, w in (law, (worst.points, worst.weights))
        ]
        assert errors[0] < errors[1] == pytest.approx(bound.per_class[index], abs=1e-6)


def test_verify_checks_every_set_of_classes():
    """Three risks of a half pass pair by pair, and would claim 1/2 where the truth is 2/3."""
    bound = worst_case_bayes_error([normal(2, 0)] * 3)
    forged = dataclasses.replace(bound, upper=0.5, per_class=np.full(3, 0.5))
    vars(forged)["certificate"] = (ct.univariate.Polynomial([0.5]),) * 3
    with pytest.raises(ct.ProofError, match="classes 0, 1, 2 sum to less than 2"):
        forged.verify()


def test_bad_input_is_named():
    for function in worst_case_bayes_error, best_case_bayes_error:
        with pytest.raises(ct.InputError, match="two or more classes"):
            function([normal(2, 0)])
        with pytest.raises(ct.MomentError, match=r"class 'b'.*variance is negative"):
            function({"a": [1, 0, 1], "b": [1, 2, 1]})
    with pytest.raises(ct.InputError, match=r"reach 1e\+308.*rescale"):
        worst_case_bayes_error([normal(2, 0), normal(2, 1e308)])
    with pytest.raises(ct.InputError, match="up to 10 classes; got 11"):
        worst_case_bayes_error([normal(2, 0)] * 11)


@pytest.mark.parametrize("order", [1, 2, 3, 4, 7, 12])
@pytest.mark.parametrize("support", [None, (-6, None), (-6, 6)])
def test_classes_with_a_choice_can_avoid_each_other(order, support):
    classes = [normal(order, 0, support=support)] * 20 + [only([-1, 0, 1], [1, 1, 1])]
    best = best_case_bayes_error(classes)
    points = np.concatenate([each.points for each in best.witness])
    assert float(best) == 0 and len(set(points)) == len(points) and best.verify()


@pytest.mark.parametrize("kind", [Fraction, float])
def test_classes_without_a_choice_overlap_where_they_must(kind):
    coin = only([0, 1], [1, 1], kind, order=2, support=(0, 1))
    classes = [coin, only([0.1, 1, 2], [1, 1, 2], kind), only([0.1, 1], [9, 1], kind), normal(4, 1)]
    best = best_case_bayes_error(classes, priors=[0.4, 0.3, 0.2, 0.1])
    assert best.value == pytest.approx(0.3 / 4 + (0.3 / 4 + 0.2 / 10), rel=1e-9) and best.verify()
    with pytest.raises(ct.ProofError, match="the witness attains"):
        dataclasses.replace(best, value=0.1).verify()


def test_verify_refuses_an_overlap_that_could_be_avoided():
    best = best_case_bayes_error([[1, 0, 1], [1, 0, 1]])
    coin, root = ct.univariate.representing_measure([1, 0, 1]), ct.univariate.Polynomial([-1, 0, 1])
    forged = dataclasses.replace(best, value=0.5, witness=(coin, coin), certificate=(root, root))
    with pytest.raises(ct.ProofError, match="the certificate proves 0"):
        forged.verify()


def test_verify_refuses_an_atom_that_slips_off_a_shared_one():
    best = best_case_bayes_error([[1, 0, 1, 0, 1]] * 2)
    coin = best.witness[0]
    moved = ct.univariate.Measure(coin.points + 1e-11, coin.weights)
    with pytest.raises(ct.ProofError, match="not a root"):
        dataclasses.replace(best, value=0.0, witness=(coin, moved)).verify()


@pytest.mark.parametrize("center", [0.1, 0.2, 0.7, 10.1, 100.1])
def test_rounded_centers_do_not_part_shared_atoms(center):
    for moments, step in ([1, 0, 1, 0, 1], 2), ([1, 0, 0.01, 0, 0.0001], 0.2):
        coins = [MomentSequence(moments, center=round(center + each, 1)) for each in (0, step)]
        for result in worst_case_bayes_error(coins), best_case_bayes_error(coins):
            assert float(result) == pytest.approx(0.25, abs=1e-6) and result.verify()


def test_means_alone_can_part_in_any_units():
    assert best_case_bayes_error([[1, 1e30], [1, 1e30]]).verify()


@pytest.mark.parametrize("order", [7, 10])  # the first class has a choice, and then none
@pytest.mark.parametrize("width", [1e-4, 1e-9])
def test_tight_clusters_keep_a_narrow_bracket(width, order):
    first = only([*width * np.arange(4), 1], [1] * 5, order=order)
    second = only([*width * np.array([-1, 0.5, 1.5, 2.5, 4]), 1.5, 2], [1] * 7, order=10)
    assert_tight(worst_case_bayes_error([first, second]), 1e-5)
