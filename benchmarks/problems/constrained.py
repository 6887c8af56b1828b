"""Problems with simulated constraints, from pymoo and COCO."""

import numpy as np

from benchmarks.problems.coco import from_cocoex
from benchmarks.problems.problem import Function, Problem, Simulate
from samea.support.arrays import Array

SEVEN = ("g1", "g4", "g6", "g7", "g8", "g9", "g10")
UNSEEN = ("g16", "g18", "g19", "g24", "cantilevered_beam")
# COCO has nine objectives, here with 3 and 12 constraints on 5 variables.
COCO = tuple(f"f{6 * objective + kind}" for objective in range(9) for kind in (2, 4))
RELATIVE_GAPS = np.logspace(0, -3, 31)


def _problem(name: str, function: Function, constraints: Simulate, box: Array, optimum: float) -> Problem:
    targets = optimum + abs(optimum) * RELATIVE_GAPS
    lower, upper = box.astype(float)
    return Problem(name, function, lower, upper, targets, targets[-1], constraints=constraints, free_repeats=True)


def from_pymoo(name: str, instance: int) -> Problem:
    from pymoo.problems import get_problem

    problem = get_problem(name)
    box = np.array([problem.xl, problem.xu])
    optimum = float(np.min(problem.pareto_front()))
    return _problem(name, lambda x: float(problem.evaluate(x)[0][0]), lambda x: problem.evaluate(x)[1], box, optimum)


def from_coco(name: str, instance: int) -> Problem:
    function, optimum = from_cocoex("bbob-constrained", name, 5, instance)
    box = np.array([function.lower_bounds, function.upper_bounds])
    return _problem(f"{name}-constrained", function, function.constraint, box, optimum)
