"""How well several workers are used: `python -m benchmarks.speed.workers --help`."""

import os
import time
from dataclasses import replace
from typing import Annotated

import numpy as np
import typer

import samea
from benchmarks.compare import jobs_for, kept_scores
from benchmarks.harness import run_jobs
from benchmarks.scoring import score_at, share_to_reach
from benchmarks.solvers import samea_solver
from benchmarks.suites import SUITES, Part
from samea.support.arrays import Array

app = typer.Typer(add_completion=False)

VARIABLES = 10
# The logarithm of a run time has this deviation: one call in twenty takes over five times the median.
SPREAD = 1.0


def busy_share(workers: int, median_seconds: float, calls_each: int) -> tuple[float, float]:
    """The workers' share of time inside `f`: from when all have started until the last hand-out, and over the run."""

    def sleeper(x: Array) -> samea.Outcome:
        began = time.time()
        time.sleep(median_seconds * np.random.default_rng(x.view(np.uint64)).lognormal(sigma=SPREAD))
        shifted = x - 1.2
        value = np.sum(shifted**2 + 10 * (1 - np.cos(2 * np.pi * shifted)))
        return samea.Outcome(value, info=(began, time.time(), os.getpid()))

    optimize = samea.optimize  # Its import is not timed.
    began = time.time()
    result = optimize(sleeper, [(-5, 5)] * VARIABLES, workers=workers, max_evals=workers * calls_each, seed=0)
    whole = time.time() - began
    starts, ends, pids = np.array([trial.info for trial in result.history]).T
    first = max(starts[pids == pid].min() for pid in set(pids))
    last = starts.max()
    steady = np.sum(ends.clip(first, last) - starts.clip(first, last)) / (last - first)
    return steady / workers, np.sum(ends - starts) / whole / workers


@app.command()
def busy(
    workers: Annotated[list[int] | None, typer.Option(min=2, help="Repeatable; 8 and 64 by default.")] = None,
    median_seconds: Annotated[float, typer.Option(min=0, help="The median time of one call.")] = 2.0,
    calls_each: Annotated[int, typer.Option(min=2, help="The budget, for each worker.")] = 30,
) -> None:
    """The share of the time that worker processes spend in a function with lognormal run times."""
    typer.echo("| Workers | Busy while there is work to hand out | Busy over the whole run |\n| --- | --- | --- |")
    for count in workers or [8, 64]:
        steady, whole = busy_share(count, median_seconds, calls_each)
        typer.echo(f"| {count} | {steady:.1%} | {whole:.1%} |")


@app.command()
def rounds(
    suite: Annotated[list[str], typer.Option(help=f"Repeatable: {', '.join(SUITES)}.")],
    batch: Annotated[int, typer.Option(min=2, help="Points at a time.")] = 8,
    part: Annotated[Part, typer.Option(help="Which instances and real problems.")] = Part.REPORT,
    instances: Annotated[int, typer.Option(min=1, max=100, help="Runs for each problem.")] = 3,
    stretch: Annotated[int, typer.Option(min=1, help="The batch runs' budget, over the serial runs'.")] = 2,
    per_variable: Annotated[int | None, typer.Option(min=1, help="The serial budget; by default the suite's.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes; by default one a core.")] = None,
) -> None:
    """How many rounds of a batch reach the score of the serial run, as a share of the serial run's rounds."""
    typer.echo(
        "| Suite | Budget | Serial score | Batch score there | Rounds to the serial score |\n" + "| --- " * 5 + "|"
    )
    for name in suite:
        short = replace(SUITES[name], evaluations_per_variable=per_variable or SUITES[name].evaluations_per_variable)
        long = replace(short, evaluations_per_variable=stretch * short.evaluations_per_variable)
        curves = []
        for each, solver in [(short, samea_solver()), (long, samea_solver(batch=batch))]:
            run_jobs(jobs_for(each, solver, part, instances), workers, f"{each.title}, {solver.name}")
            curves.append(kept_scores(each, [solver], part, instances)[solver.name].curve())
        for share in (0.25, 0.5, 1):
            score = score_at(curves[0], share)
            size = share * short.evaluations_per_variable
            needed = share_to_reach(curves[1], score)
            ratio = (
                f"1/{share * batch / stretch / needed:.1f}" if needed else f"more than 1/{share * batch / stretch:.1f}"
            )
            typer.echo(
                f"| {short.title} | {size:g} D | {score:.1f} | {score_at(curves[1], share / stretch):.1f} | {ratio} |"
            )


if __name__ == "__main__":
    app()
