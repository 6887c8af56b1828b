"""The peers that see one number on a plain box, at their best ordinary settings."""

import logging
from typing import Any

import numpy as np
from scipy import optimize

from benchmarks.solvers.task import FIRST_STEP, INNER, REACH, RESTARTS, Task
from samea.support.arrays import Array


def _minimize(task: Task, method: str, **options: float) -> Array:
    limits = optimize.NonlinearConstraint(task.constraints, -np.inf, 0) if task.problem.constraints else ()
    start = next(task.starts)
    return optimize.minimize(
        task.function, start, method=method, bounds=task.bounds, constraints=limits, options=options
    ).x


def slsqp(task: Task) -> Array:
    return _minimize(task, "SLSQP", ftol=1e-11, maxiter=10**6)


def cobyqa(task: Task, first_radius: float = FIRST_STEP, last_radius: float = 1e-8) -> None:
    _minimize(task, "COBYQA", initial_tr_radius=first_radius, final_tr_radius=last_radius)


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
    _lq_cma(task, [np.clip(slsqp(task), -REACH, REACH)])


def _bads(task: Task, **options: Any) -> Array:
    from pybads import BADS

    logging.getLogger("BADS").disabled = True
    options |= {"display": "off", "random_seed": task.seed}
    plausible = np.full(task.dimension, INNER)
    search = BADS(task.function, next(task.starts), -task.upper, task.upper, -plausible, plausible, options=options)
    return np.ravel(search.optimize()["x"])


def pybads(task: Task) -> None:
    # The default tol_fun, an absolute 1e-3, stalls on small values: it scored lower on the tuning problems.
    _bads(task, uncertainty_handling=False, tol_fun=1e-6)


def noisy_pybads(task: Task) -> Array:
    return _bads(task, uncertainty_handling=True, max_fun_evals=task.budget)


def noisy_cma(task: Task, handled: bool = False) -> Array:
    """Its answer is the mean of its distribution, which was never evaluated. It may overrun by a generation."""
    import cma

    options = _cma_options(task) | {"maxfevals": task.budget}
    handler = cma.NoiseHandler(task.dimension) if handled else None
    _, strategy = cma.fmin2(task.function, next(task.starts), FIRST_STEP, options, noise_handler=handler)
    return strategy.result.xfavorite


def dycors(task: Task) -> None:
    from poap.controller import SerialController
    from pySOT.experimental_design import SymmetricLatinHypercube
    from pySOT.optimization_problems import OptimizationProblem
    from pySOT.strategy import DYCORSStrategy
    from pySOT.surrogate import RBFInterpolant

    np.random.seed(task.seed)  # noqa: NPY002 (pySOT draws from the global generator)
    size = task.dimension
    box = {"lb": -task.upper, "ub": task.upper}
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
