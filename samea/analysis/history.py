"""Views of a result's history."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from samea.result import Result
from samea.trials.pareto import Front
from samea.trials.trial import Trial

# Values this large stand for a failure. Their squares overflow, and so do Matplotlib's ticks.
PENALTY = 1e100


def named(result: Result, trial: Trial) -> dict[str, Any]:
    x = trial.x
    return x if isinstance(x, dict) else dict(zip(result.variables, x.tolist()))


def costs(result: Result) -> list[int]:
    """For each trial, the evaluations paid for up to it. Known ones are free."""
    return list(itertools.accumulate(int(trial.charged) for trial in result.history))


def inside(result: Result) -> list[Trial]:
    """The trials that today's bounds allow."""
    return [trial for trial in result.history if trial.eligible]


def gains(result: Result) -> Iterator[tuple[int, Trial]]:
    """Each trial that was the best feasible one in its time, or that improved the front, with its cost."""
    record = math.inf
    front = Front(len(result.goal.signs))
    for cost, trial in zip(costs(result), result.history):
        if trial.feasible and trial.eligible and (front.add(trial) if trial.losses else trial.loss < record):
            record = trial.loss
            yield cost, trial


def check_one_objective(result: Result, what: str) -> None:
    if result.goal.several:
        raise ValueError(
            f"{what} takes one objective, and this run has several: {result.goal.question.name}. Judge its trials by "
            "one, with limits on the others: change the problem file's value, or call "
            "samea.load(journal, objective=..., subject_to=...) or Optimizer(..., known=result).result()"
        )
