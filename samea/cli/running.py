"""The commands that add to a journal: run, ask and tell."""

import inspect
import json
import math
import threading
import traceback
from pathlib import Path
from typing import Any

import typer

from samea.cli.exits import Code, leave
from samea.cli.problem import Problem
from samea.cli.viewing import print_summary
from samea.errors import Interrupted, SameaError
from samea.evaluation.command.program import CommandFailed
from samea.optimizer import Optimizer
from samea.run.optimize import optimize
from samea.support.text import parse_number
from samea.trials.trial import Outcome, Trial

# Seconds of waiting for a journal, after which the user is told why nothing happens.
SILENCE = 10


class Failed(Exception):
    """A failure that the user reports."""


def run(file: Path, as_json: bool, **overrides: Any) -> None:
    problem = Problem(file)
    try:
        result = optimize(problem.function(), problem.bounds, **problem.options(**overrides))
    except Interrupted as interrupt:
        print_summary(interrupt.result, as_json)
        raise leave(128 + interrupt.signal, "interrupted. The same command goes on from here.") from None
    except Exception as error:
        if (so_far := getattr(error, "result", None)) is None:
            raise
        print_summary(so_far, as_json)
        if not isinstance(error, SameaError | CommandFailed):
            traceback.print_exception(error)
        raise leave(Code.STOPPED, error) from None
    print_summary(result, as_json)
    raise leave(0 if result.success else Code.NO_ANSWER)


def ask(file: Path, count: int, as_table: bool, **overrides: Any) -> None:
    """Print so many new trials; for a count of 0, the open ones."""
    problem = Problem(file)
    with _optimizer(problem, problem.options(**overrides)) as optimizer:
        trials = optimizer.ask(count) if count else optimizer.pending
    if not trials:
        cause = "the space is exhausted" if optimizer.exhausted else "max_evals is reached"
        raise leave(Code.NOTHING_TO_ASK, f"no new trial: {cause}" if count else "no trial is open")
    lines = (json.dumps({"id": trial.id, "x": trial.x}) + "\n" for trial in trials)
    typer.echo(_table(trials) if as_table else "".join(lines), nl=False)


def tell(file: Path, trial: int, told: Outcome | Failed, seconds: float | None, journal: Path | None) -> None:
    problem = Problem(file)
    options = problem.options(journal=journal)
    options.update(known=None, x0=None, seed=None)  # These are for the search, which a tell does not touch.
    if not options["journal"].exists():
        raise ValueError(f"trial {trial} was never asked for: there is no journal {options['journal']}")
    with _optimizer(problem, options) as optimizer:
        recorded = optimizer.tell(trial, told, seconds=seconds)
    typer.echo(f"Trial {recorded.id}: {recorded.error or recorded.value}")


def outcome(value: str | None, constraints: list[str], failed: str | None) -> Outcome | Failed:
    if (value is None) == (failed is None):
        raise ValueError("give either a value, or --failed with the cause")
    return Failed(failed) if value is None else Outcome(_number(value), list(map(_number, constraints)))


def _number(text: str) -> float:
    if (number := parse_number(text)) is None:
        raise ValueError(f"{text!r} is not a number: write it with a decimal point and no unit, as in 1234.5")
    return number


def _optimizer(problem: Problem, options: dict[str, Any]) -> Optimizer:
    """With those of the options that do not concern the calling of a function, once the journal is free."""
    own = {name: value for name, value in options.items() if name in inspect.signature(Optimizer).parameters}
    waiting = f"Waiting for {own['journal']}, which another process may be writing to."
    notice = threading.Timer(SILENCE, typer.echo, [waiting], {"err": True})
    notice.start()
    try:
        return Optimizer(problem.bounds, **own, lock_timeout=math.inf)
    finally:
        notice.cancel()


def _table(trials: list[Trial]) -> str:
    import pandas as pd

    from samea.storage.tables import to_csv

    points = pd.DataFrame([trial.x for trial in trials]).rename(columns={"id": "x.id"})
    points.insert(0, "id", [trial.id for trial in trials])
    return to_csv(points)
