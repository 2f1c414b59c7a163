"""What kind of thing a cell holds, and its value if that is a number."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from cantelli.io.cells import Decimal, Origin, Words
from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError

NUMBER = r"[-+]?[0-9.,]*[0-9]\.?(?:[eE][-+]?[0-9]+)?"
# The usual markers, which a parser may skip at speed. `Kind.MISSING` takes these and more.
USUAL_MISSING = ["", "NA", "?", "NaN", "nan", "N/A", "NULL", "null", "#N/A"]

_SPACES = " \u00a0\u2009\u202f'\u2019"  # as thousands separators


class Kind(IntEnum):
    TEXT = 0
    NUMBER = 1
    MISSING = 2
    FLAG = 3
    DATE = 4
    # A number with a currency, a unit or brackets: a measurement, unless it has few values.
    QUANTITY = 5


def _number(mark: str, thousands: str) -> str:
    plain = rf"(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:e[-+\u2212]?[0-9]+)?"
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACES}][0-9]{{3}})+(?:[{mark}][0-9]*)?"
    return rf"[-+\u2212]?(?:{plain}|{grouped}|inf(?:inity)?)"


_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"\d\d?:\d\d.{0,30}"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}|\d{4}-(?:0\d|1[012])"
    rf"|\d\d?[- ]?{_MONTH}[- ]?\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}"
)
# One group for each kind after TEXT. The look-ahead turns most words away at their first letter.
_KINDS = re.compile(
    r"\s*+(?![bceghklpqru-z])(?:"
    rf"({_number('.', ',')}|{_number(',', '.')})"
    r"|([-.?\u2013\u2014]*|#+|#[a-z][\w/]*[!?]|[#<]?n[./]?a[.>]?|[-+]?nan|none|null|\\n|missing)"
    r"|(true|false)"
    rf"|((?:{_DAY})(?:[ t]{_CLOCK})?|{_CLOCK})"
    rf"|([^\w\s]?\s?{NUMBER}\s?[^\d\s]{{0,5}})"
    r")\s*",
    re.IGNORECASE,
)
_VALID = {
    ".": re.compile(_number(".", ","), re.IGNORECASE).fullmatch,
    ",": re.compile(_number(",", "."), re.IGNORECASE).fullmatch,
}
_OTHER: dict[Decimal, Decimal] = {".": ",", ",": "."}
_TO_PYTHON = {
    mark: str.maketrans(f"{mark}\u2212", ".-", other + _SPACES) for mark, other in _OTHER.items()
}


class Cell(NamedTuple):
    line: int
    column: str
    text: str

    def described(self, origin: Origin) -> str:
        text = self.text if len(self.text) <= 60 else f"{self.text[:57]}..."
        return f"in {origin.name}, {origin.unit} {self.line}, column {self.column!r} holds {text!r}"


def kinds_of(spellings: Iterable[str]) -> Integers:
    found = map(_KINDS.fullmatch, spellings)
    return np.array([match.lastindex if match else 0 for match in found], np.intp)


class Marks:
    """What the numbers of each column say of the decimal mark. A ``given`` mark is not doubted."""

    def __init__(self, given: Decimal | None) -> None:
        self.given = given
        # For each column, the first cell of each sort: see `_sort`.
        self._seen: dict[str, dict[str, Cell]] = {}

    def values(
        self, words: Words, kinds: Integers, mark: Decimal, column: str, lines: Integers
    ) -> Floats:
        """Each spelling's value, or NaN."""
        values, seen = np.full(len(kinds), np.nan), self._seen.setdefault(column, {})
        for code in np.flatnonzero(kinds == Kind.NUMBER).tolist():
            text = words.spellings[code].strip()
            if _VALID[mark](text):
                values[code] = float(text.translate(_TO_PYTHON[mark]))
            if not self.given and (sort := _sort(text)) and sort not in seen:
                seen[sort] = Cell(lines[(words.codes == code).argmax()], column, text)
        for code in np.flatnonzero(kinds == Kind.FLAG).tolist():
            values[code] = words.spellings[code].strip().lower() == "true"
        return values

    def saw_points(self, columns: Iterable[str]) -> None:
        """Record fractions that a parser read with a point, and whose text is gone."""
        for column in columns:
            self._seen.setdefault(column, {}).setdefault(". perhaps", Cell(0, "", ""))

    def settle(self, columns: Iterable[str], origin: Origin) -> tuple[Decimal, str | None]:
        """The mark that these columns call for, and a message if they leave it in doubt."""
        if self.given:
            return self.given, None
        seen: dict[str, Cell] = {}
        for column in columns:
            for sort, cell in self._seen.get(column, {}).items():
                seen[sort] = min(cell, seen.get(sort, cell))
        if comma := seen.get(", surely") or seen.get(", beside groups"):
            points = {". surely", ". beside groups"}
            if ", beside groups" not in seen:
                points.add(". perhaps")
            if points.isdisjoint(seen):
                return ",", None
            clash = "other numbers have a point"
        elif (comma := seen.get(", perhaps")) and ". beside groups" not in seen:
            clash = "the comma may mark thousands"
        else:
            return ".", None
        remedy = origin.advice(
            "Say which is the decimal mark, with --decimal . or --decimal ,",
            "Convert the column to numbers.",
        )
        return ".", f"{comma.described(origin)}, but {clash}. {remedy}"


def _sort(number: str) -> str | None:
    """The decimal mark that a number suggests, and how firmly."""
    signs = number.count(".") + number.count(",")
    if not signs:
        return None
    point, comma = _VALID["."](number), _VALID[","](number)
    if point and comma:
        return ". perhaps" if "." in number else ", perhaps"
    return f"{'.' if point else ','} {'surely' if signs == 1 else 'beside groups'}"


def not_a_number(cell: Cell, count: int, origin: Origin, otherwise: str = "") -> InputError:
    others = f" The column has {count:,} such cells." if count > 1 else ""
    return InputError(
        f"{cell.described(origin)}, which is not a finite number.{others} Write a plain number, "
        f"empty the cell, or remove the {origin.unit} if it holds units or a note.{otherwise}"
    )
