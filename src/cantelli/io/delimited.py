"""The cells of a CSV or TSV file."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd

from cantelli.io.categories import key, tidy
from cantelli.io.header import HEAD_LINES, find_header
from cantelli.model.errors import InputError

_SAMPLE_ROWS = 12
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
    try:
        table = _Table(path, label)
        as_typed = {key(name) for name in text_columns}
        return table.cells([numbers_as_text or key(name) in as_typed for name in table.names])
    except (csv.Error, pd.errors.ParserError):
        raise InputError(
            f"{path} has a quotation mark that is never closed, or a cell of over 128 KB."
        ) from None


class _Table:
    def __init__(self, path: Path, label: str) -> None:
        self._path, content = path, _read_text(path)
        self._text = text = io.StringIO(content, newline=None)
        start, self._separator = find_header(list(islice(text, HEAD_LINES)), label, path)
        text.seek(0)
        header = csv.reader(islice(text, start, None), **self._dialect)
        self.names = [tidy(name) for name in next(header)]
        self._first_line, self._body = start + header.line_num + 1, text.tell()

        sample = list(islice((row for _, row in self._rows() if any(row)), _SAMPLE_ROWS))
        if not sample:
            raise InputError(f"{path} has no rows under its header.")
        one_more = all(len(row) == len(self.names) + 1 and row[-1].strip() for row in sample)
        if one_more and len({row[0] for row in sample}) == len(sample):
            self.names.insert(0, "")  # R writes no header above its row names
        self._widest = max(len(self.names), *map(len, sample))

    @property
    def _dialect(self) -> dict[str, Any]:
        return {"delimiter": self._separator, "skipinitialspace": True}

    def cells(self, as_text: list[bool]) -> pd.DataFrame:
        names, text = self.names, self._text
        text.seek(self._body)
        try:
            cells: pd.DataFrame = pd.read_csv(
                text,
                names=range(self._widest + 1),
                dtype={index: str for index, chosen in enumerate(as_text) if chosen},
                keep_default_na=False,
                na_values=[""],
                skip_blank_lines=False,
                low_memory=False,
                **self._dialect,
                **_EXACT_FLOATS,
            )
        except pd.errors.ParserError:
            self._checked_lines()
            raise

        # pandas pads a short row, and counts rows, not lines. Where that may matter, look again.
        filled = cells.notna().to_numpy()
        used = np.asarray(filled.any(axis=1))
        text.seek(self._body)
        irregular = filled[:, len(names) :].any() or not filled[used, self._needed - 1].all()
        if irregular or sum(1 for _ in text) != len(cells):
            cells.index = pd.Index(self._checked_lines())
        else:
            cells.index += self._first_line

        kept = [index for index, name in enumerate(names) if name or filled[:, index].any()]
        cells = cells.loc[used, kept]
        cells.columns = pd.Index([names[index] for index in kept], dtype=object)
        return cells

    @property
    def _needed(self) -> int:
        """The fields up to the last one that has a name."""
        return max(index for index, name in enumerate(self.names) if name) + 1

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row under the header, with the line on which it starts."""
        self._text.seek(self._body)
        reader, line = csv.reader(self._text, **self._dialect), self._first_line
        for row in reader:
            yield line, row
            line = self._first_line + reader.line_num

    def _checked_lines(self) -> list[int]:
        """The line of each row, once every row is known to fit the header."""
        lines, width, needed = [], len(self.names), self._needed
        for line, row in self._rows():
            lines.append(line)
            if any("\n" in cell and cell.count(self._separator) >= needed - 1 for cell in row):
                fault = "opens a quotation mark that swallows the rows after it. Remove the mark."
            elif any(row[width:]) or len(row) > self._widest + 1:
                fault = (
                    f"has more fields than the {width} of the header. "
                    "If a value holds the separator, put it in quotation marks."
                )
            elif len(row) < needed and any(cell.strip() for cell in row):
                fault = (
                    f"has only {len(row)} of the header's {needed} fields, starting {row[0]!r}. "
                    "Complete it or, if it is a note, remove it."
                )
            else:
                continue
            raise InputError(f"line {line} of {self._path} {fault}")
        return lines


def _read_text(path: Path) -> str:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}.") from None
    encodings = ["utf_8", "utf_16", "cp1252"]
    match = charset_normalizer.from_bytes(content, cp_isolation=encodings).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or cp1252. Save it as CSV in UTF-8.")
    return text
