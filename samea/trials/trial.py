"""One evaluation: what was asked, and what came back."""

import copy
import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from samea.errors import BadReturn
from samea.problem.form import Value, Verdict
from samea.problem.outputs import Outputs, as_floats, as_outputs, by_name
from samea.support.arrays import Array

# The origins of trials that no search proposed. Known and added ones are free of charge; a check repeats a point.
X0 = "x0"
KNOWN = "known"
ADDED = "added"
CHECK = "check"

_UNSET: Any = object()


@dataclass(frozen=True, init=False)
class Outcome:
    """A value or outputs, with simulated constraints, which hold when `<= 0`, and anything else worth keeping.

    `value` is another name for `outputs`.
    """

    outputs: Any
    constraints: Sequence[float] | Array = ()
    info: Any = None

    def __init__(
        self, outputs: Any = _UNSET, constraints: Sequence[float] | Array = (), info: Any = None, *, value: Any = _UNSET
    ) -> None:
        if outputs is _UNSET and value is _UNSET:
            raise TypeError("an Outcome needs a value or outputs")
        object.__setattr__(self, "outputs", outputs if value is _UNSET else value)
        object.__setattr__(self, "constraints", constraints)
        object.__setattr__(self, "info", info)

    @property
    def value(self) -> Any:
        return self.outputs


@dataclass(frozen=True, eq=False, slots=True)
class Report:
    """What a call gave, before any question is put to it: outputs and finite constraints, or else the error."""

    outputs: Outputs | None = None
    constraints: tuple[float, ...] = ()
    info: Any = None
    error: str | None = None
    seconds: float | None = None
    exception: Exception | None = None
    recorded: Value | None = None
    """From a journal: the value that the run's formula gave."""

    @classmethod
    def of(cls, returned: Any, seconds: float | None = None) -> "Report":
        """Read what a function returned, or the exception that it raised."""
        if isinstance(returned, Exception):
            return cls(error=f"{type(returned).__name__}: {returned}", seconds=seconds, exception=returned)
        if isinstance(returned, float) and math.isfinite(returned):
            return cls(float(returned), seconds=seconds)
        outcome = returned if isinstance(returned, Outcome) else Outcome(returned)
        outputs = as_outputs(outcome.outputs)
        constraints = _constraints(outcome.constraints)
        if not any(np.isfinite(output).any() for output in by_name(outputs).values()):
            return cls(info=outcome.info, error=_nothing_finite(outcome.outputs, outputs), seconds=seconds)
        if not all(map(math.isfinite, constraints)):
            return cls(info=outcome.info, error=f"the constraints are {list(constraints)}", seconds=seconds)
        return cls(outputs, constraints, outcome.info, seconds=seconds)

    @property
    def measured(self) -> Hashable:
        """Equal for two reports of the same numbers, and for two failures."""
        if self.outputs is None:
            return None
        entries = {name: np.where(np.isnan(own), np.nan, own + 0.0) for name, own in by_name(self.outputs).items()}
        return frozenset((name, own.tobytes()) for name, own in entries.items()), self.constraints


@dataclass(eq=False, slots=True)
class Trial:
    """One point of a run. `origin` is the part of the search that proposed it, `predicted` what its model expected."""

    id: int
    _x: Any
    origin: str
    predicted: float | None = None
    value: Any = None
    """A float; under several objectives, a tuple with one for each. None until the trial has succeeded."""
    constraints: tuple[float, ...] = ()
    error: str | None = None
    info: Any = None
    seconds: float | None = None
    report: Report | None = None
    levels: tuple[float, ...] | None = None
    """One for each variable, even if outside its bounds. None if an option is no longer on offer."""
    asked: tuple[float, ...] | None = None
    """The levels that were asked for, if others were reached."""
    design: tuple[float, ...] | None = None
    """The levels, if they are a valid design."""
    point: Array = field(default_factory=lambda: np.empty(0))
    """The place in the unit cube, or near it."""
    loss: float = math.inf
    """The value to minimise, infinite after a failure. Of several objectives, it is the first."""
    losses: tuple[float, ...] = ()
    """Under several objectives, the values to minimise."""
    informs: bool = False
    """Whether the models learn from it."""
    eligible: bool = False
    """Whether it can be the answer."""
    borrowed: bool = False
    """Whether it is known from another run."""

    @property
    def x(self) -> Any:
        """A fresh copy, which the caller may change or keep."""
        return self._x.copy()

    @property
    def outputs(self) -> Outputs | None:
        """What the function returned, in floats, as a fresh copy."""
        return copy.deepcopy(self.report.outputs) if self.report else None

    @property
    def charged(self) -> bool:
        return self.origin not in (KNOWN, ADDED)

    @property
    def told(self) -> bool:
        return self.value is not None or self.error is not None

    @property
    def failed(self) -> bool:
        return self.error is not None

    @property
    def maxcv(self) -> float:
        """By how much the worst constraint is broken."""
        return max((0.0, *self.constraints))

    @property
    def feasible(self) -> bool:
        return self.value is not None and self.maxcv == 0

    def place(self, x: Any, levels: tuple[float, ...] | None) -> None:
        """Put it somewhere that has not been found valid yet."""
        self._x = x
        self.levels = levels
        self.design = None
        self.point = np.empty(0)
        self.informs = self.eligible = False

    def finish(self, report: Report | None, verdict: Verdict, signs: tuple[float, ...]) -> None:
        """With no report and an empty verdict, the trial is open again."""
        if report and report.exception:
            report = replace(report, exception=None)  # Its frames may hold a mesh.
        self.report = report
        self.info = report and report.info
        self.seconds = report.seconds if report else None
        self.value, self.constraints, self.error = verdict
        if isinstance(verdict.value, tuple):
            self.losses = tuple(sign * value for sign, value in zip(signs, verdict.value))
            self.loss = self.losses[0]
        else:
            self.losses = ()
            self.loss = math.inf if verdict.value is None else signs[0] * verdict.value

    def __repr__(self) -> str:
        end = f"error={self.error!r}" if self.failed else f"value={self.value!r}"
        return f"Trial(id={self.id}, x={self._x!r}, {end}, origin={self.origin!r})"


def _nothing_finite(returned: Any, outputs: Outputs) -> str:
    if isinstance(outputs, dict) or np.size(outputs) > 1:
        return "no output is finite"
    return f"the value is {'masked' if np.ma.is_masked(returned) else returned}"


def _constraints(given: Any) -> tuple[float, ...]:
    if given is None:
        return ()
    listed = given if isinstance(given, tuple | list) else [given]
    if any(isinstance(entry, bool) or getattr(entry, "dtype", None) == np.dtype(bool) for entry in listed):
        raise BadReturn(f"a constraint is a number that holds when <= 0, not a truth value: got {given!r}")
    return tuple(number for entry in listed for number in np.ravel(as_floats(entry)).tolist())
