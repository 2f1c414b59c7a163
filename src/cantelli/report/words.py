"""Numbers and names as they are shown. Limits round to the safe side."""

import math
import unicodedata

# Persian and emoji are written with these.
_JOINERS = "\u200c\u200d"
# Past so many, classes are summed up rather than listed.
FEW_CLASSES = 5


def printable(text: object) -> str:
    """A user's text, with any control character spelled out."""
    if (plain := str(text)).isprintable():
        return plain
    return "".join(each if _is_shown(each) else repr(each)[1:-1] for each in plain)


def clipped(text: object, length: int = 32) -> str:
    """A name that fits a plot. Long names often differ only at the end, so the middle goes."""
    name, half = printable(text), length // 2
    return name if len(name) <= length else f"{name[: half - 1]}…{name[-half:]}"


def class_name(label: object) -> str:
    return printable(label) if isinstance(label, str) else f"class {printable(label)}"


def called(rule: str) -> str:
    return "the model" if rule == "model" else rule


def steps_up(value: float, step: float) -> int:
    """The fewest steps that reach ``value``. An excess that is only rounding takes none."""
    return math.ceil(round(value / step, 6))


def percent(fraction: float, *, up: bool = False) -> str:
    """A percentage that never shows a risk as none. Limits round ``up``."""
    if 0 < fraction < 0.001:
        return "<0.1%"
    return f"{steps_up(fraction, 0.001) / 1000 if up else fraction:.1%}"


def success(fraction: float, *, down: bool = False) -> str:
    """A percentage that never shows a near miss as perfect. Limits round ``down``."""
    return ">99.9%" if 0.999 < fraction < 1 else f"{_floored(fraction) if down else fraction:.1%}"


def area(auc: float, *, down: bool = False) -> str:
    """An AUC, rounded as a `success` is."""
    return ">0.999" if 0.999 < auc < 1 else f"{_floored(auc) if down else auc:.3f}"


def level(fraction: float) -> str:
    """A rate or a confidence that the user chose."""
    return f"{fraction * 100:g}%"


def short_number(value: float, down: float, up: float) -> str:
    """The shortest decimal that is at most so far below and above ``value``."""
    for digits in range(1, 17):
        for near in (value, value + (up - down) / 2):
            if -down <= (short := float(f"{near:.{digits}g}")) - value <= up:
                return repr(short + 0.0).removesuffix(".0")
    return repr(value)


def _floored(fraction: float) -> float:
    return -steps_up(-fraction, 0.001) / 1000


def _is_shown(character: str) -> bool:
    is_space = unicodedata.category(character) == "Zs"
    return character.isprintable() or is_space or character in _JOINERS
