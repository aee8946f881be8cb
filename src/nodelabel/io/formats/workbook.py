"""Spreadsheets: xlsx, xls and ods."""

import datetime
import io
import zipfile
from collections.abc import Collection

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from nodelabel.core.errors import InputError, examples
from nodelabel.io.cells import BLANKS
from nodelabel.io.formats.float_text import spell_float
from nodelabel.io.formats.header import column_names, find_start, row_of_names
from nodelabel.io.formats.text import check_expansion
from nodelabel.io.table import Table

SAMPLE_ROWS = 200
EXACT_BELOW = 1e15  # a spreadsheet keeps 15 digits


def read_workbook(name: str, data: bytes, words: Collection[str], header: bool | None, sheet: str | None) -> Table:
    """The chosen sheet, or else the only one that has the expected columns."""
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            check_expansion(name, len(data), sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).filelist))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"{name} has no sheet {sheet!r}. It has {examples(book.sheet_names, 20)}.")
        sheets = {title: _filled_rows(book, title) for title in ([sheet] if sheet else book.sheet_names)}
    except (CalamineError, zipfile.BadZipFile):
        raise InputError(f"{name} is a zip archive, or a damaged or locked workbook. Save the table as CSV.") from None
    filled = [title for title, rows in sheets.items() if rows]
    fitting = [title for title in filled if row_of_names(list(sheets[title].values()), words) is not None] or filled
    if not fitting:
        raise InputError(f"{name} has no rows. Check that it is the right file.")
    if len(fitting) > 1:
        raise InputError(
            f"{name} has several sheets: {examples(fitting, 20)}. Choose DATA's with `sheet`, or keep one."
        )
    numbers, rows = list(sheets[fitting[0]]), list(sheets[fitting[0]].values())
    start = find_start(rows[:SAMPLE_ROWS], words, header)
    used = [column for column in range(len(rows[0])) if any(row[column] for row in rows[start.row :])]
    first = start.row + start.has_header
    names = column_names([rows[start.row][column] for column in used] if start.has_header else None, len(used))
    arrow = pa.table([pa.array([row[column] for row in rows[first:]], pa.string()) for column in used], names)
    return Table(name, arrow, start.has_header, row_number=numbers[first:].__getitem__)


def _filled_rows(book: CalamineWorkbook, title: str) -> dict[int, list[str]]:
    sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    top, left = sheet.start or (0, 0)
    rows = [[cell_text(cell) for cell in row] for row in sheet.to_python()]
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():  # a cell that spans rows belongs to each
        if top <= first < top + len(rows) and left <= column < left + len(rows[0]):
            for row in rows[first - top : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return {number: row for number, row in enumerate(rows, top + 1) if any(row)}


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return spell_float(cell, EXACT_BELOW)
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell).strip(BLANKS)
