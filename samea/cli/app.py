"""The commands and their help. Each imports its work only when it runs, so that `--help` answers at once."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from samea import __version__
from samea.cli.exits import explained

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)

ProblemFile = Annotated[Path, Argument(metavar="FILE", help="The problem file.")]
RunFile = Annotated[Path, Argument(metavar="FILE", help="A journal, or the problem file that has it.")]
Journal = Annotated[Path | None, Option(help="Use this journal.")]
MaxEvals = Annotated[int | None, Option(help="The budget, the journal's trials included.")]
Strategy = Annotated[str | None, Option(help="A strategy's name, such as auto or sama-rbf.")]
KeepTrials = Annotated[bool | None, Option("--keep-trials", help="Keep the trials of a changed problem.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"samea {__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Optimise a simulator or an experiment in as few evaluations as possible. Start with `samea init`."""


@app.command()
@explained()
def init(file: ProblemFile = Path("problem.toml")) -> None:
    """Write a working problem file, with a stand-in simulator."""
    from samea.cli import starter

    starter.write(file)


@app.command()
@explained()
def run(
    file: ProblemFile,
    max_evals: MaxEvals = None,
    strategy: Strategy = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same run.")] = None,
    workers: Annotated[int | None, Option(help="Evaluations to run at a time.")] = None,
    timeout: Annotated[float | None, Option(help="Seconds allowed for one evaluation.")] = None,
    max_time: Annotated[float | None, Option(help="Start no evaluation after so many seconds.")] = None,
    target: Annotated[float | None, Option(help="Stop at a feasible value this good.")] = None,
    journal: Journal = None,
    keep_trials: KeepTrials = None,
    progress: Annotated[bool | None, Option(help="Show a progress bar; by default, in a terminal.")] = None,
    json: Json = False,
) -> None:
    """Optimise a problem, or go on from its journal.

    Options override the file. The exit code is 0 with a feasible answer, 1 without one, 2 for bad input, 3 if an error
    stopped the run, and 128 plus the signal's number if it was interrupted.
    """
    from samea.cli import running

    search = {"max_evals": max_evals, "strategy": strategy, "seed": seed, "max_time": max_time, "target": target}
    calls = {"workers": workers, "timeout": timeout, "progress": progress}
    running.run(file, json, **search, **calls, journal=journal, keep_trials=keep_trials)


@app.command()
@explained()
def ask(
    file: ProblemFile,
    count: Annotated[int, Option("--count", "-n", min=1, help="How many points.")] = 1,
    pending: Annotated[bool, Option("--pending", help="List the open trials, and make no new one.")] = False,
    csv: Annotated[bool, Option("--csv", help="Print a table.")] = False,
    max_evals: MaxEvals = None,
    strategy: Strategy = None,
    journal: Journal = None,
    keep_trials: KeepTrials = None,
) -> None:
    """Print points to evaluate, one line of JSON each.

    The exit code is 4 if there is none left.
    """
    from samea.cli import running

    overrides = {"max_evals": max_evals, "strategy": strategy, "journal": journal, "keep_trials": keep_trials}
    running.ask(file, 0 if pending else count, csv, **overrides)


@app.command(context_settings={"ignore_unknown_options": True})  # Or a negative value would pass for an option.
@explained()
def tell(
    file: ProblemFile,
    trial: Annotated[int, Argument(metavar="ID", help="The id that ask printed.")],
    value: Annotated[str | None, Argument(metavar="VALUE", help="What was measured.")] = None,
    constraint: Annotated[list[str] | None, Option(metavar="NUMBER", help="Holds if <= 0. Give one for each.")] = None,
    failed: Annotated[str | None, Option(metavar="CAUSE", help="Why there is no value.")] = None,
    seconds: Annotated[float | None, Option(help="How long the evaluation took.")] = None,
    journal: Journal = None,
) -> None:
    """Record what a point gave.

    Telling the same twice is harmless; telling something else is an error.
    """
    from samea.cli import running

    running.tell(file, trial, running.outcome(value, constraint or [], failed), seconds, journal)


@app.command()
@explained()
def show(file: RunFile, json: Json = False) -> None:
    """Summarise a run, also while it is going."""
    from samea.cli import viewing

    viewing.show(file, json)


@app.command()
@explained()
def export(
    file: RunFile,
    output: Annotated[Path | None, Option("--output", "-o", help="Write here, not to standard output.")] = None,
) -> None:
    """Write every trial of a run as CSV, or to an .xlsx workbook."""
    from samea.cli import viewing

    viewing.export(file, output)


@app.command()
@explained()
def report(
    file: RunFile,
    output: Annotated[Path | None, Option("--output", "-o", help="By default, beside the journal.")] = None,
) -> None:
    """Write the summary and plots as one HTML page."""
    from samea.cli import viewing

    viewing.report(file, output)


@app.command()
@explained()
def compare(
    file: Annotated[Path, Argument(metavar="FILE", help="A table, a journal or a problem file.")],
    value: Annotated[str, Option(metavar="COLUMN", help="The table's column to predict.")] = "value",
    inputs: Annotated[list[str] | None, Option("--input", metavar="COLUMN", help="Predict from only these.")] = None,
    category: Annotated[list[str] | None, Option(metavar="COLUMN", help="Its numbers are names, like 7075.")] = None,
    models: Annotated[list[str] | None, Option("--model", metavar="NAME", help="Compare only these.")] = None,
    folds: Annotated[int, Option(help="Of the cross-validation.")] = 5,
    json: Json = False,
) -> None:
    """Rank surrogate models on a table or a run.

    --input, --category and --model can be repeated.
    """
    from samea.cli import comparing

    comparing.compare(file, value, inputs or [], category or [], models or [], folds, json)
