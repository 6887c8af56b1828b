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
Words = Annotated[list[str] | None, Argument(metavar="[VALUE] [NAME=VALUE]...", help="What was measured.")]
Constraints = Annotated[list[str] | None, Option(metavar="NUMBER", help="Holds if <= 0. Give one for each.")]
Failure = Annotated[str | None, Option(metavar="CAUSE", help="Why there is no value.")]
Seconds = Annotated[float | None, Option(help="How long the evaluation took.")]

NEGATIVE_NUMBERS = {"ignore_unknown_options": True}  # Or they would pass for options.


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
    output: Annotated[Path | None, Option("--output", "-o", help="Write a .csv or .xlsx sheet to fill in.")] = None,
    csv: Annotated[bool, Option("--csv", help="Print a table.")] = False,
    max_evals: MaxEvals = None,
    strategy: Strategy = None,
    journal: Journal = None,
    keep_trials: KeepTrials = None,
) -> None:
    """Give points to evaluate, as lines of JSON or as a sheet.

    The exit code is 4 if there is none left.
    """
    from samea.cli.campaign import commands

    overrides = {"max_evals": max_evals, "strategy": strategy, "journal": journal, "keep_trials": keep_trials}
    commands.ask(file, 0 if pending else count, csv, output, **overrides)


@app.command(context_settings=NEGATIVE_NUMBERS)
@explained()
def tell(
    file: ProblemFile,
    source: Annotated[str, Argument(metavar="ID|SHEET", help="The id that ask gave, or a sheet that is filled in.")],
    words: Words = None,
    constraint: Constraints = None,
    failed: Failure = None,
    seconds: Seconds = None,
    replace: Annotated[bool, Option("--replace", help="Correct what was told before.")] = False,
    journal: Journal = None,
) -> None:
    """Record what a point gave, or a whole sheet.

    Give a variable too, as heat=2.45, if it was not as asked. Telling the same twice is harmless; telling something
    else needs --replace.
    """
    from samea.cli.campaign import commands
    from samea.cli.campaign.words import Typed

    typed = Typed(words or [], constraint or [], failed, seconds)
    if source.isdecimal():
        commands.tell(file, int(source), typed, replace, journal)
    elif typed == Typed([], [], None, None):
        commands.tell_sheet(file, Path(source), replace, journal)
    else:
        raise ValueError(f"give a trial's id before its result, not {source!r}; a sheet is given by itself")


@app.command(context_settings=NEGATIVE_NUMBERS)
@explained()
def add(
    file: ProblemFile,
    words: Words = None,
    constraint: Constraints = None,
    failed: Failure = None,
    seconds: Seconds = None,
    journal: Journal = None,
) -> None:
    """Record a measurement that nobody asked for.

    Give every variable and the result, as in heat=80 minutes=20 value=52.
    """
    from samea.cli.campaign import commands
    from samea.cli.campaign.words import Typed

    commands.add(file, Typed(words or [], constraint or [], failed, seconds), journal)


@app.command()
@explained()
def withdraw(
    file: ProblemFile,
    trials: Annotated[list[int], Argument(metavar="ID...", help="The trials' ids.")],
    journal: Journal = None,
) -> None:
    """Cancel open trials, or strike out results."""
    from samea.cli.campaign import commands

    commands.withdraw(file, trials, journal)


@app.command()
@explained()
def show(file: RunFile, json: Json = False) -> None:
    """Summarise a run, also while it is going."""
    from samea.cli import viewing

    viewing.show(file, json)


@app.command()
@explained()
def explain(file: RunFile, json: Json = False) -> None:
    """Say what matters, how sure the answer is, and what else would do. Nothing is evaluated."""
    from samea.cli import explaining

    explaining.print_explanation(file, json)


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
