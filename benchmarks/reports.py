"""Text, plots and pages, from finished results."""

import io
from functools import partial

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


@topic.race(
    "`Ranking.to_dict`", Floor("the ranking"), [20_000], build=ranking, ask=ct.Ranking.to_dict
)
@topic.race(
    "`Ranking.to_text`", Floor("the ranking"), [20_000], build=ranking, ask=ct.Ranking.to_text
)
@topic.race(
    "an audit's drift and features", Floor("the audit"), [(500, 30)], ask=drift_and_features
)
@topic.race("`Audit.separation`", Floor("the audit"), [(500, 30)], ask=ct.Audit.separation)
@topic.race("`Audit.to_dict`", Floor("the audit"), [(500, 30)], ask=ct.Audit.to_dict)
@topic.race("`str` of an audit", Floor("the audit"), [(500, 30)], ask=str)
def follow_up(rng, size, ask, build=audit):
    return partial(ask, build(rng, size)), partial(build, rng, size)
