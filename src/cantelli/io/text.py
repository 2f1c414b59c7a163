"""The bytes of a text file, as whole lines of UTF-8."""

import codecs
import gzip
import io
import math
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import charset_normalizer
import numpy as np

from cantelli.model.errors import InputError

# In order of trust: other bytes are hardly ever valid UTF-8, however odd the text may look.
_ENCODINGS = ["utf_8", "cp1252"]
# A small accented letter in UTF-8, as when files of both encodings are joined.
_UTF8_LETTER = re.compile(rb"\xc3[\x9f-\xbf]")
_LONGEST_LINE = 1 << 26
_SAMPLED_LINES = 200


def count(data: bytes, character: str) -> int:
    """Several times faster than ``bytes.count`` when the character is common."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def _has_lone_return(data: bytes) -> bool:
    codes = np.frombuffer(data, np.uint8)
    return data.endswith(b"\r") or bool(((codes[:-1] == 13) & (codes[1:] != 10)).any())


def _unpacked(file: IO[bytes]) -> Any:
    file.seek(0)
    is_gzip = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    return gzip.GzipFile(fileobj=file, mode="rb") if is_gzip else file


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise InputError(f"{name} is a damaged or unfinished gzip file.") from None
    except OSError as error:
        raise InputError(f"can't read {name}: {error.strerror}.") from None


def unpacked_start(file: IO[bytes], name: str, size: int) -> bytes:
    """The first bytes of a file, which may be gzipped."""
    with _reading(name):
        return bytes(_unpacked(file).read(size))


def unpacked_file(file: IO[bytes], name: str) -> IO[bytes]:
    """The file or, if it is gzipped, its content in memory, where a reader can seek cheaply."""
    with _reading(name):
        stream = _unpacked(file)
        return file if stream is file else io.BytesIO(stream.read())


class Text:
    """One reading of a file, which may be gzipped. Lines end in LF or CRLF."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._name, self._rest = name, b""
        self._encoding: str | None = None  # open until a byte that is not ASCII
        start = unpacked_start(file, name, len(codecs.BOM_UTF8))
        self._stream = _unpacked(file)
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            self._stream = codecs.EncodedFile(self._stream, "utf-8", "utf-16")
            self._encoding = "utf_8"
        elif start == codecs.BOM_UTF8:
            self._read(3)
            self._encoding = "utf_8"

    def lines(self, size: int) -> bytes:
        """About ``size`` bytes, or nothing at the end."""
        parts: list[bytes | memoryview] = [self._rest]
        self._rest = b""
        while data := self._read(size):
            if end := max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1:
                parts.append(memoryview(data)[:end])
                self._rest = data[end:]
                break
            parts.append(data)
            if len(parts) * size > _LONGEST_LINE + 2 * size:
                raise InputError(f"{self._name} has a line of over 64 MB, so it is not a table.")
        text = self._as_utf8(b"".join(parts))
        if b"\r" in text and _has_lone_return(text):
            return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return text

    def __iter__(self) -> Iterator[bytes]:
        """The lines that are left, one by one."""
        while block := self.lines(1 << 20):
            yield from io.BytesIO(block)

    def _read(self, size: int) -> bytes:
        try:
            with _reading(self._name):
                return bytes(self._stream.read(size))
        except UnicodeError:
            raise self._not_text() from None

    def _as_utf8(self, data: bytes) -> bytes:
        if b"\0" in data:
            raise self._not_text()
        if data.isascii():
            return data
        if self._encoding is None:
            sample = [line for line in data.splitlines() if not line.isascii()][:_SAMPLED_LINES]
            found = charset_normalizer.from_bytes(
                b"\n".join(sample),
                cp_isolation=_ENCODINGS,
                threshold=math.inf,
                preemptive_behaviour=False,
            )
            if not found:
                raise self._not_text()
            self._encoding = min((each.encoding for each in found), key=_ENCODINGS.index)
        if self._encoding == "cp1252" and (letter := _UTF8_LETTER.search(data)):
            raise self._mixed(data, letter.start())
        try:
            return data.decode(self._encoding).encode()
        except UnicodeDecodeError as error:
            raise self._mixed(data, error.start) from None

    def _mixed(self, data: bytes, place: int) -> InputError:
        near = data[max(place - 20, 0) : place + 20].decode(errors="replace")
        return InputError(
            f"{self._name} changes its encoding near {near!r}. Save all of it as CSV in UTF-8."
        )

    def _not_text(self) -> InputError:
        return InputError(
            f"{self._name} is not text in UTF-8, UTF-16 or cp1252, nor of another format that is "
            "read. Save it as CSV in UTF-8."
        )
