"""Search long for the best values of problems with no known optimum: `python -m benchmarks.find_records [NAME]...`."""

import warnings
from collections.abc import Callable
from typing import Annotated

import loky
import numpy as np
import typer
from scipy import optimize

from benchmarks.harness import ONE_THREAD
from benchmarks.problems.campaigns import CAMPAIGNS, MODELS
from benchmarks.problems.problem import sum_of_squares
from benchmarks.problems.records import SIMULATIONS, Record, records, store
from benchmarks.problems.variables import settings_at
from samea.support.arrays import Array

DESIGNS = 51  # Random designs, of which the median one is typical.
CAMPAIGN_DESIGN = 8  # Points in such a design; elsewhere there are 2 D.
MODEL_DISCOUNT = 6  # A scikit-learn model gets so many times fewer evaluations, since each is slow.


class Tracker:
    """A function on the unit cube that counts its calls and remembers its best point."""

    def __init__(self, function: Callable[[Array], float], dimension: int, seed: int) -> None:
        self.function = function
        self.dimension = dimension
        self.bounds = [(0, 1)] * dimension
        self.generator = np.random.default_rng(seed)
        self.calls = 0
        self.best = np.inf
        self.point = np.full(dimension, 0.5)

    def __call__(self, shares: Array) -> float:
        shares = np.clip(shares, 0, 1)
        value = self.function(shares)
        self.calls += 1
        if value < self.best:
            self.best = value
            self.point = shares
        return value

    def typical(self, size: int) -> float:
        designs = np.random.default_rng(0).random((DESIGNS, size, self.dimension))
        return float(np.median([min(map(self, design)) for design in designs]))

    def repeat(self, descend: Callable[[Array], object], start: Callable[[], Array], budget: int) -> None:
        end = self.calls + budget
        while self.calls < end:
            descend(start())

    def anywhere(self) -> Array:
        return self.generator.random(self.dimension)

    def nearby(self) -> Array:
        """The best point with some of its variables drawn again."""
        redrawn = self.generator.random(self.dimension) < self.generator.uniform(0.1, 0.5)
        return np.where(redrawn, self.anywhere(), self.point)


def _evolve(tracker: Tracker, start: Array, step: float, budget: int) -> None:
    import cma

    seed = int(tracker.generator.integers(1, 2**31))
    options = {"bounds": [0, 1], "seed": seed, "verbose": -9, "maxfevals": budget, "tolfun": 1e-12}
    cma.fmin2(tracker, start, step, options)


def _search_values(tracker: Tracker, budget: int, typical: float) -> None:
    scale = typical - tracker.best

    def descend(start: Array, tolerance: float = 1e-6) -> None:
        options = {"ftol": tolerance, "maxiter": 150}
        optimize.minimize(lambda x: tracker(x) / scale, start, method="SLSQP", bounds=tracker.bounds, options=options)

    tracker.repeat(descend, tracker.anywhere, 2 * budget)
    tracker.repeat(lambda start: _evolve(tracker, start, 0.25, budget // 2), tracker.anywhere, budget)
    tracker.repeat(descend, tracker.nearby, 2 * budget)
    _evolve(tracker, tracker.point, 0.003, budget)
    descend(tracker.point, 1e-14)


def _search_residuals(tracker: Tracker, budget: int, simulate: Callable[[Array], Array]) -> None:
    def residuals(shares: Array) -> Array:
        tracker(shares)
        return simulate(shares)

    def descend(start: Array, tolerance: float = 1e-8, steps: int = 100) -> None:
        tolerances = dict.fromkeys(["ftol", "xtol", "gtol"], tolerance)
        optimize.least_squares(residuals, start, bounds=(0, 1), x_scale="jac", max_nfev=steps, **tolerances)

    tracker.repeat(descend, tracker.anywhere, budget)
    tracker.repeat(descend, tracker.nearby, budget // 2)
    descend(tracker.point, 1e-15, 2000)


def search_simulation(name: str, effort: int, seed: int) -> Record:
    simulation = SIMULATIONS[name]
    lower, upper = np.array(simulation.bounds, dtype=float).T

    def natural(shares: Array) -> Array:
        return np.minimum(lower + shares * (upper - lower), upper)

    tracker = Tracker(lambda shares: simulation.function(natural(shares)), len(lower), seed)
    typical = tracker.typical(2 * len(lower))
    if simulation.formula is sum_of_squares:
        _search_residuals(tracker, effort * len(lower), lambda shares: simulation.simulate(natural(shares)))
    else:
        _search_values(tracker, effort * len(lower), typical)
    return Record(tracker.best, typical, natural(tracker.point).tolist())


def search_campaign(name: str, effort: int, seed: int) -> Record:
    """Its point is in shares of each variable's range."""
    campaign = CAMPAIGNS[name]
    dimension = len(campaign.variables)
    tracker = Tracker(lambda shares: float(campaign.function(settings_at(campaign.variables, shares))), dimension, seed)
    typical = tracker.typical(CAMPAIGN_DESIGN)

    def evolve(_: Array) -> None:
        generations = effort // (15 * MODEL_DISCOUNT) if name in MODELS else effort // 5
        settings = {"maxiter": generations, "tol": 1e-6, "polish": False, "rng": tracker.generator}
        optimize.differential_evolution(tracker, tracker.bounds, **settings)

    tracker.repeat(evolve, tracker.anywhere, 1 if name in MODELS else 10 * effort * dimension)
    return Record(tracker.best, typical, tracker.point.tolist())


def search(name: str, effort: int, seed: int) -> Record:
    with warnings.catch_warnings(action="ignore"):
        return (search_campaign if name in CAMPAIGNS else search_simulation)(name, effort, seed)


def main(
    names: Annotated[list[str] | None, typer.Argument(help="By default, all the problems.")] = None,
    effort: Annotated[int, typer.Option(min=100, help="Evaluations per variable, for each stage.")] = 600,
    seed: Annotated[int, typer.Option(min=1)] = 1,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes; by default one a core.")] = None,
) -> None:
    """Store each record that is new or better. A new best point can move the instances, whose runs are then redone."""
    with loky.ProcessPoolExecutor(workers, env=ONE_THREAD) as executor:
        futures = {name: executor.submit(search, name, effort, seed) for name in names or [*SIMULATIONS, *CAMPAIGNS]}
        for name, future in futures.items():
            found = future.result()
            if name not in records() or records()[name].is_beaten_by(found.best, name):
                store(name, found)
            typer.echo(f"{name}: found {found.best:.8g}, and the record is {records()[name].best:.8g}")


if __name__ == "__main__":
    typer.run(main)
