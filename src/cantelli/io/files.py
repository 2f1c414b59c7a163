"""Opening a file or standard input."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from io import BufferedReader, UnsupportedOperation
from typing import IO, cast

import numpy as np

from cantelli.io.spool import Spool
from cantelli.model.errors import InputError

type PathLike = str | os.PathLike[str]
STDIN = "-"


def path_text(path: object) -> str:
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or "\0" in text:
        raise InputError(f"a path must be text or a Path, with no null character; got {path!r}.")
    return text


@contextmanager
def open_file(path: PathLike) -> Iterator[tuple[IO[bytes], str]]:
    """A file that can be read again, and its name for messages. A pipe is first copied."""
    is_stdin = path_text(path) == STDIN
    name = "standard input" if is_stdin else os.fspath(path)
    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if is_stdin else stack.enter_context(open(path, "rb"))
            if not _is_regular(file) or file.tell():
                copy = stack.enter_context(closing(Spool(np.uint8)))
                while data := file.read(1 << 20):
                    copy.append(np.frombuffer(data, np.uint8))
                file = copy.file
        except OSError as error:
            raise InputError(f"can't read {name}: {error.strerror}.") from None
        yield file, name


def _is_regular(file: IO[bytes]) -> bool:
    """`seekable` won't do: on Windows a pipe says that it is, and then ignores a seek."""
    try:
        return stat.S_ISREG(os.fstat(file.fileno()).st_mode)
    except UnsupportedOperation:  # a stream in memory
        return False


def file_identity(path: PathLike) -> object:
    """What all names of one file share, be they links, or standard input."""
    path = path_text(path)
    with suppress(OSError, ValueError):
        status = os.fstat(sys.stdin.fileno()) if path == STDIN else os.stat(path)
        if status.st_ino:  # 0 for every file on some drives of Windows
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path_text(path)))


def first_bytes(path: PathLike) -> bytes:
    """Up to a kilobyte, or nothing where a look would fail or use up a named pipe."""
    with suppress(OSError):
        if os.fspath(path) == STDIN:
            return cast(BufferedReader, sys.stdin.buffer).peek()[:1024]
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(1024)
    return b""
