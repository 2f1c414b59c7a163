"""The cells of a CSV or TSV file, under the row that names the label."""

import csv
import io
import re
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd

from cantelli.io.categories import key, tidy
from cantelli.model.errors import InputError, quoted

_SEPARATORS = ",;\t| "
_TITLE_LINES = 100
_SAMPLE_LINES = 12
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?")
# Before pandas 3.1, the default parser drops the digits of a number with many leading zeros.
_EXACT_FLOATS: dict[str, Any] = (
    {"float_precision": "round_trip"} if np.lib.NumpyVersion(pd.__version__) < "3.1.0" else {}
)


def read_cells(
    path: Path, label: str, text_columns: list[str], *, numbers_as_text: bool
) -> pd.DataFrame:
    """Return the table, indexed by line number, without its blank rows and columns.

    ``text_columns`` are kept as they were typed. An empty cell is NaN; no other is.
    """
    text = io.StringIO(_read_text(path), newline=None)
    head = list(islice(text, _TITLE_LINES + _SAMPLE_LINES))
    start, separator = _find_header(head, label, path)
    text.seek(0)
    reader = csv.reader(islice(text, start, None), delimiter=separator, skipinitialspace=True)
    names = [tidy(name) for name in next(reader)]
    first_line, body = start + reader.line_num + 1, text.tell()
    sample = [row for row in islice(reader, _SAMPLE_LINES) if any(row)]
    if not sample:
        raise InputError(f"{path} has no rows under its header.")
    has_row_names = all(len(row) == len(names) + 1 and row[-1].strip() for row in sample)
    if has_row_names and len({row[0] for row in sample}) == len(sample):
        names.insert(0, "")  # R writes no header above its row names

    text.seek(body)
    as_typed = {key(name) for name in text_columns}
    try:
        cells: pd.DataFrame = pd.read_csv(
            text,
            sep=separator,
            names=range(max(len(names), *map(len, sample)) + 1),
            dtype={
                i: str for i, name in enumerate(names) if numbers_as_text or key(name) in as_typed
            },
            keep_default_na=False,
            na_values=[""],
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            **_EXACT_FLOATS,
        )
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _too_long(path, first_line + int(line[1]) - 1, len(names)) from None
        raise InputError(f"{path} has a quotation mark that is never closed.") from None

    cells.index += first_line
    filled = cells.notna().to_numpy()
    if (overflow := filled[:, len(names) :].any(axis=1)).any():
        raise _too_long(path, first_line + int(overflow.argmax()), len(names))
    kept = [index for index, name in enumerate(names) if name or filled[:, index].any()]
    cells = cells.loc[np.asarray(filled.any(axis=1)), kept]
    cells.columns = pd.Index([names[index] for index in kept], dtype=object)
    return cells


def _read_text(path: Path) -> str:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}.") from None
    match = charset_normalizer.from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252"]
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or cp1252. Save it as CSV in UTF-8.")
    return text


def _find_header(head: list[str], label: str, path: Path) -> tuple[int, str]:
    """The line that has the label's name as a field among others, and its separator."""
    named = re.compile(rf'(?:^|[{_SEPARATORS}"]){re.escape(key(label))}(?:$|[{_SEPARATORS}"])')
    ranked = []
    for start, line in enumerate(head[:_TITLE_LINES]):
        if named.search(key(line.replace('""', '"'))):
            separator, fields = _split(head, start)
            if key(label) in map(key, fields) and len(fields) > 1:
                # A title may hold the name too, but in fewer fields; a row, but among numbers.
                width = 0 if any(map(_NUMBER.fullmatch, fields)) else len(fields)
                ranked.append((separator == " ", -width, start, separator))
    if ranked:
        return min(ranked)[2:]

    filled = [start for start, line in enumerate(head[:_SAMPLE_LINES]) if line.strip()]
    if not filled:
        raise InputError(f"{path} is empty.")
    columns = max((_split(head, start)[1] for start in filled[:5]), key=len)
    if key(label) in map(key, columns):
        raise InputError(f"{path} has no feature columns beside {label!r}.")
    raise no_such_column(path, label, columns)


def _split(head: list[str], start: int) -> tuple[str, list[str]]:
    """The separator of a table that starts at this line, and the line's non-empty fields."""
    candidates = [each for each in _SEPARATORS if each in head[start]]
    candidates = [each for each in candidates if each != " "] or candidates
    separator = candidates[0] if candidates else ","
    if len(candidates) > 1:
        import clevercsv  # slow to load, and most headers leave no doubt

        sample = "".join(head[start : start + _SAMPLE_LINES])
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=candidates)
        separator = dialect.delimiter if dialect and dialect.delimiter else separator
    fields = next(csv.reader(head[start:], delimiter=separator, skipinitialspace=True))
    return separator, [field.strip() for field in fields if field.strip()]


def no_such_column(path: Path, name: str, columns: list[str]) -> InputError:
    return InputError(
        f"{path} has no column {name!r}. Its columns are {quoted(columns, most=200)}."
    )


def _too_long(path: Path, line: int, width: int) -> InputError:
    return InputError(
        f"line {line} of {path} has more fields than the {width} of the header. "
        "If a value holds the separator, put it in quotation marks."
    )
