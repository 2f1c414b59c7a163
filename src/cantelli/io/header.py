"""Finding the header: the row that holds the label's name, unless that row is data."""

import csv
import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, zip_longest

from cantelli.io.cells import NoRowsError
from cantelli.io.numbers import NUMBER, USUAL_MISSING
from cantelli.io.spelling import key
from cantelli.model.errors import InputError, quoted

HEAD_LINES = 100
_SEPARATORS = ",;\t| "
_SNIFFED_LINES, _SNIFFED_CHARACTERS = 12, 1 << 16
_COMPARED_COLUMNS = 50  # enough to tell a row of names from a row of data


class NoSuchColumnError(InputError):
    """The header lacks a name, or no row holds it."""


def find_header(head: list[str], label: str, path: str, known: str | None) -> tuple[int, str]:
    """The index of the header's first line among ``head``, and its separator unless ``known``.

    With "" for the ``label``, the header is the first row as wide as those below it.
    """
    if found := _row_that_holds(label, head, known) if label else _first_full_row(head, known):
        start, separator = found
        if not _is_data(head[start:], separator, label):
            return found

    start, separator = find_first_row(head, path, known)
    if _is_data(head[start:], separator, label):
        cells = [each[:60] for each in _fields(head[start:], separator)]
        lacking = f"has no column {label!r}, and " if label else ""
        raise NoSuchColumnError(
            f"{path} {lacking}seems to have no header: its first row, "
            f"{quoted(cells, most=6)}, is like those below. Add a row of names, or give "
            "--no-header and name each column by its number, from 1."
        )
    filled = [_split(head, start, known) for start, line in enumerate(head[:8]) if line.strip()]
    columns = max(filled, key=lambda row: (row[0] != " ", len(row[1])), default=("", []))[1]
    raise no_such_column(path, label, columns)


def _row_that_holds(label: str, head: list[str], known: str | None) -> tuple[int, str] | None:
    first_word = re.escape(key(label).partition(" ")[0].replace('"', '""'))
    named = re.compile(rf'(?:^|[{_SEPARATORS}"]){first_word}(?:$|[{_SEPARATORS}"])')
    ranked = []
    for start in {_record_start(head, i) for i, line in enumerate(head) if named.search(key(line))}:
        separator, fields = _split(head, start, known)
        if len(fields) < 2 or key(label) not in map(key, fields):
            continue
        if separator == " " and not _heads_rows(len(fields), head[start + 1 :], separator):
            continue
        # A title may hold the name too, but in fewer fields; a row of data, but among numbers.
        if not any(re.fullmatch(NUMBER, field) for field in fields):
            ranked.append((separator == " ", -len(fields), start, separator))
        elif all(
            len(_fields([line], separator)) < max(len(fields) - 1, 2) for line in head[:start]
        ):
            ranked.append((separator == " ", 0, start, separator))
    if ranked:
        return min(ranked)[2:]

    for start, line in enumerate(head):
        if key(line).strip(f'"{_SEPARATORS}') == key(label):  # a table of one column
            return start, known or next((each for each in ",;|" if each in line), "\t")
        if as_number(line) is not None:  # its rows have begun
            break
    return None


def _first_full_row(head: list[str], known: str | None) -> tuple[int, str] | None:
    filled = [start for start, line in enumerate(head) if line.strip().strip(_SEPARATORS)]
    for start in filled[:_SNIFFED_LINES]:
        separator, fields = _split(head, start, known)
        below = [line for line in head[start + 1 :] if len(_fields([line], separator)) > 1]
        if start > filled[0] and as_number(head[start]) is not None:
            break  # the rows of one column have begun, and a comma in them is a decimal mark
        if len(fields) > 1 and below and _heads_rows(len(fields), below, separator):
            return start, separator
    return (filled[0], known or "\t") if filled else None  # a table of one column


def find_first_row(head: list[str], path: str, known: str | None) -> tuple[int, str]:
    """As `find_header`, for the first row that is not blank."""
    for start, line in enumerate(head):
        if line.strip().strip(_SEPARATORS):
            return start, _split(head, start, known)[0]
    raise NoRowsError(f"{path} is empty.")


def _is_data(lines: list[str], separator: str, label: str) -> bool:
    """Whether the first row is like those below it, as a row of names is not.

    Its cell that holds ``label`` must fit its column, and so must most of the others. Names may be
    numbers, but years and wavelengths lie far from the values below them.
    """
    first, *others = csv.reader(
        _shortened(lines, _SNIFFED_LINES), delimiter=separator, skipinitialspace=True
    )
    if (not label or as_number(label) is not None) and _are_positions(first):
        return False
    below = [row for row in others if row != first]  # joined files repeat their header
    fitting = []
    for place, (cell, *column) in enumerate(zip_longest(first, *below, fillvalue="")):
        is_label = key(cell) == key(label)
        if cell.strip() in USUAL_MISSING or (place >= _COMPARED_COLUMNS and not is_label):
            continue
        column = [each.strip() for each in column if each.strip() not in USUAL_MISSING]
        if as_number(cell) is None and column and None not in map(as_number, column):
            return False  # a word above numbers
        fits = _fits(cell.strip(), column)
        if is_label and not fits:
            return False
        fitting.append(fits)
    return 2 * sum(fitting) > len(fitting)


def _fits(cell: str, column: Sequence[str]) -> bool:
    """Whether a cell recurs in a column, or is a number of the same size and form as its own."""
    if cell in column:
        return True
    value = as_number(cell)
    values = [number for number in map(as_number, column) if number is not None]
    if value is None or not values:
        return False
    if cell.isdigit() and not any(number.is_integer() for number in values):
        return False
    spread = max(values) - min(values)
    return min(values) - spread <= value <= max(values) + spread


def _are_positions(names: list[str]) -> bool:
    """Whether the names that are numbers are 0, 1, 2..., as pandas gives, or 1, 2, 3...."""
    numbers = sorted(name.strip() for name in names if as_number(name) is not None)
    counted = [str(number) for number in range(len(numbers) + 1)]
    from_zero = bool(numbers) and numbers == sorted(counted[:-1])
    return from_zero or (len(numbers) > 1 and numbers == sorted(counted[1:]))


def as_number(cell: str) -> float | None:
    """Roughly: a comma is taken for the decimal mark."""
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def no_such_column(path: str, name: str, columns: list[str]) -> InputError:
    listed = quoted((each[:60] for each in columns), most=200)
    return NoSuchColumnError(f"{path} has no column {name!r}. Its columns are {listed}.")


class Header:
    """Column names, to be found whatever their case and spaces."""

    def __init__(self, names: list[str], path: str) -> None:
        if repeated := [name for name, times in Counter(names).items() if name and times > 1]:
            raise InputError(f"{path} has more than one column named {quoted(repeated)}.")
        self._names, self._path = names, path
        self._exact = {name: place for place, name in enumerate(names) if name}
        self._loose: dict[str, list[int]] = {}
        for name, place in self._exact.items():
            self._loose.setdefault(key(name), []).append(place)

    def get(self, name: str) -> int | None:
        places = self._loose.get(key(name), [])
        return self._exact.get(name, places[0] if len(places) == 1 else None)

    def __getitem__(self, name: str) -> int:
        if (place := self.get(name)) is None:
            raise no_such_column(self._path, name, self._names)
        return place


def _heads_rows(words: int, below: list[str], separator: str) -> bool:
    """Whether so many words head the lines below, as a title's don't. R adds a row name."""
    widths = [len(_fields([line], separator)) for line in below if line.strip()]
    least = words if separator == " " else 0  # other separators allow empty cells
    return 2 * sum(least <= width <= words + 1 for width in widths) >= len(widths)


def _record_start(head: list[str], index: int) -> int:
    """Where this line's row begins: earlier, if a quoted cell breaks across lines."""
    if not head[index].count('"') % 2 or not "".join(head[:index]).count('"') % 2:
        return index
    opening = max(start for start in range(index) if head[start].count('"') % 2)
    return _record_start(head, opening)


def _split(head: list[str], start: int, known: str | None) -> tuple[str, list[str]]:
    """The separator of a table that starts at this line, and the first row's fields."""
    line = head[start] + "".join(head[start + 1 : start + 1 + head[start].count('"') % 2])
    candidates = [known] if known else [each for each in _SEPARATORS if each in line]
    candidates = [each for each in candidates if each != " "] or candidates
    separator = candidates[0] if candidates else ","
    if len(candidates) > 1:
        import clevercsv  # slow to load, and most headers leave no doubt

        sample = "".join(_shortened(head[start : start + _SNIFFED_LINES], 2))
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=candidates)
        separator = dialect.delimiter if dialect and dialect.delimiter else separator
    return separator, _fields(head[start:], separator)


def _shortened(lines: list[str], fewest: int) -> list[str]:
    """Fewer lines if they are long, so that a wide table is judged quickly."""
    short = sum(size < _SNIFFED_CHARACTERS for size in accumulate(map(len, lines)))
    return lines[: max(short, fewest)]


def _fields(lines: list[str], separator: str) -> list[str]:
    row = next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    return [field.strip() for field in row if field.strip()]
