"""Evaluations that the user already has: `(X, y)`, a table, a journal or another run's result."""

import logging
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from numbers import Real as Number
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from samea.errors import BadReturn
from samea.problem.space import Design, Space
from samea.problem.variables import Choice, Variable
from samea.result import Result
from samea.support import options
from samea.trials.ledger import Ledger
from samea.trials.places import REACH, breach
from samea.trials.trial import Report

logger = logging.getLogger("samea")

Entry = tuple[str, Any, Report]  # Where it stands, its x and what that gave.


class Row(NamedTuple):
    """A `borrowed` one is from another run, whose function may have been another."""

    where: str
    levels: Design
    report: Report
    borrowed: bool


class Known(NamedTuple):
    """`noisy` if the rows are from a noisy run."""

    rows: list[Row]
    noisy: bool = False


class _NoOption(ValueError):
    """A value that is no option of its choice."""


def read(known: Any, ledger: Ledger, assume: Mapping[str, float]) -> Known:
    """The rows that bear on the ledger's problem. Those far from it are left out, with a warning."""
    try:
        source = _opened(known, ledger)
        rows = _rows(source, ledger, assume)
    except (ValueError, TypeError, OSError) as error:
        raise ValueError(f"known: {error}") from None
    if len(counts := {len(row.report.constraints) for row in rows if row.report.error is None}) > 1:
        raise ValueError(f"known: the points have different numbers of constraints: {sorted(counts)}")
    return Known(rows, isinstance(source, Result) and source.noisy)


def _rows(source: Any, ledger: Ledger, assume: Mapping[str, float]) -> list[Row]:
    rows = []
    left_out = []
    borrowed = isinstance(source, Result)
    for where, x, report in _entries(source, ledger, assume):
        try:
            levels = _levels(x, ledger.space, assume, where)
        except _NoOption as error:
            if not borrowed:  # In a table it is more likely a slip than an option that has been dropped.
                raise
            left_out.append(str(error))
            continue
        if fault := _too_far(levels, ledger):
            left_out.append(f"{where}: {fault}")
        else:
            rows.append(Row(where, levels, report, borrowed))
    if left_out:
        logger.warning("known: %d points are far from the problem and left out, first %s", len(left_out), left_out[0])
    return rows


def _too_far(levels: Design, ledger: Ledger) -> str | None:
    space = ledger.space
    constraints = ledger.constraints
    if not space.reaches(levels, REACH):
        return space.fault(levels)
    if constraints and breach(constraints, levels) == "far":
        return f"x = {space.x(levels)} breaks the constraints"
    return None


def _levels(x: Any, space: Space, assume: Mapping[str, float], where: str) -> Design:
    try:
        values = space.values(space.completed([x] if isinstance(x, Number) else x, assume))
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None
    return tuple(
        _level(own, value, f"{where}: variable {name}")
        for name, own, value in zip(space.names, space.variables, values)
    )


def _level(variable: Variable, value: Any, where: str) -> float:
    try:
        return variable.measured(value)
    except ValueError as error:
        raise (_NoOption if isinstance(variable, Choice) else ValueError)(f"{where}: {error}") from None


def _opened(known: Any, ledger: Ledger) -> Any:
    """A file as a result or a table, and anything else as it is."""
    if not isinstance(known, str | os.PathLike):
        return known
    path = options.path("a file", known)
    if _is_journal(path):
        from samea.storage.journal.reader import load

        return load(path)
    from samea.storage.tables import read_table

    space = ledger.space
    outputs = [key for key in ledger.goal.question.keys if isinstance(key, str)]
    choices = [name for name, variable in zip(space.names, space.variables) if isinstance(variable, Choice)]
    return read_table(
        path, text=[*choices, *(f"x.{name}" for name in choices)], expected=[*space.names, "value", *outputs]
    )


def _is_journal(path: Path) -> bool:
    if path.suffix == ".jsonl":
        return True
    with path.open("rb") as file:
        return b'{"journal":"samea"' in file.read(32)


def _entries(source: Any, ledger: Ledger, assume: Mapping[str, float]) -> Iterator[Entry]:
    if isinstance(source, Result):
        return _from_result(source)
    if hasattr(source, "columns"):
        from samea.storage.known_table import entries

        return entries(source, ledger.space, ledger.goal.question, assume)
    if isinstance(source, tuple | list) and len(source) == 2 and all(map(np.iterable, source)):
        return _from_pair(source[0], source[1], ledger.space)
    raise ValueError(f"expected (X, y), a table, a file or a result, not {type(source).__name__}")


def _from_result(result: Result) -> Iterator[Entry]:
    """An open trial has a report if its result did not fit that run's question."""
    for trial in [*result.history, *result.pending]:
        if trial.report:
            yield f"trial {trial.id}", trial.x, replace(trial.report, seconds=None, recorded=None)


def _from_pair(points: Any, outcomes: Any, space: Space) -> Iterator[Entry]:
    if hasattr(points, "columns"):
        points = points.to_dict("records") if space.named else points.to_numpy()
    if hasattr(outcomes, "columns"):
        outcomes = [row for _, row in outcomes.iterrows()]
    elif isinstance(outcomes, Mapping):
        outcomes = [dict(zip(outcomes, row)) for row in zip(*outcomes.values(), strict=True)]
    if isinstance(points, Mapping) or len(points) != len(outcomes):
        raise ValueError(f"X must have one row for each of the {len(outcomes)} values of y, but has {len(points)}")
    for row, (x, outcome) in enumerate(zip(points, outcomes)):
        try:
            yield f"row {row}", x, Report.of(outcome)
        except BadReturn as error:
            raise ValueError(f"row {row}: {error}") from None
