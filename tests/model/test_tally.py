import itertools
import tracemalloc
from fractions import Fraction
from functools import reduce
from operator import add

import numpy as np
import pandas as pd
import pytest

import cantelli as ct
from cantelli.model import tally
from cantelli.model.labels import encode
from cantelli.model.tally import Tally, tally_classes


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(tally, "_BLOCK_CELLS", 16)


def exact(rows):
    """The mean and covariance of these very floats, rounded once."""
    values = np.vectorize(Fraction)(rows)
    mean = values.sum(axis=0) / len(rows)
    return mean.astype(float), ((values - mean).T @ (values - mean) / (len(rows) - 1)).astype(float)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("kind", ["plain", "sorted", "outlier first"])
def test_an_offset_costs_no_digits(kind, rng):
    rows = rng.normal(size=(1500, 2)) + 1e9
    if kind == "sorted":
        rows = np.sort(rows, axis=0)
    if kind == "outlier first":
        rows[0] += 1e6
    mean, covariance = exact(rows)
    for found in (
        tally_classes(rows, np.zeros(1500, int))[0],
        Tally.of(rows, np.arange(1500)),
        reduce(add, (Tally.of(rows, part) for part in np.arange(1500).reshape(500, 3))),
    ):
        assert found.count == 1500 and found.mean.tolist() == mean.tolist()
        np.testing.assert_allclose(found.covariance, covariance, atol=1e-14 * covariance.max())


def test_merged_parts_lose_less_than_the_rows_rounding_and_nothing_to_their_order(rng):
    X, y = rng.normal(size=(600, 2)) + 1e9, np.arange(600) % 2
    frame = pd.DataFrame(X, columns=["a", "b"])
    parts = [
        ct.ClassMoments.from_data(frame.iloc[rows, :: (-1) ** index], y[rows])
        for index, rows in enumerate(np.split(X[:, 0].argsort(), [20, 200, 380]))
    ]
    merged, (mean, covariance) = ct.ClassMoments.merge(parts), exact(X[::2])
    assert np.abs(merged.means[0] - mean).max() <= np.spacing(1e9)
    assert np.abs(merged.covariances[0] - covariance).max() <= np.spacing(1e9)
    for shuffled in itertools.permutations(parts):
        other = ct.ClassMoments.merge(shuffled)
        order = [other.features.index(name) for name in merged.features]
        assert (other.means[:, order] == merged.means).all()
        assert (other.covariances[:, order][:, :, order] == merged.covariances).all()


@pytest.mark.usefixtures("small_blocks")
def test_constant_and_dependent_features_stay_so(rng):
    X = rng.normal(size=(3000, 2)) + 5
    X = np.column_stack([X, X.sum(axis=1), np.full(3000, 0.1)])
    weights, codes = rng.random(3000), np.arange(3000) % 2
    for each in (*tally_classes(X, codes).values(), *tally_classes(X, codes, weights).values()):
        assert each.mean[3] == 0.1 and not each.scatter[3].any()
        assert ct.Moments(each.mean, each.covariance).unpadded().whitening.rank == 2


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("layout", [np.array, np.asfortranarray, np.float32, pd.DataFrame])
def test_many_classes_with_weights(layout, rng):
    X, weights = np.float64(np.float32(rng.normal(size=(3000, 2)))), rng.uniform(1, 9, 3000)
    codes = 3 * rng.integers(100, size=3000)
    before = layout(X)
    found = tally_classes(before, codes, weights)
    assert list(found) == list(range(0, 300, 3)) and (np.asarray(before) == X).all()
    for code, each in found.items():
        own, heft = X[codes == code], weights[codes == code]
        np.testing.assert_allclose(each.mean, np.average(own, 0, heft), atol=1e-14)
        expected = np.cov(own.T, aweights=heft, ddof=0) * heft.sum()
        np.testing.assert_allclose(each.scatter, expected, atol=1e-12)


def test_no_rows_give_no_tallies():
    assert tally_classes(np.empty((0, 3)), np.empty(0, int)) == {}


@pytest.mark.parametrize(
    "layout",
    [np.asfortranarray, np.float32, lambda X: pd.concat(map(pd.Series, X.T), axis=1)],
)
def test_no_class_is_copied_whole(layout, rng):
    X, y = layout(rng.random((200_000, 50))), np.arange(200_000) // 180_000
    tracemalloc.start()
    ct.ClassMoments.from_data(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200_000 * 50 * 4


def test_frames_of_other_libraries(cancer):
    X, y = cancer
    expected = ct.ClassMoments.from_data(X, y)
    polars, arrow = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    for frame, labels in [
        (polars.from_pandas(X), polars.Series(y)),
        (arrow.table(X), arrow.array(y)),
    ]:
        found = ct.ClassMoments.from_data(frame, labels)
        assert (found.labels, found.features) == (expected.labels, expected.features)
        np.testing.assert_allclose(found.covariances, expected.covariances, rtol=1e-10)


@pytest.mark.parametrize(
    ("scale", "message"), [(np.inf, "row 70000, feature 1"), (1e200, "feature 1 .*Rescale")]
)
def test_a_bad_cell_in_a_late_block_is_named(scale, message, rng):
    X = rng.normal(size=(80_000, 2))
    X[70_000, 1] = scale
    with pytest.raises(ct.InputError, match=message):
        ct.ClassMoments.from_data(X, np.arange(80_000) % 2)


@pytest.mark.parametrize("common", [1, 2, 7, 2000])
@pytest.mark.parametrize(
    "kind",
    [
        lambda y: y,
        lambda y: y / 2,
        lambda y: y.astype(str),
        lambda y: y.astype(str).tolist(),
        lambda y: pd.Series(y.astype(str), dtype="string"),
        lambda y: pd.Categorical(y, categories=range(5000, -9, -1)),
    ],
)
def test_labels_that_a_sample_misses_are_found(common, kind, rng):
    y = rng.integers(common, size=3000)
    y[[1, 2999]] = -5, 4000
    distinct, expected = np.unique(np.asarray(kind(y)), return_inverse=True)
    labels, codes = encode(kind(y), 3000, "y")
    assert repr(labels) == repr(tuple(distinct.tolist())) and (codes == expected).all()


@pytest.mark.parametrize("common", [2, 7])
@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("dtype", [object, float, "Int64", "string", "category"])
def test_one_missing_label_among_many_is_refused(common, place, dtype):
    y = pd.Series(np.arange(3000) % common).astype(dtype)
    y[place] = None
    with pytest.raises(ct.InputError, match="missing"):
        encode(y, 3000, "y")


@pytest.mark.parametrize("kind", [np.asarray, pd.DataFrame])
def test_threads_give_the_tallies_of_one_pass(kind, monkeypatch, rng):
    monkeypatch.setattr("cantelli.model.tally._PART_CELLS", 500)
    X, y = rng.normal(size=(2000, 2)) + 1e6, np.arange(2000) // 700
    classes = ct.ClassMoments.from_data(kind(X), y)
    assert classes.counts.tolist() == [700, 700, 600]
    for code in range(3):
        np.testing.assert_allclose(classes[code].covariance, np.cov(X[y == code].T), atol=1e-12)
    X[1999, 1] = np.nan
    with pytest.raises(ct.InputError, match="row 1999, feature 1"):
        ct.ClassMoments.from_data(kind(X), y)
