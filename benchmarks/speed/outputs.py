"""What modelling outputs costs in time and memory: `python -m benchmarks.speed.outputs --help`."""

from typing import Annotated

import numpy as np
import typer
from threadpoolctl import threadpool_limits

from benchmarks.harness import measure
from benchmarks.problems.least_squares.regressions import fit, peaks_on_decay
from benchmarks.problems.problem import GAPS, Problem
from benchmarks.report import markdown
from benchmarks.solvers import PEERS, samea_solver
from benchmarks.speed.overhead import peak_megabytes
from benchmarks.speed.own_time import milliseconds
from samea.support.arrays import Array

FEW_OUTPUTS = 100
SHORT_BUDGET = 250  # 25 D, as in the suite of least squares.
SEEDS = range(101, 106)
# Two peaks on a decay, then a straight baseline.
BOUNDS = [(0, 3), (0, 1), (0, 4), (0, 4), (0, 7), (3, 10), (0.1, 2), (0.1, 2), (-1, 1), (-0.2, 0.2)]
TRUTH = [1.8, 0.4, 2.6, 1.1, 2.4, 7.6, 0.6, 0.9, 0.3, 0.05]


def _spectrum(b: Array, t: Array) -> Array:
    return peaks_on_decay(b[:8], t) + b[8] + b[9] * t


def spectrum_fit(outputs: int) -> Problem:
    """A fit of 10 variables to so many readings."""
    simulation = fit(_spectrum, np.linspace(0, 10, outputs), BOUNDS, TRUTH, noise=0.05)
    lower, upper = np.array(BOUNDS, dtype=float).T
    parts = {"simulate": simulation.simulate, "formula": simulation.formula}
    return Problem("spectrum", simulation.function, lower, upper, GAPS, **parts)


def few_outputs_rows() -> list[list[str]]:
    """The two solvers take turns, so that a busy machine slows both."""
    problem = spectrum_fit(FEW_OUTPUTS)
    solvers = [samea_solver(outputs=True), PEERS["dfo-ls"]]
    turns = [[measure(solver, problem, SHORT_BUDGET, seed) for solver in solvers] for seed in SEEDS]
    return [
        [solver.name, str(FEW_OUTPUTS), str(SHORT_BUDGET), f"{milliseconds(runs):.2f}", ""]
        for solver, runs in zip(solvers, zip(*turns))
    ]


def many_outputs_row(outputs: int, trials: int) -> list[str]:
    """The memory is the whole process's, imports included."""
    solver = samea_solver(outputs=True)
    run = measure(solver, spectrum_fit(outputs), trials, SEEDS[0])
    return [solver.name, f"{outputs:,}", f"{trials:,}", f"{milliseconds([run]):.2f}", f"{peak_megabytes():.0f}"]


def main(
    outputs: Annotated[int, typer.Option(min=10, help="Residuals of the large fit.")] = 10_000,
    trials: Annotated[int, typer.Option(min=2, help="Evaluations of the large fit.")] = 1000,
) -> None:
    """Print own time at 10 variables: beside DFO-LS's with 100 residuals, and with the peak memory for many."""
    with threadpool_limits(1):
        rows = [*few_outputs_rows(), many_outputs_row(outputs, trials)]
    typer.echo(markdown(["Solver", "Residuals", "Evaluations", "Own ms an evaluation", "Peak MB"], rows))


if __name__ == "__main__":
    typer.run(main)
