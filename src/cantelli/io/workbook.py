"""The table on a sheet of a workbook."""

import csv
import io
import warnings
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from cantelli.io.cells import Decimal, NoRowsError, Origin
from cantelli.io.delimited import Delimited
from cantelli.io.header import HEAD_LINES, NoSuchColumnError
from cantelli.io.sheet_extent import compacted
from cantelli.io.spelling import key, tidy
from cantelli.model.errors import InputError, quoted


def sheet_of(
    file: IO[bytes],
    path: str,
    name: str,
    sheet: str | None,
    decimal: Decimal | None,
    *,
    header: bool,
) -> Delimited:
    """The named sheet, or else the only visible one whose header holds ``name``.

    With no ``header``, it is the only visible one that holds anything.
    """
    try:
        book = CalamineWorkbook.from_filelike(file)
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        if sheet is None:
            titles = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        elif not (titles := [each.name for each in sheets if key(each.name) == key(sheet)]):
            listed = quoted(each.name for each in sheets)
            raise InputError(f"{path} has no sheet {sheet!r}. --sheet takes one of {listed}.")
        if copy := compacted(file, path, titles):
            book = CalamineWorkbook.from_filelike(copy)
        if len(titles) != 1:
            titles = [_only_sheet(book, titles, path, name, header)]
        return _as_table(book, titles[0], path, name, decimal, None, header)
    except CalamineError as error:
        raise InputError(
            f"can't read {path} as a workbook: {error}. If it is a zip archive, unpack it; if it "
            "has a password, save a copy without."
        ) from None


def _only_sheet(
    book: CalamineWorkbook, titles: list[str], path: str, name: str, header: bool
) -> str:
    holding = []
    for title in titles:
        try:
            names = _as_table(book, title, path, name, None, HEAD_LINES, header).names
            if sum(map(bool, names)) > 1 or not header:
                holding.append(title)
        except NoSuchColumnError, NoRowsError:
            continue
    if len(holding) != 1 and not (header and name):
        raise InputError(f"{path} has the sheets {quoted(titles)}. Choose one with --sheet.")
    if not holding:
        raise NoSuchColumnError(
            f"{path} has no column {name!r} on its sheets {quoted(titles)}. "
            "Choose one with --sheet to see its columns."
        )
    if len(holding) > 1:
        raise InputError(
            f"{path} has a column {name!r} on the sheets {quoted(holding)}. "
            "Choose one with --sheet."
        )
    return holding[0]


def _as_table(
    book: CalamineWorkbook,
    title: str,
    path: str,
    name: str,
    decimal: Decimal | None,
    rows: int | None,
    header: bool,
) -> Delimited:
    """The sheet as text, a line to a row, so that it is read as any file is.

    An error cell comes as an empty one. True numbers take the mark of those stored as text.
    """

    def spelt(cell: object) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", decimal or ".")
        return tidy(str(cell))

    text = io.StringIO()
    # The warning is of a new default for the ranges of merged cells, which are not used here.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        cells = book.get_sheet_by_name(title).to_python(skip_empty_area=False, nrows=rows)
    csv.writer(text, delimiter="\t").writerows(map(spelt, row) for row in cells)
    origin = Origin(f"sheet {title!r} of {path}", "row")
    return Delimited(io.BytesIO(text.getvalue().encode()), origin, name, "\t", header=header)
