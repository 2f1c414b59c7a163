"""Finding the header: the row that holds the label's name."""

import csv
import re
from pathlib import Path

from cantelli.io.categories import key
from cantelli.io.numbers import NUMBER
from cantelli.model.errors import InputError, quoted

HEAD_LINES = 100
_SEPARATORS = ",;\t| "
_SNIFFED_LINES = 12


def find_header(head: list[str], label: str, path: Path) -> tuple[int, str]:
    """The index of the header's first line among ``head``, and its separator."""
    first_word = re.escape(key(label).partition(" ")[0].replace('"', '""'))
    named = re.compile(rf'(?:^|[{_SEPARATORS}"]){first_word}(?:$|[{_SEPARATORS}"])')
    ranked = []
    for start in {_record_start(head, i) for i, line in enumerate(head) if named.search(key(line))}:
        separator, fields = _split(head, start)
        if len(fields) < 2 or key(label) not in map(key, fields):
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

    filled = [_split(head, start) for start, line in enumerate(head[:8]) if line.strip()]
    if not any(line.strip() for line in head):
        raise InputError(f"{path} is empty.")
    columns = max(filled, key=lambda row: (row[0] != " ", len(row[1])), default=("", []))[1]
    if key(label) in map(key, columns):
        raise InputError(f"{path} has no feature columns beside {label!r}.")
    raise no_such_column(path, label, columns)


def no_such_column(path: Path, name: str, columns: list[str]) -> InputError:
    listed = quoted(columns, most=200)
    return InputError(f"{path} has no column {name!r}. Its columns are {listed}.")


def _record_start(head: list[str], index: int) -> int:
    """Where this line's row begins: earlier, if a quoted cell breaks across lines."""
    if not head[index].count('"') % 2 or not "".join(head[:index]).count('"') % 2:
        return index
    opening = max(start for start in range(index) if head[start].count('"') % 2)
    return _record_start(head, opening)


def _split(head: list[str], start: int) -> tuple[str, list[str]]:
    """The separator of a table that starts at this line, and the first row's fields."""
    line = head[start] + "".join(head[start + 1 : start + 1 + head[start].count('"') % 2])
    candidates = [each for each in _SEPARATORS if each in line]
    candidates = [each for each in candidates if each != " "] or candidates
    separator = candidates[0] if candidates else ","
    if len(candidates) > 1:
        import clevercsv  # slow to load, and most headers leave no doubt

        sample = "".join(head[start : start + _SNIFFED_LINES])
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=candidates)
        separator = dialect.delimiter if dialect and dialect.delimiter else separator
    return separator, _fields(head[start:], separator)


def _fields(lines: list[str], separator: str) -> list[str]:
    row = next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    return [field.strip() for field in row if field.strip()]
