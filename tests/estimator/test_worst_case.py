import numpy as np
import pytest

import cantelli as ct
from cantelli.solvers.ellipsoid import ellipsoids


def gaussians(rng, counts, means):
    y = np.repeat(np.arange(len(counts)), counts)
    return means[y] + rng.normal(size=(len(y), means.shape[1])), y


def true_errors(model, means):
    """The worst case of losing any duel, for unit covariances, by the exact solver."""
    size, width = means.shape
    first, second = np.triu_indices(size, 1)
    classes, errors = ct.ClassMoments(means, [np.eye(width)] * size), []
    for code in range(size):
        scores = [ct.Quadratic(None, np.zeros(width), 0)] * size
        for a, b, normal, offset in zip(first, second, model.coef_, model.intercept_, strict=True):
            if code in (a, b):
                sign = 1 if code == a else -1
                scores[a + b - code] = ct.Quadratic(None, sign * normal, sign * offset)
        errors.append(ct.worst_case_error(ct.Rule(scores), classes).per_class[code])
    return np.array(errors)


@pytest.mark.parametrize("size", [2, 4])
def test_on_many_rows_it_is_the_true_worst_case(size, rng):
    means = 4 * rng.normal(size=(size, 3))
    model = ct.MinimaxClassifier().fit(*gaussians(rng, [8000] * size, means))
    truth = true_errors(model, means)
    np.testing.assert_allclose(model.class_errors_, truth, rtol=0.05 if size == 2 else 0.15)
    assert (model.class_errors_ < model.class_limits_).all()
    assert truth.mean() < model.worst_case_limit_ < 1.2 * truth.mean()


@pytest.mark.parametrize(("size", "width"), [(2, 35), (2, 100), (3, 35)])
def test_the_limit_covers_where_in_sample_moments_mislead(size, width, rng):
    means = 6 * np.eye(size, width)
    for _ in range(5):
        model = ct.MinimaxClassifier(shrinkage=0.05).fit(*gaussians(rng, [20] * size, means))
        assert model.worst_case_limit_ > true_errors(model, means).mean()


@pytest.mark.parametrize("tied_by", ["nothing", "copies", "groups"])
@pytest.mark.parametrize("size", [2, 3])
def test_noise_promises_nothing(tied_by, size, rng):
    X, y = gaussians(rng, [20] * size, np.zeros((size, 300)))
    groups = np.arange(len(y)).repeat(1 if tied_by == "nothing" else 4)
    X = X[groups] + (tied_by == "groups") * rng.normal(size=(len(groups), 300)) / 10
    model = ct.MinimaxClassifier().fit(X, y[groups], groups=groups if tied_by == "groups" else None)
    assert model.score(X, y[groups]) > 0.45 and model.worst_case_error_ > 0.8


def test_weights_reach_the_worst_case(rng):
    X, y = gaussians(rng, [3000, 3000], np.array([[0.0], [6.0]]))
    strays = np.arange(6000) % 10 == 0
    X[strays] *= 5
    model = ct.MinimaxClassifier().fit(X, y, np.where(strays, 1e-6, 0.5))
    assert model.worst_case_error_ == pytest.approx(0.1, rel=0.05)


@pytest.mark.parametrize("counts", [[200, 1], [200, 4], [200, 200, 3]])
def test_a_tiny_class_gets_the_trivial_value_alone(counts, rng):
    X, y = gaussians(rng, counts, 30 * np.eye(len(counts)))
    model = ct.MinimaxClassifier().fit(X, y)
    assert model.score(X, y) == 1
    assert model.class_errors_[-1] == model.class_limits_[-1] == 1
    assert model.class_limits_[:-1].max() < 0.5


def test_two_rows():
    model = ct.MinimaxClassifier().fit([[0], [1]], ["a", "b"])
    assert model.predict([[0.4], [0.6]]).tolist() == ["a", "b"]
    assert model.worst_case_error_ == model.worst_case_limit_ == 1


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("shrinkage", ["auto", 0])
@pytest.mark.parametrize("width", [2, 150, 190, 400])
def test_the_false_alarm_rate_holds_for_the_population(width, shrinkage, positive, rng):
    means = 12 * np.eye(2, width)
    model = ct.MinimaxClassifier(false_alarm_rate=0.1, positive=positive, shrinkage=shrinkage)
    model.fit(*gaussians(rng, [100, 100], means))
    truth = true_errors(model, means)
    assert model.positive_ == positive and truth[1 - positive] < 0.1
    assert model.class_limits_[1 - positive] == pytest.approx(0.1, rel=1e-3)
    assert model.class_limits_[1 - positive] <= 0.1
    assert shrinkage == 0 or truth[positive] < 0.05


def test_the_false_alarm_rate_holds_where_the_bound_is_attained(rng):
    """A tenth of the quiet rows look just like alarms. A sample may show fewer."""
    for _ in range(10):
        y = np.arange(600) % 2
        X = np.maximum(y, rng.random(600) < 0.1)[:, None] + 1e-3 * rng.normal(size=(600, 1))
        assert ct.MinimaxClassifier(false_alarm_rate=0.09).fit(X, y).predict([[1.0]]) == 0


@pytest.mark.parametrize("quiet_rows", [3, 50])
def test_too_few_rows_for_the_rate_never_alarm(quiet_rows, rng):
    X, y = gaussians(rng, [50, quiet_rows], 30 * np.eye(2))
    with pytest.warns(UserWarning, match="class 1 has too few.*about 400"):
        model = ct.MinimaxClassifier(false_alarm_rate=0.01, positive=0).fit(X, y)
    assert (model.predict(X) == 1).all() and model.class_errors_.round(9).tolist() == [1, 0]


@pytest.mark.parametrize("rank", [1, 2, 5])
def test_an_ellipsoid_is_a_certificate_near_the_best(rank, rng):
    normals, means = rng.normal(size=(5, rank)) + 1, rng.uniform(12, 25, 5)
    (certificate,) = ellipsoids(means[None], (normals @ normals.T)[None])
    # Its least value where margin j is 0 is 1 over that entry of the inverse's diagonal.
    assert np.linalg.inv(certificate.precision).diagonal() == pytest.approx(1)
    atoms = np.vstack([np.eye(rank), -np.eye(rank)]) * rank**0.5
    mean = certificate(means + atoms @ normals.T).mean()
    rivals = [
        ct.Quadratic(None, -normal, -lead) for normal, lead in zip(normals, means, strict=True)
    ]
    rule = ct.Rule([ct.Quadratic(None, np.zeros(rank), 0), *rivals])
    exact = ct.worst_case_error(rule, ct.ClassMoments(np.zeros((6, rank)), [np.eye(rank)] * 6))
    assert exact.per_class[0] * 0.999 <= mean <= 1.25 * exact.per_class[0]
