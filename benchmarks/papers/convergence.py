"""Convergence trends on the four functions of Lim et al.: `python -m benchmarks.papers.convergence`."""

import json
import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
import typer

import samea
from benchmarks.harness import Job, Run, cache_folder, run_jobs
from benchmarks.problems.classics import PAPER_FUNCTIONS, classic
from benchmarks.problems.problem import GAPS, Problem
from benchmarks.report import SHOWN_SHARES, markdown
from benchmarks.scoring import score_at, score_curve
from benchmarks.solvers import Solver
from benchmarks.solvers.ours import version
from benchmarks.suites import Part
from samea.search.strategies import PAPER, resolve
from samea.support.arrays import Array
from samea.support.spelling import unknown

DIMENSION = 10
EVALUATIONS_PER_VARIABLE = 600
SOLVED = GAPS[-1]

Runs = Annotated[int, typer.Option(min=1, max=900, help="Seeds for each strategy and function.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Processes; by default one a core.")]


class Trace(NamedTuple):
    """A run. `best` spans the budget. The others have an entry a trial, and `predicted` is NaN where no model spoke."""

    best: Array
    values: Array
    predicted: Array


class TracedJob(Job):
    """A job that also keeps what the models predicted, which the function never sees."""

    target: float | None = SOLVED

    def execute(self) -> None:
        solve: Callable[..., Any] = self.solver.solve
        result = solve(self.problem(), self.budget, self.instance, self.target)
        values, predicted = np.array([(trial.value, trial.predicted) for trial in result.history], dtype=float).T
        best = np.pad(np.fmin.accumulate(values), (0, self.budget - len(values)), mode="edge")
        self.keep(best=best, values=values, predicted=predicted, own_seconds=np.array([result.own_seconds]))

    def trace(self) -> Trace:
        with np.load(self.path) as kept:
            return Trace(*(kept[field] for field in Trace._fields))


class WholeJob(TracedJob):
    """A job that spends its budget even after the function is solved. Its run also serves one that would stop."""

    target = None

    def load(self) -> Run | None:
        return super().load() if self.path.exists() and len(self.trace().values) == self.budget else None


def _optimize(strategy: Any, problem: Problem, budget: int, seed: int, target: float | None) -> samea.Result:
    options = {"strategy": strategy, "max_evals": budget, "seed": seed, "target": target, "progress": False}
    return samea.optimize(problem.function, problem.bounds, **options)


def _solver(text: str) -> Solver:
    settings = resolve(json.loads(text) if text.lstrip().startswith("{") else text)
    key = f"convergence/{version()}-{zlib.crc32(repr(settings).encode()):08x}"
    return Solver(text, key, partial(_optimize, settings), reads_budget=True)


@dataclass(frozen=True)
class Trends:
    """`traces[function][strategy]` has a run for each seed. Values below `SOLVED` count as `SOLVED`."""

    traces: dict[str, dict[str, list[Trace]]]
    caption: str

    @property
    def strategies(self) -> list[str]:
        return list(next(iter(self.traces.values())))

    def curves(self, function: str, strategy: str) -> Array:
        """The best value so far: a row a seed."""
        return np.maximum([trace.best for trace in self.traces[function][strategy]], SOLVED)

    def means(self) -> pd.DataFrame:
        columns = {(name, one): self.curves(name, one).mean(axis=0) for name in self.traces for one in self.strategies}
        return pd.DataFrame(columns).rename(index=lambda row: row + 1).rename_axis("evaluations")

    def score(self, strategy: str, share: float) -> float:
        """The percentage of COCO's targets reached at a share of the budget, summed over the functions."""
        return sum(
            np.mean([score_at(score_curve(best, GAPS), share) for best in self.curves(function, strategy)])
            for function in self.traces
        )

    def median_end(self, function: str, strategy: str) -> str:
        curves = self.curves(function, strategy)
        if (median := np.median(curves[:, -1])) > SOLVED:
            return f"{median:.2g}"
        return f"solved at {np.median((curves > SOLVED).sum(axis=1) + 1):,.0f}"

    def table(self) -> str:
        header = ["Strategy", *map(str.title, self.traces), *(f"Score at {share:.0%}" for share in SHOWN_SHARES[1:])]
        rows = [
            [
                f"`{strategy}`",
                *(self.median_end(function, strategy) for function in self.traces),
                *(f"{self.score(strategy, share):.0f}" for share in SHOWN_SHARES[1:]),
            ]
            for strategy in self.strategies
        ]
        return f"Median end values and summed scores ({self.caption}):\n\n{markdown(header, rows)}"

    def draw(self, strategies: Sequence[str], path: Path, first_figure: int | None = None) -> None:
        """A panel for each function, numbered from `first_figure` if it stands for one of the paper's."""
        from matplotlib.figure import Figure

        columns = min(len(self.traces), 2)
        rows = math.ceil(len(self.traces) / 2)
        figure = Figure(figsize=(4.4 * columns + 2, 3.1 * rows + 0.4), layout="constrained")
        for panel, function in enumerate(self.traces):
            title = function.title() + (f" (figure {first_figure + panel})" if first_figure else "")
            axes = figure.add_subplot(rows, columns, panel + 1, title=title, yscale="log")
            axes.set(xlabel="Exact evaluations", ylabel="Mean best value")
            for index, strategy in enumerate(strategies):
                mean = self.curves(function, strategy).mean(axis=0)
                style = {"color": "black", "lw": 2.2} if strategy == "auto" else {"ls": "--" if index >= 10 else "-"}
                axes.plot(np.arange(1, len(mean) + 1), mean, **style)
        figure.legend(axes.lines, strategies, loc="outside right center", frameon=False)
        figure.suptitle(self.caption)
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, dpi=110)


def measure_trends(
    strategies: Sequence[str],
    functions: Sequence[str],
    runs: int,
    *,
    shifted: bool,
    whole: bool = False,
    per_variable: int = EVALUATIONS_PER_VARIABLE,
    workers: int | None = None,
) -> Trends:
    """Make the runs that are not on disk, a seed at a time, so that a stopped command leaves whole seeds."""
    build = partial(classic, dimension=DIMENSION, shifted=shifted)
    solvers = list(map(_solver, strategies))
    jobs = [
        (WholeJob if whole else TracedJob)(solver, build, function, instance, per_variable)
        for instance in Part.REPORT.instances(runs)
        for function in functions
        for solver in solvers
    ]
    run_jobs(jobs, workers)
    traces: dict[str, dict[str, list[Trace]]] = {}
    for job in jobs:
        traces.setdefault(job.name, {}).setdefault(job.solver.name, []).append(job.trace())
    place = "shifted" if shifted else "unshifted"
    seeds = f"{runs} seed{'s' * (runs > 1)}"
    return Trends(traces, f"{DIMENSION} variables, {place}, {per_variable * DIMENSION:,} evaluations, {seeds}")


def _check(strategies: Sequence[str], functions: Sequence[str]) -> None:
    try:
        for text in strategies:
            _solver(text)
        for name in set(functions) - set(PAPER_FUNCTIONS):
            raise unknown("function", name, PAPER_FUNCTIONS)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def main(
    strategies: Annotated[
        list[str] | None, typer.Argument(help="Names or JSON mappings; by default the paper's eleven.")
    ] = None,
    function: Annotated[list[str] | None, typer.Option(help="Repeatable; by default all four.")] = None,
    runs: Runs = 20,
    shifted: Annotated[bool, typer.Option(help="Give each seed its optimum somewhere else.")] = False,
    per_variable: Annotated[int, typer.Option(min=1, help="Evaluations per variable.")] = EVALUATIONS_PER_VARIABLE,
    plot: Annotated[Path | None, typer.Option(help="The picture; its numbers go beside it, as CSV.")] = None,
    workers: Workers = None,
) -> None:
    """Make the missing runs, print the median end values and the scores, and draw the mean curves."""
    names = list(dict.fromkeys(strategies or PAPER))
    functions = list(dict.fromkeys(function or PAPER_FUNCTIONS))
    _check(names, functions)
    trends = measure_trends(names, functions, runs, shifted=shifted, per_variable=per_variable, workers=workers)
    typer.echo(trends.table())
    path = plot or cache_folder() / "convergence.png"
    trends.draw(names, path)
    trends.means().to_csv(path.with_suffix(".csv"))
    typer.echo(f"The curves are in {path} and {path.with_suffix('.csv')}", err=True)


if __name__ == "__main__":
    typer.run(main)
