"""Drawing the figures of both papers from finished numbers. Importing this loads matplotlib."""

import io
from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cantelli.papers.figures import DRAWS, FREEDOM, Row
from cantelli.report.canvas import styled
from cantelli.report.plots import GAUSSIAN, SEEN, WORST

_STYLE: dict[Any, Any] = {
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titley": 1.0,
    "figure.titlesize": 13,
    "figure.titleweight": "bold",
    "grid.color": "0.91",
    "legend.frameon": False,
    "legend.handlelength": 3.0,
    "lines.linewidth": 1.8,
}


def as_png(draw: Callable[[list[Row]], Figure], rows: list[Row]) -> bytes:
    """Draw in our own style, whatever the user's settings are."""
    picture = io.BytesIO()
    with styled(_STYLE):
        draw(rows).savefig(picture, format="png", dpi=150)
    return picture.getvalue()


def frigyik_gupta_1(rows: list[Row]) -> Figure:
    figure = _figure(10, 7.6)
    curves: dict[str, dict[str, Any]] = {
        "upper_bound": {"label": "Upper bound", "color": SEEN, "ls": "--"},
        "exact_worst_case": {"label": "Exact worst case", "color": WORST, "lw": 5, "alpha": 0.7},
        "lower_bound": {"label": "Lower bound", "color": "black", "lw": 1.1},
        "gaussian_bayes_error": {"label": "Gaussian classes", "color": GAUSSIAN, "ls": "-."},
    }
    for (plain, log), variance in zip(figure.subplots(2, 2), (1, 5), strict=True):
        panel = [row for row in rows if row["variance_2"] == variance]
        for axes in (plain, log):
            for column, look in curves.items():
                _line(axes, panel, "mean_2", column, **look)
            axes.set(xlim=(0, 25), xlabel="Mean of class 2", ylabel="Bayes error")
        plain.set(title=f"Variances 1 and {variance}", ylim=(-0.01, 0.52))
        log.set(title="The same, on a log scale", yscale="log", ylim=(1e-8, 1.5))
        log.minorticks_off()
    return _finish(figure, "Frigyik and Gupta, Fig. 1: the Bayes error given two moments", 4)


def cooke_1(rows: list[Row]) -> Figure:
    return _roc(rows, "Cooke, Fig. 1: ROC curves in two dimensions")


def cooke_2(rows: list[Row]) -> Figure:
    figure = _figure(11, 4.8)
    panels = {"mean": "Mean of both classes", "1": "Class 1", "2": "Class 2"}
    simulated = f"$\\chi^2_{FREEDOM}$ classes, {DRAWS:,} draws each, with one standard error"
    for axes, (which, title) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        _line(axes, rows, "A1", f"worst_error_{which}", label="Worst case", color=WORST, lw=2.6)
        gaussian = f"gaussian_error_{which}"
        _line(axes, rows, "A1", gaussian, label="Gaussian classes", color=GAUSSIAN, ls="--")
        curve = (_column(rows, name) for name in ("A1", f"chi2_error_{which}", f"chi2_se_{which}"))
        axes.errorbar(*curve, errorevery=(10, 20), capsize=3, color=SEEN, lw=1.2, label=simulated)
        axes.set(title=title, xlabel="$A_1$: hyperbola below 0, ellipse above", yscale="log")
        ticks = [0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1]
        axes.set(xlim=(-0.5, 0.5), ylim=(0.004, 1.15), yticks=ticks, yticklabels=ticks)
        axes.minorticks_off()
    figure.axes[0].set_ylabel("Error (log scale)")
    surface = "$x_1 + A_1 (x_1 - 1.625)^2 + x_2^2 / 12 = 1.625$"
    return _finish(figure, f"Cooke, Fig. 2: the error of the surface {surface}", 3)


def cooke_3(rows: list[Row]) -> Figure:
    return _roc(rows, "Cooke, Fig. 3: ROC curves in four dimensions")


def _roc(rows: list[Row], title: str) -> Figure:
    figure = _figure(10, 5.6)
    whole, corner = figure.subplots(1, 2)
    kinds = {"gaussian": ("Gaussian", GAUSSIAN, 1.2), "worst": ("worst case", WORST, 2.6)}
    for score, dashes in (("linear", "-"), ("quadratic", "--")):
        curve = [row for row in rows if row["score"] == score]
        for kind, (name, color, width) in kinds.items():
            look = {"label": f"{score.title()}, {name}", "color": color, "ls": dashes, "lw": width}
            for axes in (whole, corner):
                _line(axes, curve, f"{kind}_error_1", f"{kind}_error_2", **look)
    # The second error runs downwards, so that the curves rise as an ROC's do.
    whole.set(title="All thresholds", xlim=(-0.02, 1.02), ylim=(1.02, -0.02))
    corner.set(title="The Gaussian corner, enlarged", xlim=(0, 0.15), ylim=(0.15, 0))
    for axes in (whole, corner):
        axes.set(xlabel="Error on class 1 (false alarms)", ylabel="Error on class 2 (misses)")
    return _finish(figure, title, 4)


def _figure(width: float, height: float) -> Figure:
    """With margins in inches, as a layout engine would draw everything twice."""
    figure = Figure(figsize=(width, height))
    sides = {"left": 0.8 / width, "right": 1 - 0.25 / width}
    figure.subplots_adjust(
        **sides, bottom=1 / height, top=1 - 0.75 / height, hspace=0.32, wspace=0.2
    )
    return figure


def _line(axes: Axes, rows: list[Row], x: str, y: str, **look: Any) -> None:
    axes.plot(_column(rows, x), _column(rows, y), **look)


def _column(rows: list[Row], name: str) -> list[Any]:
    return [row[name] for row in rows]


def _finish(figure: Figure, title: str, columns: int) -> Figure:
    figure.suptitle(title)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="lower center", ncols=columns)
    return figure
