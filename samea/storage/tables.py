"""Tables as people and spreadsheets save them, and tables that are safe to open in a spreadsheet."""

import csv
import io
import math
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from samea.support.arrays import Array
from samea.support.spelling import unknown
from samea.support.text import fold, parse_number, read_text

# The first of these that splits the header is the separator: a name holds a space more often than a tab.
SEPARATORS = "\t;, "
# In 1,234 and 1.234 the mark may be a decimal one, or one between thousands.
AMBIGUOUS = re.compile(r"[+\-\N{MINUS SIGN}]?[1-9]\d{0,2}[.,]\d{3}")
# Where a spreadsheet would start a formula. One that expects semicolons starts a new cell after each.
FORMULA = re.compile(r"(^|;)(?='*[\s\"]*[=+\-@])")
DEFUSED = re.compile(r"(^|;)'(?='*[\s\"]*[=+\-@])")
HEADER_RULE = "The first row must name the columns, with no title above it."

Rows = dict[int, list[str]]  # The cells of each row, by its line in the file.


def read_table(path: str | os.PathLike[str], text: Collection[str] = ()) -> pd.DataFrame:
    """A CSV file as a table whose index is the line of each row.

    A cell is a number if it spells one, NaN if it is empty, and otherwise text. The columns named in `text`, in any
    letter case, are left as they are spelt.
    """
    content = read_text(Path(path))
    try:
        return _table(content, {fold(name) for name in text})
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


def column(table: pd.DataFrame, name: str) -> pd.Series:
    """The column of this name, in any letter case unless that leaves a doubt."""
    matches = [name] if name in table.columns else [own for own in table.columns if fold(str(own)) == fold(name)]
    if not matches:
        raise unknown("column", name, map(str, table.columns))
    if len(matches) > 1:
        raise ValueError(f"the columns {matches} differ only in letter case, so either could be {name!r}")
    return table[matches[0]]


def numbers(cells: pd.Series) -> Array:
    """A column as floats, with NaN where it is empty, or an error that names the first cell that is no number."""
    for line, cell in cells.items():
        if isinstance(cell, str):
            raise ValueError(
                f"line {line}, column {cells.name!r}: {cell!r} is not a number. "
                "Write no units or thousands separators, and use one decimal mark throughout."
            )
    return cells.to_numpy(float)


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which no text can run as a formula. `read_table` takes the guarding apostrophes off again."""
    return table.astype(object).map(_defused).rename(columns=_defused).to_csv(index=False, lineterminator="\n")


def _defused(cell: Any) -> Any:
    if cell is None or isinstance(cell, int | float):
        return cell
    return FORMULA.sub(r"\1'", re.sub("\r\n?", "\n", str(cell)))  # A lone CR gets no quotes, and would start a row.


def _table(content: str, text: set[str]) -> pd.DataFrame:
    separator = _separator(content)
    rows = _rows(content, separator)
    columns = _columns(rows)
    numeric = {name: cells for name, cells in columns.items() if fold(name) not in text}
    mark = _decimal_mark([cell for cells in numeric.values() for cell in cells], separator)
    typed = {name: [_typed(cell, mark) for cell in cells] for name, cells in numeric.items()}
    return pd.DataFrame(columns | typed, index=pd.Index(list(rows)[1:], name="line"))


def _separator(content: str) -> str:
    header = content.strip().partition("\n")[0]
    return next((mark for mark in SEPARATORS if len(next(csv.reader([header], delimiter=mark))) > 1), ",")


def _rows(content: str, separator: str) -> Rows:
    lines = io.StringIO(content)
    source = map(str.strip, lines) if separator == " " else lines
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, [_plain(cell) for cell in row]) for row in reader]
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}. Is a quotation mark unpaired?") from None
    return {line: cells for line, cells in rows if any(cells)}


def _plain(cell: str) -> str:
    return DEFUSED.sub(r"\1", unicodedata.normalize("NFC", cell)).strip()


def _columns(rows: Rows) -> dict[str, list[str]]:
    if not rows:
        raise ValueError("the file is empty")
    (top, header), *body = rows.items()
    _check_header(header, top)
    for line, cells in body:
        if len(cells) != len(header):
            raise ValueError(
                f"line {line} has {len(cells)} cells, but the header on line {top} has {len(header)}. {HEADER_RULE} "
                "With decimal commas, separate the cells by semicolons."
            )
        # pandas and R leave the first column, of row numbers, unnamed.
        if any(cell and not name for name, cell in zip(header[1:], cells[1:])):
            raise ValueError(f"line {line} fills a column that has no name on line {top}. {HEADER_RULE}")
    return {name: [cells[index] for _, cells in body] for index, name in enumerate(header) if name}


def _check_header(header: list[str], line: int) -> None:
    names = Counter(filter(None, header))
    if all(parse_number(name.replace(",", ".")) is not None for name in names):
        raise ValueError(f"line {line} holds only numbers. {HEADER_RULE}")
    if repeated := [name for name, count in names.items() if count > 1]:
        raise ValueError(f"line {line} names the column {repeated[0]!r} twice")


def _decimal_mark(cells: list[str], separator: str) -> str:
    """The mark of most numbers that leave no doubt. A number with the other mark stays text, and is never misread."""
    marked = [
        cell for cell in cells if ("," in cell or "." in cell) and parse_number(cell.replace(",", ".")) is not None
    ]
    votes = Counter("," if "," in cell else "." for cell in marked if not AMBIGUOUS.fullmatch(cell))
    if not votes and (doubts := [cell for cell in marked if "," in cell or separator == ";"]):
        raise ValueError(
            f"{doubts[0]!r} may have a decimal mark or a thousands separator, and no other number tells which. "
            "Remove the separators, or show one more decimal place."
        )
    return "," if votes[","] > votes["."] else "."


def _typed(cell: str, mark: str) -> Any:
    if not cell:
        return math.nan
    number = parse_number(cell.translate(str.maketrans(",.", ".,")) if mark == "," else cell)
    if number is None:
        return cell
    return int(cell) if re.fullmatch(r"[+-]?\d{1,18}", cell) else number
