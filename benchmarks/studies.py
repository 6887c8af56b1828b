"""What the benchmarks of constraints, mixed variables and noise share: runs kept on disk, and COCO's problems."""

import contextlib
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from benchmarks.harness import cache_folder
from benchmarks.solvers import samea_solver
from samea.support.arrays import Array


def kept(study: str, solver: str, label: str, run: Callable[[], ArrayLike], ours: bool = False) -> Array:
    """The numbers that a run gave, made only if they are not on disk. `ours` are made again when samea changes."""
    path = cache_folder() / study / (samea_solver(solver).key if ours else solver) / f"{label}.npy"
    if not path.exists():
        with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
            numbers = np.asarray(run(), dtype=float)
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, numbers)
    return np.load(path)


def coco(suite: str, function: int, dimension: int, instance: int) -> tuple[Any, float]:
    """A problem of COCO's and its optimal value."""
    import cocoex

    problems = cocoex.Suite(suite, f"instances: {instance}", f"dimensions: {dimension} function_indices: {function}")
    problem = problems.get_problem(0)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        problem._best_parameter("print")  # COCO tells its optimum only by writing a file.
        optimum = np.loadtxt(next(Path().iterdir()))
    return problem, float(problem(optimum))


def geometric_mean(values: ArrayLike) -> float:
    return float(np.exp(np.mean(np.log(values))))
