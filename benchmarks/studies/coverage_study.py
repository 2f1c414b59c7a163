"""How often does each 95% limit cover the population value that it speaks of?

    python benchmarks/studies/coverage_study.py [--classes two|more] [--repeats N]
                                                [--only TEXT] [--cells]

Exits with 1 if any limit, in any population, covers less than 95% by more than simulation
error: a one-sided binomial test at 5%, shared among all the comparisons.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the populations run in parallel instead

import argparse
import itertools
import zlib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy import stats

import cantelli as ct

CONFIDENCE = 0.95
QUIET = {"progress": False, "tolerance": 1e-4}
POOL = 2_000_000  # rows a class, from which each rule's true error is counted
LOGNORMAL_SD = np.sqrt((np.exp(0.25) - 1) * np.exp(0.25))
SHAPES = {  # all with mean 0 and variance 1
    "gaussian": lambda rng, size: rng.standard_normal(size),
    "t5": lambda rng, size: rng.standard_t(5, size) * np.sqrt(3 / 5),
    "exponential": lambda rng, size: rng.standard_exponential(size) - 1,
    "lognormal": lambda rng, size: (rng.lognormal(0, 0.5, size) - np.exp(0.125)) / LOGNORMAL_SD,
}
PRIORS = ("1:1 given", "1:1 counted", "9:1 given", "9:1 counted")
MANY_FAMILIES = (
    ("gaussian", "gaussian", 7.0),
    ("t5", "t5", 7.0),
    ("lognormal", "lognormal", 7.0),
    ("noise", "gaussian", 0.0),
    ("weak signal", "gaussian", 2.0),
)
MANY_SIZES = ((1, 1000, "4:1 counted"), (2, 200, "4:1 given"), (5, 50, "1:1 counted"))


@dataclass(frozen=True)
class Population:
    """Two correlated classes, the second shifted by ``gap`` deviations and unevenly wider."""

    family: str
    shape: str
    d: int
    n: int  # rows a class; with counted priors, the mean over the classes
    priors: str
    gap: float = 3.0
    group_size: int = 1

    @property
    def shares(self):
        return np.array([0.9, 0.1] if self.priors.startswith("9:1") else [0.5, 0.5])

    def frame(self, code):
        """The mean and the covariance's factor of one class."""
        mixing = np.linalg.cholesky(0.5 ** np.abs(np.subtract.outer(*[np.arange(self.d)] * 2)))
        widths = np.linspace(1.5, 0.8, self.d) if code and self.gap else np.ones(self.d)
        return mixing @ np.full(self.d, code * self.gap / np.sqrt(self.d)), mixing * widths

    @property
    def codes(self):
        return range(len(self.shares))

    def moments(self):
        means, factors = zip(*map(self.frame, self.codes), strict=True)
        return ct.ClassMoments(means, [f @ f.T for f in factors], priors=self.shares)

    def rows(self, rng, code, groups, size):
        """Rows of one group share half of their variance."""
        z = SHAPES[self.shape](rng, (groups * size, self.d))
        if self.group_size > 1:
            z = (z + SHAPES[self.shape](rng, (groups, self.d)).repeat(size, axis=0)) / np.sqrt(2)
        mean, factor = self.frame(code)
        return mean + z @ factor.T

    def sample(self, rng):
        each = self.n // self.group_size
        counts = np.full(len(self.codes), each)
        while self.priors.endswith("counted"):
            counts = rng.multinomial(len(self.codes) * each, self.shares)
            if counts.min() >= 5:  # an audit refuses fewer
                break
        X = np.vstack([self.rows(rng, code, counts[code], self.group_size) for code in self.codes])
        return (
            X,
            np.repeat(self.codes, counts * self.group_size),
            np.arange(len(X)) // self.group_size,
        )


@dataclass(frozen=True)
class ManyClasses(Population):
    """Classes ``gap`` apart on a line or, given room, a polygon. Every other one is wider."""

    classes: int = 3

    @property
    def shares(self):
        first = 4.0 if self.priors.startswith("4:1") else 1.0
        return np.append(first, np.ones(self.classes - 1)) / (first + self.classes - 1)

    def frame(self, code):
        mixing, factor = super().frame(0)[1], super().frame(code % 2)[1]
        place = np.full(1, float(code))
        if self.d > 1:
            half = np.pi / self.classes
            corner = np.array([np.cos(2 * half * code), np.sin(2 * half * code)]) / np.sin(half) / 2
            place = np.pad(corner, (0, self.d - 2))
        return mixing @ place * self.gap, factor


def many_class_populations():
    sizes = itertools.cycle(MANY_SIZES)  # each family gets two for each number of classes
    for (family, shape, gap), classes in itertools.product(MANY_FAMILIES, (3, 5)):
        for d, n, priors in itertools.islice(sizes, 2):
            yield ManyClasses(family, shape, d, n, priors, gap=gap, classes=classes)
    for classes in (3, 5):
        yield ManyClasses("grouped", "exponential", 2, 500, "4:1 given", 7.0, 25, classes)


def two_class_populations():
    sizes = list(itertools.product((1, 5, 20), (50, 200, 2000), PRIORS))
    for shape, (d, n, priors) in itertools.product(SHAPES, sizes):
        yield Population(shape, shape, d, n, priors)
    for d, n, priors in sizes:
        yield Population("noise", "gaussian", d, n, priors, gap=0.0)
        yield Population("weak signal", "gaussian", d, n, priors, gap=0.5)
    for shape, d, priors in itertools.product(("gaussian", "exponential"), (1, 5, 20), PRIORS):
        groups = 100 if priors == "9:1 counted" else 20
        yield Population("grouped", shape, d, 25 * groups, priors, group_size=25)


def worst_cases(rules, truth, limit, class_limits=1.0):
    """Each rule's worst case by class, from above. Quick bounds do if the limits cover them."""
    for steps in (0, None):
        bounds = [ct.worst_case_error(rule, truth, max_steps=steps, **QUIET) for rule in rules]
        worst = np.array([bound.per_class for bound in bounds])
        means = worst.mean(axis=0)
        if len(truth) == 2 or (truth.priors @ means <= limit and (means <= class_limits).all()):
            break
    return worst


def one_repeat(population, rng, truth, bayes, pools):
    """Yield the name of each limit, the limit, and the population's value."""
    X, y, groups = population.sample(rng)
    grouped = population.group_size > 1
    priors = population.shares if population.priors.endswith("given") else None
    result = ct.audit(X, y, priors=priors, groups=groups if grouped else None, rng=rng)
    yield "Bayes", result.bayes.worst_case.limit, bayes

    size = max(2000, 8 * population.n // population.group_size)

    def fresh(code):
        start = rng.integers(POOL - size)
        return pools[code][start : start + size]

    for figures in result.rules:
        wrong = [[(r.predict(fresh(c)) != c).mean() for c in truth] for r in figures.fitted]
        limits = [each.worst_case.limit for each in figures.per_class]
        worst = worst_cases(figures.fitted, truth, figures.worst_case.limit, limits)
        for kind, values in ("held_out", wrong), ("worst_case", worst):
            values = np.mean(values, axis=0)
            yield f"{kind} {figures.name}", getattr(figures, kind).limit, truth.priors @ values
            for each, value in zip(figures.per_class, values, strict=True):
                yield f"{kind} {figures.name} class {each.label}", getattr(each, kind).limit, value

    if not grouped and np.bincount(y).min() > population.d:  # counts stand for independent rows
        classes = ct.ClassMoments.from_data(X, y, priors=priors)
        yield "Bound.limit Bayes", ct.worst_case_bayes_error(classes, **QUIET).limit(), bayes
        for name, rule, fixed in (
            ("lda", ct.rules.lda(classes), False),
            ("qda", ct.rules.qda(classes), False),
            ("fixed", ct.rules.minimax(truth), True),
        ):
            limit = ct.worst_case_error(rule, classes, **QUIET).limit(fixed_rule=fixed)
            yield f"Bound.limit {name}", limit, truth.priors @ worst_cases([rule], truth, limit)[0]


def study(population, repeats):
    """For each limit: the repeats in which it covered, and those in which it was computed."""
    rng = np.random.default_rng(zlib.crc32(repr(population).encode()))
    truth = population.moments()
    bayes = ct.worst_case_bayes_error(truth).upper
    pools = [population.rows(rng, code, POOL, 1) for code in population.codes]
    return covered(one_repeat(population, rng, truth, bayes, pools) for _ in range(repeats))


def covered(repeats):
    tally = {}
    for name, limit, value in itertools.chain.from_iterable(repeats):
        tally[name] = tally.get(name, 0) + np.array([limit >= value - 1e-9, 1])
    return tally


def kind_of(name):
    """The row of the table that a limit belongs to."""
    kind, *rest = name.split()
    if kind in ("held_out", "worst_case"):
        form = "" if kind == "held_out" else ", QDA" if rest[0] == "qda" else ", linear"
        return kind.replace("_", " ") + form + (", each class" if len(rest) > 1 else "")
    return "worst-case Bayes" if kind == "Bayes" else "Bound.limit"


def report(chosen, repeats, options, study=study, kind_of=kind_of):
    """Print the table of these populations, and return how many limits fail."""
    with ProcessPoolExecutor(options.workers) as pool:
        tallies = list(pool.map(study, chosen, itertools.repeat(repeats)))
    cells = [
        (p, name, *count) for p, t in zip(chosen, tallies, strict=True) for name, count in t.items()
    ]

    families = list(dict.fromkeys(each.family for each in chosen))
    print(f"Mean / least coverage in %, {len(chosen)} populations x {repeats} repeats\n")
    print("| Limit | " + " | ".join(families) + " |\n|" + "---|" * (len(families) + 1))
    for kind in sorted({kind_of(name) for _, name, _, _ in cells}):
        row = []
        for family in families:
            rates = [
                100 * hits / tries
                for p, name, hits, tries in cells
                if p.family == family and kind_of(name) == kind and tries >= repeats / 2
            ]
            row.append(f"{np.mean(rates):.1f} / {min(rates):.1f}" if rates else "")
        print(f"| {kind} | " + " | ".join(row) + " |")

    failures = 0
    for population, name, hits, tries in cells:
        failed = stats.binom.cdf(hits, tries, CONFIDENCE) < 0.05 / len(cells)
        failures += failed
        if failed or (options.cells and hits < 0.94 * tries):
            print("FAILED" if failed else "low", f"{hits}/{tries}", name, population)
    print(f"\n{failures} of {len(cells)} limits cover less than 95% beyond simulation error.\n")
    return failures


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--repeats", type=int, help="samples from each population")
    parser.add_argument("--only", default="", help="populations whose description holds this")
    parser.add_argument("--cells", action="store_true", help="list every cell below 94%%")
    parser.add_argument("--workers", type=int, help="processes; by default one a core")
    return parser


def main():
    studies = {"two": (two_class_populations, 300), "more": (many_class_populations, 80)}
    parser = arguments(__doc__)
    parser.add_argument("--classes", choices=studies, help="two, or three and five (default both)")
    options = parser.parse_args()

    failures = 0
    for name, (populations, repeats) in studies.items():
        chosen = [each for each in populations() if options.only in repr(each)]
        if chosen and options.classes in (None, name):
            failures += report(chosen, options.repeats or repeats, options)
    return int(failures > 0)


if __name__ == "__main__":
    raise SystemExit(main())
