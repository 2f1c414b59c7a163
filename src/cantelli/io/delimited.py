"""The cells of a CSV or TSV file, parsed a piece at a time."""

import csv
import io
import os
from collections import deque
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from statistics import mode
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd

from cantelli.io.cells import Chunk, Decimal, Origin, Words
from cantelli.io.header import HEAD_LINES, as_number, find_first_row, find_header
from cantelli.io.numbers import USUAL_MISSING
from cantelli.io.spelling import key, tidy
from cantelli.io.text import Text, count
from cantelli.model.arrays import Integers
from cantelli.model.errors import InputError

# pandas pays for each column of each piece, so pieces are as long as memory allows: it takes some
# 50 bytes a cell. Those of a wide table are longer still.
PIECE_BYTES, _PIECE_CELLS = 6 << 20, 1 << 20
_BYTES_A_THOUSAND_COLUMNS, _LONGEST_PIECE = 1 << 22, 1 << 26
_LONGEST_CELL = csv.field_size_limit()
_LARGEST_REUSED = 31 << 20
_SAMPLE_ROWS = 12
_THREADS = min(os.process_cpu_count() or 1, 3)


class _Piece(NamedTuple):
    """Whole rows, and their share of the file."""

    text: bytes
    lines: Integers
    share: float


class Delimited:
    """The table under the row that holds ``name``. With no ``header``, columns are numbered."""

    def __init__(
        self,
        file: IO[bytes],
        origin: Origin,
        name: str,
        separator: str | None = None,
        *,
        header: bool = True,
    ) -> None:
        self.origin, self._file = origin, file
        self._first_row = "header" if header else "first row"
        head = self._head()
        try:
            if header:
                start, separator = find_header(head[:HEAD_LINES], name, origin.name, separator)
            else:
                start, separator = find_first_row(head, origin.name, separator)
            self._separator = separator
            reader = self._reader(head[start:])
            names = [tidy(each) for each in next(reader)]
            self._skipped = start + reader.line_num if header else start
            sample = list(islice(filter(_is_filled, reader), _SAMPLE_ROWS))
        except csv.Error:
            raise self._unclosed(f"the start of {origin.name}") from None

        one_more = all(len(row) == len(names) + 1 and row[-1].strip() for row in sample)
        if not header:
            if separator == " " and not names[-1]:  # the line ends in a space
                names.pop()
            names = [str(number) for number in range(1, len(names) + 1)]
        elif sample and one_more and len({row[0] for row in sample}) == len(sample):
            names.insert(0, "")  # R writes no header above its row names
        self.names = names
        self._needed = max((at for at, each in enumerate(names) if each), default=0) + 1
        # A row with a separator too many has shifted, unless that is the file's habit, or it
        # shows in a last column that is never empty.
        self._usual = max(len(names), mode(map(len, sample)) if sample else 0)
        labels = (at for at, each in enumerate(names) if each and key(each) == key(name))
        self._label = next(labels, None)
        self._cell_bytes = sum(map(len, head[start:])) // (len(head[start:]) * len(names)) + 1

    def chunks(
        self, wanted: Sequence[int], as_text: Collection[int], mark: Decimal
    ) -> Generator[Chunk]:
        if mark == self._separator:  # the parser would take 1.234 for a fraction
            as_text, mark = set(wanted), "."
        # Three ways to parse, each slower than the last, and taken once the last has lost some
        # text: the second keeps 007 as it is typed, and the third a level named NA.
        quick = {"decimal": mark, "na_values": USUAL_MISSING}
        typed = quick | {"dtype": dict.fromkeys(as_text, object)}
        markers = {at: [""] if at in as_text else USUAL_MISSING for at in range(len(self.names))}
        ways, quickest = (quick, typed, typed | {"na_values": markers}), 0

        def parse(piece: _Piece, way: int) -> Chunk:
            nonlocal quickest
            chunk = self._chunk(piece, ways[way], wanted, as_text)
            if way == 2 or all(_is_as_typed(chunk.words[at]) for at in as_text):
                return chunk._replace(share=piece.share)
            quickest = max(quickest, way + 1)
            return parse(piece, quickest)

        # Once it has freed a block this large, glibc keeps smaller ones for reuse. Otherwise each
        # piece faults in the parser's buffers afresh, which takes a fifth of the time.
        np.empty(_LARGEST_REUSED, np.uint8)

        # The first piece is parsed alone, as it often shows that the reading must change.
        pending: deque[Future[Chunk]] = deque()
        with ThreadPoolExecutor(_THREADS) as pool:
            for index, piece in enumerate(self._pieces()):
                pending.append(pool.submit(parse, piece, quickest if index else 1))
                if index == 0 or len(pending) > _THREADS:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def _reader(self, lines: Iterable[str]) -> Any:
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=True)

    def _head(self) -> list[str]:
        text, head = Text(self._file, self.origin.name), b""
        while count(head, "\n") < HEAD_LINES + _SAMPLE_ROWS and len(head) < 1 << 22:
            if not (more := text.lines(1 << 16)):
                break
            head += more
        return list(islice(_as_lines(head), HEAD_LINES + _SAMPLE_ROWS))

    def _pieces(self) -> Iterator[_Piece]:
        total, told = self._file.seek(0, os.SEEK_END), 0
        text, held, line = Text(self._file, self.origin.name), b"", 1
        wide = min(len(self.names) // 1000 * _BYTES_A_THOUSAND_COLUMNS, _LONGEST_PIECE)
        full = max(min(PIECE_BYTES, _PIECE_CELLS * self._cell_bytes), wide)
        # A short first piece makes a change of reading cheap, unless the columns are the cost.
        size = wide or max(full // 32, 1)
        while (more := text.lines(size)) or held:
            piece = held + more
            if line <= self._skipped:
                *above, piece = piece.split(b"\n", self._skipped + 1 - line)
                line += len(above)
                if line <= self._skipped:
                    continue
            end = self._end_of_rows(piece) if more else len(piece)
            piece, held = piece[:end], piece[end:]
            blanks_above, piece, blanks_below = self._trimmed(piece)
            first = line + blanks_above
            stop = first + count(piece, "\n")
            line = stop + blanks_below
            if piece:
                lines = np.arange(first, stop + (not piece.endswith(b"\n")))
                yield _Piece(piece, lines, (self._file.tell() - told) / total)
                told, size = self._file.tell(), full

    def _trimmed(self, piece: bytes) -> tuple[int, bytes, int]:
        """The piece without the blank lines at its ends, between their counts.

        A spreadsheet may add a million, and they would be checked one by one.
        """
        blank = b" \t\r\n" + self._separator.encode()
        if not (filled := piece.lstrip(blank)):
            return count(piece, "\n"), b"", 0
        start = piece.rfind(b"\n", 0, len(piece) - len(filled)) + 1
        end = piece.find(b"\n", len(piece.rstrip(blank))) + 1 or len(piece)
        return count(piece[:start], "\n"), piece[start:end], count(piece[end:], "\n")

    def _end_of_rows(self, piece: bytes) -> int:
        """Where the last row ends, as a quoted cell may run on past the last line."""
        end = len(piece)
        while (opening := _open_quote(piece, end, self._separator.encode())) is not None:
            if end - opening > _LONGEST_CELL:
                break  # for the parser to refuse, by its line
            end = piece.rfind(b"\n", 0, opening) + 1
        return end

    def _chunk(
        self, piece: _Piece, way: dict[str, Any], wanted: Sequence[int], as_text: Collection[int]
    ) -> Chunk:
        """pandas pads short rows, and counts rows, not lines. Where that may matter, look again."""

        def parsed(**more: Any) -> pd.DataFrame:
            cells: pd.DataFrame = pd.read_csv(
                io.BytesIO(piece.text),
                header=None,
                keep_default_na=False,
                skip_blank_lines=False,
                low_memory=False,
                delimiter=self._separator,
                skipinitialspace=b" " in piece.text,  # which slows the parser by a fifth
                **(way | more),
            )
            return cells

        with suppress(pd.errors.ParserError, pd.errors.EmptyDataError):
            if self._is_regular(cells := parsed(), piece):
                chunk = Chunk.of(cells, piece.lines, wanted, as_text)
                labels = chunk.words[self._label].spellings if self._label in chunk.words else ()
                if all(map(str.strip, labels)):  # or the row may be a blank one
                    return chunk
        lines, widest = self._checked_lines(piece.text, int(piece.lines[0]))
        filled, cells = lines > 0, pd.DataFrame(columns=range(widest))
        try:
            cells = parsed(names=range(widest))[filled] if filled.any() else cells
        except pd.errors.ParserError:
            raise self._unclosed(self.origin.at(int(lines.max()))) from None
        return Chunk.of(cells, lines[filled], wanted, as_text)

    def _is_regular(self, cells: pd.DataFrame, piece: _Piece) -> bool:
        rows, width = cells.shape
        if rows != len(piece.lines) or not len(self.names) <= width <= self._usual:
            return False
        if width > len(self.names) and cells.iloc[:, len(self.names) :].notna().any(axis=None):
            return False
        if _has_long_line(piece.text) and _has_long_cell(cells):
            return False
        if not (empty := cells[self._needed - 1].isna()).any():
            return True
        unquoted = b"".join(piece.text.split(b'"')[::2])
        whole = count(unquoted, self._separator) == rows * (width - 1)
        return whole and bool(cells[empty].notna().any(axis=1).all())

    def _checked_lines(self, piece: bytes, first: int) -> tuple[Integers, int]:
        """Each row's line or 0 if it is blank, and the most fields, once all fit the header."""
        reader, line = self._reader(_as_lines(piece)), first
        lines, widest = [], len(self.names)
        try:
            for row in reader:
                filled, following = _is_filled(row), first + reader.line_num
                if filled and (fault := self._fault(row, following - line)):
                    raise InputError(f"{self.origin.at(line)} {fault}")
                lines.append(line if filled else 0)
                line, widest = following, max(widest, len(row))
        except csv.Error:
            raise self._unclosed(self.origin.at(line)) from None
        return np.array(lines, np.intp), widest

    def _fault(self, row: list[str], lines: int) -> str | None:
        width, needed = len(self.names), self._needed
        if lines > 1 and self._swallows_rows(row):
            return "opens a quotation mark that swallows the rows after it. Remove the mark."
        if _is_filled(row[width:]) or (len(row) > self._usual and self._label != needed - 1):
            return (
                f"has more fields than the {width} of the {self._first_row}. "
                "If a value holds the separator, put it in quotation marks."
            )
        if len(row) < needed:
            return (
                f"has only {len(row)} of the {self._first_row}'s {needed} fields, starting "
                f"{row[0][:60]!r}. Complete it or, if it is a note, remove it."
            )
        return None

    def _swallows_rows(self, row: list[str]) -> bool:
        """Whether the lines of this row would be rows themselves, but for its quotation marks.

        Two stray marks, such as ditto marks, make one valid cell of all between them. An address
        may have as many commas as a row, but its lines have no column of numbers in common.
        """
        joined = self._separator.join(
            cell if "\n" in cell else cell.replace(self._separator, "") for cell in row
        )
        lines = [line.split(self._separator) for line in joined.split("\n") if line.strip()]
        whole = [fields for fields in lines if self._needed <= len(fields) <= self._usual]
        if len(whole) < 2:
            return False
        numeric = np.array(
            [[as_number(each) is not None for each in fields[: self._needed]] for fields in whole]
        )
        return bool(not numeric.any() or 2 * numeric.sum(axis=0).max() > len(lines))

    @staticmethod
    def _unclosed(place: str) -> InputError:
        return InputError(
            f"{place} has a quotation mark that is never closed, or a cell of over 128 KB."
        )


def _as_lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8")


def _has_long_line(text: bytes) -> bool:
    """A quick test, which is true of any text with a line longer than a cell may be."""
    step = _LONGEST_CELL // 2
    starts = range(0, len(text) - step, step)
    return any(text.find(b"\n", start, start + step) < 0 for start in starts)


def _has_long_cell(cells: pd.DataFrame) -> bool:
    texts = cells.loc[:, [dtype.kind == "O" for dtype in cells.dtypes]].to_numpy(object).ravel()
    return any(isinstance(text, str) and len(text) > _LONGEST_CELL for text in texts)


def _is_as_typed(words: Words) -> bool:
    """Whether the parser took no cell for a gap, and the column for neither numbers nor flags."""
    parsed = words.originals
    return len(parsed) == len(words.spellings) and all(isinstance(each, str) for each in parsed[:1])


def _is_filled(row: list[str]) -> bool:
    return any(map(str.strip, row))


def _open_quote(data: bytes, end: int, separator: bytes) -> int | None:
    """The position of the mark that opens a cell still open at ``end``.

    Doubled marks change nothing. One at the start of a field opens a cell or closes one. After
    any other, no cell is open, so the search goes back no further.
    """
    toggles = []
    while (last := data.rfind(b'"', 0, end)) >= 0:
        end = last
        while data.endswith(b'"', 0, end):
            end -= 1
        if (last - end) % 2 == 0:
            start = end
            while separator != b" " and data.endswith(b" ", 0, start):
                start -= 1
            if start and not data.endswith((separator, b"\n"), 0, start):
                break
            toggles.append(end)
    return toggles[0] if len(toggles) % 2 else None
