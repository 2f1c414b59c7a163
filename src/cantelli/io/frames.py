"""A pandas, Polars or Arrow frame as a source of cells, and as a table."""

from collections.abc import Collection, Generator, Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cantelli.io.arrays import InputTable
from cantelli.io.cells import Chunk, Decimal, Origin, Words
from cantelli.io.contents import Contents
from cantelli.io.plan import plan
from cantelli.io.roles import keys_of
from cantelli.io.scan import Request, Rows, Scan
from cantelli.model.arrays import Floats, Integers
from cantelli.model.names import column_names
from cantelli.model.table import Block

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
        values = _as_array(column)
        if values.dtype.kind in "iuf" and place not in as_text:
            numbers[place] = values
        else:
            words[place] = Words.of(values)
    matrix = np.array(list(numbers.values()), np.float64).reshape(len(numbers), len(lines))
    return Chunk(lines, list(numbers), matrix, words)


def _as_array(column: Any) -> Any:
    """A column as a flat array of NumPy or pandas. What NumPy has no type for becomes text."""
    if hasattr(column, "to_pylist"):
        import pyarrow as pa  # the column is Arrow's, so it is installed

        if pa.types.is_dictionary(column.type):
            # NumPy would give a null one of the dictionary's values.
            column = column.cast(column.type.value_type)
        if getattr(column.type, "extension_name", None) == "pandas.period":
            return column.to_pandas()
        if pa.types.is_time(column.type):
            column = column.cast(pa.string())
        if pa.types.is_nested(getattr(column.type, "storage_type", column.type)):
            return np.array(list(map(str, column.to_pylist())), object)
    elif hasattr(column.dtype, "is_nested"):  # Polars
        if column.dtype.is_nested():
            return np.array(list(map(str, column.to_list())), object)
        if str(column.dtype) in ("Int128", "UInt128"):
            column = column.cast(str)
    return np.asarray(column)


class Frame:
    """Rows are numbered by position, from 0."""

    def __init__(self, frame: Any, name: str = "the frame") -> None:
        self._frame, self.origin = frame, Origin(name, "row", is_file=False)
        self.names = list(map(str, column_names(frame) or frame.columns))

    def chunks(
        self, wanted: Sequence[int], as_text: Collection[int], mark: Decimal
    ) -> Generator[Chunk]:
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
    features: Sequence[str] = (),
    independent: bool = False,
) -> InputTable:
    """The features and groups of a frame that has no label column, decided as a file's are."""

    def store(contents: Contents, chunks: Iterator[Rows]) -> tuple[Floats, NDArray[np.int16]]:
        values = np.empty((len(codes), len(contents.numeric) + len(scan.codes.columns)))
        spellings = np.empty((len(codes), len(contents.text)), np.int16)
        start = 0
        for rows in chunks:
            stop = start + len(rows.labels)
            values[start:stop] = rows.values
            spellings[start:stop] = rows.spellings.T
            start = stop
        return values, spellings

    may_group = groups is None and not independent
    request = Request(None, features=features, codes=True, seek_subjects=may_group)
    scan = Scan(Frame(X, "X"), request, codes)
    contents, _, (values, spellings) = scan.run(store)

    def grouped_text(place: int | None) -> list[tuple[NDArray[np.int16], Any]]:
        return [(spellings, groups if place is None else keys_of(values[:, place], 0))]

    notes: list[str] = []
    sizes = np.bincount(codes)
    layout = plan(
        contents,
        scan.codes,
        lambda: [(values, codes)],
        grouped_text,
        labels,
        sizes,
        notes,
        grouped=groups is not None,
        independent=independent,
    )
    if layout.group is not None:
        groups = keys_of(values[:, layout.group], 0)
    whole = Block(layout.rows(values, spellings), codes, groups)
    suspects = {column: contents.names[column] for column in layout.suspects}
    return InputTable(
        whole, layout.features, tuple(labels), tuple(notes), independent, suspects, layout.grouping
    )


def cell_hashes(X: Any) -> Floats:
    """A number for each cell, whatever its type, which only equal cells of a column share."""
    frame = Frame(X)
    every = range(len(frame.names))
    blocks = (
        np.column_stack([pd.util.hash_array(chunk.words[column].cells) for column in every])
        for chunk in frame.chunks(every, every, ".")
    )
    return np.concatenate(list(blocks)).astype(np.float64)
