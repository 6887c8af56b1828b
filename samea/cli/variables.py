"""The [variables] table of a problem file."""

from collections.abc import Collection
from typing import Any

from samea.problem.variables import Choice, Integer, Real, Variable
from samea.support.sections import Section
from samea.support.spelling import unknown


class Range(Section):
    low: int | float
    high: int | float
    log: bool = False
    integer: bool = False
    step: int | float | None = None


class Options(Section):
    choices: list[str | int | float | bool]


def read_bounds(table: Any, run_options: Collection[str]) -> dict[str, Variable]:
    """`run_options` are the keys that may have slipped below the table's heading."""
    if not isinstance(table, dict) or not table:
        raise ValueError("a [variables] table must give at least one variable, such as span = [8, 14]")
    return {name: _variable(name, entry, name in run_options) for name, entry in table.items()}


def _variable(name: str, entry: Any, may_be_option: bool) -> Variable:
    where = f"variable {name}"
    if isinstance(entry, list) and len(entry) == 2 and not any(isinstance(end, str) for end in entry):
        entry = {"low": entry[0], "high": entry[1]}
    if not isinstance(entry, dict):
        hint = " If it is an option of the run, move it above the first [table]." if may_be_option else ""
        raise ValueError(f"{where}: write [low, high] in numbers, or {{ choices = [...] }}, not {entry!r}.{hint}")
    keys = [*Range.model_fields, *Options.model_fields]
    if odd := [key for key in entry if key not in keys]:
        raise unknown(f"key of {where}", odd[0], keys)
    section = Options.of(entry, where) if "choices" in entry else Range.of(entry, where)
    try:
        return Choice(section.choices) if isinstance(section, Options) else _number(section)
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None


def _number(span: Range) -> Real:
    if span.integer and span.step is not None:
        raise ValueError("give integer or step, not both")
    if span.integer:
        return Integer(span.low, span.high, span.log)  # type: ignore[arg-type]
    return Real(span.low, span.high, span.log, span.step)
