"""One evaluation: what was asked, and what came back."""

import math
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Real as Number
from typing import Any

import numpy as np

from samea.errors import BadReturn
from samea.support.arrays import Array


@dataclass(frozen=True)
class Outcome:
    """A value with simulated constraints, which hold when `<= 0`, and anything else worth keeping."""

    value: Any
    constraints: Sequence[float] | Array = ()
    info: Any = None


@dataclass(frozen=True)
class Report:
    """What a call gave, checked: a finite value and constraints, or else the error."""

    value: float | None = None
    constraints: tuple[float, ...] = ()
    info: Any = None
    error: str | None = None
    seconds: float | None = None
    exception: Exception | None = field(default=None, compare=False)

    @classmethod
    def of(cls, returned: Any, seconds: float | None = None) -> "Report":
        """Read what a function returned, or the exception that it raised."""
        if isinstance(returned, Exception):
            return cls(error=f"{type(returned).__name__}: {returned}", seconds=seconds, exception=returned)
        if isinstance(returned, float) and math.isfinite(returned):
            return cls(float(returned), seconds=seconds)
        outcome = returned if isinstance(returned, Outcome) else Outcome(returned)
        value, constraints = _number(outcome.value), _numbers(outcome.constraints)
        if not math.isfinite(value):
            return cls(info=outcome.info, error=f"the value is {outcome.value}", seconds=seconds)
        if not all(map(math.isfinite, constraints)):
            return cls(info=outcome.info, error=f"the constraints are {list(constraints)}", seconds=seconds)
        return cls(value, constraints, outcome.info, seconds=seconds)


@dataclass(eq=False, slots=True)
class Trial:
    """One point of a run. `origin` is the part of the search that proposed it, `predicted` what its model expected."""

    id: int
    _x: Any
    origin: str
    predicted: float | None = None
    value: float | None = None
    constraints: tuple[float, ...] = ()
    error: str | None = None
    info: Any = None
    seconds: float | None = None
    # The search's view: the design, the place in the unit cube, and the value to minimise, infinite after a failure.
    design: tuple[float, ...] | None = None
    point: Array = field(default_factory=lambda: np.empty(0))
    loss: float = math.inf

    @property
    def x(self) -> Any:
        """A fresh copy, which the caller may change or keep."""
        return self._x.copy()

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

    def finish(self, report: Report, sign: float) -> None:
        self.value, self.constraints, self.info = report.value, report.constraints, report.info
        self.error, self.seconds = report.error, report.seconds
        self.loss = math.inf if report.value is None else sign * report.value

    def __repr__(self) -> str:
        end = f"error={self.error!r}" if self.failed else f"value={self.value!r}"
        return f"Trial(id={self.id}, x={self._x!r}, {end}, origin={self.origin!r})"


def _number(returned: Any) -> float:
    value = returned[0] if isinstance(returned, tuple | list) and len(returned) == 1 else returned
    if hasattr(value, "item") and math.prod(getattr(value, "shape", ())) == 1:
        value = value.item()
    if value is None:
        return math.nan
    if not isinstance(value, Number | Decimal):
        raise BadReturn(f"expected one real number, but got {type(returned).__name__} {reprlib.repr(returned)}")
    try:
        return float(value)
    except OverflowError:  # Whole numbers and fractions have no limit.
        return math.inf


def _numbers(constraints: Any) -> tuple[float, ...]:
    if constraints is None:
        return ()
    listed = constraints if isinstance(constraints, tuple | list) else np.ravel(constraints).tolist()
    if any(isinstance(constraint, bool | np.bool_) for constraint in listed):
        raise BadReturn(f"a constraint is a number that holds when <= 0, not a truth value: got {constraints!r}")
    return tuple(map(_number, listed))
