"""An xlsx sheet with a stray cell far from its table, before calamine loads it.

calamine takes 32 bytes for every cell of the rectangle that the filled cells span. One space in
Z1048576 makes that 870 MB, from a file of 6 KB. Such a cell is removed if it is blank, and refused
otherwise.
"""

import io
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
# A cell of shared text, with that text's number; or one whose own text is blank.
_TEXT_CELL = re.compile(rb'<c [^>]*(?:t="s"[^>]*><v>(\d+)</v>|><is><t[^>]*>\s*</t></is>)</c>')
_SHARED_TEXT = "xl/sharedStrings.xml"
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


def compacted(file: IO[bytes], path: str, titles: Collection[str]) -> IO[bytes] | None:
    """A copy of the workbook without the blank cells of its wide sheets, if it has such sheets."""
    copy, sheets = io.BytesIO(), {}
    with suppress(*_NOT_XLSX), zipfile.ZipFile(file) as archive:
        if not (parts := _wide_sheets(archive, titles)):
            return None
        cleared = _without_blanks(archive, parts)
        with zipfile.ZipFile(copy, "w") as other:
            for part in archive.namelist():
                other.writestr(part, cleared.get(part) or archive.read(part))
        sheets = {parts[part]: xml for part, xml in cleared.items()}
    for title, xml in sheets.items():
        _require_compact(_FILLED_CELL.findall(xml), f"sheet {title!r} of {path}")
    copy.seek(0)
    return copy if sheets else None


def _wide_sheets(archive: zipfile.ZipFile, titles: Collection[str]) -> dict[str, str]:
    """The title of each sheet that declares a large extent, by its part of the archive."""
    found = {}
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {each.attrib["Id"]: each.attrib["Target"] for each in relations}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("*/{*}sheet"):
        if (title := sheet.attrib["name"]) in titles:
            part = posixpath.join("/xl", targets[sheet.attrib[_RELATION_ID]]).lstrip("/")
            with archive.open(part) as xml:
                corner = _DECLARED_CORNER.search(xml.read(_DECLARED_WITHIN))
            if corner and _area(*corner.groups()) > MOST_EMPTY_CELLS:
                found[part] = title
    return found


def _without_blanks(archive: zipfile.ZipFile, parts: Collection[str]) -> dict[str, bytes]:
    blank: set[bytes | None] = {None}  # a match without a number is blank by its own text
    if _SHARED_TEXT in archive.namelist():
        texts = ElementTree.fromstring(archive.read(_SHARED_TEXT))
        blank |= {
            b"%d" % at for at, each in enumerate(texts) if not "".join(each.itertext()).strip()
        }
    return {
        part: _TEXT_CELL.sub(lambda cell: b"" if cell[1] in blank else cell[0], archive.read(part))
        for part in parts
    }


def _require_compact(cells: list[tuple[bytes, bytes]], sheet: str) -> None:
    """The declared extent is not enough, as it includes cells that only have a format."""
    if not cells:
        return
    right = max(cells, key=lambda cell: _column_number(cell[0]))
    bottom = max(cells, key=lambda cell: int(cell[1]))
    if _area(right[0], bottom[1]) - len(cells) > MOST_EMPTY_CELLS:
        corners = " and ".join(sorted({b"".join(cell).decode() for cell in (right, bottom)}))
        raise InputError(
            f"{sheet} has cells as far out as {corners}, with over {MOST_EMPTY_CELLS:,} empty "
            "ones between. Clear the cells outside the table."
        )


def _area(column: bytes, row: bytes) -> int:
    return _column_number(column) * int(row)


def _column_number(letters: bytes) -> int:
    """A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
