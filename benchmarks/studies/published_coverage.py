"""Measure how often the limits of `rank_features` and `cantelli threshold` cover the truth.

    python benchmarks/studies/published_coverage.py [--seed 0]

Each cut-off is chosen from the sample whose limits are judged, and the truth is the worst case
at that cut-off under the population's own mean and SD. Exits with 1 if a default limit covers
clearly less than 95% on a population within the kurtosis of 9 that the limits allow for.
"""

import argparse
import itertools
import sys

import numpy as np
from scipy import stats

import cantelli as ct
from cantelli.decisions.order_statistic import order_statistic_threshold

SHAPES = {
    "gaussian": stats.norm(),
    "t5": stats.t(5),
    "exponential": stats.expon(),
    "lognormal": stats.lognorm(1),
}
BEYOND_THE_METHOD = "lognormal"  # kurtosis 114
SDS = np.array([[1.0], [2.0]])
POOL, BEST_OF, PICKS = 60_000, 20_000, 40


def summaries(rng, shape, rows):
    """The means and SDs of many standardised samples of each of two classes."""
    chunks = []
    for _ in range(POOL // 5000):
        draws = (shape.rvs((2, 5000, rows), random_state=rng) - shape.mean()) / shape.std()
        chunks.append([draws.mean(axis=2), draws.std(axis=2, ddof=1)])
    return np.concatenate(chunks, axis=2)


def covered(errors, separation, rows, **options):
    """For each feature: whether each limit covers. Also which feature came out on top."""
    truth = np.array([[0.0], [separation * SDS.sum()]])
    ranking = ct.rank_features(
        truth + SDS * errors[0], SDS * errors[1], counts=[rows, rows], **options
    )
    sign = np.where(ranking.direction == "above", 1, -1)
    margins = np.maximum(sign * (truth - ranking.cutoff) * [[-1], [1]] / SDS, 0)
    specificity, sensitivity = 1 - 1 / (1 + margins**2)
    gap = np.maximum(sign * truth[1], 0)
    hits = {
        "sensitivity": ranking.sensitivity.limit <= sensitivity,
        "specificity": ranking.specificity.limit <= specificity,
        "error": ranking.error.limit >= 1 - (sensitivity + specificity) / 2,
        "AUC": ranking.auc.limit <= gap**2 / (gap**2 + np.sum(SDS**2)),
        "Bayes error": ranking.bayes.limit >= 0.5 / (1 + separation**2),
    }
    return hits, ranking.order[0]


def ranking_coverage(rng, shape):
    """For each row of the table, the coverage of each design and figure."""
    found = {}
    for rows in (20, 100, 500):
        pool = summaries(rng, shape, rows)
        for separation, cutoff in itertools.product((0, 1, 3), ("minimax", "youden")):
            hits = covered(pool, separation, rows, cutoff=cutoff, simultaneous=False)[0]
            for figure, hit in hits.items():
                found.setdefault(f"one feature: {figure}", []).append(hit.mean())
        for separation, size, together in itertools.product((0, 1, 3), (20, BEST_OF), (1, 0)):
            tops = []
            for _ in range(PICKS if size == BEST_OF else 10 * PICKS):
                # Pairing the classes' samples afresh makes new features.
                picks = rng.integers(POOL, size=(1, 2, size))
                errors = np.take_along_axis(pool, picks, axis=2)
                hits, top = covered(errors, separation, rows, simultaneous=together)
                tops.append([hit[top] for hit in hits.values()])
            name = f"best of {size:,}{'' if together else ', per-feature limits'}"
            found.setdefault(name, []).extend(np.mean(tops, axis=0))
    return found


def threshold_coverage(rng, shape):
    exact, limits = [], []
    for rate, rows in ((0.05, 59), (0.01, 299), (0.01, 2000)):
        samples = shape.rvs((2000, rows), random_state=rng)
        cuts = [order_statistic_threshold(each, rate) for each in samples]
        exact.append(np.mean(shape.sf(cuts) <= rate))
        # A threshold from moments is the mean plus a fixed number of SDs.
        unit = ct.guaranteed_threshold(ct.Quadratic(None, 1, 0), ct.Moments(0, 1, count=rows), rate)
        cuts = samples.mean(axis=1) + unit.limit() * samples.std(axis=1, ddof=1)
        limits.append(np.mean(cuts >= shape.mean() + unit.value * shape.std()))
    return {"threshold: order statistic": exact, "threshold: moments, limit": limits}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    rng = np.random.default_rng(parser.parse_args().seed)
    columns = {
        name: ranking_coverage(rng, shape) | threshold_coverage(rng, shape)
        for name, shape in SHAPES.items()
    }
    print(f"| Limit | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    missed = False
    for row in columns["gaussian"]:
        cells = [column[row] for column in columns.values()]
        text = " | ".join(f"{100 * np.mean(each):.1f} / {100 * min(each):.1f}" for each in cells)
        print(f"| {row} | {text} |")
        promised = [column[row] for name, column in columns.items() if name != BEYOND_THE_METHOD]
        missed |= "per-feature" not in row and np.min(promised) < 0.93
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
