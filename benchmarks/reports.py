"""Text, plots and pages, from finished results."""

import io
import json
from functools import partial

import numpy as np
from matplotlib.figure import Figure

import cantelli as ct
from benchmarks.harness import Floor, Topic
from benchmarks.inputs import gaussian_pair, labelled_rows, markers, wishart_classes

topic = Topic("Reports")

FIGURE = Floor("a bare figure")


def audit(rng, shape):
    return ct.audit(*labelled_rows(rng, *shape))


def ranking(rng, features):
    means, sds, counts = markers(rng, features)
    return ct.rank_features(means, sds, counts=counts)


def roc(rng, d):
    classes = ct.ClassMoments(*gaussian_pair(rng, d))
    first, second = ct.rules.qda(classes).scores
    return ct.worst_case_roc(second - first, classes)


def error_bound(rng, size):
    classes = ct.ClassMoments(*wishart_classes(rng, *size, 12))
    return ct.worst_case_error(ct.rules.lda(classes), classes)


def drawn(plot):
    figure = Figure(layout="constrained")
    plot(figure.subplots())
    figure.savefig(io.StringIO(), format="svg")


def bare_figures(count):
    for _ in range(count):
        drawn(lambda ax: ax.plot([0, 1]))


def plot(rng, size, build, method):
    return partial(drawn, getattr(build(rng, size), method)), partial(bare_figures, 1)


for kind, build, size in [
    (ct.Audit, audit, (500, 30)),
    (ct.Ranking, ranking, 1000),
    (ct.Roc, roc, 30),
    (ct.ErrorBound, error_bound, (10, 30)),
]:
    for method in (name for name in dir(kind) if name.startswith("plot")):
        topic.race(f"`{kind.__name__}.{method}`", FIGURE, [size], build=build, method=method)(plot)


@topic.race("`Ranking.to_html`", Floor("as many bare figures"), [10, 20_000], build=ranking)
@topic.race(
    "`Audit.to_html`", Floor("as many bare figures"), [(500, 30), (50_000, 20)], build=audit
)
def page(rng, size, build):
    result = build(rng, size)
    return result.to_html, partial(bare_figures, result.to_html().count("image/svg"))


def drift_and_features(result):
    return result.drift_tolerance(0.4), result.drift_curves(), result.rank_features()


AUDIT = Floor("the audit alone"), [(500, 30)]
RANKING = Floor("the ranking alone"), [20_000]


@topic.race("`rank_features` and `to_text`", *RANKING, build=ranking, ask=ct.Ranking.to_text)
@topic.race("`audit`, its drift and its features", *AUDIT, ask=drift_and_features)
@topic.race("`audit` and `separation`", *AUDIT, ask=ct.Audit.separation)
@topic.race("`audit` and `to_dict`", *AUDIT, ask=ct.Audit.to_dict)
@topic.race("`audit` and its text", *AUDIT, ask=str)
def follow_up(rng, size, ask, build=audit):
    """A result keeps what it has worked out, so each run starts afresh."""
    seed = rng.integers(2**32)

    def result():
        return build(np.random.default_rng(seed), size)

    return lambda: ask(result()), result


@topic.race("`Ranking.to_dict`", Floor("`json.loads` of the same"), [5000])
def ranking_to_dict(rng, features):
    result = ranking(rng, features)
    return result.to_dict, partial(json.loads, json.dumps(result.to_dict()))
