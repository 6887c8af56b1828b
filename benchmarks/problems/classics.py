"""The classic test functions: the four of Lim et al. (2007, equations 11 to 14), Rastrigin and the ellipsoid."""

from typing import NamedTuple

import numpy as np

from benchmarks.problems.problem import Function, Problem, instance_generator
from samea.support.arrays import Array

SHIFT = 0.8  # A shifted optimum lies in this middle share of the box, as BBOB's do.


def ackley(x: Array) -> float:
    return float(20 + np.e - 20 * np.exp(-0.2 * np.sqrt(np.mean(x**2))) - np.exp(np.mean(np.cos(2 * np.pi * x))))


def griewank(x: Array) -> float:
    return float(1 + x @ x / 4000 - np.prod(np.cos(x / np.sqrt(np.arange(1, len(x) + 1)))))


def rosenbrock(x: Array) -> float:
    return float(np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2))


def step(x: Array) -> float:
    return float(np.sum(np.floor(x**2)))


def rastrigin(x: Array) -> float:
    return float(np.sum(x**2 + 10 * (1 - np.cos(2 * np.pi * x))))


def ellipsoid(x: Array) -> float:
    return float(np.logspace(0, 6, len(x)) @ x**2)


class Classic(NamedTuple):
    """A function on [-reach, reach] whose least value, 0, is where every variable equals `solution`."""

    function: Function
    reach: float
    solution: float = 0.0


PAPER_FUNCTIONS = {
    "ackley": Classic(ackley, 32.768),
    "griewank": Classic(griewank, 600),
    "rosenbrock": Classic(rosenbrock, 2.048, solution=1),
    "step": Classic(step, 5.12),
}
CLASSICS = PAPER_FUNCTIONS | {"rastrigin": Classic(rastrigin, 5.12), "ellipsoid": Classic(ellipsoid, 5.12)}


def classic(name: str, instance: int, *, dimension: int, shifted: bool = True) -> Problem:
    """A classic on its usual box. If `shifted`, each instance has its optimum somewhere else."""
    function, reach, solution = CLASSICS[name]
    upper = np.full(dimension, float(reach))
    shift = SHIFT * instance_generator(name, instance).uniform(-upper, upper) - solution if shifted else 0.0
    return Problem.with_optimum(name, lambda x: function(x - shift), -upper, upper, 0.0)
