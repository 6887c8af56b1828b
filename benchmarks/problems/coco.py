"""COCO's functions: BBOB as it is, rounded, noisy, blended and on integers."""

import contextlib
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import ioh
import numpy as np

from benchmarks.problems.instances import rounded
from benchmarks.problems.problem import GAPS, Problem
from samea import Integer, Real
from samea.support.arrays import Array

BBOB = tuple(f"f{number}" for number in range(1, 25))
BLENDS = tuple(f"b{number}" for number in range(1, 25))


def _number(name: str) -> int:
    return int(name[1:])


def _from_ioh(name: str, function: Any) -> Problem:
    return Problem.with_optimum(name, function, function.bounds.lb, function.bounds.ub, function.optimum.y)


def bbob(name: str, instance: int, *, dimension: int) -> Problem:
    return _from_ioh(name, ioh.get_problem(_number(name), instance, dimension))


def blend(name: str, instance: int, *, dimension: int) -> Problem:
    """A random mixture of BBOB functions. Every name and instance has other weights and another optimum."""
    return _from_ioh(name, ioh.problem.ManyAffine(len(BLENDS) * instance + _number(name), dimension))


def rounded_bbob(name: str, instance: int, *, dimension: int) -> Problem:
    """The excess over the optimum is what is rounded, so that every target can still be reached."""
    exact = ioh.get_problem(_number(name), instance, dimension)
    optimum = exact.optimum.y
    return Problem.with_optimum(
        f"{name}-rounded", lambda x: rounded(exact(x) - optimum), exact.bounds.lb, exact.bounds.ub, 0.0
    )


def noisy_bbob(name: str, instance: int, *, dimension: int) -> Problem:
    """The noise is Gaussian, of deviation 1. The true value is the regret."""
    exact = ioh.get_problem(_number(name), instance, dimension)
    optimum = exact.optimum.y

    def observe(x: Array, generator: np.random.Generator) -> float:
        return generator.normal(exact(x))

    problem = Problem(f"{name}-noisy", lambda x: exact(x) - optimum, exact.bounds.lb, exact.bounds.ub, GAPS)
    return replace(problem, observe=observe, noisy=True, judges_answer=True)


def from_cocoex(suite: str, name: str, dimension: int, instance: int) -> tuple[Any, float]:
    """A problem that only COCO's own package has, and its optimal value."""
    import cocoex

    selection = f"dimensions: {dimension} function_indices: {_number(name)}"
    problem = cocoex.Suite(suite, f"instances: {instance}", selection).get_problem(0)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        problem._best_parameter("print")  # COCO tells its optimum only by writing a file.
        optimum = np.loadtxt(next(Path().iterdir()))
    return problem, float(problem(optimum))


def mixed_integer(name: str, instance: int, *, dimension: int) -> Problem:
    function, optimum = from_cocoex("bbob-mixint", name, dimension, instance)
    variables = {
        f"x{index}": (Integer if index < function.number_of_integer_variables else Real)(*ends)
        for index, ends in enumerate(zip(function.lower_bounds, function.upper_bounds))
    }
    return Problem.with_variables(
        f"{name}-mixint",
        lambda x: function(list(x.values())) - optimum,
        variables,
        GAPS,
        stop_at=GAPS[-1],
        free_repeats=True,
    )
