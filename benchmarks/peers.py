"""The other optimisers, at their best ordinary settings. Each runs until its function stops it.

All of them see the box as [-5, 5] in every variable, start at its centre and restart from random points.
"""

import contextlib
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize

from benchmarks.problem import Function
from samea.support.arrays import Array

REACH = 5.0  # BBOB's box, the scale on which most of these defaults were chosen.
INNER = 4.0  # Restarts begin, and PyBADS's plausible box ends, this far from the centre at most.
FIRST_STEP = 2.0  # A fifth of the box, as pycma's authors advise.
RESTARTS = 20  # More doublings of the population than any budget here allows.


@dataclass
class Task:
    """A function on the peers' box."""

    function: Function
    dimension: int
    budget: int
    seed: int

    def __post_init__(self) -> None:
        self.upper = np.full(self.dimension, REACH)
        self.bounds = optimize.Bounds(-self.upper, self.upper)
        self.starts = self._starts()

    def _starts(self) -> Iterator[Array]:
        generator = np.random.default_rng(self.seed)
        yield np.zeros(self.dimension)
        while True:
            yield generator.uniform(-INNER, INNER, self.dimension)


def solve(peer: Callable[[Task], None], function: Function, bounds: Array, budget: int, seed: int) -> None:
    """Run a peer on the problem's own box, again and again."""
    centre, scale = bounds.mean(axis=1), np.ptp(bounds, axis=1) / (2 * REACH)
    task = Task(lambda x: function(np.clip(centre + scale * np.ravel(x), *bounds.T)), len(bounds), budget, seed)
    while True:
        with contextlib.suppress(np.linalg.LinAlgError):  # A peer whose model breaks down gets a restart.
            peer(task)
        task.seed += 1000


def _slsqp(task: Task) -> Array:
    options = {"ftol": 1e-11, "maxiter": 10**6}
    return optimize.minimize(task.function, next(task.starts), method="SLSQP", bounds=task.bounds, options=options).x


def slsqp(task: Task) -> None:
    _slsqp(task)


def cobyqa(task: Task) -> None:
    options = {"initial_tr_radius": FIRST_STEP, "final_tr_radius": 1e-8}
    optimize.minimize(task.function, next(task.starts), method="COBYQA", bounds=task.bounds, options=options)


def dual_annealing(task: Task) -> None:
    optimize.dual_annealing(task.function, task.bounds, x0=next(task.starts), rng=task.seed)


def _cma_options(task: Task) -> dict[str, Any]:
    return {"bounds": [-REACH, REACH], "seed": task.seed, "verbose": -9}


def ipop_cma(task: Task) -> None:
    import cma

    cma.fmin2(task.function, lambda: next(task.starts), FIRST_STEP, _cma_options(task), restarts=RESTARTS)


def _lq_cma(task: Task, first: list[Array]) -> None:
    import cma

    def start() -> Array:
        return first.pop() if first else next(task.starts)

    cma.fmin_lq_surr2(task.function, start, FIRST_STEP, _cma_options(task), restarts=RESTARTS)


def lq_cma(task: Task) -> None:
    _lq_cma(task, [])


def slsqp_then_lq_cma(task: Task) -> None:
    _lq_cma(task, [np.clip(_slsqp(task), -REACH, REACH)])


def pybads(task: Task) -> None:
    from pybads import BADS

    logging.getLogger("BADS").disabled = True
    # The default tol_fun, an absolute 1e-3, stalls on small values: it scored lower on the tuning problems.
    options = {"display": "off", "uncertainty_handling": False, "tol_fun": 1e-6, "random_seed": task.seed}
    plausible = np.full(task.dimension, INNER)
    BADS(task.function, next(task.starts), -task.upper, task.upper, -plausible, plausible, options=options).optimize()


def dycors(task: Task) -> None:
    from poap.controller import SerialController
    from pySOT.experimental_design import SymmetricLatinHypercube
    from pySOT.optimization_problems import OptimizationProblem
    from pySOT.strategy import DYCORSStrategy
    from pySOT.surrogate import RBFInterpolant

    np.random.seed(task.seed)  # noqa: NPY002 (pySOT draws from the global generator)
    size, box = task.dimension, {"lb": -task.upper, "ub": task.upper}
    problem = OptimizationProblem()
    vars(problem).update(box, dim=size, int_var=np.array([], dtype=int), cont_var=np.arange(size))
    controller = SerialController(task.function)
    controller.strategy = DYCORSStrategy(
        task.budget,
        problem,
        SymmetricLatinHypercube(size, 2 * (size + 1)),
        RBFInterpolant(size, **box),
        extra_points=next(task.starts)[np.newaxis],
        extra_vals=np.full((1, 1), np.nan),
    )
    controller.run()


def ngioh_tuned(task: Task) -> None:
    import nevergrad

    np.random.seed(task.seed)  # noqa: NPY002 (Nevergrad seeds its parts from the global generator)
    space = nevergrad.p.Array(init=next(task.starts), lower=-REACH, upper=REACH)
    nevergrad.optimizers.NgIohTuned(space, budget=task.budget).minimize(task.function)
