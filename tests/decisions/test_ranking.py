import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cantelli as ct


def problems(rng, size):
    """Random features, of which the first few have equal means, equal SDs or SDs of 0."""
    means = rng.normal(size=(2, size)) * 10 ** rng.uniform(-1, 1, size)
    sds, counts = 10 ** rng.uniform(-1, 0.5, (2, size)), rng.integers(2, 500, (2, size))
    sds[0, :4], sds[1, 2:6], sds[1, 7:9] = 0, 0, sds[0, 7:9]
    means[1, [0, 2, 6, 7]] = means[0, [0, 2, 6, 7]]
    return means, sds, counts


def figures(bound, gaussian):
    return pytest.approx((float(gaussian), bound.upper, bound.limit()), rel=1e-6, abs=1e-12)


@pytest.mark.parametrize("priors", [None, [0.9, 0.1], [0.3, 0.7]])
def test_every_figure_is_that_of_the_single_calls(priors, rng):
    means, sds, counts = problems(rng, 40)
    for marker in ct.rank_features(means, sds, counts=counts, priors=priors, simultaneous=False):
        classes = ct.ClassMoments(
            marker.means, np.square(marker.sds), counts=marker.counts, priors=priors
        )
        bayes = ct.worst_case_bayes_error(classes), ct.gaussian_bayes_error(classes)
        assert marker.bayes == figures(*bayes)
        for errors in marker.rules:
            if errors.name == "qda" and 0 in marker.sds:
                continue  # `rules.qda` pads a class without spread
            rule = getattr(ct.rules, errors.name)(classes)
            single = ct.worst_case_error(rule, classes), ct.gaussian_error(rule, classes)
            assert errors.total == figures(*single)


@pytest.mark.parametrize("cutoff", ["minimax", "youden"])
@pytest.mark.parametrize("positive", [0, 1])
def test_the_figures_belong_to_the_cutoff_that_is_given(cutoff, positive, rng):
    means, sds, counts = problems(rng, 25)
    options = {"positive": positive, "cutoff": cutoff, "priors": [0.3, 0.7], "simultaneous": False}
    for marker in ct.rank_features(means, sds, counts=counts, **options):
        if marker.direction == "none":
            assert marker.means[0] == marker.means[1] and np.isnan(marker.cutoff)
            continue
        classes = ct.ClassMoments(
            marker.means, np.square(marker.sds), counts=marker.counts, priors=[0.3, 0.7]
        )
        sign = 1 if (marker.direction == "above") == positive else -1
        rule = ct.Quadratic.about(marker.cutoff, None, sign, 0)
        worst, gaussian = ct.worst_case_error(rule, classes), ct.gaussian_error(rule, classes)
        assert marker.error == figures(worst, gaussian)
        for rate, index in ((marker.sensitivity, positive), (marker.specificity, 1 - positive)):
            assert rate.worst_case == pytest.approx(1 - worst.per_class[index])
            assert rate.gaussian == pytest.approx(1 - gaussian.per_class[index])


def test_no_cutoff_on_a_grid_beats_the_named_ones(rng):
    means, sds = np.sort(rng.normal(size=(2, 20)), axis=0), rng.lognormal(size=(2, 20))
    margins = (np.linspace(-25, 25, 5001)[:, None, None] - means) / sds * [[1], [-1]]
    gaussian, worst = stats.norm.cdf(margins), 1 - 1 / (1 + margins.clip(0) ** 2)
    minimax, youden = (ct.rank_features(means, sds, cutoff=name) for name in ("minimax", "youden"))
    for found, grid in [
        (np.minimum(minimax.sensitivity.gaussian, minimax.specificity.gaussian), gaussian.min(1)),
        (np.minimum(minimax.sensitivity.worst_case, minimax.specificity.worst_case), worst.min(1)),
        (youden.sensitivity.gaussian + youden.specificity.gaussian, gaussian.sum(1)),
    ]:
        assert (found >= grid.max(axis=0) - 1e-12).all()


def test_the_worst_auc_is_attained_and_the_gaussian_one_is_counted(rng):
    (marker,) = ct.rank_features([1, 4], [1, 2])
    difference = ct.Moments([1, 4], np.diag([1, 4]))
    assert marker.auc.worst_case == pytest.approx(
        1 - ct.worst_case_probability(ct.Quadratic(None, [1, -1], 0), difference).upper
    )
    counted = np.mean(rng.normal(4, 2, 200_000) > rng.normal(1, 1, 200_000))
    assert marker.auc.gaussian == pytest.approx(counted, abs=0.003)


@pytest.mark.parametrize(("scale", "offset"), [(1e-300, 0), (1e300, 0), (-3, 0), (-3, 7), (1, 1e6)])
@pytest.mark.parametrize("cutoff", ["minimax", "youden"])
def test_units_change_only_the_cutoff(scale, offset, cutoff, rng):
    means, sds, counts = problems(rng, 40)
    plain = ct.rank_features(means, sds, counts=counts, cutoff=cutoff)
    moved = ct.rank_features(means * scale + offset, sds * abs(scale), counts=counts, cutoff=cutoff)
    np.testing.assert_allclose((moved.cutoff - offset) / scale, plain.cutoff, atol=1e-8)
    for name in ("sensitivity", "specificity", "error", "auc", "bayes"):
        kept = 2 if offset else 3  # limits read skew from the distance to 0, which an offset moves
        found, wanted = (getattr(each, name)[:kept] for each in (moved, plain))
        np.testing.assert_allclose(found, wanted, atol=1e-7)


def test_wild_magnitudes_give_rates_in_order(rng):
    sizes = rng.choice([0, 5e-324, 1e-300, 1e-150, 1e-17, 1, 3, 1e17, 1e150, 1e308], (2, 2, 5000))
    means, counts = sizes[0] * rng.choice([-1, 1], (2, 5000)), rng.integers(2, 300, (2, 5000))
    for cutoff in ("minimax", "youden"):
        ranking = ct.rank_features(means, sizes[1], counts=counts, priors=[0.2, 0.8], cutoff=cutoff)
        for error in (ranking.error, ranking.bayes, *(rule.total for rule in ranking.rules)):
            assert (np.diff([np.zeros(5000), *error, np.ones(5000)], axis=0) > -1e-9).all()
            assert (error.gaussian >= ranking.bayes.gaussian - 1e-9).all()
            assert (error.worst_case >= ranking.bayes.worst_case - 1e-9).all()


def test_classes_without_spread():
    apart, one, same = map(
        ct.rank_features([[0, 0, 3], [2, 4, 3]], [[0, 2, 0], [0, 0, 0]]).__getitem__, range(3)
    )
    assert (apart.cutoff, apart.error, apart.bayes) == (1, (0, 0, None), (0, 0, None))
    assert one.cutoff < 4 and one.sensitivity.worst_case == 1
    assert one.specificity.worst_case == pytest.approx(0.8)
    assert (same.direction, same.auc, same.bayes) == ("none", (0.5, 0.5, None), (0.5, 0.5, None))


def test_limits_cover_the_best_of_many_useless_features_only_if_simultaneous(rng):
    def claims(simultaneous):
        for _ in range(40):
            means = rng.normal(size=(2, 500)) / 10
            sds = np.sqrt(rng.chisquare(99, (2, 500)) / 99)
            ranking = ct.rank_features(means, sds, counts=[100, 100], simultaneous=simultaneous)
            yield next(iter(ranking)).bayes.beats(0.5)

    assert sum(claims(True)) <= 2 and sum(claims(False)) >= 20


def test_frames_are_matched_by_name(cancer):
    groups = cancer[0].groupby(cancer[1])
    ranking = ct.rank_features(
        groups.mean(),
        groups.std().iloc[::-1, ::-1],
        counts=pd.Series(cancer[1]).value_counts(ascending=True),
        positive="malignant",
    )
    plain = ct.rank_features(groups.mean().to_numpy(), groups.std().to_numpy(), counts=[357, 212])
    np.testing.assert_array_equal(ranking.sensitivity, plain.sensitivity)
    assert next(iter(ranking)).feature == cancer[0].columns[plain.order[0]]
    assert ranking.setting.priors.tolist() == [0.5, 0.5]
    assert (np.diff(ranking.bayes.worst_case[ranking.order]) >= 0).all()


def test_it_prints_a_short_table_and_converts_to_json(rng):
    means, sds, counts = problems(rng, 300)
    names = [f"[red]gene\x1b {index} {'long ' * 9}" for index in range(300)]
    ranking = ct.rank_features(means * 1e-7, sds * 1e-7, counts=counts, features=names)
    text = repr(ranking)
    assert max(map(len, text.splitlines())) <= 80 and len(text.splitlines()) < 80
    assert (
        "[red]gene\\x1b" in text and "…" not in text and "best 10 of 300" in " ".join(text.split())
    )
    document = json.loads(json.dumps(ranking.to_dict(), allow_nan=False))
    assert [each["feature"] for each in document["markers"]] == [names[i] for i in ranking.order]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sds": [[1, 1], [1, -2]]}, "deviation of class 'ill' for feature 'b' is -2"),
        ({"counts": [[9, 1], [9, 9]]}, "n of class 'well' for feature 'b' is 1"),
        ({"counts": [9.5, 9]}, "whole number"),
        ({"sds": [1, 1]}, r"sds must .* shape \(2, 2\)"),
        ({"means": [[0, 1]] * 3}, "a row for each of two classes"),
        ({"means": [[0, np.nan], [1, 1]]}, "finite"),
        ({"positive": "sick"}, "one of 'well', 'ill'; got 'sick'"),
        ({"priors": [1, 0]}, "prior of 0"),
        ({"cutoff": "best"}, "'minimax' or 'youden'"),
        ({"confidence": 95}, "confidence"),
    ],
)
def test_bad_input_is_named(changes, message):
    table = {"means": [[0, 0], [1, 1]], "sds": np.ones((2, 2))}
    with pytest.raises(ct.InputError, match=message):
        ct.rank_features(**table | changes, labels=["well", "ill"], features=["a", "b"])


def test_a_frame_is_never_relabelled_by_position():
    means = pd.DataFrame({"dose": [9.0, 5.0]}, index=["ill", "well"])
    with pytest.raises(ct.InputError, match="own names in another order"):
        ct.rank_features(means, means / 9, labels=["well", "ill"])
    with pytest.raises(ct.InputError, match="mean of class 'well' for feature 'dose' is nan"):
        ct.rank_features(means.where(means > 6), means / 9)
