"""How often do the 95% limits on a model's scores cover the population's worst case?

    python benchmarks/studies/score_coverage.py [--repeats N] [--only TEXT] [--cells]

The test and the exit status are those of coverage_study.py. Severe tails are measured, but
held to no target: a sample misses most of what their high moments rest on.
"""

import itertools
import zlib
from dataclasses import dataclass

from coverage_study import Population, arguments, covered, report  # isort: skip
import numpy as np
from scipy import stats
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

import cantelli as ct

SYMMETRIC = ("unimodal", "symmetric", "symmetric-unimodal")
LAWS = {  # of the negative class, whose upper tail is the error; and the shapes that it has
    "gaussian": (stats.norm(), SYMMETRIC),
    "t9": (stats.t(9), SYMMETRIC),
    "exponential": (stats.expon(), ("unimodal",)),
    "lognormal": (stats.lognorm(0.5), ("unimodal",)),
    "probabilities": (stats.beta(0.2, 3), ("unimodal",)),
    "severe": (stats.lognorm(1.0), ("unimodal",)),
}
MODELS = {
    "boosted trees": HistGradientBoostingClassifier(max_iter=20, learning_rate=0.3, max_bins=32),
    "nearest neighbours": KNeighborsClassifier(5),
}


@dataclass(frozen=True)
class Scores:
    """Two mirrored classes of n rows, each ``margin`` deviations from the threshold."""

    family: str
    n: int
    margin: float


def score_study(population, repeats):
    rng = np.random.default_rng(zlib.crc32(repr(population).encode()))
    law, shapes = LAWS[population.family]
    edge = law.mean() + population.margin * law.std()
    assumptions = [(f"{order} moments", order, None) for order in (2, 4, 6)]
    assumptions += [(shape, 2, shape) for shape in shapes]
    if law.dist.name == "lognorm":  # SciPy integrates the high ones, and warns
        moments = np.exp((np.arange(7) * law.args[0]) ** 2 / 2).tolist()
    else:
        moments = [law.moment(power) for power in range(7)]
    truths = [
        ct.univariate.worst_case_tail(moments[: order + 1], edge, shape=shape).upper
        for _, order, shape in assumptions
    ]
    y = np.arange(2 * population.n) % 2

    def repeat():
        scores = (law.rvs(len(y), random_state=rng) - edge) * (1 - 2 * y)
        for (name, order, shape), truth in zip(assumptions, truths, strict=True):
            figures = ct.audit_scores(
                scores, y, positive=1, threshold=0, order=order, shape=shape, rng=rng
            )["model"]
            yield name, figures.worst_case.limit, truth
            yield f"{name}, each class", figures.per_class[0].worst_case.limit, truth

    return covered(repeat() for _ in range(repeats))


def model_study(population, repeats):
    """The population's values are means over the five clones, from fresh rows."""
    rng = np.random.default_rng(zlib.crc32(repr(population).encode()))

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


def main():
    options = arguments(__doc__).parse_args()
    scores = [Scores(*each) for each in itertools.product(LAWS, (50, 200, 2000), (2.0, 4.0))]
    families = (("gaussian", "gaussian", 3), ("lognormal", "lognormal", 3), ("noise", "t5", 0))
    features = [Population(*kind[:2], 5, 100, "1:1 counted", kind[2]) for kind in families]
    failures = 0
    for populations, repeats, study, counts in (
        ([each for each in scores if each.family != "severe"], 200, score_study, True),
        ([each for each in scores if each.family == "severe"], 200, score_study, False),
        (features, 150, model_study, True),
    ):
        if chosen := [each for each in populations if options.only in repr(each)]:
            failures += counts * report(chosen, options.repeats or repeats, options, study, str)
    return int(failures > 0)


if __name__ == "__main__":
    raise SystemExit(main())
