"""Noise: the true regret of the point that is handed back. `python -m benchmarks.noisy --help`."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np
import typer
from scipy.optimize import minimize

import samea
from benchmarks.peers import FIRST_STEP, INNER, REACH
from benchmarks.problem import Function, instance_generator
from benchmarks.report import markdown
from benchmarks.stochastic import SIMULATIONS
from benchmarks.studies import geometric_mean, kept
from benchmarks.suites import BBOB, Part, bbob
from samea.support.arrays import Array

BUDGET, DIMENSION = 200, 3
# Each suite's runs of each problem.
SUITES = {"bbob": 2, "simulation": 12}
SIMULATION_NAMES = {Part.TUNE: ["inventory"], Part.REPORT: ["production-line"]}
# A simulation's true value is the mean of so many replications, the same ones at every point.
REPLICATIONS = 4000
# Lower regrets count as this, so that one run that ends on a corner of the box does not decide a geometric mean.
LEAST_REGRET = 1e-3


class Problem(NamedTuple):
    """On the box from -REACH to REACH."""

    draw: Function
    regret: Function
    dimension: int


def build(name: str, instance: int) -> Problem:
    rng = instance_generator(name, instance)
    if name not in SIMULATIONS:
        exact = bbob(name, instance, dimension=DIMENSION)
        return Problem(
            lambda x: exact.function(x) + rng.standard_normal(), lambda x: exact.function(x) - exact.stop_at, DIMENSION
        )
    costs, bounds = SIMULATIONS[name]

    def mean(x: Array, source: np.random.Generator | None = None, count: int = REPLICATIONS) -> float:
        natural = np.mean(bounds, axis=1) + np.ptp(bounds, axis=1) * np.clip(x, -REACH, REACH) / (2 * REACH)
        return float(costs(natural, source or np.random.default_rng(0), count).mean())

    search = partial(minimize, mean, np.zeros(len(bounds)), method="COBYQA", options={"final_tr_radius": 1e-3})
    optimum = float(kept("noisy", "optimum", name, lambda: search().fun))
    return Problem(lambda x: mean(x, rng, 1), lambda x: mean(x) - optimum, len(bounds))


def pybads(problem: Problem, budget: int, seed: int) -> Array:
    from pybads import BADS

    logging.getLogger("BADS").disabled = True
    options = {"display": "off", "uncertainty_handling": True, "max_fun_evals": budget, "random_seed": seed}
    ones = np.ones(problem.dimension)
    box = (-REACH * ones, REACH * ones, -INNER * ones, INNER * ones)
    return np.ravel(BADS(lambda x: problem.draw(np.ravel(x)), 0 * ones, *box, options=options).optimize()["x"])


def pycma(problem: Problem, budget: int, seed: int, handled: bool = False) -> Array:
    """Its answer is the mean of its distribution, which was never evaluated. It may overrun by a generation."""
    import cma

    options = {"bounds": [-REACH, REACH], "maxfevals": budget, "seed": seed, "verbose": -9}
    handler = cma.NoiseHandler(problem.dimension) if handled else None
    _, strategy = cma.fmin2(problem.draw, np.zeros(problem.dimension), FIRST_STEP, options, noise_handler=handler)
    return strategy.result.xfavorite


def _ours(strategy: str, problem: Problem, budget: int, seed: int) -> Array:
    bounds = [(-REACH, REACH)] * problem.dimension
    return samea.optimize(
        problem.draw, bounds, strategy=strategy, noisy=True, max_evals=budget, seed=seed, progress=False
    ).x


PEERS: dict[str, Callable[[Problem, int, int], Array]] = {
    "pybads": pybads,
    "pycma": pycma,
    "pycma-handler": partial(pycma, handled=True),
}


def regret(solver: str, budget: int, name: str, instance: int) -> float:
    def run() -> float:
        problem = build(name, instance)
        return problem.regret(PEERS.get(solver, partial(_ours, solver))(problem, budget, instance))

    return max(float(kept("noisy", solver, f"{name}-i{instance}-n{budget}", run, solver not in PEERS)), LEAST_REGRET)


def main(
    suite: Annotated[list[str], typer.Option(help=f"Of {', '.join(SUITES)}.")] = list(SUITES),  # noqa: B006
    solver: Annotated[list[str], typer.Option(help="A strategy or a peer.")] = ["auto", *PEERS],  # noqa: B006
    part: Part = Part.REPORT,
) -> None:
    """Print the geometric mean and the median of the regrets. samea also runs on half the budget."""
    entries = [(name, budget) for name in solver for budget in ([BUDGET] if name in PEERS else [BUDGET, BUDGET // 2])]
    for each in suite:
        names = BBOB if each == "bbob" else SIMULATION_NAMES[part]
        runs = [(name, instance) for name in names for instance in part.instances(SUITES[each])]
        regrets = {entry: [regret(*entry, *run) for run in runs] for entry in entries}
        rows = [[name, str(n), f"{geometric_mean(r):.3g}", f"{np.median(r):.3g}"] for (name, n), r in regrets.items()]
        print(markdown([each, "Evaluations", "Geometric mean", "Median"], rows), "\n")


if __name__ == "__main__":
    typer.run(main)
