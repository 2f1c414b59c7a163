"""Where a plot is drawn: on the user's axes, or into a picture for the page."""

import contextlib
import io
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from matplotlib import font_manager, rcParams, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cantelli.report.words import clipped

# Pass these with any text that holds a user's name.
VERBATIM: dict[str, Any] = {"parse_math": False, "usetex": False}

_INK = "#3d4752"
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": "#aab2bb",
    "axes.labelcolor": _INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 11,
    "axes.labelsize": 10,
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
    "font.sans-serif": ["DejaVu Sans"],
    "svg.fonttype": "none",  # the browser has glyphs that matplotlib lacks
    "svg.hashsalt": "cantelli",
    "text.color": _INK,
    "xtick.color": "#aab2bb",
    "xtick.labelcolor": _INK,
    "ytick.color": "#aab2bb",
    "ytick.labelcolor": _INK,
}

# matplotlib has one set of settings for all threads, so they take turns to draw.
_DRAWING = threading.Lock()


@contextlib.contextmanager
def styled(settings: dict[Any, Any]) -> Iterator[None]:
    """matplotlib's defaults with these settings. The user's own come back afterwards."""
    with _DRAWING, style.context(["default", settings]):
        yield


def axes(ax: Axes | None) -> Axes:
    """The user's axes, or new ones that pyplot and notebooks will show."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def legible(name: object) -> str:
    """A name for the user's fonts, in which a character that they all lack is spelled out."""
    wanted = (font_manager.FontProperties(family=[each]) for each in rcParams["font.family"])
    fonts = [font_manager.get_font(font_manager.findfont(each)) for each in wanted]
    return "".join(
        each if any(font.get_char_index(ord(each)) for font in fonts) else ascii(each)[1:-1]
        for each in clipped(name)
    )


def as_svg(draw: Callable[[Axes], object], *, left: float = 0.15) -> str:
    """The same bytes for the same plot, whatever the user's settings. They are left alone."""
    picture = io.StringIO()
    with styled(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(4.6, 3.5))
        draw(figure.add_axes((left, 0.14, 0.96 - left, 0.76)))  # a layout engine would draw twice
        blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(picture, format="svg", metadata=blank, transparent=True)
    svg = picture.getvalue()
    return svg[svg.index("<svg") :].replace("'DejaVu Sans'", "system-ui")
