"""What the paper's strategies cost beside the function, in time and memory: `python -m benchmarks.speed.overhead`."""

import resource
import sys
import time
from collections.abc import Callable
from typing import Annotated, Any
from unittest.mock import patch

import typer
from threadpoolctl import threadpool_limits

import samea
from benchmarks.problems.classics import classic
from benchmarks.problems.problem import Problem
from benchmarks.report import markdown
from samea.search.local import subproblem
from samea.support.arrays import Array

DIMENSION = 10
INSTANCE = 101
TIMED = ("sama-rbf", "sama-pr", "sama-elm")
# The peak is read at each of so many equal parts of the run, to show how it grows.
READINGS = 4


class Stopwatch:
    """A function that adds up its calls and their CPU time."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.calls = 0
        self.seconds = 0.0

    def __call__(self, *args: Any, **options: Any) -> Any:
        began = time.process_time()
        answer = self.function(*args, **options)
        self.calls += 1
        self.seconds += time.process_time() - began
        return answer


def time_row(strategy: str, problem: Problem, evaluations: int) -> list[str]:
    """Own time is all that is not the function's. A solve is a call of `minimize`, with the predictions it asks for."""
    run = Stopwatch(samea.optimize)
    function = Stopwatch(problem.function)
    solver = Stopwatch(subproblem.minimize)
    with patch.object(subproblem, "minimize", solver):
        run(function, problem.bounds, strategy=strategy, max_evals=evaluations, seed=INSTANCE, progress=False)
    own = run.seconds - function.seconds
    figures = [1000 * own / evaluations, 1000 * solver.seconds / solver.calls, own / solver.seconds]
    return [f"`{strategy}`", f"{solver.calls:,}", *(f"{figure:.2f}" for figure in figures)]


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def memory_rows(strategy: str, problem: Problem, evaluations: int) -> list[list[str]]:
    peaks = []

    def function(x: Array) -> float:
        peaks.append(peak_megabytes())
        return problem.function(x)

    samea.optimize(function, problem.bounds, strategy=strategy, max_evals=evaluations, seed=INSTANCE, progress=False)
    peaks.append(peak_megabytes())
    counts = [evaluations * part // READINGS for part in range(READINGS + 1)]
    return [[f"{count:,}", f"{peaks[count]:.0f}"] for count in counts]


def main(
    function: Annotated[str, typer.Option(help="A classic test function, which is shifted.")] = "rosenbrock",
    timed: Annotated[int, typer.Option(min=100, help="Evaluations of each timed run.")] = 6000,
    weighed: Annotated[int, typer.Option(min=0, help="Evaluations of the run whose memory is read.")] = 60_000,
) -> None:
    """Print the peak memory of a long run, and samea's own CPU time against that of its SLSQP solves."""
    problem = classic(function, INSTANCE, dimension=DIMENSION)
    with threadpool_limits(1):
        if weighed:  # First, since a process's peak never falls.
            typer.echo(markdown(["Evaluations", "Peak MB"], memory_rows("sama-pr", problem, weighed)) + "\n")
        samea.optimize(problem.function, problem.bounds, strategy="ga", max_evals=1, progress=False)  # The imports.
        header = ["Strategy", "Solves", "Own ms an evaluation", "ms a solve", "Own time over the solves'"]
        typer.echo(markdown(header, [time_row(strategy, problem, timed) for strategy in TIMED]))


if __name__ == "__main__":
    typer.run(main)
