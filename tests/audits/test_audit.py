import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cantelli as ct
from cantelli.audits.folds import assign_folds
from cantelli.limits.units.clusters import clusters_of
from tests import problems


def numbers(value):
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return [number for part in parts for number in numbers(part)]
    return [value] if isinstance(value, float) else []


def is_uninformative(result):
    worst_cases = [rule.worst_case for rule in result.rules] + [result.bayes.worst_case]
    return not any(worst.informative for worst in worst_cases)


def test_breast_cancer(cancer):
    result = ct.audit(*cancer)
    document = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert (document["format"], document["rows"], document["seed"]) == ("cantelli.audit/1", 569, 0)
    assert document["classes"][0] == {"label": "benign", "count": 357, "prior": 357 / 569}
    assert [rule["name"] for rule in document["rules"]] == ["lda", "qda", "minimax"]
    assert set(document["rules"][0]["per_class"][0]) == {
        "label",
        "held_out",
        "gaussian",
        "worst_case",
    }
    assert document["rules"][0]["worst_case"]["assumes"] == "feature moments"

    for rule in result.rules:
        assert rule.held_out.estimate < 0.06
        for each in (rule, *rule.per_class):
            assert each.held_out.estimate < each.held_out.limit <= each.worst_case.limit
            assert each.held_out.estimate <= each.worst_case.estimate <= each.worst_case.limit
    assert result.bayes.gaussian == min(rule.gaussian for rule in result.rules)
    assert result.bayes.worst_case.informative and result["minimax"].worst_case.informative
    assert result.passes(0.35) and not result.passes(0.2) and not result.passes(1.0, "qda")


def test_long_gaussian_data_gives_the_population_values(rng):
    result = ct.audit(*problems.labelled_rows(rng, [30_000, 30_000], 3, gap=4.0))
    for rule in result.rules:
        assert rule.held_out.estimate == pytest.approx(stats.norm.cdf(-2), abs=0.002)
        assert rule.gaussian == pytest.approx(stats.norm.cdf(-2), abs=0.002)
        assert rule.worst_case.estimate == pytest.approx(0.2, abs=0.006)
        assert rule.worst_case.limit == pytest.approx(0.2, abs=0.01)
    assert result.bayes.worst_case.limit == pytest.approx(0.1, abs=0.003)


def test_held_out_figures_come_from_rules_that_never_saw_the_rows(cancer):
    X, y = cancer
    result, codes = ct.audit(X, y, rng=7), (y == "malignant").astype(int)
    folds = assign_folds(codes, np.arange(569), 0, np.random.default_rng(7))
    for figures in result.rules:
        errors = sum(
            np.sum(rule.predict(X[folds == fold]) != y[folds == fold])
            for fold, rule in enumerate(figures.fitted)
        )
        assert figures.held_out.estimate == pytest.approx(errors / 569)
        plain = stats.beta.ppf(0.95, errors + 1, 569 - errors)
        halved = stats.beta.ppf(0.95, errors / 2 + 1, (569 - errors) / 2)
        assert plain <= figures.held_out.limit <= halved

    changed = X.copy()
    changed[folds == 0] *= 3
    for before, after in zip(result.rules, ct.audit(changed, y, rng=7).rules, strict=True):
        assert before.fitted[0].scores[1].value == after.fitted[0].scores[1].value
        assert before.fitted[1].scores[1].value != after.fitted[1].scores[1].value


def test_a_steady_rule_gets_the_plain_clopper_pearson_limit(rng):
    result = ct.audit(*problems.labelled_rows(rng, [50, 50], 1, gap=30.0))
    assert result["lda"].held_out.limit == pytest.approx(1 - 0.05**0.01)


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_labels_are_uninformative(cancer, seed):
    result = ct.audit(cancer[0], np.random.default_rng(seed).permutation(cancer[1]))
    assert is_uninformative(result)
    assert "Every rule's worst case is uninformative" in str(result)
    assert not result.passes(1.0)


@pytest.mark.parametrize("seed", range(5))
def test_sixty_noise_features_on_twenty_rows_are_uninformative(seed):
    rows = problems.labelled_rows(np.random.default_rng(seed), [20, 20], 60, gap=0.0)
    assert is_uninformative(ct.audit(*rows))


def test_units_offsets_and_order_change_nothing(cancer, rng):
    X, y = cancer
    moved = ((X.to_numpy() + 100) * 10 ** rng.uniform(-6, 6, 30))[:, rng.permutation(30)]
    np.testing.assert_allclose(
        numbers(ct.audit(moved, y).to_dict()), numbers(ct.audit(X, y).to_dict()), atol=1e-6
    )


def test_a_constant_column_changes_nothing(rng):
    X, y = problems.labelled_rows(rng, [60, 40], 3)
    padded = ct.audit(np.column_stack([np.full(100, 0.1), X]), y)
    np.testing.assert_allclose(
        numbers(padded.to_dict()), numbers(ct.audit(X, y).to_dict()), atol=1e-7
    )


@pytest.mark.parametrize(
    ("extra", "error"),
    [
        (lambda X, y: X @ np.ones((3, 4)), 0.2),
        (lambda X, y: X[:, 0] * y, 0.2),
        (lambda X, y: y * 0.1, 1e-5),
        (lambda X, y: np.arange(len(y)) == 3, 0.2),
    ],
    ids=["collinear", "constant in one class", "constant in each class", "constant but for a row"],
)
def test_degenerate_columns(extra, error, rng):
    X, y = problems.labelled_rows(rng, [100, 100], 3, gap=6.0)
    frame = pd.DataFrame(np.column_stack([X, extra(X, y)])).add_prefix("x")
    result = ct.audit(frame, y, features=list(frame))  # or a recoded label would be left out
    assert result["minimax"].worst_case.estimate <= error
    assert result["minimax"].worst_case.informative
    assert all(0 <= number <= 1 for number in numbers(result.to_dict()))


def test_more_features_than_rows(rng):
    X, y = problems.labelled_rows(rng, [25, 25], 120, gap=0.0)
    result = ct.audit(X + 1.5 * y[:, None], y)
    assert result["lda"].held_out.estimate == 0 and result["lda"].worst_case.informative


def test_nothing_but_a_constant_is_uninformative():
    assert is_uninformative(ct.audit(np.ones(20), np.arange(20) % 2))


def test_given_priors_weigh_the_classes(cancer):
    result = ct.audit(*cancer, priors={"malignant": 0.1, "benign": 0.9})
    for rule in result.rules:
        benign, malignant = (each.held_out.estimate for each in rule.per_class)
        assert rule.held_out.estimate == pytest.approx(0.9 * benign + 0.1 * malignant)
    assert result.guessing_error == pytest.approx(0.1)


def test_groups_stop_a_model_from_recognising_its_subjects(rng):
    groups = np.arange(400) // 20
    X, y = rng.normal(size=(20, 40))[groups] + 0.05 * rng.normal(size=(400, 40)), groups % 2
    assert ct.audit(X, y, independent=True)["lda"].held_out.estimate == 0
    assert is_uninformative(ct.audit(X, y, groups=groups))


def test_every_fold_has_both_classes_and_whole_groups(rng):
    groups = np.concatenate([np.arange(30), np.arange(28, 33)])
    codes = np.repeat([0, 1], [30, 5])
    folds = assign_folds(codes, groups, 0, rng)
    assert sorted(folds[codes == 1]) == [0, 1, 2, 3, 4]
    assert folds[28] == folds[30] and folds[29] == folds[31]


def test_copied_rows_add_no_confidence(rng):
    X, y = problems.labelled_rows(rng, [20, 20], 60, gap=0.0)
    result = ct.audit(np.tile(X, (10, 1)), np.tile(y, 10))
    assert is_uninformative(result) and "Copied rows (360)" in result.notes[0]


def test_repeats_of_a_coarse_feature_are_not_copies(rng):
    y = np.arange(400) % 2
    result = ct.audit(y ^ (rng.random(400) < 0.03), y)
    assert not result.notes and result["lda"].worst_case.informative


def test_the_seed_repeats_an_audit(cancer):
    first = ct.audit(*cancer, rng=np.random.default_rng(5))
    assert ct.audit(*cancer, rng=first.seed) == first != ct.audit(*cancer)


def test_more_confidence_raises_every_limit(cancer):
    usual, sure = (ct.audit(*cancer, confidence=level) for level in (0.95, 0.999))
    for low, high in zip(usual.rules, sure.rules, strict=True):
        assert low.worst_case.limit < high.worst_case.limit
        assert low.held_out.limit < high.held_out.limit


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": np.full((20, 2), np.inf)}, "inf in row 0, feature 0"),
        ({"X": np.zeros((20, 2, 2))}, "shape"),
        ({"X": np.broadcast_to(0.0, (5002, 5001)), "y": np.arange(5002) % 2}, "up to 5000 feat"),
        ({"X": np.zeros((0, 2)), "y": []}, "no rows"),
        ({"y": np.zeros(19)}, "each of 20 rows"),
        ({"y": ["a"] * 20}, "only one class, 'a', with 20 rows"),
        ({"y": ["a"] * 16 + ["b"] * 4}, "class 'b' has only 4 rows, too few to cross-fit"),
        ({"y": ["a", "b"] * 9 + ["a", "bb"]}, "class 'bb' has only 1 row"),
        ({"y": np.arange(20) / 7}, "20 different values in 20 rows.*measurement or an identifier"),
        ({"priors": [-1, 2]}, "negative"),
        ({"priors": [0, 1]}, "class 0 has prior 0"),
        ({"groups": np.arange(20) // 5}, "class 0 has only 4 groups"),
        ({"X": np.arange(20) * 1e-200}, "feature 'x0' varies on a scale"),
        ({"X": pd.DataFrame({"a": 1.0, "b": ["u"] * 20}), "features": ["a", "c"]}, "column 'b'"),
        ({"groups": np.arange(20), "independent": True}, "contradict"),
        ({"confidence": 95}, "confidence"),
        ({"rng": -1}, "seed"),
    ],
)
def test_bad_input(change, message, rng):
    with pytest.raises(ct.InputError, match=message):
        ct.audit(**{"X": rng.normal(size=(20, 2)), "y": np.arange(20) % 2, **change})


def test_an_oversampled_minority_is_found_among_coarse_rows(rng):
    bits = rng.integers(2, size=(3010, 12))
    X, y = np.vstack([bits[:3000], bits[3000:].repeat(30, axis=0)]), np.repeat([0, 1], [3000, 300])
    result = ct.audit(X, y, priors="equal")
    assert is_uninformative(result) and "Copied rows (290)" in result.notes[0]


def test_a_class_of_a_few_copied_rows_is_refused(rng):
    X = rng.normal(size=(204, 10))
    with pytest.raises(ct.InputError, match="class 1 has only 4 distinct rows"):
        ct.audit(np.vstack([X[:200], X[200:].repeat(50, axis=0)]), np.repeat([0, 1], 200))


def test_a_column_in_other_units_does_not_turn_ties_into_copies(rng):
    X, y = problems.labelled_rows(rng, [2000, 2000], 1)
    assert not ct.audit(np.hstack([X.round(2), 1.8 * X.round(2) + 32]), y).notes


def test_folds_pool_without_inflating_the_bayes_error_of_distant_classes(rng):
    result = ct.audit(*problems.labelled_rows(rng, [2000, 8], 2, gap=100.0))
    assert result.bayes.worst_case.estimate < 3e-4


def test_noise_with_counted_priors_may_overlap_entirely(rng):
    result = ct.audit(*problems.labelled_rows(rng, [195, 205], 1, gap=0.0))
    assert result.bayes.worst_case.limit == 0.5
    assert result.bayes.gaussian <= result.guessing_error


def test_the_kept_margins_give_the_figures_of_a_linear_rule(cancer):
    figures = ct.audit(*cancer)["minimax"]
    for code, each in enumerate(figures.per_class):
        assert np.mean(figures.leads.margins(code) < 0) == each.held_out.estimate
        assert figures.leads.confusion[code, 1 - code] == pytest.approx(each.worst_case.estimate)


COARSE = {
    "one number": lambda rng: rng.normal(size=(500, 1)),
    "two numbers": lambda rng: rng.normal(size=(500, 2)).round(3),
    "bits": lambda rng: rng.integers(2, size=(500, 20)),
    "scales": lambda rng: rng.integers(5, size=(500, 7)),
}


@pytest.mark.parametrize("copied", [100, 500])
@pytest.mark.parametrize("kind", COARSE)
def test_single_copies_of_few_or_coarse_features_are_found(kind, copied, rng):
    X, y = COARSE[kind](rng), np.arange(500) % 2
    chosen = np.append(np.arange(500), np.arange(copied))
    owners = clusters_of(X[chosen] * 1.0, y[chosen], None).owners
    assert (owners[500:] == owners[:copied]).all() and len(set(owners)) > 490


def test_pasted_rows_add_no_confidence_even_where_chance_repeats_them(rng):
    X, y = rng.integers(30, size=(600, 1)) * 1.0, np.arange(600) % 2
    assert clusters_of(np.tile(X, (20, 1)), np.tile(y, 20), None).copies == 11_400


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("width", "digits"), [(1, 2), (1, 4), (2, 1), (3, 1), (6, 0)])
def test_rounding_makes_no_copies(width, digits, seed):
    X = np.random.default_rng(seed).normal(size=(3000, width)).round(digits)
    assert clusters_of(X, np.arange(3000) % 2, None).copies == 0


def test_labels_left_in_the_frame_are_refused(rng):
    frame = pd.DataFrame({"noise": rng.normal(size=20), "y": np.arange(20) % 2})
    with pytest.raises(ct.InputError, match="still holds the labels, in column 'y'"):
        ct.audit(frame, frame["y"])
