"""The function as a solver gets it: counted, timed, and stopped at the budget."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.problems.problem import Problem, instance_generator
from samea.support.arrays import Array


@dataclass(frozen=True)
class Run:
    """After each evaluation: the best true value so far, and the CPU seconds that the solver has spent outside `f`.

    `best` always spans the budget. `own_seconds` is shorter if the run ended early.
    """

    best: Array
    own_seconds: Array


class Stop(BaseException):
    """Ends a run from inside its function. It is no `Exception`, so that no solver takes it for a failed call."""


class Meter:
    """A solver calls `value`, `outputs`, `constrained` or `objectives`. Its clock starts at the first call.

    A point that breaks a constraint by more than `lenience` reaches no target.
    """

    def __init__(self, problem: Problem, budget: int, seed: int, lenience: float = 0.0) -> None:
        self.problem = problem
        self.budget = budget
        self.lenience = lenience
        self.noise = instance_generator("noise", seed)
        self.true_values: list[float] = []
        self.pauses: list[float] = []
        self.returned_at = 0.0
        self.seen: dict[tuple[Any, ...], Any] = {}
        self.repeats_in_a_row = 0
        self.feasible: list[Array] = []

    def value(self, x: Any) -> float:
        return self._call(self._value, x)

    def outputs(self, x: Array) -> Array:
        return self._call(self._outputs, x)

    def constrained(self, x: Array) -> tuple[float, Array]:
        """The value and the constraints, for one evaluation."""
        return self._call(self._constrained, x)

    def objectives(self, x: Array) -> tuple[Array, Array]:
        """Several objectives and the constraints, for one evaluation."""
        return self._call(self._objectives, x)

    def run(self, answer: Any = None) -> Run:
        values = [self.problem.function(answer)] if self.problem.judges_answer else self.true_values[: self.budget]
        best = np.pad(np.fmin.accumulate(values), (0, self.budget - len(values)), mode="edge")
        return Run(best, np.cumsum(self.pauses))

    # Each of the next four returns what the solver sees, then the true value.

    def _value(self, x: Any) -> tuple[float, float]:
        problem = self.problem
        if problem.simulate:
            outputs, truth = self._outputs(x)
            return problem.formula(outputs, x), truth
        truth = np.nan if problem.judges_answer else float(problem.function(x))
        return problem.observe(x, self.noise) if problem.observe else truth, truth

    def _outputs(self, x: Array) -> tuple[Array, float]:
        problem = self.problem
        exact = problem.simulate(x)
        return problem.observe(x, self.noise) if problem.observe else exact, problem.formula(exact, x)

    def _constrained(self, x: Array) -> tuple[tuple[float, Array], float]:
        value = float(self.problem.function(x))
        constraints = self.problem.constraints(x)
        return (value, constraints), value if constraints.max() <= self.lenience else np.inf

    def _objectives(self, x: Array) -> tuple[tuple[Array, Array], float]:
        values, constraints = self.problem.objectives(x)
        if (constraints > self.lenience).any():
            return (values, constraints), np.inf
        self.feasible.append(values)
        return (values, constraints), -self.problem.hypervolume(np.array(self.feasible))

    def _call(self, evaluate: Callable[[Any], tuple[Any, float]], x: Any) -> Any:
        if not self.problem.free_repeats:
            return self._charge(evaluate, x)
        key = tuple(x.values() if self.problem.variables else x)
        self.repeats_in_a_row = self.repeats_in_a_row + 1 if key in self.seen else 0
        if self.repeats_in_a_row > self.budget:  # A peer that has converged may ask for nothing new.
            raise Stop
        if key not in self.seen:
            self.seen[key] = self._charge(evaluate, x)
        return self.seen[key]

    def _charge(self, evaluate: Callable[[Any], tuple[Any, float]], x: Any) -> Any:
        self.pauses.append(time.process_time() - self.returned_at if self.pauses else 0.0)
        observed, truth = evaluate(x)
        self.true_values.append(truth)
        spent = len(self.true_values) >= self.budget and not self.problem.judges_answer
        if spent or truth <= self.problem.stop_at:
            raise Stop
        self.returned_at = time.process_time()
        return observed
