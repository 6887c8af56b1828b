"""What the cells of a table mean: the names of its columns, and its numbers."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from samea.support.arrays import Array
from samea.support.spelling import unknown
from samea.support.text import fold, parse_number

# Text, which may be empty, or a number from a workbook.
Cell = str | int | float
# The cells of each row that has any, by its line in the file.
Rows = dict[int, list[Cell]]

# In 1,234 and 1.234 the mark may be a decimal one, or one between thousands.
AMBIGUOUS = re.compile(r"[+\-\N{MINUS SIGN}]?[1-9]\d{0,2}[.,]\d{3}")
GROUPED = re.compile(
    r"[+\-\N{MINUS SIGN}]?[1-9]\d{0,2}(?P<mark>[.,'\N{RIGHT SINGLE QUOTATION MARK}]|[^\S\t\n])\d{3}(?:(?P=mark)\d{3})*"
    r"(?:(?!(?P=mark))[.,]\d+)?"
)
WHOLE = re.compile(r"[+-]?\d{1,18}")
# As in "span (m)" and "span [m]", but not "x[0]".
UNIT = re.compile(r"\s*(?:\([^()]*\)|\[(?!\d+\])[^\[\]]*\])$")
SWAPPED_MARKS = str.maketrans(",.", ".,")


def heading(name: str, headings: Iterable[Any]) -> Any:
    """The heading that means this name, or None. It may differ in letter case and add a unit, if no other does."""
    texts = {own: str(own) for own in headings}
    matches = (
        [own for own, text in texts.items() if text == name]
        or [own for own, text in texts.items() if fold(text) == fold(name)]
        or [own for own, text in texts.items() if bare(text) == fold(name)]
    )
    if len(matches) > 1:
        raise ValueError(f"the columns {matches} differ only in letter case or unit, so either could be {name!r}")
    return matches[0] if matches else None


def bare(text: str) -> str:
    """A heading without its unit and letter case."""
    return fold(UNIT.sub("", text))


def column(table: pd.DataFrame, name: str) -> pd.Series:
    """The column that `heading` finds for this name."""
    found = heading(name, table.columns)
    if found is None:
        raise unknown("column", name, map(str, table.columns))
    return table[found]


def numbers(cells: pd.Series) -> Array:
    """A column as floats, with NaN where it is empty, or an error that names the first cell that is no number."""
    for line, cell in cells.items():
        if isinstance(cell, str):
            raise ValueError(
                f"{cells.index.name or 'row'} {line}, column {cells.name!r}: {cell!r} is not a number. "
                "Write digits with no unit, and use one decimal mark throughout."
            )
    return cells.to_numpy(float)


def is_number(cell: Cell) -> bool:
    """With either decimal mark."""
    return not isinstance(cell, str) or parse_number(cell.replace(",", ".")) is not None


def filled(row: list[Cell]) -> list[Cell]:
    return [cell for cell in row if cell != ""]


def ungrouped(cells: list[Cell]) -> list[Cell]:
    """A column without its thousands separators, if some cell shows beyond doubt that they are such."""
    matches = [GROUPED.fullmatch(cell) if isinstance(cell, str) else None for cell in cells]
    certain = {match["mark"] for match in matches if match and not AMBIGUOUS.fullmatch(match[0])}
    return [
        match[0].replace(match["mark"], "") if match and match["mark"] in certain else cell
        for cell, match in zip(cells, matches)
    ]


def decimal_mark(columns: dict[str, list[Cell]], lines: pd.Index, points_in_doubt: bool) -> str:
    """The mark of most numbers that leave no doubt. A number with the other mark stays text, and is never misread."""
    marked = [cell for cells in columns.values() for cell in cells if isinstance(cell, str) and _has_mark(cell)]
    votes = Counter("," if "," in cell else "." for cell in marked if not AMBIGUOUS.fullmatch(cell))
    doubt = next((cell for cell in marked if "," in cell or points_in_doubt), None)
    if doubt and not votes:
        name = next(name for name, cells in columns.items() if doubt in cells)
        raise ValueError(
            f"{lines.name} {lines[columns[name].index(doubt)]}, column {name!r}: {doubt!r} may have a decimal mark or "
            "a thousands separator, and no other number tells which. Remove the separators, or add a decimal place."
        )
    return "," if votes[","] > votes["."] else "."


def typed(cell: Cell, mark: str) -> Cell:
    """A number if the cell spells one, NaN if it is empty, and otherwise its text."""
    if not isinstance(cell, str):
        return cell
    if not cell:
        return math.nan
    number = parse_number(cell.translate(SWAPPED_MARKS) if mark == "," else cell)
    if number is None:
        return cell
    return int(cell) if WHOLE.fullmatch(cell) else number


def _has_mark(cell: str) -> bool:
    return ("," in cell or "." in cell) and is_number(cell)
