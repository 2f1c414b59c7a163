"""A pandas, Polars or Arrow frame as a source of cells, and as a table."""

from collections.abc import Collection, Generator, Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cantelli.io.cells import Chunk, Decimal, Origin, Words
from cantelli.io.contents import Contents
from cantelli.io.features import lay_out
from cantelli.io.scan import Request, Rows, Scan
from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError, quoted
from cantelli.model.names import column_names
from cantelli.model.table import ArrayTable, Block

CHUNK_CELLS = 1 << 19


def chunk_rows(width: int) -> int:
    """Each column of a chunk has its price, so the chunks of a wide table hold more."""
    return max(CHUNK_CELLS // width, CHUNK_CELLS >> 10, 1)


def is_frame(source: object) -> bool:
    return isinstance(source, pd.DataFrame) or (
        hasattr(source, "__len__") and column_names(source) is not None
    )


def columns_chunk(columns: dict[int, Any], lines: Integers, as_text: Collection[int]) -> Chunk:
    """From columns of Polars or Arrow, which go through NumPy so that neither needs the other."""
    numbers, words = {}, {}
    for place, column in columns.items():
        if hasattr(getattr(column, "type", None), "index_type"):
            # NumPy would give a null in an Arrow dictionary one of the dictionary's values.
            column = column.cast(column.type.value_type)
        values = np.asarray(column)
        if values.ndim == 1 and values.dtype.kind in "iuf" and place not in as_text:
            numbers[place] = values
        else:
            words[place] = Words.of(values if values.ndim == 1 else pd.Series(values.tolist()))
    matrix = np.array(list(numbers.values()), np.float64).reshape(len(numbers), len(lines))
    return Chunk(lines, list(numbers), matrix, words)


class Frame:
    """Rows are numbered by position, from 0."""

    def __init__(self, frame: Any, name: str = "the frame") -> None:
        self._frame, self.origin = frame, Origin(name, "row", is_file=False)
        self.names = list(map(str, column_names(frame) or frame.columns))

    def chunks(
        self, wanted: Sequence[int], as_text: Collection[int], mark: Decimal
    ) -> Generator[Chunk, None, None]:
        frame, step = self._frame, chunk_rows(len(wanted))
        for start in range(0, len(frame), step):
            lines = np.arange(start, min(start + step, len(frame)))
            if isinstance(frame, pd.DataFrame):
                yield Chunk.of(frame.iloc[start : start + step], lines, wanted, as_text)
            else:
                part = frame.slice(start, step)
                yield columns_chunk({at: part[self.names[at]] for at in wanted}, lines, as_text)


def frame_table(
    X: Any,
    labels: Sequence[Hashable],
    codes: Integers,
    *,
    groups: NDArray[np.uint64] | None = None,
    for_model: bool = False,
    independent: bool = False,
) -> ArrayTable:
    """The features of a frame that has no label column, decided as those of a file are.

    A model sees every column, so ``for_model`` refuses those that could give the label away.
    """

    def store(contents: Contents, chunks: Iterator[Rows]) -> tuple[Any, Any]:
        numbers = np.empty((len(codes), len(contents.numeric)))
        spellings, end = np.empty((len(codes), len(contents.text)), np.int16), 0
        for rows in chunks:
            part = slice(end, end := end + len(rows.labels))
            numbers[part], spellings[part] = rows.numbers.T, rows.spellings.T
        return numbers, spellings

    contents, _, stored = Scan(Frame(X, "X"), Request(None), codes).run(store)
    notes: list[str] = []
    layout = lay_out(contents, np.arange(len(labels)), notes)
    if for_model and layout.identifiers:
        raise InputError(
            f"the model would see {quoted(layout.identifiers)}, which can give the label away as "
            "an identifier does. Drop it from X, or pass features=list(X.columns) to keep it."
        )
    whole = Block(layout.rows(*stored), codes, groups)
    return ArrayTable(whole, layout.features, tuple(labels), tuple(notes), independent)


def cell_hashes(X: Any) -> Floats:
    """A number for each cell, whatever its type, which only equal cells of a column share."""
    columns = (np.asarray(X[name]).astype(str).astype(object) for name in column_names(X) or ())
    return np.column_stack([pd.util.hash_array(each) for each in columns]).astype(np.float64)
