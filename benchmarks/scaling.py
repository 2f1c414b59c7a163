"""How time and peak memory grow at ten times the rows, features or classes.

What a job needs is the growth of its leading term: rows x features**2 for moments, features**3
for a decomposition, and the pairs of classes, which grow 145 times from 3 classes to 30. Memory
leaves out the inputs.
"""

from functools import partial

import cantelli as ct
from benchmarks import inputs
from benchmarks.harness import SCRATCH, Topic, duration, peak_bytes, rounded, timed

COLUMNS = "Job", "Grows", "Time", "Growth", "Needs", "Memory, MB", "Growth", "Needs", "Target"
topic = Topic("Scaling", COLUMNS)

# Larger inputs fall out of the cache, and blocks fill up.
LEEWAY = 2


def grows(name, what, usual, *, time, memory, **options):
    """Add a row for ``build(rng, **{what: size}, **options)``, which returns the job."""

    def row(build, rng):
        jobs = [build(rng, **{what: size}, **options) for size in (usual, 10 * usual)]
        quick, slow = (timed(job)[0] for job in jobs)
        small, large = (peak_bytes(job) / 1e6 for job in jobs)
        met = slow / quick <= LEEWAY * time and large / small <= LEEWAY * memory
        return (
            f"{usual:,} to {10 * usual:,} {what}",
            f"{duration(quick)} to {duration(slow)}",
            f"{rounded(slow / quick)}x",
            f"{time:,}x",
            f"{rounded(small)} to {rounded(large)}",
            f"{rounded(large / small)}x",
            f"{memory:,}x",
            "" if met else "MISSED",
        ), met

    def add(build):
        topic.rows.append((name, partial(row, build)))
        return build

    return add


def fit(X, y):
    return ct.MinimaxClassifier().fit(X, y)


FROM_DATA = ct.ClassMoments.from_data


@grows("`MinimaxClassifier.fit`", "classes", 3, time=145, memory=145, job=fit)
@grows("`MinimaxClassifier.fit`", "features", 30, time=1000, memory=100, job=fit)
@grows("`MinimaxClassifier.fit`", "rows", 100_000, time=10, memory=10, job=fit)
@grows("`audit`", "classes", 3, time=145, memory=145, job=ct.audit, features=4, gap=20)
@grows("`audit`", "features", 30, time=1000, memory=100, job=ct.audit)
@grows("`audit`", "rows", 100_000, time=10, memory=10, job=ct.audit)
@grows("`from_data`", "classes", 10, time=10, memory=10, job=FROM_DATA, rows=200_000)
@grows("`from_data`", "features", 100, time=100, memory=100, job=FROM_DATA)
@grows("`from_data`", "rows", 200_000, time=10, memory=10, job=FROM_DATA)
def from_rows(rng, job, rows=10_000, features=20, classes=2, gap=3):
    return partial(job, *inputs.labelled_rows(rng, rows, features, classes, gap))


@grows("`summarize`", "rows", 500_000, time=10, memory=1)
def summarize(rng, rows):
    return partial(ct.summarize, inputs.write_rows(SCRATCH / f"{rows}.csv", rng, rows, 5), "label")


@grows("`worst_case_probability` and `verify()`", "features", 100, time=1000, memory=100)
def region(rng, features):
    problem = inputs.region(rng, features)
    return lambda: ct.worst_case_probability(*problem.checked()).verify()


def error_of_lda(classes):
    return ct.worst_case_error(ct.rules.lda(classes), classes, tolerance=1e-3, progress=False)


def overlap(classes):
    return ct.worst_case_bayes_error(classes, tolerance=1e-2, progress=False)


@grows("`worst_case_bayes_error`, to 1e-2", "classes", 3, time=145, memory=145, job=overlap)
@grows("`worst_case_bayes_error`", "features", 100, time=1000, memory=100, job=overlap)
@grows("`worst_case_error` of LDA, to 1e-3", "classes", 3, time=145, memory=145, job=error_of_lda)
def from_moments(rng, job, classes=2, features=10):
    arrays = inputs.wishart_classes(rng, classes, features, 12)
    return lambda: job(ct.ClassMoments(*arrays))


@grows("`worst_case_probabilities`", "problems", 20_000, time=10, memory=10)
def batch(rng, problems):
    return partial(ct.worst_case_probabilities, *inputs.regions(rng, problems, 3))


@grows("`rank_features`", "features", 10_000, time=10, memory=10)
def ranking(rng, features):
    means, sds, counts = inputs.markers(rng, features)
    return partial(ct.rank_features, means, sds, counts=counts)
