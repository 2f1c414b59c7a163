"""How often do the 95% limits on one score cover the population's worst case?

    python benchmarks/studies/score_coverage.py [--study NAME...] [--family NAME...] [--rows N...]
                                                [--repeats N] [--only TEXT] [--cells]

The study "scores" calls `audit_scores`. "features" gives the same numbers to `audit` and
`MinimaxClassifier` as their one feature. "models" calls `audit(model=)` on five features.
The test and the exit status are those of coverage_study.py.
"""

import itertools
import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from coverage_study import QUIET, Population, arguments, covered, report  # isort: skip
import numpy as np
from scipy import signal, special, stats
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

import cantelli as ct

POWERS = np.arange(7)
UNIMODAL = ("unimodal",)
SYMMETRIC = ("unimodal", "symmetric", "symmetric-unimodal")
SUBJECT_ROWS = 25
LEAST_SUBJECTS = 5  # an audit refuses fewer


class Law(NamedTuple):
    """A distribution: how to draw from it, its raw moments from order 0, and its shapes.

    Infinite moments are left out. The worst case of ever wider truncations tends to that of
    the finite ones, which is then taken as the population's value.
    """

    draw: Callable
    moments: list
    shapes: tuple = ()


def from_scipy(distribution, shapes, order=6):
    moments = [distribution.moment(power) for power in range(order + 1)]
    return Law(lambda rng, n: distribution.rvs(n, random_state=rng), moments, shapes)


def lognormal(sigma):
    moments = np.exp((POWERS * sigma) ** 2 / 2)
    return Law(lambda rng, n: rng.lognormal(0, sigma, n), moments, UNIMODAL)


def mostly_zeros(share=0.02):
    """Zero, or now and then exponential."""
    moments = np.where(POWERS, share * special.factorial(POWERS), 1)
    return Law(lambda rng, n: rng.exponential(size=n) * (rng.random(n) < share), moments, UNIMODAL)


def saturated():
    def probability(z):
        return special.expit(30 * (z - 2.7))

    moments = [
        stats.norm.expect(lambda z, power=power: probability(z) ** power, lb=-9, ub=9, points=[2.7])
        for power in POWERS
    ]
    return Law(lambda rng, n: probability(rng.standard_normal(n)), [1, *moments[1:]])


def mislabelled(share=0.01):
    """Confident probabilities, of which a few belong to the other class."""

    def draw(rng, n):
        values = rng.beta(1, 30, n)
        return np.where(rng.random(n) < share, 1 - values, values)

    right = np.array(from_scipy(stats.beta(1, 30), ()).moments)
    wrong = np.array(from_scipy(stats.beta(30, 1), ()).moments)
    return Law(draw, right + share * (wrong - right))


def subjects(rng, n):
    """Gaussian rows, which share half their variance with their subject."""
    shared = rng.standard_normal(n // SUBJECT_ROWS).repeat(SUBJECT_ROWS)
    return (shared + rng.standard_normal(n)) / math.sqrt(2)


def autoregressive(rho):
    def draw(rng, n):
        steps = rng.standard_normal(n)
        steps[1:] *= math.sqrt(1 - rho**2)
        return signal.lfilter([1], [1, -rho], steps)

    return draw


GAUSSIAN = from_scipy(stats.norm(), SYMMETRIC)
UNBOUNDED = {
    "gaussian": GAUSSIAN,
    "t9": from_scipy(stats.t(9), SYMMETRIC),
    "exponential": from_scipy(stats.expon(), UNIMODAL),
    "lognormal(0.5)": lognormal(0.5),
    "lognormal(1)": lognormal(1.0),
    "pareto(3)": from_scipy(stats.pareto(3), UNIMODAL, order=2),
    "zeros": mostly_zeros(),
    "subjects": GAUSSIAN._replace(draw=subjects),
    "ar(0.5)": GAUSSIAN._replace(draw=autoregressive(0.5)),
    "ar(0.9)": GAUSSIAN._replace(draw=autoregressive(0.9)),
}
PROBABILITIES = {
    "beta": from_scipy(stats.beta(0.2, 3), UNIMODAL),
    "saturated": saturated(),
    "mislabelled": mislabelled(),
}
LAWS = UNBOUNDED | PROBABILITIES
MODELS = {
    "boosted trees": HistGradientBoostingClassifier(max_iter=20, learning_rate=0.3, max_bins=32),
    "nearest neighbours": KNeighborsClassifier(5),
}


@dataclass(frozen=True)
class Scores:
    """Two classes of n rows, one after the other, which are mirror images.

    Each lies ``margin`` deviations from a threshold of 0, with its long tail towards the
    threshold or away. Probabilities are mirrored about 0.5, and ``margin`` is their threshold.
    """

    family: str
    n: int
    margin: float
    towards: bool = True

    @property
    def threshold(self):
        return self.margin if self.family in PROBABILITIES else 0.0

    @property
    def maps(self):
        """For each class, a and b such that its score is a + b x, with x drawn from the law."""
        if self.family in PROBABILITIES:
            return (0.0, 1.0), (1.0, -1.0)
        _, mean, square, *_ = LAWS[self.family].moments
        b = (1 if self.towards else -1) / math.sqrt(square - mean**2)
        a = -self.margin - b * mean
        return (a, b), (-a, -b)

    def sample(self, rng):
        """The scores, the labels, and the groups if there are any."""
        scores = np.concatenate([a + b * LAWS[self.family].draw(rng, self.n) for a, b in self.maps])
        groups = np.arange(2 * self.n) // SUBJECT_ROWS if self.family == "subjects" else None
        return scores, np.repeat([0, 1], self.n), groups

    def worst_cases(self, order, shape):
        """Each class's, at the threshold."""
        moments = np.array(LAWS[self.family].moments[: order + 1])
        for (a, b), wrong_side in zip(self.maps, (1, -1), strict=True):
            sign = wrong_side * np.sign(b)
            signed = moments * sign ** np.arange(len(moments))
            edge = sign * (self.threshold - a) / b
            yield ct.univariate.worst_case_tail(signed.tolist(), edge, shape=shape).upper

    def classes(self):
        _, mean, square, *_ = LAWS[self.family].moments
        a, b = np.transpose(self.maps)
        return ct.ClassMoments(a + b * mean, b**2 * (square - mean**2))


def score_populations(sizes):
    for (family, law), n in itertools.product(LAWS.items(), sizes):
        if family in PROBABILITIES:
            yield from (Scores(family, n, threshold) for threshold in (0.1, 0.5))
        elif family != "subjects" or n >= LEAST_SUBJECTS * SUBJECT_ROWS:
            sides = (True,) if law.shapes == SYMMETRIC else (True, False)
            yield from (Scores(family, n, *each) for each in itertools.product((2, 4), sides))


def generator(population):
    return np.random.default_rng(zlib.crc32(repr(population).encode()))


def compared(name, total, per_class, truths):
    """The classes are drawn apart, so each is a trial of its own."""
    yield name, total, np.mean(truths)
    for limit, truth in zip(per_class, truths, strict=True):
        yield f"{name}, each class", limit, truth


def limits(figures):
    return figures.worst_case.limit, [each.worst_case.limit for each in figures.per_class]


def unless_refused(repeat, repeats):
    """A sample with too few independent units is refused, and has no limit to be wrong."""
    for _ in range(repeats):
        try:
            yield list(repeat())
        except ct.InputError:
            continue


def score_study(population, repeats):
    rng = generator(population)
    assumptions = {f"{order} moments": (order, None) for order in (2, 4, 6)}
    assumptions |= {shape: (2, shape) for shape in LAWS[population.family].shapes}
    truths = {name: list(population.worst_cases(*each)) for name, each in assumptions.items()}

    def repeat():
        scores, y, groups = population.sample(rng)
        options = {"threshold": population.threshold, "groups": groups, "rng": rng}
        for name, (order, shape) in assumptions.items():
            result = ct.audit_scores(scores, y, positive=1, order=order, shape=shape, **options)
            yield from compared(name, *limits(result["model"]), truths[name])

    return covered(unless_refused(repeat, repeats))


def feature_study(population, repeats):
    """An audit's population values are means over the rules of its five folds."""
    rng = generator(population)
    classes = population.classes()
    bayes = ct.worst_case_bayes_error(classes).upper

    def truths(rules):
        return np.mean([ct.worst_case_error(r, classes, **QUIET).per_class for r in rules], axis=0)

    def repeat():
        scores, y, groups = population.sample(rng)
        X = scores[:, None]
        # Named, so that a feature which is constant in each class is not taken for the label.
        result = ct.audit(X, y, groups=groups, features=["x"], rng=rng)
        yield "Bayes", result.bayes.worst_case.limit, bayes
        for figures in result.rules:
            yield from compared(figures.name, *limits(figures), truths(figures.fitted))
        fitted = ct.MinimaxClassifier(random_state=0).fit(X, y, groups=groups)
        own = truths([ct.rules.from_estimator(fitted)])
        yield from compared("estimator", fitted.worst_case_limit_, fitted.class_limits_, own)

    return covered(unless_refused(repeat, repeats))


def model_study(population, repeats):
    """The population's values are means over the five clones, from fresh rows."""
    rng = generator(population)

    def repeat():
        X, y, _ = population.sample(rng)
        fresh = [population.rows(rng, code, 4000, 1) for code in (0, 1)]
        for name, model in MODELS.items():
            figures = ct.audit(X, y, model=model, rng=rng)["model"]
            margins = np.array(
                [[leads(each, fresh[code], code) for code in (0, 1)] for each in figures.fitted]
            )
            worst = 1 - margins.mean(axis=2).clip(0) ** 2 / np.mean(margins**2, axis=2)
            yield f"held out, {name}", figures.held_out.limit, np.mean(margins < 0)
            yield f"worst case, {name}", figures.worst_case.limit, worst.mean()

    with threadpool_limits(1):
        return covered(repeat() for _ in range(repeats))


def leads(model, rows, code):
    if hasattr(model, "decision_function"):
        return model.decision_function(rows) * (2 * code - 1)
    return 2 * model.predict_proba(rows)[:, code] - 1


def model_populations(sizes):
    kinds = (("gaussian", "gaussian", 3), ("lognormal", "lognormal", 3), ("noise", "t5", 0))
    for (family, shape, gap), n in itertools.product(kinds, sizes):
        yield Population(family, shape, 5, n, "1:1 counted", gap)


STUDIES = {  # the study, its populations, and by default their rows a class and their samples
    "scores": (score_study, score_populations, (50, 200, 2000), 200),
    "features": (feature_study, score_populations, (50, 200, 2000), 100),
    "models": (model_study, model_populations, (100,), 150),
}


def main():
    parser = arguments(__doc__)
    parser.add_argument("--study", nargs="+", choices=STUDIES, default=list(STUDIES))
    parser.add_argument("--family", nargs="+", help=f"such as {', '.join(LAWS)}; by default all")
    parser.add_argument("--rows", nargs="+", type=int, help="rows a class")
    options = parser.parse_args()

    failures = 0
    for name in options.study:
        study, populations, sizes, repeats = STUDIES[name]
        chosen = [each for each in populations(options.rows or sizes) if options.only in repr(each)]
        if options.family:
            chosen = [each for each in chosen if each.family in options.family]
        if chosen:
            failures += report(chosen, options.repeats or repeats, options, study, str)
    return int(failures > 0)


if __name__ == "__main__":
    raise SystemExit(main())
