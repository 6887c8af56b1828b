"""Compare samea with its peers: `python -m benchmarks.compare --help`."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import report
from benchmarks.harness import Job, cache_folder, run_jobs
from benchmarks.meter import Run
from benchmarks.problems.records import lower_record
from benchmarks.scoring import Scored, Scores
from benchmarks.solvers import PEERS, VALUE_ALONE, Solver, solver_named
from benchmarks.suites import SUITES, Measure, Part, Suite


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


def _suites_named(patterns: Sequence[str]) -> list[Suite]:
    names = []
    for pattern in patterns:
        matches = [name for name in SUITES if fnmatch(name, pattern)]
        if not matches:
            raise typer.BadParameter(f"no suite is called {pattern!r}; there are {', '.join(SUITES)}")
        names += matches
    return [SUITES[name] for name in dict.fromkeys(names)]


def _solvers_for(suite: Suite, texts: Sequence[str] | None, batch: int | None, tag: str | None) -> list[Solver]:
    """Those that were asked for, without any peer that cannot take this suite's problems."""
    if not texts:
        texts = ["auto", f"{VALUE_ALONE}auto", *suite.peers] if suite.outputs else ["auto", *suite.peers]
    suitable = [text for text in texts if text in suite.peers or text not in PEERS]
    for text in sorted(set(texts) - set(suitable)):
        typer.echo(f"Not running {text} on {suite.heading}, whose peers are {', '.join(suite.peers)}.", err=True)
    return [solver_named(text, outputs=suite.outputs, batch=batch, tag=tag) for text in suitable]


def _table(suite: Suite, part: Part, results: report.Results, ours: str) -> str:
    match suite.measure:
        case Measure.TARGETS:
            return report.summary_table(results, ours)
        case Measure.EVALUATIONS:
            return report.evaluations_table(results, ours, suite.problems(part))
        case Measure.REGRET:
            return report.regret_table(results, ours)


def _overview(panels: Mapping[str, report.Results], ours: str, path: Path) -> None:
    if len(panels) > 1:
        typer.echo(f"### Speed-ups (and final scores)\n\n{report.overview_table(panels, ours)}\n")
    report.draw_curves(panels, ours, path)
    typer.echo(f"The curves are in {path}", err=True)


SUITE_HELP = f"A name or a pattern such as 'bbob-*'; repeatable, and all by default: {', '.join(SUITES)}."
SOLVER_HELP = (
    "What to run; repeatable, and the first is compared with the rest. A strategy's name or JSON mapping, which sees no"
    f" outputs if written after '{VALUE_ALONE}', or a peer: {', '.join(PEERS)}. By default, auto and the suite's peers."
)


def main(
    suite: Annotated[list[str] | None, typer.Option(help=SUITE_HELP)] = None,
    solver: Annotated[list[str] | None, typer.Option(help=SOLVER_HELP)] = None,
    part: Annotated[Part, typer.Option(help="Which instances and problems.")] = Part.REPORT,
    instances: Annotated[
        int | None, typer.Option(min=1, max=100, help="Runs of each problem; most suites have 3.")
    ] = None,
    slow_instances: Annotated[int, typer.Option(min=0, help="The most that a slow peer is asked to run.")] = 1,
    batch: Annotated[int | None, typer.Option(min=1, help="Points that samea asks for at a time.")] = None,
    tag: Annotated[str | None, typer.Option(help="Keep samea's runs under this name, whatever its source.")] = None,
    by_problem: Annotated[bool, typer.Option("--by-problem", help="Add a table with a row for each problem.")] = False,
    table_only: Annotated[bool, typer.Option("--table-only", help="Run nothing: show the runs on disk.")] = False,
    plot: Annotated[Path | None, typer.Option(help="Where to draw the curves; by default beside the runs.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes; by default one a core.")] = None,
) -> None:
    """Make the missing runs, print a table for each suite and draw the curves. Peers' kept runs are always shown."""
    ours = solver_named(solver[0] if solver else "auto", batch=batch, tag=tag).name
    panels = {}
    for each in _suites_named(suite or ["*"]):
        count = instances or each.instances
        chosen = _solvers_for(each, solver, batch, tag)
        jobs = []
        for one in [] if table_only else _runnable(chosen):
            jobs += jobs_for(each, one, part, min(count, slow_instances) if one.slow else count)
        run_jobs(jobs, workers, each.heading)
        shown = {one.name: one for one in [*chosen, *(PEERS[key] for key in each.peers)]}
        results = kept_scores(each, list(shown.values()), part, count)
        typer.echo(f"### {each.heading}\n\n{_table(each, part, results, ours)}\n")
        if each.measure is Measure.TARGETS:
            panels[each.heading] = results
            if by_problem:
                typer.echo(f"{report.problem_table(results, each.problems(part))}\n")
    if panels:
        _overview(panels, ours, plot or cache_folder() / "curves.png")


if __name__ == "__main__":
    typer.run(main)
