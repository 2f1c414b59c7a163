from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import scipy.special

import cantelli as ct
from cantelli.model import hankel
from cantelli.model.polynomial import power_sums
from cantelli.univariate import MomentSequence, broken_condition, has_measure, representing_measure
from tests.problems import exact_moments, finite_law, normal_moments

IMPOSSIBLE = [
    ((1, 0, 0, 1), "range condition.*m3"),
    ((1, 0, 0, 0, 1), "rank condition.*m4"),
    ((1, 1, 1, 1, 2), "rank condition.*m4"),
    ((1, 0, 1, 0, 1, 0, 2), "rank condition.*m6"),
    ((1, 0, 1, 0, 1, 1), "range condition.*m5"),
    ((1, 0, 1, 0, 1, 1, 9), "not positive semidefinite.*m5"),
    ((1, 2, 3), "variance is negative"),
    ((1, 0, 2, 0, 3), "not positive semidefinite: m4 is too small"),
    ((-1,), "total mass is negative"),
    ((0, 1), "range condition"),
]


@pytest.mark.parametrize("kind", [int, float, Fraction, Decimal, np.float32, np.int64])
@pytest.mark.parametrize(("moments", "condition"), IMPOSSIBLE)
def test_a_failure_names_its_condition(moments, condition, kind):
    moments = list(map(kind, moments))
    assert has_measure(moments) is False
    with pytest.raises(ct.MomentError, match=condition):
        representing_measure(moments)


@pytest.mark.parametrize(
    ("moments", "points", "weights"),
    [
        ((1, 0, 1, 0, 1), [-1, 1], [0.5, 0.5]),
        ((1, 0, 1, 0, 1, 0), [-1, 1], [0.5, 0.5]),
        ((1.0, 3.0, 9.0, 27.0), [3], [1]),
        ((4, 2, 2, 2, 2), [0, 1], [2, 2]),
        ((0, 0, 0), [], []),
        ((2,), [0], [2]),
    ],
)
def test_singular_moments_give_their_one_measure(moments, points, weights):
    assert has_measure(moments) is True and broken_condition(moments) is None
    measure = representing_measure(moments)
    assert measure.points.tolist() == points
    assert measure.weights == pytest.approx(weights, rel=1e-14)


def rank(rows):
    rows, found = [[Fraction(each) for each in row] for row in rows], 0
    while rows := [row for row in rows if any(row)]:
        pivot, found = rows.pop(), found + 1
        at = next(i for i, each in enumerate(pivot) if each)
        rows = [
            [a - b * row[at] / pivot[at] for a, b in zip(row, pivot, strict=True)] for row in rows
        ]
    return found


def curto_fialkow(moments):
    """The theorem as it is stated. Small whole numbers leave eigenvalues in no doubt."""
    k = (len(moments) - 1) // 2
    columns = [moments[j : j + k + 1] for j in range(len(moments) - k)]
    hankel = columns[: k + 1]
    if np.linalg.eigvalsh(hankel)[0] < -1e-9:
        return False
    if len(columns) > k + 1:
        return rank(columns) == rank(hankel)
    return rank(hankel) == next((r for r in range(k + 1) if rank(hankel[: r + 1]) == r), k + 1)


def test_agrees_with_the_theorem_on_and_beside_singular_sequences(rng):
    verdicts = []
    for _ in range(600):
        order, size = rng.integers(1, 8), rng.integers(1, 4)
        points, weights = rng.integers(-2, 3, size), rng.integers(1, 4, size)
        moments = [int(weights @ points**j) for j in range(order + 1)]
        moments[rng.integers(1, order + 1)] += int(rng.integers(-1, 2))
        verdicts.append(has_measure(moments))
        assert verdicts[-1] == curto_fialkow(moments), moments
        assert verdicts[-1] == has_measure(np.array(moments, float)), moments
    assert 200 < sum(verdicts) < 500


def test_exact_numbers_are_decided_exactly():
    tiny = Fraction(1, 10**40)
    assert has_measure([1, 0, 1, 0, 1 + tiny]) and not has_measure([1, 0, 1, 0, 1 - tiny])
    assert has_measure([1.0, 0.0, 1.0, 0.0, 1 - 2e-16])


@pytest.mark.parametrize(
    ("moments", "support", "exists"),
    [
        ((1, 1, 2), (0, None), True),
        ((1, -1, 2), (0, None), False),
        ((1, -1, 2), (None, 0), True),
        ((1, 0, 1), (0, None), False),  # the mass that carries the variance must leave
        ((1, 1, 2, 4), (0, None), True),
        ((1, 1, 2, 3), (0, None), False),
        ((1, 1, 2, 4, 9), (0, None), False),
        ((2, 1, 1, 1, 1), (0, 1), True),
        ((2, 1, 1.01), (0, 1), False),
        ((1, 2), (0, 1), False),
    ],
)
def test_supports(moments, support, exists):
    assert has_measure(moments)
    assert has_measure(moments, support=support) == exists
    assert exists or "localising matrix" in broken_condition(moments, support=support)


@pytest.mark.parametrize("order", range(1, 13))
@pytest.mark.parametrize("size", [2, 5, 40])
def test_a_measure_has_the_moments_on_the_fewest_points_in_the_support(rng, order, size):
    points, weights = finite_law(rng, size)
    moments = exact_moments(points, weights, order)
    for support in (-np.inf, np.inf), (points.min(), np.inf), (points.min(), points.max()):
        measure = representing_measure(moments, support=support)
        powers = np.vander(measure.points, order + 1, True)
        miss = measure.weights @ powers - np.array(moments, float)
        assert (np.abs(miss) <= 1e-11 * (measure.weights @ np.abs(powers))).all()
        assert len(measure.points) == min(size, order // 2 + 1)
        assert support[0] <= measure.points.min() and measure.points.max() <= support[1]


def test_odd_orders_give_the_gauss_rule():
    nodes, weights = scipy.special.roots_hermitenorm(20)
    measure = representing_measure(normal_moments(39))
    assert measure.points == pytest.approx(nodes, rel=1e-13)
    assert measure.weights == pytest.approx(weights / weights.sum(), rel=1e-11, abs=0)


@pytest.mark.parametrize("function", [has_measure, representing_measure, MomentSequence])
def test_rounded_raw_moments_that_lost_the_answer_are_refused(function):
    raw = [float(each) for each in normal_moments(12, 10, Fraction(1, 10))]
    with pytest.raises(ct.MomentError, match=r"lost the answer.*center=mean.*Fractions"):
        function(raw)


def test_a_variance_that_rounding_has_erased_is_refused():
    with pytest.raises(ct.MomentError, match="lost the answer"):
        MomentSequence([1, 1e9, 1e18 + 1])
    assert MomentSequence([1, 10**9, 10**18 + 1]).deviation == 1


def test_single_precision_counts_as_coarser():
    raw = normal_moments(4, 3.0, 0.5)
    assert MomentSequence(raw).deviation == 0.5
    with pytest.raises(ct.MomentError, match="lost the answer"):
        MomentSequence(np.array(raw, np.float32))


@pytest.mark.parametrize(
    ("moments", "options", "message"),
    [
        ([0.5, 1.25], {}, "starting with m0 = 1"),
        ([1], {}, "starting with m0 = 1"),
        ([], {}, "list of numbers"),
        (3, {}, "list of numbers"),
        ("101", {}, "list of numbers"),
        (np.ones((3, 1)), {}, "list of numbers"),
        ([1, "0", 1], {}, "moment m1"),
        ([1, 0, np.nan], {}, "moment m2"),
        ([1, 0, 1], {"center": np.inf}, "center"),
        ([1, 0, 1], {"support": (1, -1)}, "from low to high"),
        ([1, 0, 1], {"support": 0}, "pair"),
        ([1, 0, 1], {"support": (0, None)}, "no distribution.*end at 0"),
        ([1, 0, 10**700], {}, "range of floating point"),
        ([1, 0, 1e-320], {}, "range of floating point"),
        ([1, 0, 1e300, 0], {}, "range of floating point"),
        ([1] * 1000, {}, "up to order 100"),
    ],
)
def test_bad_input_is_named(moments, options, message):
    with pytest.raises(ct.InputError, match=message):
        MomentSequence(moments, **options)


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("draw", ["normal", "standard_cauchy", "poisson"])
def test_samples_give_their_own_moments(rng, draw, offset):
    samples = getattr(rng, draw)(size=100) + offset
    ours = MomentSequence.from_samples(samples, 12)
    exact = MomentSequence(exact_moments(samples, np.ones(100), 12))
    for threshold in np.quantile(samples, [0.3, 0.9, 1]):
        bound = ct.univariate.worst_case_tail(ours, threshold)
        assert bound.upper == pytest.approx(ct.univariate.worst_case_tail(exact, threshold).upper)
        assert bound.upper >= np.mean(samples >= threshold) * (1 - 1e-9) and bound.verify()


def test_samples_in_several_blocks(rng):
    samples = rng.normal(size=70_000)
    moments = MomentSequence.from_samples(samples, 4).moments
    assert float(moments[4]) == pytest.approx(np.mean((samples - samples.mean()) ** 4), rel=1e-13)


def test_too_many_digits_are_refused_from_the_first_samples(rng, monkeypatch):
    summed = []
    monkeypatch.setattr(hankel, "_MOST_WORK", 10**9)
    monkeypatch.setattr(
        "cantelli.model.sequence.power_sums", lambda *a: summed.append(len(a[0])) or power_sums(*a)
    )
    with pytest.raises(ct.InputError, match=r"too many digits.*order 100"):
        MomentSequence.from_samples(rng.normal(size=40_000), 100)
    assert summed == [200]
    assert MomentSequence.from_samples([1, 2, 3], 100).fixing


def test_bad_samples_are_named():
    with pytest.raises(ct.InputError, match=r"-1\.0, outside the support"):
        MomentSequence.from_samples([-1, 2, 3], 2, support=(0, None))
    with pytest.raises(ct.InputError, match="no samples"):
        MomentSequence.from_samples([], 2)
    with pytest.raises(ct.InputError, match="order"):
        MomentSequence.from_samples([1, 2], 0)
    with pytest.raises(ct.MomentError, match="6 moments of 3 samples"):
        ct.univariate.worst_case_tail(MomentSequence.from_samples([1, 2, 4], 6), 5)


@pytest.mark.parametrize(
    ("points", "weights", "order", "support"),
    [
        ([0, 1e-9, 3e-9, 3, 3 + 1e-9], [1, 2, 3, 1, 2], 9, (0, None)),
        ([0, 1e-8, 1.1e-8, 2 - 1e-8, 2], [1, 2, 3, 1, 2], 8, (0, 2)),
        ([-0.7, -0.7 + 1e-9, 1.4, 1.4 + 1e-5], [6e-10, 5e-10, 1, 3e-6], 8, None),
    ],
)
def test_atoms_in_a_cluster_keep_their_own_weights(points, weights, order, support):
    sequence = MomentSequence(exact_moments(points, weights, order), support=support)
    measure = representing_measure(sequence)
    measure.check(sequence)
    np.testing.assert_allclose(measure.weights, np.divide(weights, sum(weights)), rtol=1e-10)
