"""Refusing an xlsx sheet with a stray cell far from its table, before calamine loads it.

calamine takes 32 bytes for every cell of the rectangle that the filled cells span. One space in
Z1048576 makes that 870 MB, from a file of 6 KB.
"""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Collection
from contextlib import suppress
from typing import IO
from xml.etree import ElementTree

from cantelli.model.errors import InputError

MOST_EMPTY_CELLS = 10**7
_DECLARED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_DECLARED_WITHIN = 4096  # bytes from the start of a sheet
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>(?!</c>)')
_RELATION_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
# Other kinds of workbook, and damaged ones, are left to calamine.
_NOT_XLSX = (
    zipfile.BadZipFile,
    zlib.error,
    ElementTree.ParseError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    ValueError,
)


def require_compact(file: IO[bytes], path: str, titles: Collection[str]) -> None:
    for title, cells in _wide_sheets(file, titles).items():
        right = max(cells, key=lambda cell: _column_number(cell[0]))
        bottom = max(cells, key=lambda cell: int(cell[1]))
        if _area(right[0], bottom[1]) - len(cells) > MOST_EMPTY_CELLS:
            corners = " and ".join(sorted({b"".join(cell).decode() for cell in (right, bottom)}))
            raise InputError(
                f"sheet {title!r} of {path} has cells as far out as {corners}, with over "
                f"{MOST_EMPTY_CELLS:,} empty ones between. Clear the cells outside the table, "
                "even if they hold only a space."
            )


def _wide_sheets(file: IO[bytes], titles: Collection[str]) -> dict[str, list[tuple[bytes, bytes]]]:
    """The column and row of each filled cell, for the sheets that declare a large extent.

    The declared extent is not enough, as it includes cells that only have a format.
    """
    found = {}
    with suppress(*_NOT_XLSX), zipfile.ZipFile(file) as archive:
        relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {each.attrib["Id"]: each.attrib["Target"] for each in relations}
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("*/{*}sheet"):
            if (title := sheet.attrib["name"]) not in titles:
                continue
            part = posixpath.join("/xl", targets[sheet.attrib[_RELATION_ID]]).lstrip("/")
            with archive.open(part) as xml:
                start = xml.read(_DECLARED_WITHIN)
                corner = _DECLARED_CORNER.search(start)
                if not corner or _area(*corner.groups()) <= MOST_EMPTY_CELLS:
                    continue
                if cells := _FILLED_CELL.findall(start + xml.read()):
                    found[title] = cells
    return found


def _area(column: bytes, row: bytes) -> int:
    return _column_number(column) * int(row)


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
