"""What a run found, and what to do next."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np

from samea.analysis import html
from samea.analysis.digits import shown
from samea.analysis.history import gains, named
from samea.analysis.models.sample import Sample
from samea.analysis.section import Section
from samea.analysis.tradeoff import front_section
from samea.analysis.trend import trend
from samea.problem.outputs import Outputs, by_name
from samea.problem.variables import Choice, Variable
from samea.result import Result
from samea.trials.trial import ADDED, KNOWN

# A variable within this share of its range from a bound sits at it: a search creeps up on a bound.
NEAR_BOUND = 1e-3
LISTED_LIMITS = 5
# A notebook shows so many variables, to so many digits.
NOTEBOOK_VARIABLES = 12
NOTEBOOK_DIGITS = 6
LISTED_MEMBERS = 9


@dataclass(frozen=True, repr=False)
class Summary:
    """`improving` is None for a short or noisy run. `gains` counts the new bests by who proposed them."""

    message: str
    success: bool
    maximize: Any
    seed: int
    value: Any
    stderr: Any
    maxcv: float | None
    trial: int | None
    x: dict[str, Any]
    objective: str
    outputs: Any
    info: Any
    limits: list[str]
    evaluations: int
    failed: int
    infeasible: int
    known: int
    added: int
    pending: list[int]
    last_error: str | None
    at_bounds: dict[str, str]
    improving: bool | None
    converged: bool
    recent_evaluations: int
    recent_gain: float | None
    gains: dict[str, int]
    function_seconds: float | None
    own_seconds: float | None

    def facts(self, value: str | None = None) -> list[tuple[str, str]]:
        """The figures, each with its label. `value` is the text for the best value, if not its first eight digits."""
        facts = {
            self._title(): self._best(value),
            "Limits": "\n".join(self.limits),
            "Evaluations": self._counts(),
            "Open trials": ", ".join(map(str, self.pending)),
            "Gains from": ", ".join(f"{origin} ({count})" for origin, count in self.gains.items()),
            "Time": self._time(),
            "Outputs": "\n".join(_outputs(self.outputs)),
            "Info": "\n".join(_details(self.info, self.outputs)),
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
            change = "found the first feasible point" if self.recent_gain is None else f"gained {self._gain()}"
            yield f"Still improving: {recent} {change}. More evaluations are likely to help."
        elif self.converged:
            yield "Converged: the last steps changed next to nothing. More evaluations could only find another basin."
        elif self.improving is not None:
            gain = f"only {self._gain()}" if self.recent_gain else "nothing"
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

    def _repr_html_(self) -> str:
        rows = [(name, shown(value, NOTEBOOK_DIGITS)) for name, value in self.x.items()]
        if len(rows) > NOTEBOOK_VARIABLES:
            rows[NOTEBOOK_VARIABLES:] = [("...", f"{len(rows) - NOTEBOOK_VARIABLES} more variables")]
        rows = [(self._title(), self._best()), *rows, ("Evaluations", self._counts())]
        return html.section(Section("", rows=rows, notes=[" ".join(self.advice())]))

    def _title(self) -> str:
        return f"Best {self.objective}"

    def _gain(self) -> str:
        return f"{self.recent_gain:.3g}"

    def _best(self, value: str | None = None) -> str:
        if self.value is None:
            return "none"
        broken = f", INFEASIBLE by {self.maxcv:.3g}" if self.maxcv else ""
        return f"{self._value(value)} (trial {self.trial}{broken})"

    def _value(self, text: str | None) -> str:
        return _with_error(text or shown(self.value), self.stderr)

    def _counts(self) -> str:
        free = {"known": self.known, "added": self.added}
        known = "".join(f" and {count} {kind}" for kind, count in free.items() if count)
        return f"{self.evaluations}{known} ({self.failed} failed, {self.infeasible} infeasible), seed {self.seed}"

    def _time(self) -> str:
        parts = {"in the function": self.function_seconds, "in samea": self.own_seconds}
        return ", ".join(f"{_duration(seconds)} {where}" for where, seconds in parts.items() if seconds is not None)


@dataclass(frozen=True, repr=False)
class FrontSummary(Summary):
    """Of several objectives. `front` has each member's `trial`, `value` and `x`; the rest is of the balanced pick."""

    objectives: list[str]
    front: list[dict[str, Any]]

    def table(self, count: int = LISTED_MEMBERS, variables: bool = False) -> Section:
        return front_section(self.front, self.trial, self.objectives, count, variables)

    def __repr__(self) -> str:
        return (f"{self.table().text()}\n\n" if self.front else "") + super().__repr__()

    def _repr_html_(self) -> str:
        return html.section(self.table()) + super()._repr_html_()

    def _title(self) -> str:
        return "Least violating" if self.maxcv else "Balanced pick"

    def _gain(self) -> str:
        return f"{100 * (self.recent_gain or 0):.2g}% of the hypervolume"

    def _value(self, text: str | None) -> str:
        entries = zip(self.objectives, self.value, self.stderr or itertools.repeat(None))
        return ", ".join(_with_error(f"{name} = {shown(value)}", error) for name, value, error in entries)


def _with_error(value: str, stderr: float | None) -> str:
    return value if stderr is None else f"{value} +/- {stderr:.2g}"


def summarize(result: Result) -> Summary:
    """The best point, the variables at a bound, whether the run was still improving, and where the time went."""
    history = result.history
    best = result.best
    x = {} if best is None else named(result, best)
    timed = [trial.seconds for trial in history if trial.seconds is not None]
    errors = [trial.error for trial in history if trial.failed]
    fields: dict[str, Any] = dict(
        **{key: result[key] for key in ("message", "success", "maximize", "seed", "stderr", "maxcv")},
        value=result.fun,
        trial=best and best.id,
        x=x,
        objective=result.goal.question.name,
        outputs=None if result.goal.question.objective is None else result.outputs,
        info=best and best.info,
        limits=_limits(result),
        evaluations=result.nfev,
        failed=len(errors),
        infeasible=sum(not trial.failed and not trial.feasible for trial in history),
        known=sum(trial.origin == KNOWN for trial in history),
        added=sum(trial.origin == ADDED for trial in history),
        pending=[trial.id for trial in result.pending],
        last_error=errors[-1] if errors else None,
        at_bounds={name: side for name, value in x.items() if (side := _side(result.variables[name], value))},
        **trend(result)._asdict(),
        gains=dict(Counter(trial.origin for _, trial in gains(result) if trial.charged).most_common()),
        function_seconds=sum(timed) if timed else None,
        own_seconds=result.own_seconds,
    )
    if not result.goal.several:
        return Summary(**fields)
    front = [{"trial": trial.id, "value": trial.value, "x": named(result, trial)} for trial in result.front]
    return FrontSummary(**fields, objectives=result.goal.question.names, front=front)


def _side(variable: Variable, value: Any) -> str | None:
    """The bound at which a variable sits, unless it has no other place to be."""
    if isinstance(variable, Choice) or variable.size <= 2:
        return None
    (gene,) = variable.encode(value)
    if gene <= NEAR_BOUND or value == variable.decode([0]):
        return "lower"
    return "upper" if gene >= 1 - NEAR_BOUND or value == variable.decode([1]) else None


def _limits(result: Result) -> list[str]:
    """The simulated constraints that the answer breaks, or that hold it."""
    if result.best is None or not result.best.constraints:
        return []
    pairs = itertools.compress(zip(result.goal.limits, result.best.constraints), Sample(result).active)
    lines = [
        limit.breach(excess) if excess > 0 else f"{limit.name} is at its limit of {limit.limit:.8g}"
        for limit, excess in sorted(pairs, key=lambda pair: pair[1] <= 0)
    ]
    if len(lines) > LISTED_LIMITS:
        lines[LISTED_LIMITS:] = [f"and {len(lines) - LISTED_LIMITS} more"]
    return lines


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
