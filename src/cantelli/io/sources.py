"""A file's table, in whichever format its first bytes show."""

from typing import IO

from cantelli.io.cells import Decimal, Origin, Source
from cantelli.io.delimited import Delimited
from cantelli.io.moments_file import starts_like_json
from cantelli.model.errors import InputError


def source_of(
    file: IO[bytes],
    path: str,
    name: str,
    *,
    sheet: str | None,
    decimal: Decimal | None,
    header: bool = True,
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
    if starts_like_json(start.lstrip(b"[ \t\r\n")):
        raise InputError(
            f"{path} is JSON, not a table. A moments file is for `bound`, `threshold` and "
            "`summarize`, and is given by its name, or as - for standard input."
        )
    return Delimited(file, Origin(path), name)
