"""What a journal costs: `python -m benchmarks.speed.journal --help`."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import samea
from samea.support.arrays import Array

VARIABLES = 10
BOUNDS = [(-5.0, 5.0)] * VARIABLES
# So many trials come from the search itself, so that a resume does try to replay; the rest are random points.
SEARCHED = 5000
BUNCH = 50_000
LIVE = 300


def rastrigin(x: Array) -> float:
    shifted = x - 1.2
    return float(np.sum(shifted**2 + 10 * (1 - np.cos(2 * np.pi * shifted))))


def write(path: Path, trials: int, searched: int = SEARCHED) -> None:
    """A journal as a run leaves it. The random trials are asked and told in bunches, to save time."""
    rng = np.random.default_rng(0)
    with samea.Optimizer(BOUNDS, seed=0, journal=path) as optimizer:
        for _ in range(min(trials, searched)):
            (trial,) = optimizer.ask()
            optimizer.tell(trial, rastrigin(trial.x), seconds=1.0)
    rest = rng.uniform(*BOUNDS[0], (max(trials - searched, 0), VARIABLES))
    with samea.Optimizer(BOUNDS, x0=rest, journal=path) as optimizer:
        while left := trials - optimizer.ledger.spent:
            bunch = optimizer.ask(min(left, BUNCH))
            with optimizer.transaction():
                for trial in bunch:
                    optimizer.tell(trial, rastrigin(trial.x), seconds=1.0)


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Wall and processor seconds."""
    wall = time.perf_counter()
    processor = time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - processor


def measure(task: str, path: Path, trials: int) -> None:
    """In a process of its own, as a user would, after the imports."""
    load = samea.load
    optimize = samea.optimize
    tasks = {
        "load": lambda: load(path),
        "resume and make one more trial": lambda: optimize(rastrigin, BOUNDS, max_evals=trials + 1, journal=path),
    }
    wall, processor = timed(tasks[task])
    typer.echo(f"| {trials:,} trials: {task} | {wall:.1f} s | {processor:.1f} s |")


def main(trials: Annotated[int, typer.Option(min=1, help="The size of the journal.")] = 100_000) -> None:
    """Time loading and resuming a long journal at 10 variables, and what journalling adds to an evaluation."""
    with tempfile.TemporaryDirectory(dir=".") as folder:  # The system's temporary folder may be in memory.
        path = Path(folder, "long.jsonl")
        write(path, trials)
        typer.echo(
            f"The journal has {path.stat().st_size / 1e6:.0f} MB.\n\n| | Wall | Processor |\n| --- | --- | --- |"
        )
        for task in ("load", "resume and make one more trial"):
            call = f"from benchmarks.speed.journal import *; measure({task!r}, Path({str(path)!r}), {trials})"
            subprocess.run([sys.executable, "-c", call], check=True)
        run = partial(samea.optimize, rastrigin, BOUNDS, max_evals=LIVE, strategy="ga", seed=0, progress=False)
        plain, journalled = (np.array(timed(partial(run, journal=file))) for file in (None, Path(folder, "live.jsonl")))
        wall, processor = 1000 * (journalled - plain) / LIVE
        typer.echo(f"| Added to one evaluation | {wall:.2f} ms | {processor:.2f} ms |")


if __name__ == "__main__":
    typer.run(main)
