"""`ClassMoments.from_data` beside masking each class and calling `np.cov`.

The peer is told the labels, and from_data has to find them. Times are CPU seconds.
Both spend the same time in one BLAS product, so on wide rows the ratio depends on its kernel.
"""

import sys
import time
import tracemalloc

import numpy as np
import pandas as pd

import cantelli as ct

TARGET = 1.8
LAYOUTS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "float32": lambda X: X.astype(np.float32),
    "frame": lambda X: pd.concat([pd.Series(column) for column in X.T], axis=1),
}
LABELS = {
    "2 integers": np.arange(2),
    "2 texts": np.array(["benign", "malignant"]),
    "2 objects": np.array(["benign", "malignant"], object),
    "10 integers": np.arange(10),
    "10 texts": np.array([f"class {index}" for index in range(10)]),
}
CASES = [
    *((layout, labels) for layout in ("C", "Fortran") for labels in LABELS),
    ("float32", "2 integers"),
    ("frame", "2 integers"),
]


def masked(X, y, labels):
    parts = (np.asarray(X[y == label]) for label in labels)
    return [(part.mean(axis=0), np.cov(part.T)) for part in parts]


def timed(job, *arguments):
    start = time.process_time()
    result = job(*arguments)
    return time.process_time() - start, result


def compare(X, y, labels):
    """The least times of three, and from_data's peak memory."""
    ours, theirs = [], []
    for _ in range(3):
        ours.append(timed(ct.ClassMoments.from_data, X, y))
        theirs.append(timed(masked, X, y, labels))
    np.testing.assert_allclose(ours[0][1].covariances[1], theirs[0][1][1][1], atol=1e-9)
    tracemalloc.start()
    ct.ClassMoments.from_data(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(each[0] for each in ours), min(each[0] for each in theirs), peak


def main():
    rng, missed = np.random.default_rng(0), False
    print("| Rows | Layout | Labels | from_data | np.cov | Ratio | Peak memory |")
    print("|---|---|---|---|---|---|---|")
    for shape in [(2_000_000, 20), (500_000, 100)]:
        rows = rng.standard_normal(shape)
        for layout, kind in CASES:
            labels = LABELS[kind]
            y = labels[rng.integers(len(labels), size=len(rows))]
            ours, theirs, peak = compare(LAYOUTS[layout](rows), y, labels)
            missed |= theirs < TARGET * ours
            print(
                f"| {shape[0]:,} x {shape[1]} | {layout} | {kind} | {ours:.3f} s | {theirs:.3f} s "
                f"| {theirs / ours:.1f}x | {peak / 1e6:.0f} MB |"
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
