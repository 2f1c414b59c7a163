"""Paragraphs and tables as plain text, and numbers at the length that they need."""

import io
import math
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table

from cantelli.decisions.figures import Figure, Setting
from cantelli.report.words import percent, printable


def page(parts: Iterable[str | Table]) -> str:
    """The parts, 80 columns wide. Markup and emoji are off, since names are the user's text."""
    text = io.StringIO()
    console = Console(
        file=text, width=80, markup=False, emoji=False, color_system=None, force_jupyter=False
    )
    for part in parts:
        console.print(part, highlight=False)
        console.print()
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines()).rstrip()


def table(name: str | None, texts: Sequence[str], numbers: Sequence[str]) -> Table:
    """A column of names, which fold; then columns of text and of numbers, which don't."""
    columns = Table(box=None, pad_edge=False)
    if name is not None:
        columns.add_column(name, overflow="fold")
    for title in texts:
        columns.add_column(title, no_wrap=True)
    for title in numbers:
        columns.add_column(title, justify="right", no_wrap=True)
    return columns


def success(fraction: float, *, down: bool = False) -> str:
    """A percentage that never shows a near miss as perfect. Limits round ``down``."""
    if 0.999 < fraction < 1:
        return ">99.9%"
    return f"{math.floor(round(fraction * 1000, 6)) / 1000 if down else fraction:.1%}"


def bases(with_limit: bool) -> list[str]:
    """What each of a figure's cells rests on."""
    return ["Gaussian", "at worst"] + ["limit"] * with_limit


def error_cells(error: Figure[float]) -> list[str]:
    limit = [] if error.limit is None else [percent(error.limit, up=True)]
    return [percent(error.gaussian), percent(error.worst_case), *limit]


def success_cells(rate: Figure[float]) -> list[str]:
    limit = [] if rate.limit is None else [success(rate.limit, down=True)]
    return [success(rate.gaussian), success(rate.worst_case), *limit]


def short_number(value: float, down: float, up: float) -> str:
    """The shortest decimal that is at most so far below and above ``value``."""
    for digits in range(1, 17):
        for near in (value, value + (up - down) / 2):
            if -down <= (short := float(f"{near:.{digits}g}")) - value <= up:
                return repr(short + 0.0).removesuffix(".0")
    return repr(value)


def level(fraction: float) -> str:
    """A rate or a confidence that the user chose."""
    return f"{fraction * 100:g}%"


def class_name(label: object) -> str:
    return printable(label) if isinstance(label, str) else f"class {printable(label)}"


def priors(setting: Setting) -> str:
    shares = ", ".join(
        f"{class_name(label)} {level(float(f'{prior:.3g}'))}"
        for label, prior in zip(setting.labels, setting.priors, strict=True)
    )
    source = f"were given: {shares}"
    if setting.priors_from_counts:
        source = f"are the class shares: {shares}"
    elif setting.priors.min() == setting.priors.max():
        source = "are equal"
    return (
        f"The priors {source}, so always guessing is wrong "
        f"{percent(setting.guessing_error)} of the time."
    )


def bayes(error: Figure[float], *, digits: int = 6) -> str:
    return (
        f"The best rule of any shape has a Gaussian Bayes error of {error.gaussian:.{digits}g}, "
        f"and a worst-case Bayes error of {error.worst_case:.{digits}g}."
    )
