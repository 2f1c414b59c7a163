"""The cells of a Parquet file, a batch at a time."""

from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

import numpy as np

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
    def __init__(self, file: IO[bytes], path: str) -> None:
        self.origin = Origin(path, "row")
        with self._reading():
            self._file = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False)
            self._stored: list[str] = self._file.schema_arrow.names
        self.names = [tidy(name) for name in self._stored]

    def chunks(
        self, wanted: Sequence[int], as_text: Collection[int], mark: Decimal
    ) -> Generator[Chunk, None, None]:
        names, line = [self._stored[column] for column in wanted], 1
        with self._reading():
            for batch in self._file.iter_batches(chunk_rows(len(names)), columns=names):
                table, lines = pyarrow.table(batch), np.arange(line, line + len(batch))
                columns = {column: table[self._stored[column]] for column in wanted}
                chunk = columns_chunk(columns, lines, as_text)
                yield chunk._replace(share=len(batch) / self._file.metadata.num_rows)
                line += len(batch)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (pyarrow.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"can't read {self.origin.name} as Parquet: {error}") from None
