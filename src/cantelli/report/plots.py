"""Drawing finished numbers. Importing this loads matplotlib.

In every plot what was seen is grey, the Gaussian model blue and the worst case vermilion, which
colour-blind readers can tell apart. Line styles and positions differ too.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from cantelli.audits.result import Audit
from cantelli.decisions.drifting import DriftCurves
from cantelli.decisions.figures import RuleErrors
from cantelli.decisions.pairwise import PairwiseRanking
from cantelli.decisions.ranked import Ranking, checked_top
from cantelli.decisions.roc import Roc
from cantelli.decisions.separation import Separation
from cantelli.model.arrays import Floats
from cantelli.report.canvas import VERBATIM, axes, legible
from cantelli.report.words import area, class_name, clipped, level, percent

SEEN, GAUSSIAN, WORST = "#3d4752", "#0072B2", "#D55E00"
_BARS, _FAINT = "#c3cad2", "#6b7580"
_BASES = {"Held out": SEEN, "If Gaussian": GAUSSIAN, "Worst case": WORST}
_DASHES = {"lda": "--", "qda": ":", "minimax": "-", "model": "-."}
_GUIDE: dict[str, Any] = {"color": _FAINT, "lw": 0.8, "ls": (0, (4, 3)), "zorder": 1}
_HALO = {"facecolor": "white", "edgecolor": "none", "alpha": 0.9, "pad": 0.6}

# For each rule and basis, an estimate and perhaps a limit.
ErrorBars = Mapping[str, Mapping[str, tuple[float, float | None]]]


def audit_bars(audit: Audit) -> ErrorBars:
    return {
        rule.name: {
            "Held out": (rule.held_out.estimate, rule.held_out.limit),
            "If Gaussian": (rule.gaussian, None),
            "Worst case": (rule.worst_case.estimate, rule.worst_case.limit),
        }
        for rule in audit.rules
    }


def moment_bars(rules: Sequence[RuleErrors[float]]) -> ErrorBars:
    return {
        rule.name: {"If Gaussian": (rule.total.gaussian, None), "Worst case": rule.total[1:]}
        for rule in rules
    }


def errors(rules: ErrorBars, guessing: float, ax: Axes | None = None) -> Axes:
    """A bar for each estimate, and a whisker to its limit."""
    ax, keys, widest, has_limits = axes(ax), {}, guessing, False
    for place, bars in enumerate(rules.values()):
        for index, (name, (estimate, limit)) in enumerate(bars.items()):
            height, color = place + 0.27 * (index - (len(bars) - 1) / 2), _BASES[name]
            keys[name] = ax.barh(height, estimate, 0.21, color=color)
            end, text = estimate, percent(estimate, up=color == WORST and limit is None)
            if limit is not None:
                ax.plot([estimate, limit], [height] * 2, "|-", c=color, lw=1.2, markevery=[1])
                end, text = limit, f"{text} ({percent(limit, up=True)})"
                has_limits = True
            _label(ax, text, (end, height), (4, 0), va="center")
            widest = max(widest, end)
    ax.axvline(guessing, **_GUIDE)
    _label(ax, "guessing", (guessing, -0.62), (0, 0), ha="center", va="center", color=_FAINT)
    ax.set_yticks(range(len(rules)), list(rules))
    ax.tick_params(axis="y", length=0)
    ax.set_xlabel("Error" + " (and its upper limit)" * has_limits)
    ax.set(xlim=(0, (1.5 if has_limits else 1.2) * widest), ylim=(len(rules) - 0.5, -0.75))
    _percentages(ax.xaxis)
    return _legend(ax, keys)


def scores(
    separation: Separation, ax: Axes | None = None, spell: Callable[[object], str] = legible
) -> Axes:
    """The positive class above the axis and the negative one below, each to its own scale."""
    ax, edges = axes(ax), separation.edges
    for code, side in enumerate((-1, 1)):
        shares, (points, fit) = separation.histogram(code), separation.gaussian(code)
        scale = side / max(fit.max(), 0 if shares is None else shares.max())
        if shares is not None:
            ax.stairs(scale * shares, edges, fill=True, color=_BARS, lw=0)
        ax.plot(points, scale * fit, color=GAUSSIAN, lw=1.6)
        for start, end, weight in separation.witness(code):
            if start == end:
                top = 0.95 * side * weight
                ax.plot([start] * 2, [0, top], "o-", c=WORST, lw=2.2, ms=5, markevery=[1])
            else:
                top = side * min(abs(scale) * weight * (edges[1] - edges[0]) / (end - start), 0.95)
                ax.plot([start, start, end, end], [0, top, top, 0], c=WORST, lw=1.8)
            align = {"ha": "center", "va": "bottom" if side > 0 else "top", "color": WORST}
            where, faint = ((start + end) / 2, top), _HALO | {"alpha": 0.45}  # bars show through
            _label(ax, percent(weight), where, (0, 5 * side), bbox=faint, **align)
        name = spell(class_name(separation.labels[code]))
        corner = (edges[0], 1.25 * side)
        _label(ax, name, corner, (0, 0), va="center", size="medium", weight="bold", **VERBATIM)
    ax.axhline(0, color=_FAINT, lw=0.8)
    ax.axvline(separation.threshold, **_GUIDE)
    ax.set(xlim=edges[[0, -1]], ylim=(-1.38, 1.38), yticks=[])
    ax.set_xlabel("Score (the dashed line is the cut-off)")
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.spines["left"].set_visible(False)
    keys = {
        "Held out": Patch(color=_BARS),
        "Gaussian fit": Line2D([], [], color=GAUSSIAN),
        "Worst case": Line2D([], [], color=WORST, marker="o", ms=5, lw=2.2),
    }
    return _legend(ax, dict(list(keys.items())[not separation.has_rows :]))


def roc(
    separation: Separation, ax: Axes | None = None, spell: Callable[[object], str] = legible
) -> Axes:
    """A dot on each curve marks the cut-off."""
    ax = axes(ax)
    curves = separation.seen_roc, separation.gaussian_roc, separation.worst_roc
    for (name, color), dashes, curve in zip(_BASES.items(), ("-", "--", "-"), curves, strict=True):
        if curve is not None:
            label = f"{name}: AUC {area(curve.auc, down=color == WORST)}"
            width = 2.2 if color == WORST else 1.5
            ax.plot(*curve[:2], dashes, color=color, lw=width, clip_on=False, label=label)
            ax.plot(*curve.at_cutoff, "o", color=color, mec="white", clip_on=False, zorder=4)
    negative, positive = (spell(clipped(class_name(each), 20)) for each in separation.labels)
    return _roc_frame(ax, f"False alarms among {negative}", f"Detected among {positive}")


def guaranteed_roc(curve: Roc, ax: Axes | None = None) -> Axes:
    """In steps, as a straight line between two points would promise more than either."""
    ax, true = axes(ax), [0, *curve.true_positive_rate]
    corners = [0, *curve.false_positive_rate, 1, 1], [*true, true[-1], 1]
    label = f"Worst case: AUC at least {area(curve.auc, down=True)}"
    ax.plot(*corners, drawstyle="steps-post", color=WORST, lw=2.2, clip_on=False, label=label)
    positive = legible(class_name(curve.positive))
    return _roc_frame(ax, "False alarms, at most", f"Detected among {positive}, at least")


def drift(curves: DriftCurves, ax: Axes | None = None, max_error: float | None = None) -> Axes:
    ax, keys = axes(ax), {}
    for name, values in curves.errors.items():
        dashes = _DASHES[name] if len(curves.errors) > 1 else "-"
        (keys[name],) = ax.plot(curves.shifts, values, dashes, color=WORST, lw=1.8, clip_on=False)
    for name, height in (("guessing", curves.guessing_error), ("allowed", max_error)):
        if height is not None:
            ax.axhline(height, **_GUIDE)
            place = curves.shifts[-1] * (1 if name == "guessing" else 0.8)
            _label(ax, name, (place, height), (0, -3), ha="right", va="top", color=_FAINT)
    ax.set(xlim=curves.shifts[[0, -1]], ylim=(0, 1))
    ax.set_xlabel("Shift of each class's mean, in standard deviations")
    ax.set_ylabel("Limit of the worst-case error" if curves.are_limits else "Worst-case error")
    _percentages(ax.yaxis)
    return _legend(ax, keys)


def confusion(table: Floats, labels: Sequence[Hashable], ax: Axes | None = None) -> Axes:
    ax, names = axes(ax), list(map(legible, labels))
    own = np.eye(len(names), dtype=bool)
    image = ax.imshow(np.where(own, np.nan, table), cmap="Oranges", vmin=0, vmax=1)
    size = min(10, 220 / len(names))
    turn = 90 * (max(map(len, names)) > 3)
    ax.set_xticks(range(len(names)), names, size=size, rotation=turn, **VERBATIM)
    ax.set_yticks(range(len(names)), names, size=size, **VERBATIM)
    ax.set(xlabel="Class that beats it", ylabel="True class")
    ax.figure.colorbar(image, ax=ax, format=PercentFormatter(1), label="How often, at worst")
    if len(names) <= 8:
        for row, column in np.argwhere(~own).tolist():
            share = table[row, column]
            color = "white" if share > 0.6 else "black"
            text = percent(share, up=True)
            ax.text(column, row, text, ha="center", va="center", color=color, size="small")
    return ax


def features(ranking: Ranking | PairwiseRanking, top: int, ax: Axes | None = None) -> Axes:
    """The AUC of the best features: if Gaussian, and at worst."""
    ax, best = axes(ax), ranking.order[: checked_top(top)]
    places, gaussian, worst = range(len(best)), *(each[best] for each in ranking.auc[:2])
    ax.hlines(places, worst, gaussian, color=_BARS)
    keys = {
        "If Gaussian": ax.plot(gaussian, places, "s", color=GAUSSIAN, clip_on=False)[0],
        "Worst case": ax.plot(worst, places, "o", color=WORST, clip_on=False)[0],
    }
    ax.axvline(0.5, **_GUIDE)
    ax.set_yticks(places, [legible(ranking.features[index]) for index in best], **VERBATIM)
    ax.set(xlim=(0, 1), ylim=(len(best) - 0.5, -0.5), xlabel="AUC of the feature alone")
    return _legend(ax, keys)


def _roc_frame(ax: Axes, across: str, up: str) -> Axes:
    ax.plot([0, 1], [0, 1], **_GUIDE)
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.set_xlabel(across, **VERBATIM)
    ax.set_ylabel(up, **VERBATIM)
    _percentages(ax.xaxis, ax.yaxis)
    ax.legend(loc="lower right", fontsize="small", edgecolor="none")
    return ax


def _label(
    ax: Axes, text: str, where: tuple[float, float], offset: tuple[float, float], **style: Any
) -> None:
    style = {"size": "small", "bbox": _HALO, "annotation_clip": False, **style}
    ax.annotate(text, where, offset, textcoords="offset points", **style)


def _percentages(*each_axis: Axis) -> None:
    """Ticks up to 100%, though an axis may go further to make room for labels."""
    for axis in each_axis:
        end = min(axis.get_view_interval()[1], 1)
        ticks = [t for t in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, end) if t <= end]
        axis.set_ticks(ticks, list(map(level, ticks)))


def _legend(ax: Axes, keys: Mapping[str, Any]) -> Axes:
    """In one line above the plot, where it hides nothing."""
    place: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0.1}
    ax.legend(
        keys.values(), keys, ncols=4, frameon=False, fontsize="small", columnspacing=1.4, **place
    )
    return ax
