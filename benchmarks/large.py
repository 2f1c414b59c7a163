"""Time the long jobs with many classes, each as a process of its own, for its peak memory.

    python -m benchmarks.large [--letter letter.csv] [--only TEXT] [--seed 1]

Slate's letter recognition data is not bundled: give it as a CSV file with a `label` column, or its
rows are left out. A solver's time includes its witness. Exits with 1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
import time

import numpy as np
import pandas as pd
from sklearn import datasets

import cantelli as ct
from benchmarks.harness import SCRATCH, arguments, print_table

MOST_MEMORY = 2000  # MB
JOBS = [  # what, data, the bracket as a share of the value, seconds
    ("Bayes error", "digits", 1e-4, 10),
    ("Bayes error", "letter", 1e-2, 60),
    ("LDA", "letter", 1e-6, 5),
    ("QDA", "letter", 1e-6, None),
    ("LDA", "100 classes, 512 features", 1e-2, 120),
    ("`cantelli audit`", "wine", None, 5),
    ("`cantelli audit`", "digits", None, 30),
    ("`cantelli audit`", "letter", None, 60),
]


def moments(source, seed):
    if source.endswith(".csv"):
        table = pd.read_csv(source)
        return ct.ClassMoments.from_data(table.drop(columns="label"), table["label"])
    rng, covariances = np.random.default_rng(seed), np.empty((100, 512, 512))
    for each in covariances:
        factor = rng.normal(size=(512, 1024)) / 32
        each[:] = factor @ factor.T
    return ct.ClassMoments(rng.normal(size=(100, 512)), covariances)


def solve(what, source, tolerance, seed):
    """Print the seconds, the value and the bracket, once the proof has passed."""
    classes, options = moments(source, seed), {"tolerance": float(tolerance), "progress": False}
    start = time.perf_counter()
    if what == "Bayes error":
        bound = ct.worst_case_bayes_error(classes, **options)
    else:
        bound = ct.worst_case_error(getattr(ct.rules, what.lower())(classes), classes, **options)
    width, seconds = 1 - bound.lower / bound.upper, time.perf_counter() - start
    bound.verify()
    print(seconds, bound.upper, width)


def measure(*command):
    """The output, seconds and peak memory of a module, run as a process."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", *command], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed.")
    return (
        output,
        time.perf_counter() - start,
        usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
    )


def rows(options):
    sources = {"letter": options.letter}
    for name in "wine", "digits":
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        sources[name] = str(SCRATCH / f"{name}.csv")
        X.assign(label=y).to_csv(sources[name], index=False)
    for what, data, tolerance, target in JOBS:
        name, source, figures = f"{what}, {data}", sources.get(data, data), ["", ""]
        if source is None or options.only not in name:
            continue
        if tolerance is None:
            _, seconds, memory = measure("cantelli", "audit", source, "--label", "label")
        else:
            job = "--seed", str(options.seed), "--solve", what, source, str(tolerance)
            output, _, memory = measure("benchmarks.large", *job)
            seconds, value, width = map(float, output.split())
            figures = [f"{value:.6f}", f"{width:.1e}"]
        met = seconds <= (target or np.inf) and memory <= MOST_MEMORY
        met &= tolerance is None or width <= tolerance
        goal = f"{target or ''}" + " MISSED" * (not met)
        yield (name, *figures, f"{seconds:.3g}", goal, f"{memory:.0f}"), met


def main():
    parser = arguments(__doc__)
    parser.add_argument("--letter", help="the letter recognition data")
    parser.add_argument("--solve", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.solve:
        return solve(*options.solve, options.seed)
    columns = "Job", "Value", "Bracket", "Time, s", "Target, s", "Memory, MB"
    return not print_table("Many classes", columns, rows(options))


if __name__ == "__main__":
    raise SystemExit(main())
