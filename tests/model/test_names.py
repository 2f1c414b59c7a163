"""Labelled pandas objects meet named features by name, in whatever order they come."""

import numpy as np
import pandas as pd
import pytest

import cantelli as ct

NAMES, OTHER = ["a", "b", "c"], ["c", "a", "b"]
MEAN = pd.Series([0.0, 1, -2], NAMES)
COVARIANCE = pd.DataFrame([[1.0, 0.5, 0], [0.5, 4, 1], [0, 1, 9]], NAMES, NAMES)
A = pd.DataFrame([[1.0, 0.2, 0], [0.2, -0.5, 0], [0, 0, 0.1]], NAMES, NAMES)
B = pd.Series([3.0, -1, 0.5], NAMES)
PLAIN = ct.Quadratic(A.to_numpy(), B.to_numpy(), -20)
SHUFFLED = ct.Quadratic(A.loc[NAMES[::-1], NAMES], B[OTHER], -20)
MOMENTS = ct.Moments(MEAN.to_numpy(), COVARIANCE.to_numpy(), features=NAMES)
CLASSES = ct.ClassMoments(
    [MEAN.to_numpy(), MEAN.to_numpy() + 4], [COVARIANCE.to_numpy()] * 2, features=NAMES
)
ROWS = pd.DataFrame([[1.0, 2, 3], [5, 0, -1]], columns=NAMES)


@pytest.mark.parametrize(
    "figure",
    [
        lambda q: ct.worst_case_probability(q, MOMENTS),
        lambda q: ct.gaussian_probability(q, MOMENTS),
        lambda q: ct.guaranteed_threshold(q, MOMENTS, 0.1),
        lambda q: ct.worst_case_error(q, CLASSES),
        lambda q: ct.gaussian_error(q, CLASSES),
        lambda q: ct.worst_case_roc(q, CLASSES, thresholds=[0]).false_positive_rate[0],
        lambda q: ct.drift_tolerance(q, CLASSES, 0.9),
        lambda q: ct.worst_case_error(ct.Rule([ct.Quadratic(None, B, 0), q]), CLASSES),
        lambda q: (q - ct.Quadratic(None, B, 0))(ROWS)[0],
        lambda q: q(ROWS)[1],
        lambda q: q(ROWS.iloc[0]),
    ],
)
def test_a_quadratic_is_matched(figure):
    assert float(figure(SHUFFLED)) == pytest.approx(float(figure(PLAIN)), rel=1e-9)


def test_a_center_is_matched():
    q = ct.Quadratic.about(MEAN[OTHER], A, B, 7)
    assert q(MEAN) == 7


def test_a_rule_matches_one_row():
    rule = ct.Rule([ct.Quadratic(None, 0 * B, 0), ct.Quadratic(None, B, -1)])
    assert rule.predict(ROWS.iloc[1][["b", "c", "a"]]).tolist() == [1]


def test_the_index_of_a_single_column_names_rows():
    q = ct.Quadratic(None, pd.Series({"a": 2}), 0)
    assert q(pd.Series({"first": 1, "second": 2})).tolist() == [2, 4]


@pytest.mark.parametrize("features", [None, NAMES])
def test_moments_are_matched(features):
    mean = MEAN if features is None else MEAN[OTHER]
    moments = ct.Moments(mean, COVARIANCE.loc[NAMES[::-1], OTHER], features=features)
    assert moments.features == tuple(NAMES)
    assert (moments.mean == MEAN).all() and (moments.covariance == COVARIANCE.to_numpy()).all()


@pytest.mark.parametrize("features", [None, NAMES])
def test_class_moments_are_matched(features):
    means = pd.DataFrame([MEAN + 4, MEAN], ["ill", "well"])[OTHER if features else NAMES]
    covariances = [COVARIANCE.loc[OTHER, OTHER], COVARIANCE.loc[NAMES[::-1], OTHER]]
    classes = ct.ClassMoments(means, covariances, labels=["well", "ill"], features=features)
    assert classes.features == tuple(NAMES)
    np.testing.assert_array_equal(classes.means, CLASSES.means)
    np.testing.assert_array_equal(classes.covariances, CLASSES.covariances)


def test_the_index_of_one_features_means_names_classes():
    classes = ct.ClassMoments(pd.Series({"ill": 5, "well": 1}), pd.Series({"well": 2, "ill": 3}))
    assert classes.features is None
    assert classes.means.tolist() == [[5], [1]] and classes.covariances.tolist() == [[[3]], [[2]]]


def test_a_batch_is_matched():
    means = pd.DataFrame([MEAN] * 2)[OTHER]
    covariances = [COVARIANCE, COVARIANCE.loc[OTHER, OTHER]]
    values = ct.worst_case_probabilities(A.loc[OTHER, NAMES], B[::-1], -20, means, covariances)
    np.testing.assert_allclose(values, ct.worst_case_probability(PLAIN, MOMENTS).upper)


def test_other_names_are_refused():
    with pytest.raises(ct.InputError, match=r"first: 'c'.*second: 'z'"):
        ct.worst_case_probability(ct.Quadratic(None, B.rename({"c": "z"}), 0), MOMENTS)
    with pytest.raises(ct.InputError, match=r"covariance has other features.*'z'"):
        ct.Moments(MEAN, COVARIANCE.rename(index={"c": "z"}))
