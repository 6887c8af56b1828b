"""Evaluations that the user already has: `(X, y)`, a table, a journal or another run's result."""

import logging
import os
import re
from collections.abc import Iterator, Mapping
from numbers import Real as Number
from pathlib import Path
from typing import Any

import numpy as np

from samea.errors import BadReturn
from samea.problem.constraints import Constraints
from samea.problem.space import Design, Space
from samea.problem.variables import Choice, Variable
from samea.result import Result
from samea.support import options
from samea.support.labels import label
from samea.support.text import fold
from samea.trials.trial import Outcome, Report

logger = logging.getLogger("samea")

Row = tuple[str, Any, Report]  # Where it stands, its x and what that gave.


class _Outside(ValueError):
    """A well-formed value that the variable does not take today."""


def read(known: Any, space: Space) -> list[tuple[Design, Report]]:
    """The known evaluations that lie in the space. Those outside are left out, with a warning."""
    try:
        inside, outside = _sorted_out(list(_rows(known, space)), space)
    except (ValueError, TypeError, OSError) as error:
        raise ValueError(f"known: {error}") from None
    if outside:
        logger.warning("known: %d points are outside the bounds and left out, the first %s", len(outside), outside[0])
    if len(counts := {len(report.constraints) for _, report in inside if report.error is None}) > 1:
        raise ValueError(f"known: the points have different numbers of constraints: {sorted(counts)}")
    return inside


def allowed(known: list[tuple[Design, Report]], constraints: Constraints) -> list[tuple[Design, Report]]:
    """The known evaluations that meet the cheap constraints. The others are left out, with a warning."""
    if broken := [design for design, _ in known if not constraints.hold(design)]:
        logger.warning(
            "known: %d points break the constraints and are left out: %s", len(broken), constraints.fault(broken[0])
        )
    return [(design, report) for design, report in known if constraints.hold(design)]


def _sorted_out(rows: list[Row], space: Space) -> tuple[list[tuple[Design, Report]], list[str]]:
    inside, outside = [], []
    for where, x, report in rows:
        try:
            values = space.values([x] if isinstance(x, Number) else x)
            inside.append((tuple(map(_level, space.names, space.variables, values)), report))
        except _Outside as error:
            outside.append(f"at {where}: {error}")
        except ValueError as error:
            raise ValueError(f"{where}: {error}") from None
    return inside, outside


def _level(name: str, variable: Variable, value: Any) -> float:
    try:
        return variable.level(value)
    except ValueError as error:
        if not isinstance(variable, Choice):
            fault = _Outside if isinstance(value, Number) and value == value else ValueError
            raise fault(f"variable {name}: {error}") from None
        matches = [level for level, option in enumerate(variable.options) if _spells(value, option)]
        if len(matches) != 1:
            raise _Outside(f"variable {name}: {error}") from None
        return matches[0]


def _spells(text: Any, option: Any) -> bool:
    """Whether this is how a journal or a table gives an option."""
    if not isinstance(text, str):
        return False
    if isinstance(option, Number) and re.fullmatch(r"[+-]?\d*[.,]?\d+([eE][+-]?\d+)?", text):
        return float(text.replace(",", ".")) == option
    return fold(text) in (fold(str(label(option))), "" if option is None else fold(str(option)))


def _rows(known: Any, space: Space) -> Iterator[Row]:
    if isinstance(known, Result):
        return _from_result(known)
    if isinstance(known, str | os.PathLike):
        return _from_file(options.path("a file", known), space)
    if hasattr(known, "columns"):
        return _from_table(known, space)
    if isinstance(known, tuple | list) and len(known) == 2 and all(map(np.iterable, known)):
        return _from_pair(known[0], known[1], space)
    raise ValueError(f"expected (X, y), a table, a file or a result, not {type(known).__name__}")


def _from_result(result: Result) -> Iterator[Row]:
    for trial in result.history:
        yield f"trial {trial.id}", trial.x, Report(trial.value, trial.constraints, trial.info, trial.error)


def _from_pair(points: Any, outcomes: Any, space: Space) -> Iterator[Row]:
    if hasattr(points, "columns"):
        points = points.to_dict("records") if space.named else points.to_numpy()
    if isinstance(points, Mapping) or len(points) != len(outcomes):
        raise ValueError(f"X must have one row for each of the {len(outcomes)} values of y, but has {len(points)}")
    for row, (x, outcome) in enumerate(zip(points, outcomes)):
        try:
            yield f"row {row}", x, Report.of(outcome)
        except BadReturn as error:
            raise ValueError(f"row {row}: {error}") from None


def _from_file(path: Path, space: Space) -> Iterator[Row]:
    from samea.storage.journal.reader import load
    from samea.storage.tables import read_table

    if path.suffix == ".jsonl":
        return _from_result(load(path))
    choices = [name for name, variable in zip(space.names, space.variables) if isinstance(variable, Choice)]
    return _from_table(read_table(path, text=[*choices, *(f"x.{name}" for name in choices)]), space)


def _from_table(table: Any, space: Space) -> Iterator[Row]:
    """The columns are those of `Result.to_frame`: one a variable, `value`, and any `constraints[i]`."""
    from samea.storage.tables import column, numbers

    headings = {fold(str(heading)) for heading in table.columns}
    inputs = [column(table, f"x.{name}" if fold(f"x.{name}") in headings else name) for name in space.names]
    columns = [cells if isinstance(v, Choice) else numbers(cells).tolist() for cells, v in zip(inputs, space.variables)]
    count = sum(heading.startswith("constraints[") for heading in headings)
    outputs = [numbers(column(table, name)) for name in ["value", *(f"constraints[{i}]" for i in range(count))]]
    for line, x, (value, *constraints) in zip(table.index, zip(*columns), zip(*outputs)):
        yield f"{table.index.name or 'row'} {line}", x, Report.of(Outcome(value, constraints))
