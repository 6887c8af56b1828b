"""What a solver is given, and the values it is asked to reach."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.problems.variables import Variables, settings_at
from samea.support.arrays import Array

Function = Callable[[Any], float]  # Of an array, or of a dict where the variables have names.
Simulate = Callable[[Array], Array]
Formula = Callable[[Array, Array], float]  # Of the outputs, then the variables.

GAPS = np.logspace(2, -8, 51)  # COCO's targets, as distances above a known optimum.


def sum_of_squares(y: Array, x: Array) -> float:
    return float(y @ y)


@dataclass(frozen=True)
class Problem:
    """One instance of a function on its box. `function` gives the true value, on which a run is scored."""

    name: str
    function: Function
    lower: Array
    upper: Array
    targets: Array  # From the easiest to the hardest.
    stop_at: float = -np.inf
    # Where there are outputs, the function is `formula(simulate(x), x)`.
    simulate: Simulate | None = None
    formula: Formula | None = None
    # Simulated, and so paid for with the value. They hold when <= 0.
    constraints: Simulate | None = None
    # Several objectives with their constraints, and the hypervolume of rows of them. These replace the function.
    objectives: Callable[[Array], tuple[Array, Array]] | None = None
    hypervolume: Callable[[Array], float] | None = None
    # With these, the function takes a dict and the box is only a stand-in.
    variables: Variables | None = None
    # What a solver sees in place of the exact outputs or, if there are none, of the exact value.
    observe: Callable[[Any, np.random.Generator], Any] | None = None
    noisy: bool = False
    batch: int = 1
    budget: int | None = None  # In place of the suite's.
    free_repeats: bool = False
    # Score the point that the solver hands back, and not the best that it tried.
    judges_answer: bool = False

    @classmethod
    def with_optimum(cls, name: str, function: Function, lower: Array, upper: Array, optimum: float) -> "Problem":
        return cls(name, function, lower, upper, optimum + GAPS, optimum + GAPS[-1])

    @classmethod
    def with_variables(
        cls, name: str, function: Function, variables: Variables, targets: Array, **traits: Any
    ) -> "Problem":
        upper = np.ones(len(variables))
        return cls(name, function, 0 * upper, upper, targets, variables=variables, **traits)

    @property
    def dimension(self) -> int:
        return len(self.lower)

    @property
    def is_least_squares(self) -> bool:
        return self.formula is sum_of_squares

    @property
    def bounds(self) -> Array:
        return np.column_stack([self.lower, self.upper])

    def fingerprint(self) -> str:
        """A digest of the box and of one value: it changes with the problem, and survives tidying its source."""
        shares = np.linspace(0.3, 0.6, self.dimension)
        if self.variables:
            probe = settings_at(self.variables, shares)
            described = [*probe.values(), self.batch]
        else:
            probe = self.lower + shares * (self.upper - self.lower)
            described = [*self.lower, *self.upper]
        described.append(self.function(probe))
        if self.observe:
            described.append(np.sum(self.observe(probe, np.random.default_rng(0))))
        text = " ".join(f"{item:.5g}" if isinstance(item, float) else str(item) for item in described)
        return f"{zlib.crc32(text.encode()):08x}"


def instance_generator(name: str, instance: int) -> np.random.Generator:
    """Random numbers that depend only on a problem's name and its instance."""
    return np.random.default_rng([zlib.crc32(name.encode()), instance])
