"""Opening a file or standard input, in whichever format its first bytes show."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import IO, TypeAlias

import numpy as np

from cantelli.io.cells import Decimal, Origin, Source
from cantelli.io.delimited import Delimited
from cantelli.io.spool import Spool
from cantelli.model.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]
STDIN = "-"


@contextmanager
def open_file(path: PathLike) -> Iterator[tuple[IO[bytes], str]]:
    """A file that can be read again, and its name for messages. A pipe is first copied."""
    is_stdin = os.fspath(path) == STDIN
    name = "standard input" if is_stdin else os.fspath(path)
    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if is_stdin else stack.enter_context(open(path, "rb"))
            if not file.seekable() or file.tell():
                copy = stack.enter_context(closing(Spool(np.uint8)))
                while data := file.read(1 << 20):
                    copy.append(np.frombuffer(data, np.uint8))
                file = copy.file
        except OSError as error:
            raise InputError(f"can't read {name}: {error.strerror}.") from None
        yield file, name


def file_identity(path: PathLike) -> object:
    """What all names of one file share, be they links, or standard input."""
    try:
        status = os.fstat(sys.stdin.fileno()) if os.fspath(path) == STDIN else os.stat(path)
    except (OSError, ValueError):
        return os.path.abspath(path)
    return status.st_dev, status.st_ino


def source_of(
    file: IO[bytes], path: str, name: str, *, sheet: str | None, decimal: Decimal | None
) -> Source:
    """The table whose header holds ``name``."""
    file.seek(0)
    start = file.read(64)
    file.seek(0)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from cantelli.io.workbook import sheet_of

        return sheet_of(file, path, name, sheet, decimal)
    if sheet is not None:
        raise InputError(f"--sheet is for a workbook, and {path} is not one.")
    if start.startswith(b"PAR1") and not start[:5].decode("latin-1").isprintable():
        from cantelli.io.parquet import Parquet

        return Parquet(file, path)
    if re.match(rb'[\s\[]*\{\s*"', start):
        raise InputError(
            f"{path} is JSON, not a table. A moments file is for `bound`, `threshold` and "
            "`summarize`, and is given by its name, not through a pipe."
        )
    return Delimited(file, Origin(path), name)
