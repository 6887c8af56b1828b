"""Search long for the real problems' best values: `python -m benchmarks.find_records [NAME]...`."""

from typing import Annotated

import loky
import numpy as np
import typer
from scipy.optimize import minimize

from benchmarks.harness import ONE_THREAD, measure
from benchmarks.problem import Problem
from benchmarks.real import SIMULATIONS
from benchmarks.records import Record, records, store
from benchmarks.solvers import PEERS
from samea.support.arrays import Array

SEARCHERS = ("slsqp", "ipop-cma", "annealing")
DESIGNS = 51  # Random designs of 2 D points, of which the median one is typical.


class Tracker:
    """A simulation that remembers its best point."""

    def __init__(self, name: str) -> None:
        self.function, self.best = SIMULATIONS[name].function, np.inf
        self.point: list[float] = []

    def __call__(self, x: Array) -> float:
        value = self.function(x)
        if value < self.best:
            self.best, self.point = value, x.tolist()
        return value


def _hop(tracker: Tracker, problem: Problem, budget: int, generator: np.random.Generator) -> None:
    """Draw some of the best point's variables again and descend, over and over."""
    while budget > 0:
        redrawn = generator.random(problem.dimension) < generator.uniform(0.1, 0.5)
        start = np.where(redrawn, generator.uniform(problem.lower, problem.upper), tracker.point)
        budget -= minimize(tracker, start, method="L-BFGS-B", bounds=problem.bounds, options={"ftol": 1e-6}).nfev


def search(name: str, effort: int, seed: int) -> Record:
    tracker, (lower, upper) = Tracker(name), np.array(SIMULATIONS[name].bounds, dtype=float).T
    problem, budget = Problem(name, tracker, lower, upper, targets=np.empty(0)), effort * len(lower)
    designs = np.random.default_rng(0).uniform(lower, upper, (DESIGNS, 2 * len(lower), len(lower)))
    typical = np.median([min(map(tracker, design)) for design in designs])
    for key in SEARCHERS:
        measure(PEERS[key], problem, budget, seed)
    _hop(tracker, problem, 3 * budget, np.random.default_rng(seed))
    polish = {"maxfev": budget // 2, "adaptive": True, "xatol": 1e-9, "fatol": 1e-12}
    minimize(tracker, tracker.point, method="Nelder-Mead", bounds=problem.bounds, options=polish)
    minimize(tracker, tracker.point, method="SLSQP", bounds=problem.bounds, options={"ftol": 1e-13})
    return Record(tracker.best, float(typical), tracker.point)


def main(
    names: Annotated[list[str] | None, typer.Argument(help="By default, all the real problems.")] = None,
    effort: Annotated[int, typer.Option(min=10, help="Evaluations a variable, for each solver.")] = 600,
    seed: Annotated[int, typer.Option(min=1)] = 1,
) -> None:
    """Store each record that is new or better. A new best point can move the instances, whose runs are then redone."""
    with loky.ProcessPoolExecutor(env=ONE_THREAD) as executor:
        for name, future in {
            name: executor.submit(search, name, effort, seed) for name in names or SIMULATIONS
        }.items():
            found, known = future.result(), records().get(name)
            if known is None or known.is_beaten_by(found.best):
                store(name, found)
            typer.echo(f"{name}: found {found.best:.8g}, and the record is {records()[name].best:.8g}")


if __name__ == "__main__":
    typer.run(main)
