"""Time `rank_features` on 20,000 features, beside a loop of single calls.

    python benchmarks/ranking.py [--seed 1]

The loop is timed on 200 of the features. Exits with 1 if the ranking takes a second, or
disagrees with the loop.
"""

import argparse
import statistics
import sys
import time

import numpy as np

import cantelli as ct

FEATURES, LOOPED, REPEATS, TARGET = 20_000, 200, 5, 1.0


def single(means, sds, counts, priors):
    """The errors of the minimax cut-off, and the Bayes errors, of one feature."""
    classes = ct.ClassMoments(means, sds**2, counts=counts, priors=priors)
    rule, figures = ct.rules.minimax(classes), []
    for gaussian, worst in (
        (ct.gaussian_error(rule, classes), ct.worst_case_error(rule, classes)),
        (ct.gaussian_bayes_error(classes), ct.worst_case_bayes_error(classes)),
    ):
        figures += [gaussian.value, worst.upper] + ([] if counts is None else [worst.limit()])
    return figures


def measure(rng, with_counts, priors):
    """Seconds for the ranking, seconds that the loop would take, and their largest difference."""
    times = []
    for _ in range(REPEATS):
        means, sds = rng.normal(0, 3, (2, FEATURES)), rng.lognormal(size=(2, FEATURES))
        counts = rng.integers(20, 2000, (2, FEATURES)) if with_counts else None
        start = time.process_time()
        ranking = ct.rank_features(means, sds, counts=counts, priors=priors, simultaneous=False)
        times.append(time.process_time() - start)
    start = time.process_time()
    looped = [
        single(means[:, j], sds[:, j], counts[:, j] if with_counts else None, priors)
        for j in range(LOOPED)
    ]
    loop = (time.process_time() - start) * FEATURES / LOOPED
    ours = [part[:LOOPED] for part in (*ranking.error, *ranking.bayes) if part is not None]
    return statistics.median(times), loop, np.abs(np.transpose(ours) - looped).max()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    rng, missed = np.random.default_rng(parser.parse_args().seed), False
    print("| 20,000 features | `rank_features` | Single calls | Ratio | Largest difference |")
    print("|---|---|---|---|---|")
    for name, with_counts, priors in (
        ("Means and SDs", False, None),
        ("With n for each, and priors of 9:1", True, [0.9, 0.1]),
    ):
        ours, loop, difference = measure(rng, with_counts, priors)
        cells = f"{ours * 1e3:.0f} ms | {loop:.0f} s | {loop / ours:,.0f}x | {difference:.0e}"
        print(f"| {name} | {cells} |")
        missed |= not (ours < TARGET and difference < 1e-8)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
