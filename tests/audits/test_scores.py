import json

import numpy as np
import pytest
from scipy import stats

import cantelli as ct
from cantelli.univariate import MomentSequence, worst_case_tail
from cantelli.univariate.batch import most_tails
from tests.audits.test_audit import numbers

SHAPES = ["unimodal", "symmetric", "symmetric-unimodal"]


@pytest.fixture
def scored(rng):
    y = np.repeat(["no", "yes"], [900, 600])
    return rng.gamma(9, 1 / 3, 1500) + 6 * (y == "yes"), y


def model(scores, y, **options):
    return ct.audit_scores(scores, y, **{"positive": "yes", "threshold": 6.3, **options})["model"]


@pytest.mark.parametrize(
    "options", [{"order": n} for n in (2, 4, 6)] + [{"shape": s} for s in SHAPES]
)
def test_estimates_are_the_exact_bounds_of_the_sample_moments(scored, options):
    scores, y = scored
    figures = model(scores, y, **options)
    for each, sign in zip(figures.per_class, (1, -1), strict=True):
        own = sign * scores[y == each.label]
        sequence = MomentSequence.from_samples(own, options.get("order", 2))
        exact = worst_case_tail(sequence, sign * 6.3, shape=options.get("shape")).upper
        assert each.worst_case.estimate == pytest.approx(exact, rel=1e-6)
        assert each.held_out.estimate == np.mean(own > sign * 6.3)
        assert each.gaussian == pytest.approx(stats.norm.sf(sign * 6.3, own.mean(), own.std()))
        assert max(each.held_out.limit, exact) <= each.worst_case.limit
    assert str(*options.values()) in f"2 {figures.worst_case.assumes}"


@pytest.mark.parametrize("order", [4, 6])
def test_shared_certificates_are_never_low_and_seldom_far_off(order, rng):
    values, moves = rng.standard_t(5, 60), rng.uniform(0, 0.1, 100)
    moments = rng.dirichlet(np.ones(60), 100) @ values[:, None] ** np.arange(1, order + 1)
    exact = [
        worst_case_tail([1, *m], 3 - move).upper for m, move in zip(moments, moves, strict=True)
    ]
    ratios = most_tails(moments, 3.0, moves) / exact
    assert ratios.min() >= 1 - 1e-9 and np.median(ratios) < 1.1


def test_more_moments_lower_the_limit(scored):
    two, four, six = (model(*scored, order=order).worst_case.limit for order in (2, 4, 6))
    assert six < four < two


def test_a_fixed_model_gets_the_plain_clopper_pearson_limit(scored):
    held_out = model(*scored, threshold=4.0).held_out
    errors = round(held_out.estimate * 1500)
    assert held_out.limit == pytest.approx(stats.beta.ppf(0.95, errors + 1, 1500 - errors))


@pytest.mark.parametrize(("scale", "offset"), [(1e-90, 0), (1e90, 0), (1, 1e8)])
def test_units_change_nothing(scored, scale, offset):
    scores, y = scored
    plain, moved = (
        ct.audit_scores(scores * a + b, y, positive="yes", threshold=6.3 * a + b, order=6).to_dict()
        for a, b in ((1, 0), (scale, offset))
    )
    del plain["cut"], moved["cut"]
    np.testing.assert_allclose(numbers(moved), numbers(plain), rtol=1e-4)


def test_the_positive_class_may_sort_first(scored):
    scores, y = scored
    mirrored = model(-scores, y, positive="no", threshold=-6.3, order=4)
    assert mirrored == model(scores, y, order=4)


@pytest.mark.parametrize("order", [2, 4, 6])
@pytest.mark.parametrize("flipped", [0, 7])
def test_scores_that_are_only_zeros_and_ones(order, flipped):
    y = np.repeat(["no", "yes"], 100)
    scores = (y == "yes") ^ (np.arange(200) < flipped)
    first = model(scores, y, threshold=0.5, order=order).per_class[0]
    assert first.held_out.estimate == flipped / 100 <= first.worst_case.estimate
    assert first.held_out.limit <= first.worst_case.limit < 0.5
    if order > 2:  # these moments leave no other distribution
        assert first.worst_case.estimate == pytest.approx(flipped / 100, abs=2e-3)


def test_a_score_on_the_threshold_is_negative():
    y = np.repeat(["no", "yes"], 10)
    assert [c.held_out.estimate for c in model(np.full(20, 6.3), y).per_class] == [0, 1]


def test_a_false_shape_is_refused_or_gives_way_to_the_counted_error():
    def tenth_wrong(rows):
        y = np.repeat(["no", "yes"], rows)
        scores = 1.0 * ((y == "yes") | (np.arange(2 * rows) < rows // 10))
        return model(scores, y, threshold=0.99, shape="symmetric-unimodal")

    assert tenth_wrong(20).per_class[0].worst_case.estimate == 0.1
    with pytest.raises(ct.InputError, match="class 'no' are not symmetric-unimodal"):
        tenth_wrong(1000)


def test_a_bad_threshold_shows_that_a_better_rule_exists(scored):
    good, bad = (ct.audit_scores(*scored, positive="yes", threshold=t) for t in (6.3, 3.0))
    assert (good.verdict, bad.verdict) == ("inconclusive", "a better rule exists")
    assert "inconclusive" in str(good) and "optimal" not in str(good)
    assert json.loads(json.dumps(bad.to_dict()))["cut"] == {
        "positive": "yes",
        "threshold": 3.0,
        "order": 2,
        "shape": None,
    }


def test_scores_the_wrong_way_round_are_pointed_out(scored):
    result = ct.audit_scores(*scored, positive="no", threshold=6.3)
    assert "negate" in result.notes[0] and not result.passes(1.0)


def test_groups_widen_the_limits(scored):
    scores, y = (each[::10].repeat(10) for each in scored)
    grouped = model(scores, y, groups=np.arange(1500) // 10)
    assert grouped.worst_case.limit > model(scores, y, independent=True).worst_case.limit + 0.01


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": ["yes"] * 30}, "only one class, 'yes', with 30 rows"),
        ({"y": ["yes", "no", "maybe"] * 10}, "takes two classes; got 3"),
        ({"positive": "Yes"}, "one of 'no', 'yes'; got 'Yes'"),
        ({"scores": np.zeros((30, 2))}, "positive class's column"),
        ({"scores": np.full(30, np.nan)}, "scores must be finite"),
        ({"threshold": np.nan}, "threshold must be finite"),
        ({"threshold": [1, 2]}, "one number"),
        ({"order": 3}, "2, 4 or 6; got 3"),
        ({"shape": "bell"}, "got 'bell'"),
        ({"shape": "unimodal", "order": 4}, "a shape goes with two moments"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ct.InputError, match=message):
        model(**{"scores": np.arange(30.0), "y": ["yes", "no"] * 15, **change})


def test_the_gaussian_bayes_error_does_not_follow_a_poor_threshold(rng):
    y = np.arange(40_000) % 2
    result = ct.audit_scores(rng.normal(6 * y), y, positive=1, threshold=5)
    assert result.bayes.gaussian == pytest.approx(0.00135, rel=0.15)
    assert result["model"].gaussian == pytest.approx(0.1587 / 2, rel=0.05)
