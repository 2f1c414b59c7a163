"""Building, merging and storing moments."""

import json
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import multivariate_normal

import cantelli as ct
from benchmarks.harness import SCRATCH, Floor, Peer, Topic, within
from benchmarks.inputs import wishart_classes, write_rows

topic = Topic("Moments")

CHOLESKY = Floor("one Cholesky factor a class")
MASKED = Peer("masks and `np.cov`", within(1e-9))
LAYOUTS = {
    "C order": np.ascontiguousarray,
    "Fortran order": np.asfortranarray,
    "float32": lambda X: X.astype(np.float32),
    "a frame": lambda X: pd.concat([pd.Series(column) for column in X.T], axis=1),
}
LABELS = {
    "2 integers": np.arange(2),
    "2 texts": np.array(["benign", "malignant"]),
    "2 objects": np.array(["benign", "malignant"], object),
    "10 integers": np.arange(10),
    "10 texts": np.array([f"class {index}" for index in range(10)]),
}


@topic.race("`Moments`", Peer("SciPy's `multivariate_normal`"), [5, 400])
def one_class(rng, d):
    (mean,), (covariance,) = wishart_classes(rng, 1, d, 1)
    return partial(ct.Moments, mean, covariance), partial(multivariate_normal, mean, covariance)


@topic.race("`ClassMoments`", CHOLESKY, [(10, 400)])
def classes(rng, size):
    means, covariances = wishart_classes(rng, *size, 4)
    return partial(ct.ClassMoments, means, covariances), partial(np.linalg.cholesky, covariances)


@topic.race("`from_data`", Floor("one `X'X`"), [(5000, 500)])
def rows_beside_floor(rng, shape):
    X, y = rng.normal(size=shape), rng.integers(2, size=shape[0])
    return partial(ct.ClassMoments.from_data, X, y), lambda: X.T @ X


@topic.race("`from_data`", MASKED, [(500, 30)], layout="C order", kind="2 integers")
def rows_beside_masks(rng, shape, layout, kind):
    """The peer is told the labels, and `from_data` has to find them."""
    labels = LABELS[kind]
    X, y = LAYOUTS[layout](rng.random(shape)), rng.choice(labels, shape[0])

    def masked():
        parts = (np.asarray(X[y == label]) for label in labels)
        return [(part.mean(axis=0), np.cov(part.T)) for part in parts][-1][1]

    return lambda: ct.ClassMoments.from_data(X, y).covariances[-1], masked


for layout in LAYOUTS:
    for kind in LABELS if layout.endswith("order") else ["2 integers"]:
        targets = {(2_000_000, 20): 1.8, (500_000, 100): 1.8}
        name = f"`from_data`, {layout}, {kind}"
        topic.race(name, MASKED, targets, layout=layout, kind=kind)(rows_beside_masks)


def counted_classes(rng, count, d):
    return ct.ClassMoments(*wishart_classes(rng, count, d, 4), counts=[10 * d] * count)


@topic.race("`ClassMoments.merge` of 10", Floor("their sum, checked"), [(2, 300)])
def merge(rng, size):
    parts = [counted_classes(rng, *size) for _ in range(10)]
    return (
        partial(ct.ClassMoments.merge, parts),
        lambda: ct.ClassMoments(parts[0].means, sum(part.covariances for part in parts)),
    )


@topic.race("`write_moments`", Peer("`json.dumps`"), [(2, 30), (10, 200)])
def write(rng, size):
    classes, path = counted_classes(rng, *size), SCRATCH / "moments.json"
    return (
        partial(ct.write_moments, classes, path),
        lambda: path.write_text(json.dumps(classes.covariances.tolist())),
    )


@topic.race("`read_moments`", Floor("`json.loads`"), [(2, 30), (10, 200)])
def read(rng, size):
    ct.write_moments(counted_classes(rng, *size), path := SCRATCH / "moments.json")
    return partial(ct.read_moments, path), lambda: json.loads(path.read_bytes())


@topic.race("`summarize`", Floor("`pandas.read_csv`"), [(500, 30), (100_000, 20)])
def summarize(rng, shape):
    path = write_rows(SCRATCH / "rows.csv", rng, *shape)
    return partial(ct.summarize, path, "label"), partial(pd.read_csv, path)
