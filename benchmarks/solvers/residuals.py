"""The peers that see the residuals of a sum of squares. They work in the unit cube."""

from collections.abc import Callable

import numpy as np
from scipy import optimize

from benchmarks.solvers.task import REACH, Task
from samea.support.arrays import Array

COARSE_STEP = 1e-3  # For differences of rounded or noisy outputs, on which SciPy's default step measures nothing.


def _in_unit_cube(task: Task) -> tuple[Callable[[Array], Array], Array]:
    """The residuals, and the next starting point."""

    def residuals(shares: Array) -> Array:
        return task.meter.outputs(task.natural(REACH * (2 * shares - 1)))

    return residuals, (next(task.starts) / REACH + 1) / 2


def dfo_ls(task: Task) -> None:
    import dfols

    np.random.seed(task.seed)  # noqa: NPY002 (in case DFO-LS draws from the global generator)
    bounds = (np.zeros(task.dimension), np.ones(task.dimension))
    options = {"rhobeg": 0.1, "maxfun": 10**6, "objfun_has_noise": task.problem.noisy, "do_logging": False}
    dfols.solve(*_in_unit_cube(task), bounds=bounds, **options)


def least_squares(task: Task) -> None:
    step = COARSE_STEP if task.problem.observe else None
    optimize.least_squares(*_in_unit_cube(task), bounds=(0, 1), diff_step=step)
