import numpy as np
import pandas as pd
import pytest

import cantelli as ct
from tests import problems

NAMES = ["radius", "area", "mass"]


@pytest.mark.parametrize(
    ("mean", "covariance", "message"),
    [
        ([0, np.nan], np.eye(2), "mean must be finite, but holds nan at index 1"),
        ([0, 0], [[1, 0], [0, np.inf]], "covariance must be finite, but holds inf at index 1, 1"),
        ([0, 0], np.eye(3), r"shapes \(d,\) and \(d, d\); got \(2,\) and \(3, 3\)"),
        ([0, 0], [1, 1], "shapes"),
        ([], [], "shapes"),
        (["a"], 1, "real numbers"),
        ([1j], 1, "real numbers"),
        ([0, 0], [[1, 0], [1]], "real numbers"),
    ],
)
def test_malformed_moments(mean, covariance, message):
    with pytest.raises(ct.InputError, match=message):
        ct.Moments(mean, covariance)


@pytest.mark.parametrize("units", [np.ones(3), np.array([1e-9, 1, 1e9])])
@pytest.mark.parametrize(
    ("covariance", "message"),
    [
        ([[1, 0, 0], [0, 1, 0.5], [0, 0.4, 1]], "not symmetric: for features 'area' and 'mass'"),
        ([[1, 2, 0], [2, 1, 0], [0, 0, 1]], "correlation of 2 between features 'radius', 'area'"),
        ([[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]], "semidefinite.*'radius', 'area', 'mass'"),
        ([[1, 0, 0], [0, -1, 0], [0, 0, 1]], "'area' has negative variance"),
        (
            [[0, 0, 0.1], [0, 1, 0], [0.1, 0, 1]],
            "'radius' has no variance, yet covaries with 'mass'",
        ),
    ],
)
def test_impossible_covariances_are_named_in_any_units(covariance, message, units):
    covariances = [np.eye(3), covariance * np.outer(units, units)]
    with pytest.raises(ct.MomentError, match=f"class 'b'.*{message}"):
        ct.ClassMoments(np.zeros((2, 3)), covariances, labels=["a", "b"], features=NAMES)


def test_rounding_is_blamed_only_where_it_could_be_the_cause():
    with pytest.raises(ct.MomentError, match="Rounding to 2 decimals is the likely cause"):
        ct.Moments([0, 0, 0], [[1, 0.5, 0.87], [0.5, 1, 0.87], [0.87, 0.87, 1]])
    with pytest.raises(ct.MomentError, match="complete rows"):
        ct.Moments([0, 0], [[1, 2.5], [2.5, 1]])


@pytest.mark.parametrize(("d", "rank"), [(3, 1), (10, 9), (60, 19), (300, 40)])
def test_singular_covariances_are_accepted_even_after_saving(d, rank, rng):
    covariance = problems.covariance(rng, d, rank)
    assert ct.Moments(np.zeros(d), covariance).unpadded().whitening.rank == rank
    saved = np.vectorize(lambda value: float(f"{value:.15g}"))(covariance)
    factor = ct.Moments(np.zeros(d), saved).whitening.factor
    np.testing.assert_allclose(factor @ factor.T, covariance, atol=1e-11)


def test_moments_do_not_follow_the_callers_array():
    mean = np.zeros(1)
    moments = ct.Moments(mean, 1)
    mean[0] = 5
    assert moments.mean[0] == 0 and not moments.mean.flags.writeable


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"priors": [-0.1, 1.1]}, "can't be negative, but class 0 has -0.1"),
        ({"priors": [0.5, 0.6]}, "sum to 1.1"),
        ({"priors": [1.0]}, "one number for each class"),
        ({"priors": [np.nan, 1]}, "finite"),
        ({"priors": "uniform"}, "'equal'"),
        ({"priors": {0: 0.5, 7: 0.5}}, "different labels"),
        ({"counts": [10, 2.5]}, "count of class 1 must be a whole number"),
        ({"counts": [10]}, "counts must hold one number for each class"),
        ({"counts": [10, None]}, "counts must be finite"),
        ({"labels": 3}, "list of 2 names"),
        ({"labels": ["a", "a"]}, "'a' is repeated"),
        ({"features": ["x", "y"]}, "1 entries; got 2"),
    ],
)
def test_malformed_classes(options, message):
    with pytest.raises(ct.InputError, match=message):
        ct.ClassMoments([0, 1], [1, 1], **options)


def test_counts_in_a_series_go_by_label():
    counts = pd.Series({"b": 500, "a": 60})
    assert ct.ClassMoments([0, 1], [1, 1], labels=["a", "b"], counts=counts)["a"].count == 60


def test_counts_leave_the_priors_equal():
    assert ct.ClassMoments([0, 1], [1, 1], counts=[90, 10]).priors.tolist() == [0.5, 0.5]


def test_from_data(cancer):
    X, y = cancer
    classes = ct.ClassMoments.from_data(X, y)
    assert classes.labels == ("benign", "malignant") and classes.features == tuple(X.columns)
    np.testing.assert_allclose(classes.priors, [357 / 569, 212 / 569])
    np.testing.assert_allclose(classes["benign"].mean, X[y == "benign"].mean(), rtol=1e-12)
    np.testing.assert_allclose(classes.covariances[1], X[y == "malignant"].cov(), rtol=1e-9)


def test_from_data_across_blocks_and_far_from_the_origin(rng):
    X, y = problems.labelled_rows(rng, [150_000, 10], 2)
    far = X + 1e9
    got = ct.ClassMoments.from_data(far, y).covariances[0]
    np.testing.assert_allclose(got, np.cov((far - 1e9)[y == 0].T), atol=1e-12)


def test_priors_in_a_series_go_by_label():
    classes = ct.ClassMoments(
        [0, 1], [1, 1], labels=["a", "b"], priors=pd.Series({"b": 0.9, "a": 0.1})
    )
    assert classes.priors.tolist() == [0.1, 0.9]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([1, 2, 3], ["a", "a", "b"], "class 'b' has only 1 row"),
        ([1, 2, 3], ["a", "a", "a"], "only one class, 'a', with 3 rows"),
        ([1, 2, 3], ["a", "b"], "one value for each of 3 rows"),
        ([1, 2, 3, 4], [0, 0, np.nan, 1], "missing"),
        ([1, 2, 3, 4], ["a", "a", np.nan, np.nan], "missing"),
        ([1, 2, 3, 4], [1, "1", 2, 2], "mixes text with numbers"),
        (np.ma.masked_equal([1, 2, 3, -9], -9), [0, 0, 1, 1], "masked"),
        ([1, 2, 3, 4], ["a", "a", None, "b"], "missing"),
        (pd.DataFrame({"age": [1, np.nan, 3, 4]}), [0, 0, 1, 1], "row 1, feature 'age'"),
    ],
)
def test_malformed_rows(X, y, message):
    with pytest.raises(ct.InputError, match=message):
        ct.ClassMoments.from_data(X, y)


def test_merge_matches_the_whole_whatever_the_column_order(cancer):
    X, y = cancer
    whole = ct.ClassMoments.from_data(X, y)
    few, rest = ct.ClassMoments.from_data(X[:25], y[:25]), (X[25:].iloc[:, ::-1], y[25:])
    merged = ct.ClassMoments.merge([few, ct.ClassMoments.from_data(*rest)])
    assert merged.counts.tolist() == whole.counts.tolist() and merged.priors_from_counts
    np.testing.assert_allclose(merged.means, whole.means, rtol=1e-12)
    np.testing.assert_allclose(merged.covariances, whole.covariances, rtol=1e-9)

    with pytest.raises(ct.InputError, match=r"different features.*'mean radius'"):
        ct.ClassMoments.merge([whole, ct.ClassMoments.from_data(X.iloc[:, 1:], y)])
    with pytest.raises(ct.InputError, match="different priors"):
        ct.ClassMoments.merge([whole, ct.ClassMoments.from_data(X, y, priors="equal")])


def test_a_correlation_that_overflows_is_refused():
    with pytest.raises(ct.MomentError, match="correlation of 4"):
        ct.Moments([0, 0], [[5e-324, 1e-3], [1e-3, 1]])
    with pytest.raises(ct.MomentError, match="correlation of inf"):
        ct.Moments([0, 0, 0], [[1e-300, 0, 1e300], [0, 1, 0], [1e300, 0, 1e-300]])
