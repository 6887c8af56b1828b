"""Which rows of a table are its header and its data, and which a title, units, notes or totals."""

import re
from collections import Counter
from collections.abc import Collection

from samea.storage.tables.cells import Cell, Rows, bare, filled, is_number
from samea.support.text import fold

# The header is among so many rows from the top.
TOP = 200
NO_UNIT = re.compile(r"[-\N{EN DASH}\N{EM DASH}/]*|\(.*\)|\[.*\]|(?i:units?:?)")
# A measurement with its unit, unlike the units 1/s and 10^-3 m.
QUANTITY = re.compile(r"[-+<>~]?\s*(?!1/|10\^)\.?\d")
# A word or a rule. With a separator before a digit, it could be a row that was saved in another way.
REMARK = re.compile(r"(?![^\n]*[;,\t][-+]?\d)[\W_]*(?:[^\W\d]|$)")
TOTALS = re.compile(r"(?:grand )?(?:totals?|sum|mean|average|avg|median|min|max|std|stdev|sd)[.:]?")
HEADER_RULE = "One row must name all the columns."


def columns(rows: Rows, text: Collection[str], expected: Collection[str]) -> tuple[dict[str, list[Cell]], list[int]]:
    """The cells of each named column, and the lines that they are from. `text` and `expected` are folded names."""
    top = header_line(rows, expected)
    header = _names(rows[top], top)
    body = {line: row for line, row in rows.items() if line > top and not _is_aside(row, rows[top])}
    for line, row in body.items():
        _check_row(row, line, header, top)
    textual = [fold(name) in text or bare(name) in text for name in header]
    lines = _without_totals(_without_units(body, textual), textual)
    return {name: [body[line][index] for line in lines] for index, name in enumerate(header) if name}, lines


def header_line(rows: Rows, expected: Collection[str]) -> int:
    """The first row with the most expected names, or else the first row of words that fits the data best."""
    if not rows:
        raise ValueError("the file is empty")
    lines = list(rows)[:TOP]
    best = max(lines, key=lambda line: count_expected(rows[line], expected))
    if count_expected(rows[best], expected):
        return best
    data = [rows[line] for line in lines if any(map(is_number, rows[line]))]
    width = Counter(map(len, reversed(data))).most_common(1)[0][0] if data else 0
    worded = [line for line in lines if not any(map(is_number, rows[line])) and _is_above_data(rows, line, lines)]
    return max(worded, key=lambda line: (len(rows[line]) == width, len(filled(rows[line]))), default=lines[0])


def count_expected(row: list[Cell], expected: Collection[str]) -> int:
    names = [str(cell).lstrip("# ") for cell in row]
    return len({*map(fold, names), *map(bare, names)}.intersection(expected))


def _is_above_data(rows: Rows, line: int, lines: list[int]) -> bool:
    """A row of words below a row of numbers that is as long is a note, or data itself."""
    size = len(filled(rows[line]))
    return not any(len(filled(rows[own])) >= size and any(map(is_number, rows[own])) for own in lines if own < line)


def _names(row: list[Cell], line: int) -> list[str]:
    if all(map(is_number, filled(row))):
        raise ValueError(f"line {line} holds only numbers. {HEADER_RULE}")
    names = [str(cell) for cell in row]
    names[0] = re.sub(r"^#\s*(?=\S)", "", names[0])  # NumPy writes its header as a comment.
    if repeated := [name for name, count in Counter(filter(None, names)).items() if count > 1]:
        raise ValueError(f"line {line} names the column {repeated[0]!r} twice")
    return names


def _is_aside(row: list[Cell], header: list[Cell]) -> bool:
    """A comment, a remark on a line of its own, or the header again."""
    first = str(row[0])
    if row == header or first.startswith("# ") or (first.startswith("#") and len(row) != len(header)):
        return True
    cells = filled(row)
    if len(cells) > 1 or len(filled(header)) == 1:
        return False
    return not is_number(cells[0]) and bool(REMARK.match(str(cells[0])))


def _check_row(row: list[Cell], line: int, header: list[str], top: int) -> None:
    if len(row) != len(header) and (len(row) > len(header) or any(header[len(row) :])):
        raise ValueError(
            f"line {line} has {len(row)} cells, but the header on line {top} has {len(header)}. {HEADER_RULE} "
            "With decimal commas, separate the cells by semicolons."
        )
    # pandas and R leave the first column, of row numbers, unnamed. Text in any other such column is a note.
    if any(is_number(cell) and not name for name, cell in zip(header[1:], row[1:])):
        raise ValueError(f"line {line} has a number in a column that has no name on line {top}. {HEADER_RULE}")


def _without_units(body: Rows, textual: list[bool]) -> Rows:
    rows = list(body.values())
    if not rows or any(is_number(cell) or QUANTITY.match(str(cell)) for cell in rows[0]):
        return body
    numeric = {index for row in rows[1:TOP] for index, cell in enumerate(row) if is_number(cell) and not textual[index]}
    worded = {index for index, cell in enumerate(rows[0]) if not NO_UNIT.fullmatch(str(cell))}
    # With one word over numbers and others over text, the row may be data: some options, and "failed".
    is_units = worded <= numeric or len(worded & numeric) > 1
    return dict(list(body.items())[1:]) if is_units else body


def _without_totals(body: Rows, textual: list[bool]) -> list[int]:
    lines = list(body)
    while len(lines) > 1:
        index, label = next((index, cell) for index, cell in enumerate(body[lines[-1]]) if cell != "")
        if textual[index] or not TOTALS.fullmatch(fold(str(label))):
            break
        if any(label in body[line] for line in lines[:-1]):
            break
        lines.pop()
    return lines
