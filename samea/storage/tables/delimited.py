"""CSV and its relatives: splitting such text into cells, and writing it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from samea.storage.tables.cells import Rows, filled, is_number

# In the order of trust: a cell holds a space or a comma more often than a tab.
SEPARATORS = "\t;,| "
# So many lines show which one a file uses.
SAMPLE = 200
# Excel's own way to name the separator.
DECLARED = re.compile(r'\A"?sep=(.)[";,\t]*$', re.IGNORECASE | re.MULTILINE)
# Where a spreadsheet would start a formula. One that expects semicolons starts a new cell after each.
FORMULA = re.compile(r"(^|;)(?='*[\s\"]*[=+\-@])")
DEFUSED = re.compile(r"(^|;)'(?='*[\s\"]*[=+\-@])")


def split(content: str) -> tuple[Rows, str]:
    """The rows of a text, and the separator of their cells."""
    declared = DECLARED.match(content)
    separator = declared[1] if declared else _separator(content)
    reader = _reader(io.StringIO(DECLARED.sub("", content)), separator, strict=True)
    try:
        rows: Rows = {reader.line_num: [plain(cell) for cell in row] for row in reader}  # noqa: B035
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}. Is a quotation mark unpaired?") from None
    return {line: row for line, row in rows.items() if filled(row)}, separator


def plain(cell: str) -> str:
    """A cell's text without the apostrophes of `to_csv`, which a spreadsheet keeps even in a workbook."""
    return DEFUSED.sub(r"\1", unicodedata.normalize("NFC", cell)).strip()


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which no text can run as a formula. `read_table` takes the guarding apostrophes off again."""
    cells = [[_defused(cell) for cell in row] for row in table.to_numpy(object)]
    safe = pd.DataFrame(cells, columns=table.columns.map(_defused), dtype=object)
    return safe.to_csv(index=False, lineterminator="\n")


def _separator(content: str) -> str:
    """The first that splits a header and many lines of numbers. A title above them may hold any other."""
    lines = [line[: csv.field_size_limit()] for line in content.split("\n", SAMPLE)[:SAMPLE]]
    data = {}
    headed = []
    for mark in SEPARATORS:
        rows = [row for line in lines for row in _reader([line], mark) if len(row) > 1]
        data[mark] = sum(any(map(is_number, row)) for row in rows)
        if any(map(_is_wordy, rows)):
            headed.append(mark)
    likely = [mark for mark in SEPARATORS if data[mark] >= max(data.values()) / 2]
    return next((mark for mark in likely if mark in headed), likely[0])


def _is_wordy(row: list[str]) -> bool:
    return sum(bool(re.match(r"\W*[^\W\d]", cell)) for cell in row) >= 2


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    source = _trimmed(lines) if separator == " " else lines
    return csv.reader(source, delimiter=separator, skipinitialspace=True, strict=strict)


def _trimmed(lines: Iterable[str]) -> Iterator[str]:
    """Between spaces, neither the margins nor a comment's mark are cells."""
    for line in lines:
        yield re.sub(r"^#\s+", "#", line.strip())


def _defused(cell: Any) -> Any:
    if cell is None or isinstance(cell, int | float):
        return cell
    return FORMULA.sub(r"\1'", re.sub("\r\n?", "\n", str(cell)))  # A lone CR gets no quotes, and would start a row.
