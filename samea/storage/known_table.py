"""Known evaluations from a table whose columns are named as in `Result.to_frame`."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from samea.problem.outputs import UNNAMED
from samea.problem.question import Question
from samea.problem.space import Space
from samea.problem.variables import Choice, Variable
from samea.storage.tables import column, heading, numbers
from samea.storage.tables.arrays import Arrays, array_headings, block
from samea.support.arrays import Array
from samea.support.spelling import unknown
from samea.support.text import fold
from samea.trials.table import DETAILS, ON_FRONT
from samea.trials.trial import Outcome, Report


def entries(
    table: pd.DataFrame, space: Space, question: Question, assume: Mapping[str, float]
) -> Iterator[tuple[str, Any, Report]]:
    """For each row: where it stands, its x and what that gave."""
    inputs = [_input(table, name, own, assume.get(name)) for name, own in zip(space.names, space.variables)]
    taken = {cells.name for cells in inputs}
    arrays = array_headings([title for title in table.columns if title not in taken])
    headings = _output_headings(table, arrays, question)
    outputs = {name: block(table, own, arrays[own]) for name, own in headings.items()}
    constraints = _constraints(table, arrays, list(headings.values()))
    bare = question.objective is None or (list(outputs) == [UNNAMED] and UNNAMED not in question.keys)
    for row, (line, x) in enumerate(zip(table.index, zip(*(cells.tolist() for cells in inputs)))):
        own = {name: rows[row] for name, rows in outputs.items()}
        outcome = Outcome(next(iter(own.values())) if bare else own, constraints[row])
        yield f"{table.index.name or 'row'} {line}", x, Report.of(outcome)


def _input(table: pd.DataFrame, name: str, variable: Variable, assumed: float | None) -> pd.Series:
    """The assumed value stands in for a column that is missing, or a cell that is empty."""
    title = f"x.{name}" if heading(f"x.{name}", table.columns) else name
    missing = assumed is not None and heading(title, table.columns) is None
    cells = pd.Series(np.nan, table.index) if missing else column(table, title)
    values = cells.tolist() if isinstance(variable, Choice) else numbers(cells).tolist()
    if assumed is not None:
        values = [variable.value(assumed) if _is_empty(value) else value for value in values]
    return pd.Series(values, dtype=object, name=cells.name)


def _is_empty(cell: Any) -> bool:
    return cell == "" if isinstance(cell, str) else isinstance(cell, float) and np.isnan(cell)


def _output_headings(table: pd.DataFrame, arrays: Arrays, question: Question) -> dict[str, str]:
    """The outputs that the question may use, each with its name among the arrays."""
    if question.objective is None:
        return {"value": _array_name("value", arrays, ["{}"])}
    named = {key: _array_name(key, arrays, ["y.{}", "{}", "info.{}"]) for key in question.keys if isinstance(key, str)}
    if not question.uses_all:
        return named
    others = [name for name in arrays if name not in named.values() and _may_be_output(name, table, arrays)]
    if UNNAMED in others and not named and () not in arrays[UNNAMED]:
        return {UNNAMED: UNNAMED}
    if not others and not named:
        raise ValueError("the table has no columns of outputs: name them y[0], y[1], ..., or as the function does")
    return {name.removeprefix("y."): name for name in others} | named


def _may_be_output(name: str, table: pd.DataFrame, arrays: Arrays) -> bool:
    if fold(name) in ("id", "value", "constraints", fold(ON_FRONT), *DETAILS) or name.startswith("info."):
        return False
    cells = table[next(iter(arrays[name].values()))].dropna()
    return any(not isinstance(cell, str) for cell in cells)


def _array_name(name: str, arrays: Arrays, patterns: list[str]) -> str:
    for pattern in patterns:
        if (found := heading(pattern.format(name), arrays)) is not None:
            return found
    raise unknown("column", name, arrays)


def _constraints(table: pd.DataFrame, arrays: Arrays, outputs: list[str]) -> Array:
    """An export that has a command's outputs as `info` has its limits of that day as constraints."""
    name = next((own for own in arrays if fold(own) == "constraints"), None)
    if name is None or () in arrays[name] or any(own.startswith("info.") for own in outputs):
        return np.empty((len(table), 0))
    return block(table, name, arrays[name])
