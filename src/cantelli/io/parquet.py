"""The cells of a Parquet file, a batch at a time."""

from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
import pandas as pd

from cantelli.io.cells import Chunk, Decimal, Origin
from cantelli.io.frames import chunk_rows, columns_chunk
from cantelli.io.spelling import tidy
from cantelli.model.errors import InputError

try:
    import pyarrow
    import pyarrow.parquet
except ImportError:
    raise InputError("Parquet needs pyarrow: pip install 'cantelli[parquet]'") from None


class Parquet:
    """``index_columns`` has the places of the columns in which pandas stored a frame's index."""

    def __init__(self, file: IO[bytes], path: str) -> None:
        self.origin = Origin(path, "row")
        with self._reading():
            self._file = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False)
            schema = self._file.schema_arrow
            self._stored: list[str] = schema.names
            # Some writers leave the footer's own count at 0.
            footer = self._file.metadata
            self._rows = sum(footer.row_group(at).num_rows for at in range(footer.num_row_groups))

            from_pandas = schema.pandas_metadata or {}
            index = from_pandas.get("index_columns", ())
            self._periods: dict[str, Any] = {
                column["field_name"]: pd.api.types.pandas_dtype(column["numpy_type"])
                for column in from_pandas.get("columns", ())
                if str(column.get("numpy_type")).startswith("period[")
            }
        self.names = [tidy(name) for name in self._stored]
        self.index_columns = frozenset(at for at, name in enumerate(self._stored) if name in index)

    def chunks(
        self, wanted: Sequence[int], as_text: Collection[int], mark: Decimal
    ) -> Generator[Chunk]:
        names, line = [self._stored[column] for column in wanted], 1
        with self._reading():
            for batch in self._file.iter_batches(chunk_rows(len(names)), columns=names):
                table, lines = pyarrow.table(batch), np.arange(line, line + len(batch))
                columns = {at: self._plain(table, self._stored[at]) for at in wanted}
                chunk = columns_chunk(columns, lines, as_text)
                yield chunk._replace(share=len(batch) / max(self._rows, 1))
                line += len(batch)

    def _plain(self, table: Any, name: str) -> Any:
        """The column, with periods as dates, and with no values if it is nested."""
        column = table[name]
        # Until pandas has registered its types with Arrow, a period comes as a plain integer.
        if name in self._periods:
            return self._periods[name].__from_arrow__(column).to_timestamp()
        if pyarrow.types.is_nested(getattr(column.type, "storage_type", column.type)):
            return pyarrow.nulls(len(column), pyarrow.float64())
        return column

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError, MemoryError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, TypeError, KeyError) as error:
            raise InputError(f"can't read {self.origin.name} as Parquet: {error}") from None
