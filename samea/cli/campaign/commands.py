"""`ask`, `tell`, `add` and `withdraw`."""

import json
from pathlib import Path
from typing import Any

import typer

from samea.cli.campaign import words
from samea.cli.campaign.results import described
from samea.cli.campaign.study import Study, fingerprint, shown
from samea.cli.exits import Code, leave
from samea.cli.problem import Problem
from samea.evaluation.command.program import Command
from samea.problem.space import Space
from samea.trials.trial import Trial

SHEET_SUFFIXES = (".csv", ".xlsx")


def ask(file: Path, count: int, as_table: bool, output: Path | None, **overrides: Any) -> None:
    """Give so many new trials; for a count of 0, the open ones."""
    problem = Problem(file)
    study = Study(problem, problem.options(**overrides), _bounds(problem))
    with study.optimizer as optimizer:
        if output is not None:
            _check_sheet(output, study)
        trials = optimizer.ask(count) if count else optimizer.pending
    if not trials:
        cause = "the space is exhausted" if optimizer.exhausted else "max_evals is reached"
        raise leave(Code.NOTHING_TO_ASK, f"no new trial: {cause}" if count else "no trial is open")
    if output is not None:
        _write_sheet(output, trials, study)
    elif as_table:
        typer.echo(_table(trials, problem), nl=False)
    else:
        typer.echo("\n".join(json.dumps({"id": trial.id, "x": shown(trial, problem.bounds)}) for trial in trials))


def tell(file: Path, number: int, typed: words.Typed, replace: bool, journal: Path | None) -> None:
    study = _opened(file, journal, f"trial {number} was never asked for")
    with study.optimizer as optimizer, optimizer.transaction():
        x, outcome = typed.read(study)
        trial = optimizer.tell(number, outcome, x=x or None, replace=replace, seconds=typed.seconds)
    _confirm(trial)


def tell_sheet(file: Path, path: Path, replace: bool, journal: Path | None) -> None:
    from samea.cli.campaign.entering import Entering
    from samea.cli.campaign.sheet import Sheet

    study = _opened(file, journal)
    with study.optimizer:
        sheet = Sheet(path, study)
        try:
            sheet.check_origin(fingerprint(study.journal))
            rows = list(sheet.rows())
            entering = Entering(study, rows, replace)
            entering.enter()
        except ValueError as error:
            raise ValueError(f"{path}: {str(error).rstrip('.')}. Nothing was entered.") from None
    waiting = [f"{row.where} waits for {', '.join(row.lacking)}." for row in rows if row.lacking]
    counts = ", ".join(f"{count} {fate}" for fate, count in entering.tally.items())
    typer.echo("\n".join([*entering.changes, *waiting, f"Rows of {path}: {counts or 'none'}."]))


def add(file: Path, typed: words.Typed, journal: Path | None) -> None:
    study = _opened(file, journal)
    with study.optimizer as optimizer:
        x, outcome = typed.read(study)
        trial = optimizer.add(study.completed(x), outcome, seconds=typed.seconds)
    _confirm(trial)


def withdraw(file: Path, numbers: list[int], journal: Path | None) -> None:
    study = _opened(file, journal, f"trial {numbers[0]} was never asked for")
    with study.optimizer as optimizer, optimizer.transaction():
        for number in numbers:
            optimizer.withdraw(number)
    typer.echo(f"Withdrawn: {', '.join(map(str, numbers))}")


def _opened(file: Path, journal: Path | None, without_journal: str | None = None) -> Study:
    """For entering results. `without_journal` is the fault, if it is one, that no run has begun."""
    problem = Problem(file)
    options = problem.options(journal=journal)
    if options["journal"].exists():
        options.update(known=None, x0=None, seed=None)  # These are for the search, which a result does not touch.
    elif without_journal:
        raise ValueError(f"{without_journal}: there is no journal {options['journal']}")
    return Study(problem, options)


def _bounds(problem: Problem) -> Any:
    """A later `run` may take up the open trials, so they must be ones that its program can read."""
    command = problem.function() if problem.objective.is_command else None
    return command.bounds_as_written(Space(problem.bounds)) if isinstance(command, Command) else problem.bounds


def _confirm(trial: Trial) -> None:
    outputs = f" ({described(trial.report, {})})" if isinstance(trial.outputs, dict) else ""
    typer.echo(f"Trial {trial.id}: {trial.error or trial.value}{outputs}")


def _check_sheet(output: Path, study: Study) -> None:
    from samea.cli.campaign.sheet import is_untouched

    if output.suffix.lower() not in SHEET_SUFFIXES:
        raise ValueError(f"name the sheet with .csv or .xlsx at the end, not {output}")
    if not output.parent.is_dir():
        raise ValueError(f"there is no folder {output.parent}")
    study.check_results_are_named()
    if output.exists() and output.stat().st_size and not is_untouched(output, study):
        raise ValueError(f"{output} holds results or other entries, and was left as it was: give another --output")


def _write_sheet(output: Path, trials: list[Trial], study: Study) -> None:
    from samea.cli.campaign.sheet import blank
    from samea.storage.tables import write_table

    try:
        write_table(blank(trials, study, fingerprint(study.journal)), output)
    except OSError as error:
        raise ValueError(f"{output}: {error.strerror}. The trials stay open, and --pending gives them again.") from None
    typer.echo(f"Wrote {len(trials)} trials to {output}")


def _table(trials: list[Trial], problem: Problem) -> str:
    import pandas as pd

    from samea.storage.tables import to_csv

    points = pd.DataFrame([shown(trial, problem.bounds) for trial in trials], dtype=object)
    points = points.rename(columns={"id": "x.id"})
    points.insert(0, "id", [trial.id for trial in trials])
    return to_csv(points)
