"""Drawing a worst-case ROC. Importing this loads matplotlib."""

from typing import TYPE_CHECKING

from matplotlib import pyplot
from matplotlib.axes import Axes

if TYPE_CHECKING:
    from cantelli.decisions.roc import Roc


def draw_roc(roc: "Roc", axes: Axes | None) -> Axes:
    axes = pyplot.subplots(layout="constrained")[1] if axes is None else axes
    # A straight line between two points would promise more than either of them.
    false, true = [0, *roc.false_positive_rate, 1, 1], [0, *roc.true_positive_rate]
    true += [true[-1], 1]
    label = f"Worst case, AUC at least {int(roc.auc * 1000) / 1000:.3f}"
    axes.plot(false, true, drawstyle="steps-post", label=label)
    axes.plot([0, 1], [0, 1], color="0.6", linestyle=":", linewidth=1)
    text = {"parse_math": False, "usetex": False}
    axes.set_xlabel("False positive rate, at most")
    axes.set_ylabel(f"True positive rate for {roc.positive!r}, at least", text)
    axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), aspect="equal")
    axes.legend(loc="lower right")
    return axes
