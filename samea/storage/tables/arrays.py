"""Arrays in a table, with a column for each entry: `stress[0]`, `stress[1]` and so on."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from samea.problem.outputs import entry_name
from samea.storage.tables.cells import heading, numbers
from samea.support.arrays import Array

ENTRY = re.compile(r"(.*?)\s*((?:\[\d+\])*)", re.DOTALL)

Arrays = dict[str, dict[tuple[int, ...], Any]]  # For each name, the heading of each entry by its position.


def array_column(table: pd.DataFrame, name: str) -> Array | None:
    """For each row, the number or array of this name. None if the table has no such column."""
    arrays = array_headings(list(table.columns))
    found = heading(name, arrays)
    return None if found is None else block(table, found, arrays[found])


def array_headings(headings: list[Any]) -> Arrays:
    arrays: Arrays = defaultdict(dict)
    for title in headings:
        name, indices = ENTRY.fullmatch(str(title)).groups()  # type: ignore[union-attr]
        arrays[name][tuple(map(int, re.findall(r"\d+", indices)))] = title
    return dict(arrays)


def block(table: pd.DataFrame, name: str, headings: dict[tuple[int, ...], Any]) -> Array:
    """One array for each row of the table."""
    if len({len(place) for place in headings}) > 1:
        raise ValueError(f"the columns of {name} have different numbers of indices")
    shape = tuple(max(indices) + 1 for indices in zip(*headings))
    for place in np.ndindex(shape):
        if place not in headings:
            raise ValueError(f"the column {entry_name(name, place)} is missing")
    cells = [numbers(table[headings[place]]) for place in np.ndindex(shape)]
    return np.transpose(cells).reshape(len(table), *shape)
