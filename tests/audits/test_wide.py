import tracemalloc

import numpy as np
import pandas as pd
import pytest

import cantelli as ct
from cantelli.audits.folds import assign_folds
from tests import problems
from tests.audits.test_audit import is_uninformative, numbers


def test_twenty_thousand_features_need_no_square_matrix(rng):
    y = np.arange(200) % 2
    X = rng.normal(size=(200, 20_000)) + 0.25 * y[:, None]
    tracemalloc.start()
    result = ct.audit(X, y)
    normal = result["lda"].fitted[0].scores[1].gradient
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000**2 and normal.shape == (20_000,)  # an eighth of one such matrix
    assert result["lda"].held_out.estimate == 0 and result["lda"].worst_case.limit < 0.1
    assert "span" in result.notes[0]


@pytest.mark.parametrize("counts", [[30, 30], [20, 20, 20]])
def test_noise_is_uninformative(counts, rng):
    assert is_uninformative(ct.audit(*problems.labelled_rows(rng, counts, 1000, gap=0.0)))


def test_the_fitted_rules_make_the_counted_errors(rng):
    X, y = problems.labelled_rows(rng, [40, 30], 300, gap=3.0)
    folds = assign_folds(y, np.arange(70), 0, np.random.default_rng(0))
    for figures in ct.audit(X, y).rules:
        predicted = np.choose(folds, [rule.predict(X) for rule in figures.fitted])
        assert 0 < figures.held_out.estimate == pytest.approx(np.mean(predicted != y))


def test_units_and_order_change_nothing_even_with_gaps(rng):
    X, y = problems.labelled_rows(rng, [30, 30], 300, gap=12.0)
    X[rng.random(X.shape) < 0.05] = np.nan
    moved = ((X + 100) * 10 ** rng.uniform(-6, 6, 300))[:, rng.permutation(300)]
    np.testing.assert_allclose(
        numbers(ct.audit(moved, y).to_dict()), numbers(ct.audit(X, y).to_dict()), atol=1e-6
    )


@pytest.mark.parametrize("counts", [[48, 12], [48, 12, 24]])
def test_a_rare_class_is_not_lost_to_the_noise_in_its_mean(counts, rng):
    y = np.repeat(range(len(counts)), counts)
    X = rng.normal(size=(len(y), 3000)) + 0.35 * (np.arange(3000) % 3 == y[:, None])
    for name in ("lda", "minimax"):
        assert max(each.held_out.estimate for each in ct.audit(X, y)[name].per_class) < 0.1


def test_constant_features_tell_nothing_apart(rng):
    X = np.tile(rng.random(300), (50, 1))
    X[:, 0] = rng.normal(size=50)
    ranking = ct.audit(X, np.repeat([0, 1], [37, 13])).rank_features()
    assert set(ranking.auc.gaussian[1:]) == {0.5} and set(ranking.direction[1:]) == {"none"}


@pytest.mark.parametrize("shape", [(100, 3), (30, 300)])
@pytest.mark.parametrize("job", [ct.audit, ct.MinimaxClassifier().fit])
def test_a_cell_too_large_to_square_is_refused_by_name(job, shape, rng):
    X = pd.DataFrame(rng.normal(size=shape)).add_prefix("f")
    X.iloc[3, 1] = 1e200
    with pytest.raises(ct.InputError, match="feature 'f1' varies"):
        job(X, np.arange(len(X)) % 2)
