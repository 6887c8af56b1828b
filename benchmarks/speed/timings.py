"""What each feature costs, by each way in, at a usual size and ten times that: `python -m benchmarks.speed.timings`.

The function is all but free, so the time is samea's own. A case is a generator: it sets up, yields, and then works.
"""

import logging
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import psutil
import typer
from scipy.optimize import LinearConstraint, NonlinearConstraint, minimize

import samea
from benchmarks.speed import journal
from samea import surrogates
from samea.cli import viewing
from samea.search import strategies
from samea.support.arrays import Array

Case = Iterator[None]
VARIABLES = journal.VARIABLES
MIXED = [(-5, 5)] * 4 + [samea.Integer(-5, 5)] * 3 + [samea.Real(0.01, 5, log=True), samea.Real(-5, 5, step=0.25)]
MIXED += [samea.Choice([-3.0, 0.5, 2.0, 4.0])]
NOISE = np.random.default_rng(0)


def ripples(x: Any) -> float:
    """A tilted bowl with ripples and coupled variables, on which no setting was tuned."""
    offsets = np.asarray(x, float) - np.cos(np.arange(len(x)))
    return float(np.mean((offsets + np.roll(offsets, 1) / 2) ** 2 + np.sin(2 * offsets) ** 2))


def box(variables: int = VARIABLES) -> list[tuple[int, int]]:
    return [(-5, 5)] * variables


def planes(count: int) -> Array:
    """Those of `planes @ x <= 1` that face the optimum cut it off."""
    return np.random.default_rng(1).normal(size=(count, VARIABLES)) / 2


def run(evaluations: int, f: Callable[..., Any] = ripples, bounds: Any = None, **options: Any) -> Case:
    yield
    result = samea.optimize(f, bounds or box(), max_evals=evaluations, seed=1, progress=False, **options)
    assert result.nfev == evaluations


def wide(variables: int, **options: Any) -> Case:
    return run(500, bounds=box(variables), **options)


def simulated(count: int) -> Case:
    matrix = planes(count)
    return run(300, lambda x: samea.Outcome(ripples(x), matrix @ x - 1))


def linear(count: int) -> Case:
    return run(300, constraints=LinearConstraint(planes(count), ub=1))


def nonlinear(count: int) -> Case:
    matrix = planes(count)
    return run(300, constraints=NonlinearConstraint(lambda x: matrix @ x + x @ x / 50, -np.inf, 1))


def ask_and_tell(evaluations: int, at_once: int = 1) -> Case:
    yield
    optimizer = samea.Optimizer(box(), seed=1)
    for _ in range(evaluations // at_once):
        for trial in optimizer.ask(at_once):
            optimizer.tell(trial, ripples(trial.x))


def through_scipy(evaluations: int) -> Case:
    yield
    options = {"maxfev": evaluations, "seed": 1}
    minimize(
        ripples, np.zeros(VARIABLES), method=samea.scipy_method, bounds=box(), callback=print_nothing, options=options
    )


def print_nothing(point: Any) -> None:
    """Any callback makes the run work out its result after each trial."""


def on_threads(evaluations: int) -> Case:
    with ThreadPoolExecutor(4) as threads:
        yield from run(evaluations, workers=threads)


def on_dask(evaluations: int) -> Case:
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "silence_logs": logging.ERROR}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        yield from run(evaluations, workers=client)


def command(*arguments: Any) -> None:
    subprocess.run([sys.executable, "-m", "samea", *map(str, arguments)], check=True, capture_output=True)


def write_problem() -> None:
    names = [f"x[{index}]" for index in range(VARIABLES)]
    total = " + ".join(f"({{{name}}} - 1)^2 + sin(2 * {{{name}}})^2" for name in names)
    lines = ["seed = 1", "[variables]", *(f'"{name}" = [-5, 5]' for name in names), "[objective]"]
    Path("run.toml").write_text("\n".join([*lines, f"command = ['awk', 'BEGIN {{ printf \"%.17g\", {total} }}']"]))


def samea_run(evaluations: int) -> Case:
    write_problem()
    yield
    command("run", "run.toml", "--max-evals", evaluations)


def samea_ask(trials: int, tell: bool = False) -> Case:
    write_problem()
    with samea.Optimizer(box(), seed=1, journal="run.jsonl") as optimizer:
        for _ in range(trials):
            optimizer.tell(trial := optimizer.ask()[0], ripples(trial.x))
        optimizer.ask()
    yield
    command("tell", "run.toml", trials, 1.5) if tell else command("ask", "run.toml")


def on_journal(work: Callable[[Path], object], trials: int) -> Case:
    journal.write(path := Path("run.jsonl"), trials, searched=0)
    yield
    work(path)


def resume(path: Path) -> None:
    with samea.Optimizer(box(), journal=path) as optimizer:
        optimizer.ask()


def from_table(rows: int) -> Case:
    journal.write(Path("run.jsonl"), rows, searched=0)
    viewing.export(Path("run.jsonl"), Path("run.csv"))
    yield from run(10, known="run.csv")


def wide_report(variables: int) -> Case:
    result = samea.optimize(ripples, box(variables), max_evals=2000, strategy="ga", seed=1, progress=False)
    yield
    samea.write_report(result, "run.html")


SHORT = (100, 1000)
USUAL = (200, 2000)
LONG = (6000, 60_000)
# Each row: what is timed, with N for its size; the two sizes; the case.
CASES: list[tuple[str, tuple[int, int], Callable[[int], Case]]] = [
    ("`optimize`, N evaluations", USUAL, run),
    ("Ask and tell", USUAL, ask_and_tell),
    ("One `ask` for N points", USUAL, lambda count: ask_and_tell(count, count)),
    ("`minimize` with a callback", USUAL, through_scipy),
    ("`samea run` on `awk`", USUAL, samea_run),
    ("`workers=2` with a `timeout`", USUAL, partial(run, workers=2, timeout=60)),
    ("Four threads", USUAL, on_threads),
    ("Dask, two workers", (30, 300), on_dask),
    ("`batch=8`", USUAL, partial(run, batch=8)),
    ("`journal`", USUAL, partial(run, journal="run.jsonl")),
    ("Mixed variables", USUAL, partial(run, bounds=MIXED)),
    ("Half the box fails", USUAL, partial(run, f=lambda x: ripples(x) if x.sum() < 0 else None)),
    ("`noisy=True`", USUAL, partial(run, f=lambda x: ripples(x) + NOISE.normal(0, 0.1), noisy=True)),
    (
        "`noisy=True` with a callback",
        USUAL,
        partial(run, f=lambda x: ripples(x) + NOISE.normal(0, 0.1), noisy=True, callback=print_nothing),
    ),
    ("N simulated constraints, 300 evaluations", (10, 100), simulated),
    ("N linear constraints, 300 evaluations", (10, 100), linear),
    ("N nonlinear constraints, 300 evaluations", (10, 100), nonlinear),
    ("One variable, N evaluations", (30, 300), partial(run, bounds=box(1))),
    ("N variables, 500 evaluations", (20, 200), wide),
    ("N variables, 500 evaluations, `sama-rbf`", (20, 200), partial(wide, strategy="sama-rbf")),
    ("A long run", LONG, run),
    ("A long run of `ga` with a callback", LONG, partial(run, strategy="ga", callback=print_nothing)),
    *((f"`{name}`", SHORT, partial(run, strategy=name)) for name in strategies.PAPER),
    *(
        (f"`sama-{name}`", (60, 600), partial(run, strategy=f"sama-{name}"))
        for name in surrogates.NAMES
        if f"sama-{name}" not in strategies.PAPER and name != "gppr" and "_" not in name
    ),
    ("`samea ask` after N trials", SHORT, samea_ask),
    ("`samea tell` after N trials", SHORT, partial(samea_ask, tell=True)),
    ("Resume N trials and ask", LONG, partial(on_journal, resume)),
    ("`known`, a table of N rows", LONG, from_table),
    ("`samea show`", LONG, partial(on_journal, partial(command, "show"))),
    ("`samea export`", LONG, partial(on_journal, partial(command, "export"))),
    ("`samea compare`", LONG, partial(on_journal, partial(command, "compare"))),
    ("`samea report`, with both plots", LONG, partial(on_journal, partial(command, "report"))),
    ("The report on N variables, 2,000 trials", (20, 200), wide_report),
]


def processor_seconds() -> float:
    """Of this process and of all that it has started, alive or ended."""
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(member.cpu_times()[:4]) for member in family)


def measure(row: int, size: int) -> tuple[float, float]:
    """Processor seconds, and the peak megabytes of the largest process."""
    logging.getLogger("samea").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory(dir=".") as folder, chdir(folder):
        next(case := CASES[row][2](size))
        before = processor_seconds()
        next(case, None)
        seconds = processor_seconds() - before
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return seconds, peak / 1024


def main(
    only: Annotated[list[str] | None, typer.Option(help="Only the rows with this text. Repeatable.")] = None,
) -> None:
    """Time every feature on Linux, each in a process of its own. By default a row is `auto` at 10 variables."""
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[2])
    typer.echo("| | N | Seconds | Peak MB |\n| --- | --- | --- | --- |")
    for row, (title, sizes, _) in enumerate(CASES):
        if not only or any(text in title for text in only):
            seconds, peaks = zip(*(in_a_fork(measure, row, size) for size in sizes))
            cells = [
                f"{sizes[0]:,} → {sizes[1]:,}",
                "{:.2f} → {:.1f}".format(*seconds),
                "{:.0f} → {:.0f}".format(*peaks),
            ]
            typer.echo(f"| {' | '.join([title, *cells])} |")


def in_a_fork(work: Callable[..., Any], *arguments: Any) -> Any:
    """With the imports already paid for."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
        return process.submit(work, *arguments).result()


if __name__ == "__main__":
    typer.run(main)
