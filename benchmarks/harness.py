"""Run solvers under exact budgets, on all cores, keeping each finished run on disk."""

import contextlib
import os
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from pathlib import Path

import loky
import numpy as np
from tqdm import tqdm

from benchmarks.meter import Meter, Run, Stop
from benchmarks.problems.problem import Problem
from benchmarks.solvers import Solver
from samea.support.arrays import Array

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def cache_folder() -> Path:
    return Path(os.environ.get("SAMEA_BENCH_DIR", "~/.cache/samea-benchmarks")).expanduser()


def measure(solver: Solver, problem: Problem, budget: int, seed: int) -> Run:
    """One run, in this process, kept nowhere."""
    meter = Meter(problem, budget, seed, solver.lenience)
    answer = None
    with contextlib.suppress(Stop), warnings.catch_warnings(action="ignore"):
        answer = solver.solve(meter, seed)
    return meter.run(answer)


class Job:
    """One solver on one instance of one problem. The instance is also the solver's seed."""

    def __init__(
        self, solver: Solver, build: Callable[[str, int], Problem], name: str, instance: int, per_variable: int
    ) -> None:
        self.solver = solver
        self.build = build
        self.name = name
        self.instance = instance
        problem = self.problem()
        self.budget = problem.budget or per_variable * problem.dimension
        stem = f"{problem.name}-d{problem.dimension}-i{instance}-{problem.fingerprint()}"
        suffix = f"-n{self.budget}" if solver.reads_budget or problem.judges_answer else ""
        self.path = cache_folder() / solver.key / f"{stem}{suffix}.npz"

    def problem(self) -> Problem:
        """Built afresh, because not every function can be sent to another process."""
        return self.build(self.name, self.instance)

    def load(self) -> Run | None:
        """The kept run, cut to this job's budget, if there is one that long."""
        if not self.path.exists():
            return None
        with np.load(self.path) as kept:
            best = kept["best"]
            own_seconds = kept["own_seconds"]
        return Run(best[: self.budget], own_seconds[: self.budget]) if len(best) >= self.budget else None

    def execute(self) -> None:
        if self.load() is not None:  # Another job or command may have made this run meanwhile.
            return
        run = measure(self.solver, self.problem(), self.budget, self.instance)
        self.keep(best=run.best, own_seconds=run.own_seconds)

    def keep(self, **arrays: Array) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_suffix(f".{os.getpid()}.npz")  # A killed process must leave no half of a run.
        np.savez_compressed(draft, **arrays)
        draft.replace(self.path)


def run_jobs(jobs: Sequence[Job], workers: int | None = None, label: str | None = None) -> None:
    """Make the runs that are not on disk yet. The first error ends them all, and finished runs stay."""
    missing = [job for job in jobs if job.load() is None]
    if not missing:
        return
    executor = loky.ProcessPoolExecutor(workers, env=ONE_THREAD)
    try:
        futures = {executor.submit(job.execute): job for job in missing}
        for future in tqdm(as_completed(futures), label, len(futures), unit="run", disable=None):
            if error := future.exception():
                error.add_note(f"while making {futures[future].path}")
                raise error
    finally:
        executor.shutdown(kill_workers=True)  # Nevergrad leaves threads that would keep a worker alive.
