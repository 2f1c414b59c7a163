import dataclasses
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import cantelli as ct
from cantelli.univariate import (
    Measure,
    MomentSequence,
    Polynomial,
    UniformMixture,
    largest_mass,
    worst_case_tail,
)
from tests.oracles import grid
from tests.problems import exact_moments, finite_law, normal_moments

SHAPES = ["symmetric", "unimodal", "symmetric-unimodal"]


def assert_tight(bound):
    assert 0 <= bound.upper - bound.lower <= 1e-8 * bound.upper
    assert bound.verify()


def supports(points):
    low, high = points.min() - 0.3, points.max() + 0.1
    return [(-np.inf, np.inf), (low, np.inf), (-np.inf, high), (low, high)]


@pytest.mark.parametrize("kind", range(4), ids=["line", "above", "below", "interval"])
@pytest.mark.parametrize("order", range(1, 9))
def test_agrees_with_a_linear_program(order, kind):
    rng = np.random.default_rng([order, kind])
    law = finite_law(rng)
    low, high = support = supports(law[0])[kind]
    sequence = MomentSequence(np.array(exact_moments(*law, order), float), support=support)
    threshold = rng.uniform(-1, 2.5)
    # Far atoms stand in for the mass that escapes to infinity.
    far = np.geomspace(6, 10 ** (1 + 7 / order), 40)
    atoms = np.concatenate([np.linspace(-6, 6, 601), far, -far, law[0], [threshold]])
    atoms = np.unique(atoms.clip(low, high))
    for function, event in (
        (worst_case_tail, atoms >= threshold),
        (largest_mass, atoms == threshold),
    ):
        bound = function(sequence, threshold)
        assert_tight(bound)
        atoms_and_witness = np.union1d(atoms, bound.witness.points[abs(bound.witness.points) < 6])
        coarse = grid.heaviest(law, order, atoms, event)
        assert coarse - 1e-6 <= bound.upper <= coarse + 1e-2
        if kind == 3:  # given our atoms too, the program reaches our value and no more
            event = np.isin(atoms_and_witness, atoms[event]) | (
                (atoms_and_witness > threshold) & (function is worst_case_tail)
            )
            fine = grid.heaviest(law, order, atoms_and_witness, event)
            assert bound.upper == pytest.approx(fine, abs=1e-7)


@pytest.mark.parametrize(
    ("moments", "support", "threshold", "value"),
    [
        ((1, 0, 1), None, 2, 1 / 5),  # Cantelli
        ((1, 0, 1, 7), None, 2, 1 / 5),  # a last odd moment adds nothing
        ((1, 0, 1), None, 0, 1),
        ((1, 0, 1), None, -3, 1),
        ((1, 5), None, 100, 1),
        ((1, 1), (0, None), 4, 1 / 4),  # Markov
        ((1, 1, 9), (0, None), 4, 1 / 4),  # the spare variance escapes
        ((1, 1, 9), (0, None), 0, 1),
        ((1, 0.5, 0.3), (0, 1), 1, 1 / 6),
        ((1, 0.5, 0.3), (0, 1), 1.01, 0),
        ((1, 0, 1, 0, 3), None, 1, 1 / 2),  # the threshold is a Gauss node
        ((1, 0, 1, 0, 3), None, 0, 5 / 6),
        ((1, 0, 1, 0, 3), None, 1e6, 2 / (1e24 + 3)),
        ((1, 0, 1, 0, 1), None, 1, 1 / 2),  # only one law has these
        ((1, 0, 1, 0, 1), None, 1 + 1e-15, 0),
        ((1, 0, 1, 0, 1), None, -1, 1),
        ((1, 3, 9), None, 3, 1),
        ((1, 3, 9), None, 3.5, 0),
        ((1, Fraction(1, 3), Fraction(1, 3)), (0, 1), 0.2, 1 / 3),
    ],
)
def test_known_values(moments, support, threshold, value):
    bound = worst_case_tail(MomentSequence(moments, support=support), threshold)
    assert bound.upper == pytest.approx(value, rel=1e-12, abs=0)
    assert_tight(bound)


def test_the_largest_mass_is_the_christoffel_function():
    moments = normal_moments(6, 1)
    hankel, powers = [moments[j : j + 4] for j in range(4)], 0.7 ** np.arange(4)
    assert largest_mass(moments, 0.7).upper == pytest.approx(
        1 / (powers @ np.linalg.solve(hankel, powers))
    )


@pytest.mark.parametrize("order", range(2, 13))
@pytest.mark.parametrize("k", [-2, 0, 1.3, 4, 50])
def test_a_narrow_variable_far_from_zero(order, k):
    tenth = Fraction(1, 10)
    expected = worst_case_tail(normal_moments(order), k).upper
    central = MomentSequence(normal_moments(order, 0.0, 0.1), center=10)
    for sequence in central, MomentSequence(normal_moments(order, 10, tenth)):
        bound = worst_case_tail(sequence, 10 + Fraction(k) * tenth)
        assert bound.upper == pytest.approx(expected, rel=1e-10, abs=0)
        assert_tight(bound)
    try:
        raw = MomentSequence([float(each) for each in normal_moments(order, 10, tenth)])
    except ct.MomentError:
        assert order >= 6
    else:
        assert worst_case_tail(raw, 10 + k / 10).upper == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("seed", range(30))
def test_more_moments_and_less_support_never_raise_it_nor_go_below_the_law(seed):
    """Few atoms, clusters and atoms on the ends make these singular, or nearly so."""
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 9)
    points = rng.integers(-2, 3, size) + rng.normal(size=size) * 10.0 ** rng.integers(-9, 0)
    weights, threshold = rng.dirichlet(np.ones(size)), rng.choice(points)
    moments, last = exact_moments(points, weights, 12), 1.0
    for order in range(1, 13):
        bound = worst_case_tail(moments[: order + 1], threshold)
        inside = MomentSequence(moments[: order + 1], support=(points.min(), points.max()))
        confined = worst_case_tail(inside, threshold)
        actual = weights[points >= threshold].sum()
        assert actual - 1e-10 <= confined.upper <= bound.upper + 1e-10 <= last + 2e-10
        assert bound.verify() and confined.verify()
        assert points.min() <= confined.witness.points.min()
        assert confined.witness.points.max() <= points.max()
        last = bound.upper


def test_rounding_never_moves_an_atom_off_the_threshold(rng):
    for _ in range(50):
        points, weights = np.sort(rng.normal(size=3)) + np.arange(3), rng.dirichlet([3, 3, 3])
        bound = worst_case_tail(np.array(exact_moments(points, weights, 8), float), points[1])
        assert bound.upper == pytest.approx(weights[1:].sum(), abs=1e-7)
        assert bound.lower == pytest.approx(bound.upper, abs=1e-7) and bound.verify()


def test_a_cluster_that_rounding_hides_is_still_covered():
    points = np.repeat([-1, 1], 2) + np.tile([-1, 1], 2) * 2.0**-30
    moments = np.array(exact_moments(points, np.ones(4), 4), float)
    assert moments.tolist() == [1, 0, 1, 0, 1]
    assert worst_case_tail(moments, points[-1]).upper >= 0.25


def test_high_orders():
    bound = worst_case_tail(normal_moments(30), 5)
    assert 2.87e-7 < bound.upper < worst_case_tail(normal_moments(28), 5).upper
    assert_tight(bound)


def uniform_laws(mode, ends, threshold):
    """The moments and tails of the uniform laws from a mode to each end."""
    moments = [ends**0, (mode + ends) / 2, (mode**2 + mode * ends + ends**2) / 3]
    low, high = np.minimum(mode, ends), np.maximum(mode, ends)
    return np.array(moments), ((high - threshold + 1e-12) / (high - low + 1e-12)).clip(0, 1)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("k", [0.4, 1.0, 1.2, 1.5, 3.0])
def test_shapes_agree_with_a_linear_program_over_their_extreme_laws(shape, k):
    ends = np.union1d(np.linspace(-8, 8, 321), [k, -k, 0])
    if shape == "symmetric":
        families = [(np.array([ends**0, 0 * ends, ends**2]), (np.abs(ends) >= k) / 2)]
    elif shape == "symmetric-unimodal":
        families = [uniform_laws(-ends, ends, k)]
    else:
        modes = [*np.linspace(-1.7, 1.7, 18), k, -1 / k]
        families = [uniform_laws(m, np.append(ends, m), k) for m in modes if abs(m) <= 1.7]
    best = max(grid.maximum(tails, A_eq=moments, b_eq=[1, 0, 1]) for moments, tails in families)

    bound = worst_case_tail(MomentSequence([1, 0, 0.25], center=7), 7 + k / 2, shape=shape)
    assert best - 1e-8 <= bound.upper <= best + 2e-4
    assert_tight(bound)


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_at_the_mean_and_without_variance(shape):
    for moments, threshold, value in ((1, 0, 1), 0, 1), ((1, 0, 1), -2, 1), ((1, 0, 0), 1, 0):
        bound = worst_case_tail(moments, threshold, shape=shape)
        assert bound.upper == value
        assert_tight(bound)


def test_bad_input_is_named():
    with pytest.raises(ct.InputError, match="'symmetric', 'unimodal'"):
        worst_case_tail([1, 0, 1], 2, shape="normal")
    for sequence in MomentSequence([1, 0, 1, 0, 3]), MomentSequence([1, 1, 2], support=(0, None)):
        with pytest.raises(ct.InputError, match="a shape goes with"):
            worst_case_tail(sequence, 2, shape="unimodal")
    with pytest.raises(ct.InputError, match="threshold"):
        worst_case_tail([1, 0, 1], np.nan)
    with pytest.raises(ct.InputError, match="no limit"):
        worst_case_tail([1, 0, 1], 2).limit()


def forged(bound, **parts):
    copy = dataclasses.replace(bound, upper=parts.pop("upper", bound.upper))
    vars(copy).update(parts)
    return copy


@pytest.mark.parametrize("shape", [None, *SHAPES])
@pytest.mark.parametrize("k", [0.5, 2])
def test_verify_refuses_a_lower_value(shape, k):
    bound, less = worst_case_tail([1, 0, 1], k, shape=shape), 1 - 1e-7
    with pytest.raises(ct.ProofError, match="certificate proves"):
        forged(bound, upper=bound.upper * less).verify()
    with pytest.raises(ct.ProofError, match="below"):
        forged(bound, upper=bound.upper * less, certificate=bound.certificate * less).verify()


def test_verify_refuses_false_proofs():
    bound = worst_case_tail(MomentSequence([1, 0, 1, 0, 3], center=1000, support=(997, None)), 1002)
    f, points, weights = bound.certificate, bound.witness.points, bound.witness.weights
    # This has mean 0, and is positive on the tail.
    dip = Polynomial([-1, 0, 1]).substituted(-1000) * 1e-8
    for parts, message in [
        ({"certificate": f + dip}, "negative somewhere"),
        ({"certificate": f * f}, "degree 8"),
        ({"witness": Measure(points + 1e-7, weights)}, "moment m1"),
        ({"witness": Measure(points - 3, weights)}, "outside the support"),
        ({"witness": Measure(points, -weights)}, "negative weight"),
        ({"witness": Measure(np.array([999.0, 1001]), np.full(2, 0.5))}, "moment m4"),
    ]:
        with pytest.raises(ct.ProofError, match=message):
            forged(bound, **parts).verify()


def test_verify_holds_a_witness_to_its_shape():
    lopsided = worst_case_tail([1, 0, 1], 2, shape="unimodal").witness
    assert isinstance(lopsided, UniformMixture)
    atoms = worst_case_tail([1, 0, 1], 2, shape="symmetric").witness
    for shape, witness in ("symmetric-unimodal", lopsided), ("unimodal", atoms):
        with pytest.raises(ct.ProofError, match="witness is not"):
            forged(worst_case_tail([1, 0, 1], 2, shape=shape), witness=witness).verify()


def test_rounded_centers_and_ends_do_not_hide_an_atom():
    for tenths in range(1, 300):
        center = tenths / 10
        coin = MomentSequence([1, 0, 1, 0, 1], center=center)
        ends = MomentSequence(
            [1, 0, 0.01], center=center, support=((tenths - 1) / 10, (tenths + 1) / 10)
        )
        for sequence, threshold in (coin, (tenths + 10) / 10), (ends, (tenths + 1) / 10):
            bound = worst_case_tail(sequence, threshold)
            assert bound.lower == pytest.approx(0.5) == bound.upper and bound.verify()


@pytest.mark.parametrize("top", [Fraction(1, 3), Decimal("0.3"), 2**60 + 1])
def test_exact_samples_stay_exact(top):
    sequence = MomentSequence.from_samples([top - 1, top] * 9, 4, support=(None, top))
    assert worst_case_tail(sequence, top).upper == 0.5


@pytest.mark.parametrize("shape", ["symmetric", "symmetric-unimodal"])
def test_a_threshold_on_a_rounded_mean_is_on_the_mean(shape):
    sampled = MomentSequence.from_samples([0.1, 0.2, 0.2, 0.2, 0.3] * 20, 2)
    for sequence, threshold in (sampled, 0.2), (sampled, sampled.mean), ([1, 0.1 + 0.7, 1.64], 0.8):
        bound = worst_case_tail(sequence, threshold, shape=shape)
        assert bound.upper == 1
        assert_tight(bound)


@pytest.mark.parametrize("threshold", [1e-320, Fraction(1, 10**400)])
def test_a_unimodal_tail_that_starts_a_hair_above_the_mean(threshold):
    bound = worst_case_tail([1, 0, 1], threshold, shape="unimodal")
    assert bound.lower == bound.upper == 1 and bound.verify()
