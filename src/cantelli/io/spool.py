"""Temporary files that have no name, so that nothing is left however the process ends."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cantelli.model.errors import InputError

IN_MEMORY = 1 << 22  # bytes: a small table never touches the disk
_BLOCK_CELLS = 1 << 18


def spans(rows: int, width: int) -> Iterator[tuple[int, int]]:
    """The start and stop of each block in which to read so many rows."""
    step = max(_BLOCK_CELLS // max(width, 2), 1)
    return ((start, min(start + step, rows)) for start in range(0, rows, step))


class Spool:
    """Rows of one width and type. They are read, not mapped, so that they never count as memory."""

    def __init__(self, dtype: DTypeLike, *shape: int) -> None:
        self._dtype, self._shape = np.dtype(dtype), shape
        self.file: Any = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115

    def append(self, rows: NDArray[Any]) -> None:
        try:
            self.file.write(np.ascontiguousarray(rows, self._dtype).ravel().data)
            self.file.flush()
        except OSError as error:
            raise InputError(
                f"can't keep a temporary copy of the table: {error.strerror}. Set TMPDIR to a "
                "folder with room for it, at 8 bytes a number."
            ) from None

    def read(self, start: int, stop: int) -> NDArray[Any]:
        rows = np.empty((stop - start, *self._shape), self._dtype)
        if rows.size:
            self.file.seek(start * rows[:1].nbytes)
            self.file.readinto(rows.data.cast("B"))
        return rows

    def close(self) -> None:
        with suppress(OSError):  # what a full disk would not take is tried again here
            self.file.close()
