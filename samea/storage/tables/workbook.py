"""Excel's workbooks, as rows of cells."""

import io
import warnings
import zipfile
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font

from samea.storage.tables.cells import Cell, Rows, filled
from samea.storage.tables.delimited import plain

# A workbook is held in memory, at some hundred bytes a cell.
MAX_CELLS = 2_000_000
MAX_UNPACKED_BYTES = 100_000_000
COLUMN_WIDTH = 14


def read_sheets(path: Path) -> dict[str, Rows]:
    """The rows of each visible worksheet that has any, by its title."""
    content = path.read_bytes()
    book = _load(content, data_only=False)
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if sum(sheet.max_row * sheet.max_column for sheet in sheets) > MAX_CELLS:
        raise ValueError(f"it spans more than {MAX_CELLS:,} cells: save the table as CSV")
    has_formulas = any(cell.data_type == "f" for sheet in sheets for row in sheet.iter_rows() for cell in row)
    results = _load(content, data_only=True) if has_formulas else book
    tables = {sheet.title: _rows(sheet, results[sheet.title]) for sheet in sheets}
    return {title: rows for title, rows in tables.items() if rows}


def to_workbook(table: pd.DataFrame) -> bytes:
    """A workbook in which all text stays text."""
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    for line, row in enumerate([table.columns, *table.to_numpy(object)], start=1):
        for place, value in enumerate(row, start=1):
            _enter(sheet.cell(line, place), value)
    for cell in sheet[1]:
        cell.font = Font(bold=True)
        sheet.column_dimensions[cell.column_letter].width = max(COLUMN_WIDTH, len(cell.value) + 2)
    sheet.freeze_panes = "A2"
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _enter(cell: Any, value: Any) -> None:
    if isinstance(value, int | float):
        cell.value = None if value != value else value
    elif value is not None:
        cell.value = ILLEGAL_CHARACTERS_RE.sub("\N{REPLACEMENT CHARACTER}", str(value))
        cell.data_type = "s"  # Else what starts with = is a formula, and #N/A an error.
        cell.number_format = "@"  # It stays text when the user edits it.


def _load(content: bytes, data_only: bool) -> Any:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= MAX_UNPACKED_BYTES:
            with warnings.catch_warnings(action="ignore"):  # They are about styles that would be lost on saving.
                return openpyxl.load_workbook(io.BytesIO(content), data_only=data_only)
    except Exception as error:  # A damaged file raises whatever the parser of its part raises.
        raise ValueError(f"it is damaged, has a password or is no .xlsx workbook ({error})") from None
    raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB: save the table as CSV")


def _rows(sheet: Any, results: Any) -> Rows:
    rows = {
        line: [_cell(cell, results.cell(line, cell.column)) for cell in row]
        for line, row in enumerate(sheet.iter_rows(min_row=1, min_col=1), start=1)
    }
    for merged in sheet.merged_cells.ranges:
        if merged.min_col == merged.max_col:  # One entry that holds for several rows.
            for line in range(merged.min_row + 1, merged.max_row + 1):
                rows[line][merged.min_col - 1] = rows[merged.min_row][merged.min_col - 1]
    return {line: row for line, row in rows.items() if filled(row)}


def _cell(cell: Any, result: Any) -> Cell:
    """What is not plainly a number becomes text, so that it is named if a number is needed."""
    value = result.value
    if value is None:
        is_pending = cell.data_type == "f" and result.data_type == "n"
        return f"{cell.value} (a formula with no saved result)" if is_pending else ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return plain(str(value))
    if cell.number_format.endswith("%") and not cell.number_format.endswith("\\%"):
        return f"{100 * value:g}%"  # It could mean 52 or 0.52.
    return value
