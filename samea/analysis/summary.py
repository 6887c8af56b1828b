"""What a run found, and what to do next."""

import itertools
import math
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np

from samea.problem.outputs import Outputs, by_name
from samea.problem.variables import Choice, Variable
from samea.result import Result
from samea.support.labels import label
from samea.trials.trial import Trial

# A variable within this share of its range from a bound sits at it: a search creeps up on a bound.
NEAR_BOUND = 1e-3
# A run is still improving if this last share of it gained more than SMALL_GAIN, of the value or of the whole descent.
RECENT, SMALL_GAIN = 0.25, 1e-3
# With fewer evaluations a variable than this, a pause in the gains says nothing.
ENOUGH_TO_JUDGE = 10


@dataclass(frozen=True, repr=False)
class Summary:
    """`improving` is None for a short or noisy run. `gains` counts the new bests by who proposed them."""

    message: str
    success: bool
    maximize: bool
    seed: int
    value: float | None
    stderr: float | None
    maxcv: float | None
    trial: int | None
    x: dict[str, Any]
    objective: str
    outputs: Any
    info: Any
    evaluations: int
    failed: int
    infeasible: int
    known: int
    pending: list[int]
    last_error: str | None
    at_bounds: dict[str, str]
    improving: bool | None
    recent_evaluations: int
    recent_gain: float | None
    gains: dict[str, int]
    function_seconds: float | None
    own_seconds: float | None

    def facts(self) -> list[tuple[str, str]]:
        """The figures, each with its label."""
        facts = {
            f"Best {self.objective}": self._best(),
            "Evaluations": self._counts(),
            "Open trials": ", ".join(map(str, self.pending)),
            "Gains from": ", ".join(f"{origin} ({count})" for origin, count in self.gains.items()),
            "Time": self._time(),
            "Outputs": "\n".join([*_outputs(self.outputs), *_details(self.info, self.outputs)]),
            "Last failure": self.last_error,
        }
        return [(title, fact) for title, fact in facts.items() if fact]

    def advice(self) -> Iterator[str]:
        yield self.message
        if self.at_bounds:
            places = ", ".join(f"{name} ({side})" for name, side in self.at_bounds.items())
            yield f"At a bound: {places}. If the design allows it, widen the bounds and run again."
        recent = f"the last {self.recent_evaluations} evaluations"
        if self.improving:
            change = "found the first feasible point" if self.recent_gain is None else f"gained {self.recent_gain:.3g}"
            yield f"Still improving: {recent} {change}. More evaluations are likely to help."
        elif self.improving is not None:
            gain = f"only {self.recent_gain:.3g}" if self.recent_gain else "nothing"
            yield f"Not improving: {recent} gained {gain}. The search may have settled."
        elif self.stderr is not None:
            yield "Under noise a gain may be luck. More evaluations make the estimate surer."
        elif self.success:
            yield "The run is too short to tell whether it has settled."

    def __repr__(self) -> str:
        rows = self.facts()
        rows[1:1] = [(f"  {name}", shown(value)) for name, value in self.x.items()]
        width = max(len(title) for title, _ in rows) + 2
        table = [title.ljust(width) + fact.replace("\n", "\n" + " " * width) for title, fact in rows]
        return "\n".join([*table, "", *self.advice()])

    def _best(self) -> str:
        if self.value is None:
            return "none"
        error = "" if self.stderr is None else f" +/- {self.stderr:.2g}"
        broken = f", INFEASIBLE by {self.maxcv:.3g}" if self.maxcv else ""
        return f"{shown(self.value)}{error} (trial {self.trial}{broken})"

    def _counts(self) -> str:
        known = f" and {self.known} known" if self.known else ""
        return f"{self.evaluations}{known} ({self.failed} failed, {self.infeasible} infeasible), seed {self.seed}"

    def _time(self) -> str:
        parts = {"in the function": self.function_seconds, "in samea": self.own_seconds}
        return ", ".join(f"{_duration(seconds)} {where}" for where, seconds in parts.items() if seconds is not None)


def summarize(result: Result) -> Summary:
    """The best point, the variables at a bound, whether the run was still improving, and where the time went."""
    history, best = result.history, result.best
    x = {} if best is None else named(result, best)
    timed = [trial.seconds for trial in history if trial.seconds is not None]
    errors = [trial.error for trial in history if trial.failed]
    return Summary(
        **{key: result[key] for key in ("message", "success", "maximize", "seed", "stderr", "maxcv")},
        value=result.fun,
        trial=best and best.id,
        x=x,
        objective=result.goal.question.name,
        outputs=None if result.goal.question.objective is None else result.outputs,
        info=best and best.info,
        evaluations=result.nfev,
        failed=len(errors),
        infeasible=sum(not trial.failed and not trial.feasible for trial in history),
        known=len(history) - result.nfev,
        pending=[trial.id for trial in result.pending],
        last_error=errors[-1] if errors else None,
        at_bounds={name: side for name, value in x.items() if (side := _side(result.variables[name], value))},
        **_trend(result),
        gains=dict(Counter(trial.origin for _, trial in gains(result) if trial.charged).most_common()),
        function_seconds=sum(timed) if timed else None,
        own_seconds=result.own_seconds,
    )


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
    """Each trial that was the best feasible one in its time, with its cost."""
    record = math.inf
    for cost, trial in zip(costs(result), result.history):
        if trial.feasible and trial.eligible and trial.loss < record:
            record = trial.loss
            yield cost, trial


def shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.8g}"
    return str(value if isinstance(value, str | int) else label(value))


def _trend(result: Result) -> dict[str, Any]:
    total = result.nfev
    recent = math.ceil(RECENT * total)
    records = list(gains(result))
    earlier = [trial.loss for count, trial in records if count <= total - recent]
    gain = earlier[-1] - records[-1][1].loss if earlier else None
    # The value alone is no measure if it has a large offset, nor the descent alone if the value nears zero.
    improving = bool(records) and (gain is None or gain > SMALL_GAIN * min(abs(earlier[-1]), _descent(result)))
    free = sum(variable.size > 1 for variable in result.variables.values())
    judged = result.stderr is None and total > 1 and (improving or (bool(records) and total >= ENOUGH_TO_JUDGE * free))
    return {"improving": improving if judged else None, "recent_evaluations": recent, "recent_gain": gain}


def _descent(result: Result) -> float:
    """From a typical early value to the best."""
    losses = [trial.loss for trial in inside(result) if trial.feasible]
    return statistics.median(losses[:ENOUGH_TO_JUDGE]) - min(losses)


def _side(variable: Variable, value: Any) -> str | None:
    """The bound at which a variable sits, unless it has no other place to be."""
    if isinstance(variable, Choice) or variable.size <= 2:
        return None
    (gene,) = variable.encode(value)
    if gene <= NEAR_BOUND or value == variable.decode([0]):
        return "lower"
    return "upper" if gene >= 1 - NEAR_BOUND or value == variable.decode([1]) else None


def _outputs(outputs: Outputs | None) -> Iterator[str]:
    for name, output in by_name({} if outputs is None else outputs).items():
        if np.ndim(output) == 0:
            yield f"{name} = {shown(output)}"
        else:
            finite = np.extract(np.isfinite(output), output)
            span = f" from {finite.min():.8g} to {finite.max():.8g}" if len(finite) else ", none finite"
            yield f"{name} = {np.size(output)} numbers{span}"


def _details(info: Any, outputs: Outputs | None) -> Iterator[str]:
    """The plain entries of `info`, but for those that repeat an output."""
    named = outputs if isinstance(outputs, dict) else {}
    for key, item in info.items() if isinstance(info, Mapping) else ():
        if isinstance(item, str | int | float) and key not in named:
            yield f"{key} = {shown(item)}"


def _duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds))) if 100 <= seconds < 1e12 else f"{seconds:.3g} s"
