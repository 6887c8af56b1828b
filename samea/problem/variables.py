"""The kinds of variable, and how each maps to and from coordinates of the unit cube.

genes   a variable's coordinates in the cube: none if it is fixed, one for a number, one an option for a choice
level   its value in hashable form: the number itself, or the index of the chosen option
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from numbers import Real as Number
from typing import Any

from samea.problem.choice import Choice as Choice

# Undoing a step in floating point lands this close to a whole number of steps.
STEP_TOLERANCE = 1e-9
# A measurement counts as made at a fixed variable's value if it is off by less than this share.
NEARLY_FIXED = 0.01


@dataclass(frozen=True)
class Real:
    """A number from `low` to `high`, searched on a log scale if `log`, and `low` plus whole steps if `step`."""

    low: float
    high: float
    log: bool = False
    step: float | None = None

    def __post_init__(self) -> None:
        if not all(isinstance(end, Number) and math.isfinite(end) for end in (self.low, self.high)):
            raise ValueError(f"bounds must be finite numbers, not ({self.low!r}, {self.high!r})")
        if self.low > self.high:
            raise ValueError(f"the lower bound {self.low} is above the upper bound {self.high}")
        if not math.isfinite(float(self.high) - float(self.low)):
            raise ValueError(f"the range ({self.low}, {self.high}) is too wide for floating point")
        if self.log and self.low <= 0:
            raise ValueError(f"a log scale needs a positive lower bound, not {self.low}")
        if self.step is not None and not (isinstance(self.step, Number) and 0 < self.step < math.inf):
            raise ValueError(f"the step must be a positive number, not {self.step!r}")

    @cached_property
    def size(self) -> float:
        """How many values it can take."""
        if self.step is None:
            return 1 if self.low == self.high else math.inf
        return math.floor((self.high - self.low) / self.step + STEP_TOLERANCE) + 1

    @cached_property
    def width(self) -> int:
        """How many genes it has."""
        return int(self.size > 1)

    def levels(self) -> list[float]:
        """Every value of a variable that has finitely many."""
        return [self._after(steps) for steps in range(int(self.size))]

    def decode(self, genes: Sequence[float]) -> float:
        if not genes:
            return self._after(0)
        gene = genes[0]
        (start, span) = self._axis
        value = math.exp(start + gene * span) if self.log else start + gene * span
        if self.step is not None:
            return self._after(min(max(round((value - self.low) / self.step), 0), int(self.size) - 1))
        if 0 < gene < 1 and self.low <= value <= self.high:
            return self.rounded(value)
        return self.rounded(float(self.high if gene > 0.5 else self.low))  # Undoing the scaling can miss an end.

    def rounded(self, level: float) -> float:
        """The nearest level that the function can be given. A program, for one, reads only so many digits."""
        return level

    def encode(self, level: float) -> list[float]:
        start, span = self._axis
        return [((math.log(level) if self.log else level) - start) / span] if self.width else []

    def neighbors(self, level: float) -> list[float]:
        """The levels one step away, if there are steps."""
        if self.step is None:
            return []
        steps = round((level - self.low) / self.step)
        return [self._after(other) for other in (steps - 1, steps + 1) if 0 <= other < self.size]

    def value(self, level: float) -> Any:
        return level

    def level(self, value: Any) -> float:
        """The level of a value that the user gives, or a ValueError if the variable cannot take it."""
        if not isinstance(value, (float, Number)) or not self.low <= (number := float(value)) <= self.high:
            raise ValueError(f"{value!r} is not a number from {self.low} to {self.high}")
        if self.step is None:
            return number
        if not self.takes(number):
            raise ValueError(f"{value!r} is not {self.low} plus whole steps of {self.step}")
        return self._after(round((number - self.low) / self.step))

    def measured(self, value: Any) -> float:
        """The level of a value that was measured, which may lie off the steps or outside the bounds."""
        if not isinstance(value, (float, Number)) or not math.isfinite(value):
            raise ValueError(f"{value!r} is not a number")
        return self.level(value) if self.step and self.takes(float(value)) else float(value)

    def takes(self, level: float) -> bool:
        if not self.low <= level <= self.high:
            return False
        if self.step is None:
            return True
        steps = (level - self.low) / self.step
        return abs(steps - round(steps)) <= STEP_TOLERANCE * max(1, steps)

    def spans(self, level: float) -> bool:
        """Whether it takes the level, but for its steps."""
        return self.low <= level <= self.high

    def reaches(self, level: float, widths: float) -> bool:
        """Whether the level lies within so many widths of the range. A fixed one reaches hardly at all."""
        if not self.width:
            return math.isclose(level, self.low, rel_tol=NEARLY_FIXED)
        return (level > 0 or not self.log) and -widths <= self.encode(level)[0] <= 1 + widths

    def _after(self, steps: int) -> float:
        """In decimal, so that three steps of 0.1 are 0.3."""
        return float(min(float(Decimal(str(self.low)) + steps * Decimal(str(self.step or 0))), self.high))

    @cached_property
    def _axis(self) -> tuple[float, float]:
        """The start and length of the searched interval, padded so that the end values get a whole cell."""
        low = float(self.low)
        high = float(self.high)
        if self.step is not None:
            high = self._after(int(self.size) - 1) + self.step / 2
            low = max(low - self.step / 2, low / 2) if self.log else low - self.step / 2
        return (math.log(low), math.log(high) - math.log(low)) if self.log else (low, high - low)


class Integer(Real):
    """A whole number from `low` to `high`, both included, searched on a log scale if `log`."""

    def __init__(self, low: int, high: int, log: bool = False) -> None:
        super().__init__(low, high, log, step=1)
        if low != int(low) or high != int(high):
            raise ValueError(f"an integer needs whole bounds, not ({low}, {high})")

    def __repr__(self) -> str:
        return f"Integer(low={self.low}, high={self.high}, log={self.log})"

    def spans(self, level: float) -> bool:
        return self.takes(level)

    def _after(self, steps: int) -> int:
        return int(self.low) + steps


Variable = Real | Choice
