"""Finding the header: the row that holds the label's name."""

import csv
import re
from collections import Counter
from itertools import accumulate

from cantelli.io.numbers import NUMBER
from cantelli.io.spelling import key
from cantelli.model.errors import InputError, quoted

HEAD_LINES = 100
_SEPARATORS = ",;\t| "
_SNIFFED_LINES, _SNIFFED_CHARACTERS = 12, 1 << 16


class NoSuchColumnError(InputError):
    """The header lacks a name, or no row holds it."""


def find_header(head: list[str], label: str, path: str, known: str | None) -> tuple[int, str]:
    """The index of the header's first line among ``head``, and its separator unless ``known``."""
    first_word = re.escape(key(label).partition(" ")[0].replace('"', '""'))
    named = re.compile(rf'(?:^|[{_SEPARATORS}"]){first_word}(?:$|[{_SEPARATORS}"])')
    ranked = []
    for start in {_record_start(head, i) for i, line in enumerate(head) if named.search(key(line))}:
        separator, fields = _split(head, start, known)
        if len(fields) < 2 or key(label) not in map(key, fields):
            continue
        if separator == " " and not _heads_rows(len(fields), head[start + 1 :]):
            continue
        # A title may hold the name too, but in fewer fields; a row of data, but among numbers.
        if not any(re.fullmatch(NUMBER, field) for field in fields if key(field) != key(label)):
            ranked.append((separator == " ", -len(fields), start, separator))
        elif all(
            len(_fields([line], separator)) < max(len(fields) - 1, 2) for line in head[:start]
        ):
            ranked.append((separator == " ", 0, start, separator))
    if ranked:
        return min(ranked)[2:]

    if not any(line.strip() for line in head):
        raise NoSuchColumnError(f"{path} is empty.")
    for start, line in enumerate(head):
        if key(line).strip(f'"{_SEPARATORS}') == key(label):  # a table of one column
            return start, known or next((each for each in ",;|" if each in line), "\t")
    filled = [_split(head, start, known) for start, line in enumerate(head[:8]) if line.strip()]
    columns = max(filled, key=lambda row: (row[0] != " ", len(row[1])), default=("", []))[1]
    raise no_such_column(path, label, columns)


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


def _heads_rows(words: int, below: list[str]) -> bool:
    """Whether so many words head the lines below, as a title's don't. R adds a row name."""
    widths = [len(_fields([line], " ")) for line in below if line.strip()]
    return 2 * sum(width in (words, words + 1) for width in widths) >= len(widths)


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

        lines = head[start : start + _SNIFFED_LINES]
        short = sum(size < _SNIFFED_CHARACTERS for size in accumulate(map(len, lines)))
        sample = "".join(lines[: max(short, 2)])
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=candidates)
        separator = dialect.delimiter if dialect and dialect.delimiter else separator
    return separator, _fields(head[start:], separator)


def _fields(lines: list[str], separator: str) -> list[str]:
    row = next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    return [field.strip() for field in row if field.strip()]
