"""Stochastic simulations. Each gives the costs of so many independent replications."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from benchmarks.problems.problem import GAPS, Problem
from samea.support.arrays import Array

DAYS = 100
CUSTOMERS = 100
# The true value is the mean of so many replications, the same ones at every point.
REPLICATIONS = 4000


class Stochastic(NamedTuple):
    costs: Callable[[Array, np.random.Generator, int], Array]
    bounds: list[tuple[float, float]]


def inventory(x: Array, rng: np.random.Generator, replications: int) -> Array:
    """The daily cost of a store that, when its stock is below `x[0]`, orders up to `x[1]` above that for the morrow."""
    stock = np.full(replications, x[0] + x[1])
    cost = np.zeros(replications)
    for demand in rng.exponential(20, (DAYS, replications)):
        ordering = stock < x[0]
        left = stock - demand
        cost += 60 * ordering + np.maximum(left, 0) + 9 * np.maximum(-left, 0)
        stock = np.where(ordering, x[0] + x[1] - demand, left)
    return cost / DAYS


def production_line(rates: Array, rng: np.random.Generator, replications: int) -> Array:
    """A job's mean time in a line of queues, plus the price of each station's speed."""
    arrivals = leaving = rng.exponential(1, (CUSTOMERS, replications)).cumsum(axis=0)
    for rate in rates:
        service = rng.exponential(1 / rate, (CUSTOMERS, replications))
        busy = service.cumsum(axis=0)
        leaving = busy + np.maximum.accumulate(leaving - busy + service, axis=0)  # Lindley's recursion, unrolled.
    return (leaving - arrivals).mean(axis=0) + rates @ [0.3, 1.5, 0.1, 0.7]


SIMULATIONS = {
    "inventory": Stochastic(inventory, [(0, 200), (0, 300)]),
    "production-line": Stochastic(production_line, [(1, 6)] * 4),
}


def _mean_cost(x: Array, name: str) -> float:
    return float(SIMULATIONS[name].costs(x, np.random.default_rng(0), REPLICATIONS).mean())


@cache
def _least_cost(name: str) -> float:
    bounds = SIMULATIONS[name].bounds
    options = {"scale": True, "initial_tr_radius": 0.2, "final_tr_radius": 2e-4}
    return minimize(_mean_cost, np.mean(bounds, axis=1), (name,), "COBYQA", bounds=bounds, options=options).fun


def stochastic(name: str, instance: int) -> Problem:
    """A solver sees one replication at a time. The true value is the regret."""
    costs, bounds = SIMULATIONS[name]
    lower, upper = np.array(bounds, dtype=float).T
    problem = Problem(name, lambda x: _mean_cost(x, name) - _least_cost(name), lower, upper, GAPS)
    return replace(problem, observe=lambda x, rng: float(costs(x, rng, 1)[0]), noisy=True, judges_answer=True)
