import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_wine

import cantelli as ct
from tests import problems


@pytest.mark.parametrize("name", ["lda", "qda"])
def test_discriminants_pick_the_likeliest_class(name, rng):
    X, y = load_wine(return_X_y=True)
    classes = ct.ClassMoments.from_data(X, y)
    covariances = classes.covariances
    if name == "lda":
        covariances = [np.average(covariances, axis=0, weights=classes.counts - 1)] * 3
    probes = X.mean(axis=0) + X.std(axis=0) * rng.normal(size=(2000, 13))
    posteriors = [
        np.log(prior) + stats.multivariate_normal(mean, covariance).logpdf(probes)
        for prior, mean, covariance in zip(classes.priors, classes.means, covariances, strict=True)
    ]
    assert (getattr(ct.rules, name)(classes).predict(probes) == np.argmax(posteriors, axis=0)).all()


@pytest.mark.parametrize("name", ["lda", "qda", "minimax"])
def test_a_column_constant_within_each_class_is_used(name, rng):
    X, y = problems.labelled_rows(rng, [30, 30], 2, gap=0.0)
    classes = ct.ClassMoments.from_data(np.column_stack([X, y]), y)
    assert ct.worst_case_error(getattr(ct.rules, name)(classes), classes).upper < 1e-6


def test_qda_picks_a_class_on_its_line():
    classes = ct.ClassMoments(np.zeros((2, 2)), [np.ones((2, 2)), np.eye(2)])
    assert ct.rules.qda(classes).predict([[1, 1], [1, 1.01]]).tolist() == [0, 1]


@pytest.mark.parametrize("seed", range(12))
def test_no_hyperplane_beats_minimax(seed):
    rng = np.random.default_rng(seed)
    means, covariances, priors = problems.two_classes(rng, 2, (1 + seed % 3, None))
    classes = ct.ClassMoments(means, covariances, priors=priors)

    angles = np.linspace(0, 2 * np.pi, 720)
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    gaps = (normals @ (means[1] - means[0])).clip(0)[:, None]
    cuts = np.linspace(0, 1, 500)
    errors = [
        variance / (variance + (gaps * share) ** 2)
        for covariance, share in zip(covariances, (cuts, 1 - cuts), strict=True)
        for variance in [np.sum(normals @ covariance * normals, axis=1)[:, None]]
    ]

    largest = ct.worst_case_error(ct.rules.minimax(classes), classes).per_class.max()
    assert largest <= np.maximum(*errors).min() + 1e-7
    equal = ct.ClassMoments(means, covariances)
    least = 2 * ct.worst_case_bayes_error(equal).upper
    # A class that has only its padding along the normal gets room, at the other's expense.
    normal, room = ct.rules.minimax(classes).scores[1].gradient, 0.0
    for each in classes.moments:
        hidden = each.whitening.padding * (normal**2 @ each.covariance.diagonal())
        if normal @ each.covariance @ normal < 100 * hidden:
            room = np.cbrt(hidden)
    assert largest == pytest.approx(1 / (1 + (1 / least - 1) * (1 - room) ** 2), abs=1e-7)

    total = ct.worst_case_error(ct.rules.minimax(classes, objective="total"), classes).upper
    assert total <= min((priors[0] * errors[0] + priors[1] * errors[1]).min(), *priors) + 1e-7


@pytest.mark.parametrize("objective", ["largest", "total"])
@pytest.mark.parametrize(("variances", "errors"), [([0, 1], [0, 0.2]), ([1, 0], [0.2, 0])])
def test_the_cut_moves_off_a_point_mass(objective, variances, errors):
    classes = ct.ClassMoments([5, 7], variances)
    bound = ct.worst_case_error(ct.rules.minimax(classes, objective=objective), classes)
    np.testing.assert_allclose(bound.per_class, errors, atol=1e-7)


def test_equal_means_leave_only_a_guess():
    classes = ct.ClassMoments([1, 1], [1, 4], priors=[0.2, 0.8])
    assert ct.rules.minimax(classes).predict([-9, 9]).tolist() == [1, 1]
    with pytest.raises(ct.InputError, match="'largest' or 'total'; got 'mean'"):
        ct.rules.minimax(classes, objective="mean")


@pytest.mark.parametrize("offset", [0, 2**20])
def test_minimax_spares_a_class_without_variance_along_the_normal(offset):
    means, covariances = [[0, 2 + offset], [0, 1 + offset]], [[[1, 2], [2, 4]], [[1, 1], [1, 5]]]
    classes = ct.ClassMoments(means, covariances)
    errors = ct.worst_case_error(ct.rules.minimax(classes), classes).per_class
    # Along the normal (2, -1), the first class has only its padding of 16 eps (4 * 1 + 1 * 4).
    # The best normal tilts a little, which leaves that class 5/4 of this variance.
    hidden = 128 * np.finfo(float).eps
    room = np.cbrt(hidden)
    expected = [1.25 * hidden / room**2, 5 / (5 + (1 - room) ** 2)]
    np.testing.assert_allclose(errors, expected, atol=1e-7)


@pytest.mark.parametrize("name", ["lda", "qda"])
def test_a_class_with_no_prior_is_never_picked(name):
    classes = ct.ClassMoments([0, 4], [1, 2], priors=[0, 1])
    bound = ct.worst_case_error(getattr(ct.rules, name)(classes), classes)
    assert bound.upper < 1e-90 and bound.verify()
