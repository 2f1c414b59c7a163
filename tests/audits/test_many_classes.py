import json

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import cantelli as ct
from cantelli.audits.evidence import Judge
from cantelli.audits.folds import assign_folds, require_training
from cantelli.audits.leads import Leads
from tests import problems
from tests.audits.test_audit import is_uninformative, numbers


@pytest.fixture(scope="module")
def wine():
    """Shuffled, since the rows come by vintage and would be cut into blocks."""
    X, y = load_wine(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(y))
    return X[order], y[order]


@pytest.fixture(scope="module")
def wine_audit(wine):
    return ct.audit(*wine)


def test_wine(wine_audit):
    document = json.loads(json.dumps(wine_audit.to_dict(), allow_nan=False))
    assert [each["count"] for each in document["classes"]] == [59, 71, 48]
    assert wine_audit.guessing_error == pytest.approx(107 / 178)
    for rule in wine_audit.rules:
        assert [each.label for each in rule.per_class] == [0, 1, 2]
        assert rule.held_out.estimate < 0.04
        for each in (rule, *rule.per_class):
            assert each.held_out.estimate < each.held_out.limit <= each.worst_case.limit
            assert each.held_out.estimate <= each.worst_case.estimate <= each.worst_case.limit
    assert wine_audit.bayes.worst_case.informative and wine_audit.passes(0.6)


def test_held_out_errors_come_from_rules_that_never_saw_the_rows(wine, wine_audit):
    X, y = wine
    folds = assign_folds(y, np.arange(178), 0, np.random.default_rng(0))
    for figures in wine_audit.rules:
        predicted = np.choose(folds, [rule.predict(X) for rule in figures.fitted])
        for each in figures.per_class:
            counted = np.mean(predicted[y == each.label] != each.label)
            assert each.held_out.estimate == pytest.approx(counted)

    changed = ct.audit(np.where((folds == 0)[:, None], 3 * X, X), y)
    for before, after in zip(wine_audit.rules, changed.rules, strict=True):
        assert before.fitted[0].scores[1].value == after.fitted[0].scores[1].value
        assert before.fitted[1].scores[1].value != after.fitted[1].scores[1].value


def test_long_gaussian_data_gives_the_population_values(rng):
    """Unit classes at 0, 6 and 12. Cuts midway give Cantelli's 1/10 twice, and Chebyshev's 1/9."""
    result = ct.audit(*problems.labelled_rows(rng, [20_000] * 3, 2, gap=6.0))
    lda = result["lda"]
    assert lda.gaussian == pytest.approx(4 / 3 * stats.norm.cdf(-3), rel=0.1)
    assert lda.held_out.estimate == pytest.approx(lda.gaussian, abs=5e-4)
    worst = [each.worst_case.estimate for each in lda.per_class]
    assert worst == pytest.approx([1 / 10, 1 / 9, 1 / 10], rel=0.03)
    bayes = ct.worst_case_bayes_error(ct.ClassMoments([0, 6, 12], [1, 1, 1])).upper
    assert bayes < result.bayes.worst_case.limit < 1.06 * bayes


@pytest.mark.parametrize("seed", range(3))
def test_noise_is_uninformative(seed):
    rows = problems.labelled_rows(np.random.default_rng(seed), [15] * 4, 20, gap=0.0)
    result = ct.audit(*rows)
    assert is_uninformative(result) and result.bayes.worst_case.limit == 0.75
    assert result.bayes.worst_case.estimate <= 0.75 and not result.passes(1.0)


def test_nothing_but_a_constant_is_uninformative():
    assert is_uninformative(ct.audit(np.ones(30), np.arange(30) % 3))


def test_units_offsets_order_and_constants_change_nothing(wine, wine_audit, rng):
    X, y = wine
    moved = ((X + 100) * 10 ** rng.uniform(-6, 6, 13))[:, rng.permutation(13)]
    padded = ct.audit(np.column_stack([np.full(178, 0.1), moved]), y)
    np.testing.assert_allclose(numbers(padded.to_dict()), numbers(wine_audit.to_dict()), atol=1e-4)


@pytest.mark.parametrize(
    "extra",
    [
        lambda X, y: X @ np.ones((3, 4)),
        lambda X, y: X[:, 0] * y,
        lambda X, y: y * 0.1,
        lambda X, y: np.arange(len(y)) == 3,
    ],
    ids=["collinear", "constant in one class", "constant in each class", "constant but for a row"],
)
def test_degenerate_columns(extra, rng):
    X, y = problems.labelled_rows(rng, [100] * 3, 3, gap=8.0)
    result = ct.audit(np.column_stack([X, extra(X, y)]), y)
    assert result["minimax"].worst_case.limit < 0.3 and result.bayes.worst_case.limit < 0.2
    assert all(0 <= number <= 1 for number in numbers(result.to_dict()))


def test_given_priors_weigh_the_classes(rng):
    X, y = problems.labelled_rows(rng, [50, 100, 20], 1, gap=40.0)
    result = ct.audit(X, y, priors=[0.2, 0.3, 0.5])
    assert result.guessing_error == 0.5
    # If only the third class erred, at twice this limit, all its 20 rows could well be right.
    limit = result["lda"].held_out.limit
    assert (1 - 2 * limit) ** 20 <= 0.05 and limit == pytest.approx(1 - 0.05 ** (1 / 40))


def test_groups_stop_a_model_from_recognising_its_subjects(rng):
    groups = np.arange(300) // 20
    X, y = rng.normal(size=(15, 20))[groups] + 0.05 * rng.normal(size=(300, 20)), groups % 3
    assert ct.audit(X, y, independent=True)["lda"].held_out.estimate == 0
    assert is_uninformative(ct.audit(X, y, groups=groups))


def test_copies_in_the_last_class_are_found(rng):
    X, y = problems.labelled_rows(rng, [20] * 3, 4)
    result = ct.audit(np.vstack([X, X[-7:]]), np.append(y, y[-7:]))
    assert "Copied rows (7)" in result.notes[0]


@pytest.mark.parametrize("shared", [0, 3, 40])
def test_folds_keep_groups_whole_and_classes_even(shared, rng):
    codes = np.repeat([0, 1, 2, 3], [40, 23, 5, 11])
    within = np.concatenate([np.arange(count) for count in np.bincount(codes)])
    groups = np.unique(np.where(within < shared, within, np.arange(79)), return_inverse=True)[1]
    folds = assign_folds(codes, groups, 0, rng)
    assert all(np.ptp(folds[groups == group]) == 0 for group in groups)
    for code in range(4):
        assert np.ptp(np.bincount(folds[codes == code], minlength=5)) <= 1


def test_a_fold_may_lack_a_class(rng):
    """Each class is in five of six groups, so some class has two groups in one fold."""
    y, groups = np.array([(c, g) for c in range(6) for g in range(6) if c != g] * 4).T
    result = ct.audit(8.0 * y + rng.normal(size=120), y, groups=groups)
    assert result["lda"].held_out.estimate == 0 and 0 < result["lda"].gaussian < 0.01


def test_a_class_that_one_fold_holds_is_refused():
    with pytest.raises(ct.InputError, match="class 'c' are so tied"):
        require_training("abc", np.transpose([[1] * 5, [1] * 5, [4, 1, 0, 0, 0]]))


def test_many_classes_get_a_table_of_their_own(rng):
    X, y = problems.labelled_rows(rng, range(20, 28), 1, gap=7.0)
    result = ct.audit(X, [f"a rather long name of kind {code}" for code in y])
    assert max(map(len, str(result).splitlines())) <= 80
    result = ct.audit(X, [f"kind{code}" for code in y])
    assert "8 classes of 20 to 27 rows" in str(result)
    rows = [line.split() for line in str(result).splitlines() if line.startswith("kind")]
    assert [row[:2] for row in rows] == [[f"kind{code}", str(20 + code)] for code in range(8)]
    for code, row in enumerate(rows):
        figures = [rule.per_class[code] for rule in result.rules]
        expected = [n for each in figures for n in (each.held_out.estimate, each.worst_case.limit)]
        assert [float(cell[:-1]) / 100 for cell in row[3:]] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("rows", "width", "classes", "message"),
    [
        (1010, 1, 101, "101 different values in 1010 rows.*up to 100 classes"),
        (500, 1000, 100, r"100 classes takes up to \d+ features, .* got 1000 features in 500"),
    ],
)
def test_jobs_past_the_limits_are_refused(rows, width, classes, message):
    with pytest.raises(ct.InputError, match=message):
        ct.audit(np.zeros((rows, width)), np.arange(rows) % classes)


@pytest.mark.parametrize("name", ["lda", "qda", "model"])
def test_the_confusion_table_has_cantellis_bound_for_each_rival(name, rng):
    X, y = problems.labelled_rows(rng, [6000] * 3, 1, gap=6.0)
    table = ct.audit(X, y, model=LinearDiscriminantAnalysis())[name].leads.confusion
    near, far = 1 / 10, 1 / 37
    np.testing.assert_allclose(table, [[0, near, far], [near, 0, near], [far, near, 0]], rtol=0.12)


@pytest.mark.parametrize("offset", [0.0, 1e3, 1e9])
@pytest.mark.parametrize("ulps", [1, 2, 5, 1e15])
def test_a_lead_that_is_made_of_rounding_certifies_nothing(offset, ulps, rng):
    """Two scores differ only in their last digits, and the solver takes their exact difference."""
    for _ in range(3):
        gradient = rng.normal(size=2)
        twin = gradient * (1 + ulps * 2.0**-52 * rng.choice([-1, 1], 2))
        means = offset + rng.normal(size=(3, 2))
        scores = [ct.Quadratic(None, b, -b @ means[0]) for b in (gradient, twin)]
        scores[0] = scores[0].minus(-ulps * np.spacing(abs(scores[0].value)))
        rule = ct.Rule([*scores, ct.Quadratic(None, [0, 0], -1e3)])
        classes = ct.ClassMoments(means, [np.eye(2)] * 3)
        bound, judge = ct.worst_case_error(rule, classes, max_steps=0), Judge(rule, classes, 100)
        rows = 2**0.5 * np.vstack([np.eye(2), -np.eye(2)])  # with mean 0 and covariance I
        for code, mean in enumerate(means):
            height = judge(mean + rows, code).evidence.mean()
            assert height >= bound.confusion[code].max() * (1 - 1e-6)


@pytest.mark.parametrize("unit", [1e-200, 1.0, 1e306])
def test_the_confusion_table_takes_leads_of_any_size(unit):
    leads = Leads(3)
    for code in range(3):
        for values in [1.0, 3.0], [], [5.0, 7.0]:  # a mean of 4 and a variance of 5
            leads.add(code, np.outer(values, np.arange(3) != code) * unit)
    np.testing.assert_allclose(leads.confusion, 5 / 21 * (1 - np.eye(3)))
