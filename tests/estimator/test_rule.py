import itertools
import tracemalloc

import numpy as np
import pytest

import cantelli as ct


def unequal(rng, counts, width, distance=4.0):
    """Classes with covariances of their own."""
    X = [
        rng.normal(size=(count, width))
        @ (np.eye(width) + rng.normal(size=(width, width)) / width**0.5)
        * (1 + code)
        + distance * rng.normal(size=width) / width**0.5
        for code, count in enumerate(counts)
    ]
    return np.vstack(X), np.repeat(np.arange(len(counts)), counts)


def population(X, y):
    """These rows as the whole population."""
    parts = [X[y == code] for code in np.unique(y)]
    covariances = [np.atleast_2d(np.cov(part.T, bias=True)) for part in parts]
    means = [part.mean(axis=0) for part in parts]
    return ct.ClassMoments(means, covariances, priors=np.bincount(y) / len(y))


@pytest.mark.parametrize("objective", ["largest", "total"])
@pytest.mark.parametrize("width", [1, 5, 40])
def test_unshrunk_it_is_the_minimax_rule(objective, width, rng):
    X, y = unequal(rng, [400, 300], width, 8.0)
    model, classes = ct.MinimaxClassifier(objective=objective, shrinkage=0), population(X, y)
    ours = ct.worst_case_error(model.fit(X, y), classes)
    best = ct.worst_case_error(ct.rules.minimax(classes, objective=objective), classes)
    np.testing.assert_allclose(ours.per_class, best.per_class, rtol=1e-4)


def test_each_pair_has_its_own_machine_and_a_clean_sweep_wins(rng):
    X, y = unequal(rng, [60, 70, 80, 90], 3)
    model = ct.MinimaxClassifier(shrinkage=0).fit(X, y)
    scores, wins = X @ model.coef_.T + model.intercept_, np.zeros((len(y), 4))
    for place, pair in enumerate(itertools.combinations(range(4), 2)):
        duel = ct.MinimaxClassifier(shrinkage=0).fit(X[np.isin(y, pair)], y[np.isin(y, pair)])
        np.testing.assert_allclose(scores[:, place], duel.decision_function(X), atol=1e-6)
        wins[np.arange(len(y)), duel.predict(X)] += 1
    assert (model.decision_function(X).round() == wins).all()


def test_class_weights_tilt_the_errors(rng):
    X, y = unequal(rng, [300, 100], 3, 12.0)
    model = ct.MinimaxClassifier(shrinkage=0, class_weight={1: 2}).fit(X, y)
    first, second = ct.worst_case_error(model, population(X, y)).per_class
    assert first == pytest.approx(2 * second)

    def scores(weights=None, **options):
        return ct.MinimaxClassifier(shrinkage=0, **options).fit(X, y, weights).decision_function(X)

    np.testing.assert_allclose(scores(class_weight="balanced"), scores())
    balanced = scores(objective="total", class_weight="balanced")
    np.testing.assert_allclose(scores(1 + 2 * y, objective="total"), balanced, atol=1e-6)


def test_the_scale_of_fractional_weights_does_not_matter(rng):
    (X, y), weights = unequal(rng, [40, 30], 10), rng.random(70)
    one, other = (ct.MinimaxClassifier().fit(X, y, weights * scale) for scale in (1e-6, 1e3))
    np.testing.assert_allclose(one.coef_, other.coef_, rtol=1e-8)
    assert one.worst_case_limit_ == pytest.approx(other.worst_case_limit_)


@pytest.mark.parametrize(("counts", "width"), [([90, 60], 20), ([20, 15], 60), ([40] * 3, 5)])
def test_units_order_and_constants_do_not_matter(counts, width, rng):
    X, y = unequal(rng, counts, width, 15.0)
    moved = ((X + 1e4) * 10.0 ** rng.integers(-30, 30, width))[:, ::-1]
    moved = np.column_stack([np.full(len(y), 1e30), moved])
    one, other = ct.MinimaxClassifier().fit(X, y), ct.MinimaxClassifier().fit(moved, y)
    np.testing.assert_allclose(other.decision_function(moved), one.decision_function(X), atol=1e-7)
    np.testing.assert_allclose(other.class_limits_, one.class_limits_, rtol=1e-5)
    assert not other.coef_[:, 0].any()


@pytest.mark.parametrize("shrinkage", ["auto", 0])
@pytest.mark.parametrize("objective", ["largest", "total"])
@pytest.mark.parametrize("width", [3, 200])
def test_degenerate_features(shrinkage, objective, width, rng):
    y = np.arange(90) % 3
    noise = np.repeat(rng.normal(size=(90, width)), 2, axis=1)
    model = ct.MinimaxClassifier(shrinkage=shrinkage, objective=objective, independent=True)
    X = np.column_stack([noise, y**2 / 10])
    assert model.fit(X, y).score(X, y) == 1
    with pytest.warns(UserWarning, match="always picks 0 over 1"):
        assert model.fit(np.ones_like(X), y).worst_case_error_ == pytest.approx(2 / 3)


def test_wide_rows_need_no_square_matrix_and_lose_no_small_class(rng):
    y = (np.arange(300) % 5 == 0) * 1
    X = rng.normal(size=(300, 10_000)) + 0.1 * y[:, None]
    tracemalloc.start()
    model = ct.MinimaxClassifier().fit(X[:60], y[:60])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * X[:60].nbytes
    wrong = model.predict(X[60:]) != y[60:]
    assert max(wrong[y[60:] == 0].mean(), wrong[y[60:] == 1].mean()) < 0.15


def test_a_constant_rule_is_warned_of(rng):
    y = np.arange(1000) < 50
    X = rng.normal(size=(1000, 2)) + 0.3 * y[:, None]
    with pytest.warns(UserWarning, match="always picks False over True"):
        assert not ct.MinimaxClassifier(objective="total").fit(X, y).predict(X).any()
    assert ct.MinimaxClassifier().fit(X, y).predict(X).any()


def test_a_class_of_copies_alone_fits():
    model = ct.MinimaxClassifier().fit([[0], [1], [1]], [0, 1, 1])
    assert model.predict([[0], [1]]).tolist() == [0, 1] and model.worst_case_limit_ == 1
