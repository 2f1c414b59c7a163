"""The moments file: JSON with a format version, laid out in docs/moments-file.md."""

import json
import math
import os
import re
from collections.abc import Hashable, Iterator
from itertools import compress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from cantelli.io.atomic import write_atomically
from cantelli.io.files import PathLike, first_bytes, open_file, path_text
from cantelli.io.memory import require_memory
from cantelli.model.arrays import Floats
from cantelli.model.class_moments import ClassMoments
from cantelli.model.errors import InputError, quoted

FORMAT = "cantelli.moments/1"
# It adds "effective_count". A file that needs none is written as version 1, for older readers.
FORMAT_2 = "cantelli.moments/2"
# The mean and covariance of one or two rows give those rows away, and a few more nearly do.
MIN_SHARED_ROWS = 5


class _Header(msgspec.Struct):
    """What every version has."""

    format: str


class _Class(msgspec.Struct, forbid_unknown_fields=True):
    mean: Annotated[list[float], msgspec.Meta(min_length=1)]
    # Decoded a row at a time, as Python's floats take four times the room of an array.
    covariance: list[msgspec.Raw]
    label: str | bool | int | float | None = None
    count: Annotated[int, msgspec.Meta(ge=1, le=2**53)] | None = None
    effective_count: Annotated[int, msgspec.Meta(ge=1, le=2**53)] | None = None


class _Document(_Header, forbid_unknown_fields=True):
    classes: Annotated[list[_Class], msgspec.Meta(min_length=1)]
    features: list[str] | None = None
    priors: Literal["counts", "equal"] | list[float] = "equal"


def write_moments(
    classes: ClassMoments, path: PathLike, *, allow_small_classes: bool = False
) -> None:
    """Save moments as JSON, so that `read_moments` returns the very same numbers.

    The file is written whole or not at all, and never over a file of another kind, such as
    a table.

    Parameters
    ----------
    classes, path
        The moments, and the file to write.
    allow_small_classes
        Write a class of under five rows, whose moments can give those rows away.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_moments(ClassMoments([70, 65], [16, 12.25]), f"{folder}/heights.json")
    ...     read_moments(f"{folder}/heights.json").means.tolist()
    [[70.0], [65.0]]
    """
    if not isinstance(classes, ClassMoments):
        raise InputError(f"write_moments takes a ClassMoments; got {type(classes).__name__}.")
    for label in classes.labels:
        if not (isinstance(label, str | int) or (type(label) is float and math.isfinite(label))):
            raise InputError(
                f"a moments file can't hold the label {label!r}. Use text, numbers or booleans."
            )
    for feature in classes.features or ():
        if not isinstance(feature, str):
            raise InputError(f"a moments file can't hold the feature name {feature!r}. Use text.")
    if not allow_small_classes and (small := small_classes(classes)):
        raise InputError(
            f"under {MIN_SHARED_ROWS} rows or subjects are in {quoted(small)}, so the file could "
            "give them away. Remove those rows, or join them to another class. If the file will "
            "stay private, give --allow-small-classes, or allow_small_classes=True in Python."
        )
    require_replaceable(path)
    write_atomically(path, _encoded(classes))


def small_classes(classes: ClassMoments) -> list[Hashable]:
    """The labels of the classes that have too few rows, or subjects, to share."""
    if classes.effective_counts is None:
        return []
    return list(compress(classes.labels, classes.effective_counts < MIN_SHARED_ROWS))


def require_replaceable(path: PathLike) -> None:
    whole = os.path.abspath(path_text(path))  # so that "-" is a file's name
    if os.path.isfile(whole) and os.path.getsize(whole) and not is_moments_file(whole):
        raise InputError(
            f"{os.fspath(path)!r} exists and is not a moments file. Choose another name."
        )


def read_moments(path: PathLike) -> ClassMoments:
    """Load what `write_moments` saved. Its covariances are checked like any others.

    Parameters
    ----------
    path
        The moments file, or "-" for standard input.
    """
    with open_file(path) as (file, name):
        try:
            file.seek(0)
            return _classes(_decoded(_as_utf8(file.read())))
        except OSError as error:
            raise InputError(f"can't read {name}: {error.strerror}.") from None
        except MemoryError:
            raise InputError(f"can't read {name}: it is larger than the memory left.") from None
        except InputError as error:
            raise type(error)(f"in the moments file {name!r}, {error}") from None


def is_moments_file(path: PathLike) -> bool:
    """Whether the file is meant as one, sound or not: it is named .json, or starts like JSON."""
    return Path(path).suffix.lower() == ".json" or starts_like_json(first_bytes(path))


def starts_like_json(start: bytes) -> bool:
    return bool(re.match(r'\s*\{\s*("|$)', start.decode(json.detect_encoding(start), "ignore")))


def _encoded(classes: ClassMoments) -> Iterator[bytes]:
    """One row of numbers a line, which reads well and needs no second copy in memory."""

    def plain(value: object) -> bytes:
        return json.dumps(value, ensure_ascii=False).encode(errors="replace")

    priors = "counts" if classes.priors_from_counts else classes.priors.tolist()
    counts = [None] * len(classes) if classes.counts is None else classes.counts.tolist()
    grouped = counts != [each.count for each in classes.moments]
    version = FORMAT_2 if grouped else FORMAT
    header = {"format": version, "features": classes.features, "priors": priors}
    yield b"{\n"
    yield from (b'  "%b": %b,\n' % (key.encode(), plain(value)) for key, value in header.items())
    yield b'  "classes": ['
    for index, (label, each) in enumerate(zip(classes.labels, classes.moments, strict=True)):
        yield b",\n    {\n" if index else b"\n    {\n"
        yield b'      "label": %b,\n' % plain(label if classes.has_labels else None)
        yield b'      "count": %b,\n' % plain(counts[index])
        if grouped:
            yield b'      "effective_count": %b,\n' % plain(each.count)
        yield b'      "mean": %b,\n      "covariance": [' % msgspec.json.encode(each.mean.tolist())
        for place, row in enumerate(each.covariance):
            yield b"%b\n        %b" % (b"," if place else b"", msgspec.json.encode(row.tolist()))
        yield b"\n      ]\n    }"
    yield b"\n  ]\n}\n"


def _as_utf8(data: bytes) -> bytes:
    encoding = json.detect_encoding(data)
    if encoding == "utf-8" and data.isascii():
        return data
    try:
        return data.decode(encoding).encode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not Unicode text. Save the file as UTF-8.") from None


def _decoded(data: bytes) -> _Document:
    try:
        found = msgspec.json.decode(data, type=_Header).format
        if found not in (FORMAT, FORMAT_2):
            newer = found.startswith("cantelli.moments/")
            raise InputError(
                f"the format is {found!r}, but this version of Cantelli reads {FORMAT!r} and "
                f"{FORMAT_2!r}. "
                + ("Upgrade Cantelli." if newer else "`cantelli summarize` writes one.")
            )
        return msgspec.json.decode(data, type=_Document)
    except msgspec.ValidationError as error:
        fault = repr(str(error))[1:-1]  # it may quote a key, control characters and all
        raise InputError(f"the layout is not that of {FORMAT!r}: {fault}.") from None
    except RecursionError:
        raise InputError("the brackets are nested too deeply to be moments.") from None
    except msgspec.DecodeError as error:
        if not (place := re.search(r"(.*) \(byte (\d+)\)", str(error))):
            raise InputError("the text ends too soon. Copy or write the file again.") from None
        byte = int(place[2])
        line = data.count(b"\n", 0, byte) + 1
        near = data[max(byte - 12, 0) : byte + 12].decode(errors="ignore").strip()
        raise InputError(
            f"line {line}, near {near!r}: {place[1]}. JSON takes straight double quotes and "
            "decimal points, and no NaN, infinity, comments or trailing commas."
        ) from None


def _classes(document: _Document) -> ClassMoments:
    entries = document.classes
    size = len(document.features or entries[0].mean)
    for index, entry in enumerate(entries):
        _require_length(entry.mean, size, f"$.classes[{index}].mean")
        _require_length(entry.covariance, size, f"$.classes[{index}].covariance")
        for key in ("label", "count", "effective_count"):
            if (getattr(entry, key) is None) != (getattr(entries[0], key) is None):
                raise InputError(
                    f"only one of `$.classes[0]` and `$.classes[{index}]` has a {key}. "
                    "Give one for every class, or for none."
                )
    require_memory(size, len(entries))
    labels, counts = [entry.label for entry in entries], [entry.count or 0 for entry in entries]
    effective_counts = [entry.effective_count or 0 for entry in entries]
    return ClassMoments(
        [entry.mean for entry in entries],
        [
            [
                _row(text, size, f"$.classes[{index}].covariance[{place}]")
                for place, text in enumerate(entry.covariance)
            ]
            for index, entry in enumerate(entries)
        ],
        priors=document.priors,
        counts=counts if counts[0] else None,
        effective_counts=effective_counts if effective_counts[0] else None,
        labels=None if labels[0] is None else labels,
        features=document.features,
    )


def _row(text: msgspec.Raw, size: int, where: str) -> Floats:
    try:
        row = msgspec.json.decode(text, type=list[float])
    except msgspec.ValidationError as error:
        fault = str(error).partition(" - at ")[0]
        raise InputError(f"`{where}` must be a list of numbers: {fault}.") from None
    _require_length(row, size, where)
    return np.array(row)


def _require_length(values: list[float] | list[msgspec.Raw], size: int, where: str) -> None:
    if len(values) != size:
        raise InputError(f"`{where}` needs {size} entries, one a feature; it has {len(values)}.")
