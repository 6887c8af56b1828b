"""From a file or a text to a table of numbers and text, and back."""

import os
from collections import Counter
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from samea.storage.tables import layout
from samea.storage.tables.cells import Rows, bare, column, decimal_mark, is_number, numbers, typed, ungrouped
from samea.storage.tables.delimited import split, to_csv
from samea.support.arrays import Array
from samea.support.text import fold, read_text

WORKBOOKS = (".xlsx", ".xlsm")
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")


def read_table(
    path: str | os.PathLike[str], text: Collection[str] = (), expected: Collection[str] = ()
) -> pd.DataFrame:
    """A CSV file or a workbook as a table whose index is the line of each row.

    A cell is a number if it spells one, NaN if it is empty, and otherwise text. The columns named in `text`, in any
    letter case, are left as they are spelt. Names in `expected` help to find the header and the worksheet.
    """
    file = Path(path)
    names = {fold(name) for name in [*text, *expected]}
    content = None if is_workbook(file) else read_text(file)
    try:
        rows, separator = (_worksheet(file, names), "") if content is None else split(content)
        return _table(rows, separator, {fold(name) for name in text}, names)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def write_table(table: pd.DataFrame, path: Path) -> None:
    """As a workbook or as CSV, by the suffix."""
    if is_workbook(path):
        from samea.storage.tables.workbook import to_workbook

        path.write_bytes(to_workbook(table))
    else:  # Excel takes a file as UTF-8 only if it has the byte-order mark.
        path.write_text(to_csv(table), encoding="utf-8-sig", errors="replace")


def is_workbook(path: Path) -> bool:
    if path.suffix.lower() in OTHER_WORKBOOKS:
        raise ValueError(f"{path}: samea takes workbooks as .xlsx, so save it as that or as CSV")
    return path.suffix.lower() in WORKBOOKS


def column_of_text(content: str, name: str | int) -> Array:
    """A column of numbers by its heading or, where a table may have no header, by its place from 1."""
    rows, separator = split(content)
    if isinstance(name, int):
        rows = _numbered(rows)
    heading = name if isinstance(name, str) else f"number {name}"
    return numbers(column(_table(rows, separator, set(), {fold(heading)}), heading))


def _numbered(rows: Rows) -> Rows:
    """The lines from the first to the last that look like the data, under a header that numbers the columns."""
    widths = {line: len(row) for line, row in rows.items() if 2 * sum(map(is_number, row)) >= len(row)}
    if not widths:
        raise ValueError("it has no rows of numbers")
    width = Counter(reversed(widths.values())).most_common(1)[0][0]
    first = min(line for line in widths if widths[line] == width)
    header: Rows = {0: [f"number {place}" for place in range(1, width + 1)]}
    return header | {line: row for line, row in rows.items() if first <= line <= max(widths)}


def _worksheet(path: Path, expected: set[str]) -> Rows:
    from samea.storage.tables.workbook import read_sheets

    sheets = read_sheets(path)
    fits = {title: _fit(rows, expected) for title, rows in sheets.items()}
    best = [title for title in sheets if fits[title] == max(fits.values())]
    if len(best) > 1:
        raise ValueError(f"the worksheets {best[0]!r} and {best[1]!r} could both be the table: hide or remove one")
    return sheets[best[0]] if best else {}


def _fit(rows: Rows, expected: set[str]) -> tuple[int, bool]:
    """How many of the names a worksheet has, and whether it has numbers."""
    header = rows[layout.header_line(rows, expected)]
    return layout.count_expected(header, expected), any(is_number(cell) for row in rows.values() for cell in row)


def _table(rows: Rows, separator: str, text: set[str], expected: set[str]) -> pd.DataFrame:
    columns, lines = layout.columns(rows, text, expected)
    index = pd.Index(lines, name="line" if separator else "row")
    textual = {name: list(map(str, cells)) for name, cells in columns.items() if {fold(name), bare(name)} & text}
    others = {name: ungrouped(cells) for name, cells in columns.items() if name not in textual}
    mark = decimal_mark(others, index, points_in_doubt=separator == ";")
    numeric = {name: [typed(cell, mark) for cell in cells] for name, cells in others.items()}
    return pd.DataFrame(columns | textual | numeric, index=index)
