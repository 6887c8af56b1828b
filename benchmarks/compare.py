"""Compare samea with its peers: `python -m benchmarks.compare --help`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.harness import Job, Run, cache_folder, run_jobs
from benchmarks.records import lower_record
from benchmarks.report import draw_curves, overview_table, problem_table, summary_table
from benchmarks.scoring import Scored, Scores
from benchmarks.solvers import PEERS, Solver, solver_named
from benchmarks.suites import SUITES, Part, Suite


def jobs_for(suite: Suite, solver: Solver, part: Part, instances: int) -> list[Job]:
    return [
        Job(solver, suite.build, name, instance, suite.evaluations_per_variable)
        for instance in part.instances(instances)
        for name in suite.problems(part)
    ]


def _finished_instances(jobs: Sequence[Job]) -> dict[Job, Run]:
    """The runs on disk, without any instance that still lacks a problem."""
    runs = {job: job.load() for job in jobs}
    unfinished = {job.instance for job, run in runs.items() if run is None}
    return {job: run for job, run in runs.items() if run is not None and job.instance not in unfinished}


def _scores(runs: Mapping[Job, Run]) -> Scores:
    scored: dict[int, dict[str, Scored]] = {}
    for job, run in runs.items():
        scored.setdefault(job.instance, {})[job.name] = Scored.of(run, job.problem().targets)
    return Scores(scored)


def kept_scores(suite: Suite, solvers: Sequence[Solver], part: Part, instances: int) -> dict[str, Scores]:
    """Scores by solver's name, from the runs on disk. Any of them that beats a record lowers it first."""
    kept = {solver.name: _finished_instances(jobs_for(suite, solver, part, instances)) for solver in solvers}
    for runs in kept.values():
        for job, run in runs.items():
            lower_record(job.name, float(run.best[-1]))
    return {name: _scores(runs) for name, runs in kept.items() if runs}


def _runnable(solvers: Sequence[Solver]) -> list[Solver]:
    for solver in solvers:
        if obstacle := solver.obstacle():
            typer.echo(f"Not running {solver.name}: {obstacle}. Any runs kept earlier are shown.", err=True)
    return [solver for solver in solvers if not solver.obstacle()]


def _suites_named(names: Sequence[str]) -> list[Suite]:
    if unknown := [name for name in names if name not in SUITES]:
        raise typer.BadParameter(f"no suite is called {unknown[0]!r}; there are {', '.join(SUITES)}")
    return [SUITES[name] for name in names]


def main(
    suite: Annotated[list[str] | None, typer.Option(help=f"Repeatable; all by default: {', '.join(SUITES)}.")] = None,
    solver: Annotated[
        list[str] | None,
        typer.Option(
            help="What to run; repeatable, and the first is compared with the rest. A strategy's name, a JSON mapping"
            f" or a peer: {', '.join(PEERS)}. By default, auto and all peers."
        ),
    ] = None,
    part: Annotated[Part, typer.Option(help="Which instances and real problems.")] = Part.REPORT,
    instances: Annotated[int, typer.Option(min=1, max=100, help="Runs for each problem.")] = 3,
    slow_instances: Annotated[int, typer.Option(min=0, help="The most that a slow peer is asked to run.")] = 1,
    by_problem: Annotated[bool, typer.Option("--by-problem", help="Add a table with a row for each problem.")] = False,
    table_only: Annotated[bool, typer.Option("--table-only", help="Run nothing: show the runs on disk.")] = False,
    plot: Annotated[Path | None, typer.Option(help="Where to draw the curves; by default beside the runs.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes; by default one a core.")] = None,
) -> None:
    """Make the missing runs, print a table for each suite and draw the curves. Peers' kept runs are always shown."""
    chosen = [solver_named(text) for text in solver or ["auto", *PEERS]]
    shown = list({each.key: each for each in [*chosen, *PEERS.values()]}.values())
    running = [] if table_only else _runnable(chosen)
    panels = {}
    for each in _suites_named(suite or list(SUITES)):
        title = f"{each.title}, {each.evaluations_per_variable} D"
        counts = [min(instances, slow_instances) if one.slow else instances for one in running]
        run_jobs(
            [job for one, count in zip(running, counts) for job in jobs_for(each, one, part, count)], workers, title
        )
        panels[title] = results = kept_scores(each, shown, part, instances)
        typer.echo(f"### {title}\n\n{summary_table(results, chosen[0].name)}\n")
        if by_problem:
            typer.echo(f"{problem_table(results, each.problems(part))}\n")
    if len(panels) > 1:
        typer.echo(f"### Speed-ups (and final scores)\n\n{overview_table(panels, chosen[0].name)}\n")
    path = plot or cache_folder() / "curves.png"
    draw_curves(panels, chosen[0].name, path)
    typer.echo(f"The curves are in {path}", err=True)


if __name__ == "__main__":
    typer.run(main)
