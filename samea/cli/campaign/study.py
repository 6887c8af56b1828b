"""A problem's journal, opened for a campaign, and the form that its results have."""

import hashlib
import inspect
import math
import threading
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import typer
from numpy.typing import NDArray

from samea.cli.problem import Problem
from samea.evaluation.command.readings import VALUE
from samea.optimizer import Optimizer
from samea.problem.least_squares import LeastSquares
from samea.problem.outputs import UNNAMED, Output, Outputs, Shape, by_name
from samea.problem.variables import Choice, Variable
from samea.support.arrays import Array
from samea.support.text import fold, parse_number
from samea.trials.trial import KNOWN, Trial

# Seconds of waiting for a journal, after which the user is told why nothing happens.
SILENCE = 10
# A setting so many times its largest bound has lost its decimal mark, as 172.534 does in a German spreadsheet.
IMPLAUSIBLE = 100
# Excel saves a CSV file's numbers as it shows them, which can be to six digits.
SAME = 1e-5


class Failed(Exception):
    """A failure that the user reports."""


class Study:
    """It holds the journal's lock until its `optimizer` is closed."""

    def __init__(self, problem: Problem, options: dict[str, Any], bounds: Any = None) -> None:
        self.problem = problem
        self.journal: Path = options["journal"]
        self.optimizer = _when_free(problem.bounds if bounds is None else bounds, options)
        self._objective = options["objective"]
        self.assumed: Mapping[str, Any] = options.get("assume") or {}

    @cached_property
    def shapes(self) -> dict[str, Shape]:
        """The problem file's outputs by name, shaped like the last result or the observations."""
        if self._objective is None:
            return {VALUE: ()}
        if self._latest is not None:
            seen = by_name(self._latest.outputs)
        else:
            seen = by_name(self._objective.observed) if isinstance(self._objective, LeastSquares) else {}
        names = self.problem.objective.outputs
        if not self.problem.objective.is_declared:
            names = list(dict.fromkeys([*names, *seen]))
        return {name: np.shape(seen.get(name, 0)) for name in names}

    @cached_property
    def needed(self) -> list[str]:
        """The outputs without which a trial cannot be judged."""
        return [name for name in self.shapes if name in self.problem.objective.used] or list(self.shapes)

    @property
    def constraint_count(self) -> int:
        """How many constraints the results bring with them, beside the problem file's limits."""
        return len(self._latest.report.constraints) if self._latest and self._latest.report else 0

    def check_results_are_named(self) -> None:
        if not self.shapes:
            raise ValueError('name the results in the problem file: under [objective], outputs = ["yield", "purity"]')

    def outputs(self, given: Mapping[str, Output]) -> Outputs:
        """As a function would return them, with NaN for those that are not given."""
        outputs = {name: given.get(name, np.full(shape, np.nan)) for name, shape in self.shapes.items()}
        if self._objective is None:
            return outputs[VALUE]
        is_named = self.problem.objective.is_declared or list(outputs) != [UNNAMED]
        return outputs if is_named else outputs[UNNAMED]

    def setting(self, name: str, cell: Any) -> Any:
        """The value of a variable that a user typed: text for a choice, and otherwise a number."""
        variable = self.problem.bounds[name]
        if isinstance(variable, Choice):
            return variable.value(variable.measured(_respelt(cell, variable)))
        if not abs(cell) <= IMPLAUSIBLE * max(abs(variable.low), abs(variable.high)):
            raise ValueError(f"{cell:g} is nowhere near {variable.low} to {variable.high}: check its decimal mark")
        return cell

    def completed(self, x: Mapping[str, Any]) -> dict[str, Any]:
        """The settings of a measurement that nobody asked for, all of which must be given or assumed."""
        given = {**self.assumed, **x}
        if missing := [name for name in self.problem.bounds if name not in given]:
            raise ValueError(
                f"a measurement that was not asked for needs all its settings, but {missing[0]} is missing"
            )
        return {name: given[name] for name in self.problem.bounds}

    def differences(self, x: Mapping[str, Any], trial: Trial) -> dict[str, Any]:
        """The settings of `x` that are not the trial's."""
        space = self.optimizer.ledger.space
        if trial.levels is None:  # Its option is no longer on offer.
            return {name: value for name, value in x.items() if value != trial.x[name]}
        same = self.is_same(np.array(space.measured(trial.x | dict(x))), np.array(trial.levels))
        return {name: x[name] for name, is_same in zip(space.names, same) if not is_same}

    def is_same(self, levels: Array, others: Array) -> NDArray[np.bool_]:
        """For each variable, whether the levels agree but for the digits that a spreadsheet drops."""
        return np.abs(levels - others) <= SAME * np.minimum(np.abs(others), self._ranges)

    @cached_property
    def _ranges(self) -> Array:
        return np.array([0 if isinstance(own, Choice) else own.high - own.low for own in self.problem.bounds.values()])

    @cached_property
    def _latest(self) -> Any:
        history: list[Trial] = self.optimizer.ledger.history
        return next((own for own in reversed(history) if own.origin != KNOWN and not own.failed), None)


def shown(trial: Trial, variables: dict[str, Variable]) -> dict[str, Any]:
    """A trial's settings as an operator reads them: 90 on a step of 5, not 90.0."""
    return {name: int(value) if _is_whole(variables[name], value) else value for name, value in trial.x.items()}


def fingerprint(journal: Path) -> str:
    """A word that tells this journal's sheets from another's. A journal only grows, so its first record stays."""
    with journal.open("rb") as file:
        file.readline()
        digest = hashlib.sha256(file.readline().strip()).digest()
    return "".join(chr(ord("a") + byte % 26) for byte in digest[:6])  # A spreadsheet would count digits up.


def _is_whole(variable: Variable, value: Any) -> bool:
    return not isinstance(variable, Choice) and variable.step is not None and float(value).is_integer()


def _respelt(text: str, choice: Choice) -> str:
    """A spreadsheet takes the option 007 for a number, and saves it as 7."""
    if any(fold(str(option)) == fold(text) for option in choice.options):
        return text
    number = parse_number(text.replace(",", "."))
    same = [option for option in choice.options if number is not None and parse_number(str(option)) == number]
    return str(same[0]) if len(same) == 1 else text


def _when_free(bounds: Any, options: dict[str, Any]) -> Optimizer:
    """With those of the options that do not concern the calling of a function."""
    own = {name: value for name, value in options.items() if name in inspect.signature(Optimizer).parameters}
    waiting = f"Waiting for {own['journal']}, which another process may be writing to."
    notice = threading.Timer(SILENCE, typer.echo, [waiting], {"err": True})
    notice.start()
    try:
        return Optimizer(bounds, **own, lock_timeout=math.inf)
    finally:
        notice.cancel()
