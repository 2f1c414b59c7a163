"""The formats that a library loads whole: ARFF, LIBSVM, Stata and SAS."""

import io
import math
import re
import warnings
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

import numpy as np
import pandas as pd

from cantelli.io.cells import Chunk, Decimal, Origin
from cantelli.io.frames import chunk_rows
from cantelli.io.scan import MOST_COLUMNS
from cantelli.io.spelling import tidy
from cantelli.io.text import Text, unpacked_file
from cantelli.model.errors import InputError

MOST_ABSENT_ENTRIES = 250_000_000  # of a LIBSVM file: filled in, they take 2 GB of temporary disk
# The least positive IBM float, which pandas gives for the 0 of a SAS transport file.
_XPORT_ZERO = 16.0**-65
_XPORT_MEMBER = b"HEADER RECORD*******MEMBER  HEADER RECORD"
_ARFF_ATTRIBUTE = r"""(?i)^\s*@attribute\s+('.*?'|".*?"|\S+)\s+"""


class Loaded:
    """A table in memory, whose rows are numbered from 1."""

    def __init__(self, rows: Any, names: Iterable[object], path: str) -> None:
        self._rows = rows
        self.names = [tidy(str(name)) for name in names]
        self.origin = Origin(path, "row")

    def chunks(
        self, wanted: Sequence[int], as_text: Collection[int], mark: Decimal
    ) -> Generator[Chunk]:
        size = self._rows.shape[0]
        step = chunk_rows(len(self.names))
        for start in range(0, size, step):
            part = self._rows[start : start + step]
            if not isinstance(part, pd.DataFrame):  # a sparse matrix
                part = pd.DataFrame(part.toarray())
            lines = np.arange(len(part)) + start + 1
            yield Chunk.of(part, lines, wanted, as_text)._replace(share=len(part) / size)


def read_arff(file: IO[bytes], path: str) -> Loaded:
    # This is the liac-arff package, as scikit-learn bundles it. SciPy's reader refuses string
    # attributes, sparse rows, accents, and quotation marks that the first row lacks.
    from sklearn.externals import _arff

    def lines() -> Iterator[str]:
        """liac-arff knows no dates, and truncates the integers that Weka reads as reals."""
        for line in map(bytes.decode, Text(file, path)):
            line = re.sub(_ARFF_ATTRIBUTE + r"date\b.*", r"@attribute \1 string", line)
            yield re.sub(_ARFF_ATTRIBUTE + r"(?:integer|real)\b.*", r"@attribute \1 numeric", line)

    with _reading(path, "ARFF"):
        content = _arff.load(lines())
    names = [name for name, _ in content["attributes"]]
    return Loaded(pd.DataFrame(content["data"]), names, path)


def read_libsvm(file: IO[bytes], path: str) -> Loaded:
    """The columns are ``label``, and ``x1``, ``x2``... by the file's own indices."""
    from scipy import sparse
    from sklearn.datasets import load_svmlight_file

    with _reading(path, "LIBSVM"):
        X, y = load_svmlight_file(io.BytesIO(b"".join(Text(file, path))), zero_based=True)
    rows, width = X.shape
    if width > MOST_COLUMNS or rows * width - X.nnz > MOST_ABSENT_ENTRIES:
        raise InputError(
            f"{path} has {rows:,} rows, and indices up to {width - 1:,}. There may be "
            f"{MOST_COLUMNS:,} columns, and {MOST_ABSENT_ENTRIES:,} absent entries. Reduce the "
            "features first."
        )
    first = 0 if 0 in X.indices else 1
    names = ["label", *(f"x{index}" for index in range(first, width))]
    return Loaded(sparse.hstack([sparse.csr_matrix(y[:, None]), X[:, first:]], "csr"), names, path)


def read_stata(file: IO[bytes], path: str) -> Loaded:
    """A variable is read by its value labels if every value has one, and otherwise as numbers."""
    content = unpacked_file(file, path).read()
    with _reading(path, "a Stata file"):
        frame = pd.read_stata(io.BytesIO(content), convert_categoricals=False)
        with suppress(ValueError):  # pandas applies no labels if two values share one
            labelled = pd.read_stata(io.BytesIO(content)).select_dtypes("category")
            for name, column in labelled.items():
                if all(isinstance(level, str) for level in column.cat.categories):
                    frame[name] = column
    return Loaded(frame, list(frame), path)


def read_sas7bdat(file: IO[bytes], path: str) -> Loaded:
    with _reading(path, "a SAS file"):
        frame = pd.read_sas(unpacked_file(file, path), format="sas7bdat", encoding="infer")
    return Loaded(frame, list(frame), path)


def read_xport(file: IO[bytes], path: str) -> Loaded:
    content = unpacked_file(file, path).read()
    if content.count(_XPORT_MEMBER) > 1:  # pandas would take the later ones for rows of the first
        raise InputError(f"{path} holds several data sets. Export the one that you want alone.")
    with _reading(path, "a SAS transport file"):
        # The format records no encoding. Any bytes are valid Latin-1.
        reader: Any = pd.read_sas(
            io.BytesIO(content), format="xport", encoding="latin-1", iterator=True
        )
        # The file is padded with spaces. pandas counts blanks in the last rows as padding too,
        # and so loses a row.
        used = len(content.rstrip(b" ")) - reader.record_start
        reader.nobs = math.ceil(used / reader.record_length)
        frame = reader.read() if reader.nobs > 0 else pd.DataFrame(columns=reader.columns)
    return Loaded(frame.replace(_XPORT_ZERO, 0.0), list(frame), path)


@contextmanager
def _reading(path: str, kind: str) -> Iterator[None]:
    """On a damaged file, these readers raise errors of any type."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        # liac-arff formats its message with %, which fails if the row that it quotes holds one.
        cause = type(error).__name__
        with suppress(TypeError, ValueError):
            cause = str(error)[:200].rstrip(".") or cause
        raise InputError(
            f"can't read {path} as {kind}: {cause}. Save it again, or as CSV."
        ) from None
