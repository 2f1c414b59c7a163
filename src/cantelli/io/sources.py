"""A file's table, in whichever format its first bytes show."""

import re
from typing import IO

from cantelli.io import loaded
from cantelli.io.cells import Decimal, Origin, Source
from cantelli.io.delimited import Delimited
from cantelli.io.moments_file import starts_like_json
from cantelli.io.text import unpacked_file, unpacked_start
from cantelli.model.errors import InputError

_START_BYTES = 1 << 16  # room for the comments that open an ARFF file
_UTF8_MARK = rb"(?:\xef\xbb\xbf)?"
_WORKBOOK = "a workbook"

# How each format starts. The first match counts, and a file with none is delimited text.
_SIGNATURES = {
    "a NumPy archive": rb"PK\x03\x04.{26}[^\0]{1,200}?\.npy",
    _WORKBOOK: rb"PK\x03\x04|\xd0\xcf\x11\xe0",  # or any other zip archive
    "a Parquet file": rb"PAR1[^ -~\t\r\n]",
    # Up to release 115: the release, the byte order, and the file type, which is 1.
    "a Stata file": rb"<stata_dta>|[\x66-\x73][\0-\2]\x01",
    "a SAS file": rb"\0{12}\xc2\xea\x81\x60",
    "a SAS transport file": rb"HEADER RECORD\*{7}LIBRARY ",
    "an ARFF file": _UTF8_MARK + rb"(?:\s|%[^\r\n]*+)*+(?i:@relation)\s",
    # A row has only a label if all its entries are 0. The last entry may be cut short here.
    "a LIBSVM file": _UTF8_MARK
    + rb"(?:\s|#[^\r\n]*+|[-+.\d]++[ \t]*+[\r\n])*+[-+.\deE]++(?:[ \t]++qid:\d++)?"
    + rb"(?:[ \t]++\d++:[-+.\deE]++)++(?:[ \t]*+[#\r\n]|[ \t\d:]*+\Z)",
    "a SAS transport file of version 8, or from PROC CPORT": rb"HEADER RECORD\*{7}LIBV8"
    rb"|\*\*COMPRESSED\*\*",
    "an SPSS file": rb"\$FL[23]@\(#\)",
    "an R data file": rb"RD[AX][23]\n|X\n\0\0\0[\2\3]",
    "a Feather or Arrow file": rb"ARROW1\0\0|FEA1\0",
    "an HDF5 file": rb"\x89HDF\r\n",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "a NumPy array": rb"\x93NUMPY",
    "a Python pickle": rb"\x80[\2-\5]",
    "an SQLite database": rb"SQLite format 3\0",
    "a PDF document": rb"%PDF-\d",
    "a bzip2 archive": rb"BZh\d1AY&SY",
    "an xz archive": rb"\xfd7zXZ\0",
    "a Zstandard archive": rb"\x28\xb5\x2f\xfd",
    "a 7z archive": rb"7z\xbc\xaf\x27\x1c",
    "a tar archive": rb".{257}ustar(?:\0|  \0)",
}


def _read_parquet(file: IO[bytes], path: str) -> Source:
    from cantelli.io.parquet import Parquet  # pyarrow is optional

    return Parquet(unpacked_file(file, path), path)


# The formats that name their own columns.
_READERS = {
    "a Parquet file": _read_parquet,
    "a Stata file": loaded.read_stata,
    "a SAS file": loaded.read_sas7bdat,
    "a SAS transport file": loaded.read_xport,
    "an ARFF file": loaded.read_arff,
    "a LIBSVM file": loaded.read_libsvm,
}


def source_of(
    file: IO[bytes],
    path: str,
    name: str,
    *,
    sheet: str | None,
    decimal: Decimal | None,
    header: bool = True,
) -> Source:
    """The table whose header holds ``name``, which is "" if no column is known.

    With no ``header``, columns are numbered from 1.
    """
    start = unpacked_start(file, path, _START_BYTES)
    kind = next((each for each in _SIGNATURES if re.match(_SIGNATURES[each], start, re.S)), None)
    if kind == _WORKBOOK:
        from cantelli.io.workbook import sheet_of

        return sheet_of(unpacked_file(file, path), path, name, sheet, decimal, header=header)
    if kind is not None and kind not in _READERS:
        raise InputError(
            f"{path} is {kind}, which is not read. Take the table out of it, and save that as "
            "CSV or Parquet."
        )
    if sheet is not None:
        raise InputError(f"--sheet is for a workbook, and {path} is not one.")
    if kind is not None:
        if not header:
            raise InputError(
                f"--no-header is for delimited text or a workbook. {path} is {kind}, whose columns "
                "have names without it."
            )
        return _READERS[kind](file, path)
    if starts_like_json(start[:64].lstrip(b"[ \t\r\n")):
        raise InputError(
            f"{path} is JSON, not a table. A moments file is for `bound`, `threshold` and "
            "`summarize`, and is given by its name, or as - for standard input."
        )
    return Delimited(file, Origin(path), name, header=header)
