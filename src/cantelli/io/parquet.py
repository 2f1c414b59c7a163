"""The cells of a Parquet file, a batch at a time."""

from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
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
    ) -> Generator[Chunk, None, None]:
        names, line = [self._stored[column] for column in wanted], 1
        with self._reading():
            for batch in self._file.iter_batches(chunk_rows(len(names)), columns=names):
                table, lines = pyarrow.table(batch), np.arange(line, line + len(batch))
                columns = {at: self._plain(table, self._stored[at]) for at in wanted}
                chunk = columns_chunk(columns, lines, as_text)
                yield chunk._replace(share=len(batch) / max(self._rows, 1))
                line += len(batch)

    def _plain(self, table: Any, name: str) -> Any:
        """The column, in a type that NumPy takes for what it is."""
        column = table[name]
        if pyarrow.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if name in self._periods:  # stored as a count of months or the like
            return self._periods[name].__from_arrow__(column).to_timestamp()
        if pyarrow.types.is_nested(getattr(column.type, "storage_type", column.type)):
            return pyarrow.nulls(len(column), pyarrow.float64())
        if pyarrow.types.is_time(column.type) or "binary" in str(column.type):
            with suppress(pyarrow.ArrowInvalid):  # bytes that are not text, such as a hash
                return column.cast(pyarrow.string())
        return column

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (InputError, MemoryError):
            raise
        except (pyarrow.ArrowException, OSError, ValueError, TypeError, KeyError) as error:
            raise InputError(f"can't read {self.origin.name} as Parquet: {error}") from None
