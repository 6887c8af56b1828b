"""The suites: which problems, on what budget, and which of them are for tuning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any

import ioh

from benchmarks.functions import CLASSICS, classic
from benchmarks.problem import Problem
from benchmarks.real import REPORT, TUNING
from benchmarks.records import real_problem

BBOB = tuple(f"f{number}" for number in range(1, 25))
ROUNDED_DIGITS = 6  # What a simulator prints with C's %g.


class Part(StrEnum):
    """Settings are chosen on one part, and figures are reported on the other."""

    TUNE = "tune"
    REPORT = "report"

    def instances(self, count: int) -> range:
        """The first `count` instances of this part."""
        return (range(1, 101) if self is Part.TUNE else range(101, 1001))[:count]


@dataclass(frozen=True)
class Suite:
    """`build` makes a problem from its name and instance. With `tuning_names`, the parts share no problem."""

    title: str
    build: Callable[[str, int], Problem]
    names: Sequence[str]
    evaluations_per_variable: int
    tuning_names: Sequence[str] = ()

    def problems(self, part: Part) -> Sequence[str]:
        return self.tuning_names if part is Part.TUNE and self.tuning_names else self.names


def _ioh_function(name: str, instance: int, dimension: int) -> Any:
    return ioh.get_problem(int(name.removeprefix("f")), instance, dimension)


def bbob(name: str, instance: int, *, dimension: int) -> Problem:
    function = _ioh_function(name, instance, dimension)
    return Problem.with_optimum(name, function, function.bounds.lb, function.bounds.ub, function.optimum.y)


def rounded_bbob(name: str, instance: int, *, dimension: int) -> Problem:
    """The excess over the optimum is what is rounded, so that every target can still be reached."""
    exact = _ioh_function(name, instance, dimension)
    optimum, box = exact.optimum.y, exact.bounds
    return Problem.with_optimum(
        f"{name}-rounded", lambda x: float(f"{exact(x) - optimum:.{ROUNDED_DIGITS}g}"), box.lb, box.ub, 0.0
    )


SUITES = {
    **{f"real-{size}d": Suite("Real problems", real_problem, tuple(REPORT), size, tuple(TUNING)) for size in (50, 10)},
    **{
        f"bbob-{size}": Suite(f"BBOB, {size} variables", partial(bbob, dimension=size), BBOB, 100)
        for size in (2, 5, 10, 20)
    },
    "rounded-10": Suite("Rounded BBOB, 10 variables", partial(rounded_bbob, dimension=10), BBOB, 100),
    **{
        f"classics-{size}": Suite(
            f"Shifted classics, {size} variables", partial(classic, dimension=size), tuple(CLASSICS), 1000 // size
        )
        for size in (10, 50, 100)
    },
}
