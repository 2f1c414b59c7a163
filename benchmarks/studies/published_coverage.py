"""Measure how often the limits from moments with counts cover the truth.

    python benchmarks/studies/published_coverage.py [--seed 0]

Each cut-off or rule is chosen from the sample whose limits are judged, and the truth is its worst
case under the population's own moments. Exits with 1 if a default limit covers clearly less than
95% on a population whose tail its input can show.
"""

import argparse
import contextlib
import itertools
import sys
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special, stats

import cantelli as ct
from cantelli.decisions.figures import Setting
from cantelli.decisions.order_statistic import order_statistic_threshold
from cantelli.decisions.pairwise import ranked
from cantelli.model.sample_summary import observed_range, score_moments

ROWS = (30, 100, 500, 5000)
POOL = 20_000  # samples of each size, for each class
PICKS = {20: 200, 20_000: 20}  # how often the best of so many features is picked
REPEATS = 200  # for limits that take one call a sample
LINE = ct.Quadratic(None, 1, 0)
SIGNIFICANCE = 0.05  # of the test for coverage under 95%, shared among all designs


class Population(NamedTuple):
    """The first class is X. In each design (a, b), the second is an independent a X + b."""

    draw: Callable
    mean: float
    sd: float
    designs: list[tuple[float, float]]


def located(distribution):
    """A marker 100 SDs from 0, whose summary can show no skew. The second SD is twice the first."""
    sd = distribution.std()
    mean = 100 * sd

    def draw(rng, size):
        return distribution.rvs(size, random_state=rng) - distribution.mean() + mean

    return Population(draw, mean, sd, [(2, gap * sd - mean) for gap in (0, 3, 9)])


def non_negative(draw, mean, sd):
    """The second class is the same, a multiple, or shifted by 2 or 6 SDs."""
    return Population(draw, mean, sd, [(1, 0), (5, 0), (1, 2 * sd), (1, 6 * sd)])


def probabilities(slope, offset):
    """``expit(slope * (z - offset))`` for a standard normal z, against its mirror image."""
    z = np.linspace(-9, 9, 200_001)
    weights = stats.norm.pdf(z) / stats.norm.pdf(z).sum()
    values = special.expit(slope * (z - offset))
    mean = weights @ values
    sd = np.sqrt(weights @ (values - mean) ** 2)

    def draw(rng, size):
        return special.expit(slope * (rng.standard_normal(size) - offset))

    return Population(draw, mean, sd, [(-1, 1)])


def mostly_zeros(rng, size):
    return (rng.random(size) < 0.02) * rng.standard_exponential(size)


POPULATIONS = {
    "gaussian": located(stats.norm()),
    "t5": located(stats.t(5)),
    "exponential": located(stats.expon()),
    "lognormal(1)": non_negative(
        lambda rng, size: rng.lognormal(size=size), np.exp(0.5), np.sqrt(np.e**2 - np.e)
    ),
    "Pareto(3)": non_negative(lambda rng, size: rng.pareto(3, size), 0.5, np.sqrt(0.75)),
    "98% zeros": non_negative(mostly_zeros, 0.02, np.sqrt(0.04 - 0.02**2)),
    "saturated": probabilities(30, 2.7),
    "Pareto(3) + 1": non_negative(lambda rng, size: rng.pareto(3, size) + 1, 1.5, np.sqrt(0.75)),
}
# Its samples' SD / mean is mostly that of an ordinary Gaussian marker, which hides its tail.
HIDDEN_TAIL = "Pareto(3) + 1"


def summaries(rng, population, rows):
    """The means and SDs of many samples of X, in pairs: shape (2, 2, samples)."""
    chunks = []
    for _ in range(min(POOL, POOL * 500 // rows) // 200):
        draws = population.draw(rng, (2, 200, rows))
        chunks.append([draws.mean(axis=2), draws.std(axis=2, ddof=1)])
    return np.concatenate(chunks, axis=2)


def two_classes(means, sds, design):
    """The means and SDs of the two classes, from those of two copies of X."""
    a, b = design
    return np.array([means[0], a * means[1] + b]), np.array([sds[0], abs(a) * sds[1]])


def true_moments(population, design):
    return two_classes(np.full((2, 1), population.mean), np.full((2, 1), population.sd), design)


def covered(ranking, means, sds):
    """For each figure and feature: whether the limit covers the truth under these moments."""
    sign = np.select([ranking.direction == "above", ranking.direction == "below"], [1, -1])
    margins = np.maximum(sign * (means - ranking.cutoff) * [[-1], [1]] / sds, 0)
    # Without a cut-off, the first class is always guessed.
    specificity, sensitivity = np.where(sign, 1 - 1 / (1 + margins**2), [[1], [0]])
    gap = means[1] - means[0]
    lead = np.maximum(sign * gap, 0)
    return {
        "sensitivity": ranking.sensitivity.limit <= sensitivity,
        "specificity": ranking.specificity.limit <= specificity,
        "error": ranking.error.limit >= 1 - (sensitivity + specificity) / 2,
        "AUC": ranking.auc.limit <= lead**2 / (lead**2 + np.sum(sds**2)),
        "Bayes error": ranking.bayes.limit >= 0.5 / (1 + (gap / sds.sum()) ** 2),
    }


def one_feature(pool, population, rows):
    for design, cutoff in itertools.product(population.designs, ("minimax", "youden")):
        ranking = ct.rank_features(
            *two_classes(*pool, design), counts=[rows, rows], cutoff=cutoff, simultaneous=False
        )
        for figure, hits in covered(ranking, *true_moments(population, design)).items():
            yield f"One feature: {figure}", hits


def printed(pool, population, rows):
    """The figures are rounded so that the population's SD has one significant digit."""
    decimals = -int(np.floor(np.log10(population.sd)))
    for design in population.designs:
        means, sds = np.round(two_classes(*pool, design), decimals)
        ranking = ct.rank_features(
            means, sds, counts=[rows, rows], decimals=decimals, simultaneous=False
        )
        for hits in covered(ranking, *true_moments(population, design)).values():
            yield "One feature, printed to one digit", hits


def best_of_many(rng, pool, population, rows):
    design = population.designs[-1]
    for size, simultaneous in itertools.product(PICKS, (True, False)):
        tops = []
        for _ in range(PICKS[size]):
            # Pairing the classes' samples afresh makes new features.
            picks = rng.integers(pool.shape[2], size=(1, 2, size))
            means, sds = two_classes(*np.take_along_axis(pool, picks, axis=2), design)
            ranking = ct.rank_features(means, sds, counts=[rows, rows], simultaneous=simultaneous)
            hits = covered(ranking, *true_moments(population, design))
            tops.append([each[ranking.order[0]] for each in hits.values()])
        for hits in np.transpose(tops):
            yield f"Best of {size:,}{'' if simultaneous else ', `--per-feature`'}", hits


def thresholds(rng, pool, population, rows):
    rate = 0.1 if rows < 299 else 0.01  # fewer rows can't vouch for 1%
    for sign in (1, -1):
        score = ct.Quadratic(None, sign, 0)
        truth = ct.guaranteed_threshold(score, ct.Moments(population.mean, population.sd**2), rate)
        samples = (ct.Moments(mean, sd**2, count=rows) for mean, sd in pool[:, 0, :REPEATS].T)
        limits = [ct.guaranteed_threshold(score, each, rate).limit() for each in samples]
        yield "Threshold from moments", np.array(limits) >= truth.value
        draws = sign * population.draw(rng, (REPEATS, rows))
        samples = (score_moments(scores, 1.0, rows) for scores in draws)
        limits = [ct.guaranteed_threshold(LINE, each, rate).limit() for each in samples]
        yield "From rows: threshold from moments", np.array(limits) >= truth.value
    cuts = []
    for scores in population.draw(rng, (1000, rows)):
        with contextlib.suppress(ct.InputError):  # taken for dependent, and then too few
            cuts.append(order_statistic_threshold(scores, rate))
    quantile = np.quantile(population.draw(rng, 10**7), 1 - rate)
    yield "From rows: order statistic", np.array(cuts) >= quantile


def three_features(rng, population, rows):
    """Independent features, and the limit that holds for every rule."""
    a, b = design = population.designs[-1]
    means, sds = true_moments(population, design)
    truth = ct.ClassMoments(means * np.ones(3), sds[..., None] ** 2 * np.eye(3))
    bayes = ct.worst_case_bayes_error(truth).upper
    hits = []
    for _ in range(REPEATS):
        first, second = population.draw(rng, (2, rows, 3))
        X = np.concatenate([first, a * second + b])
        classes = ct.ClassMoments.from_data(X, np.repeat([0, 1], rows), priors="equal")
        rule = ct.rules.lda(classes)
        error = ct.worst_case_error(rule, truth).upper
        error_limit = ct.worst_case_error(rule, classes).limit()
        hits.append([error_limit >= error, ct.worst_case_bayes_error(classes).limit() >= bayes])
    yield from zip(
        ("Three features: LDA", "Three features: Bayes"), np.transpose(hits), strict=True
    )


def feature_table(classes, priors, counted):
    """An audit's ranking of one feature, without the audit."""
    means = np.array([each.mean(axis=0) for each in classes])
    sds = np.array([each.std(axis=0, ddof=1) for each in classes])
    counts = np.array([[len(each)] for each in classes])
    ranges = np.stack([observed_range(each) for each in classes], axis=1)
    return ranked(Setting((0, 1), priors, counted, 0.95), ["x"], means, sds, counts, ranges)


def from_rows(rng, population, rows):
    a, b = design = population.designs[-1]
    hits = []
    for first, second in population.draw(rng, (REPEATS, 2, rows, 1)):
        ranking = feature_table([first, a * second + b], np.full(2, 0.5), counted=False)
        hits.append(list(covered(ranking, *true_moments(population, design)).values()))
    for each in np.hstack(hits):
        yield "From rows: an audit's features", each


def counted_priors(rng, population):
    """The feature table of an audit of noise, whose Bayes error is the prevalence."""
    rows, prevalence, hits = 2000, 0.14, []
    for rare in rng.binomial(rows, prevalence, 5 * REPEATS):
        counts = np.array([rows - rare, rare])
        classes = [population.draw(rng, (count, 1)) for count in counts]
        ranking = feature_table(classes, counts / rows, counted=True)
        hits.append(ranking.bayes.limit[0] >= prevalence)
    yield "From rows: counted priors", hits


def coverage(rng, population):
    """For each row of the table, the hits of each design."""
    studies = []
    for rows in ROWS:
        pool = summaries(rng, population, rows)
        studies += [one_feature(pool, population, rows), printed(pool, population, rows)]
        if rows <= 500:  # longer samples leave too small a pool to pick from
            studies.append(best_of_many(rng, pool, population, rows))
        studies += [three_features(rng, population, rows), thresholds(rng, pool, population, rows)]
        studies.append(from_rows(rng, population, rows))
    found = defaultdict(list)
    for name, hits in itertools.chain(*studies, counted_priors(rng, population)):
        found[name].append(hits)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    rng = np.random.default_rng(parser.parse_args().seed)
    columns = {name: coverage(rng, population) for name, population in POPULATIONS.items()}
    print(f"| Limit | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    p_values = []
    for row in columns["gaussian"]:
        cells = []
        for name, column in columns.items():
            shares = [100 * np.mean(hits) for hits in column[row]]
            cells.append(f"{np.mean(shares):.1f} / {min(shares):.1f}")
            is_hidden = name == HIDDEN_TAIL and not row.startswith("From rows")
            if not is_hidden and "per-feature" not in row:
                p_values += [stats.binom.cdf(np.sum(hits), len(hits), 0.95) for hits in column[row]]
        print(f"| {row} | {' | '.join(cells)} |")
    below = sum(p < SIGNIFICANCE / len(p_values) for p in p_values)
    print(f"\n{below} of {len(p_values):,} designs cover less than 95%, by a binomial test.")
    return int(below > 0)


if __name__ == "__main__":
    sys.exit(main())
