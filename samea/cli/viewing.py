"""The commands that only read a journal: show, export and report."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from samea.analysis.summary import summarize
from samea.cli.overwriting import check_output, is_export, is_report
from samea.result import Result
from samea.storage.journal.reader import load
from samea.support.storable import encodable, storable

if TYPE_CHECKING:
    import pandas as pd


def journal_of(file: Path) -> Path:
    if file.suffix.lower() != ".toml":
        return file
    from samea.cli.problem import Problem

    return Problem(file).journal


def result_of(file: Path) -> Result:
    """A problem file's run is judged by its question of today, as far as that takes none of the user's code."""
    if file.suffix.lower() != ".toml":
        return load(file)
    from samea.cli.problem import Problem

    problem = Problem(file)
    return load(problem.journal, **problem.question())


def print_summary(result: Result, as_json: bool) -> None:
    summary = summarize(result)
    fields = {name: storable(field) for name, field in vars(summary).items()}
    typer.echo(json.dumps(fields, indent=2) if as_json else encodable(str(summary)))


def show(file: Path, as_json: bool) -> None:
    print_summary(result_of(file), as_json)


def export(file: Path, output: Path | None) -> None:
    from samea.storage.tables import to_csv, write_table

    result = result_of(file)
    table = _spread(result.to_frame())
    if output is None:
        typer.echo(to_csv(table), nl=False)
    else:
        check_output(output, file, "export of this run", lambda path: is_export(path, result))
        write_table(table, output)


def report(file: Path, output: Path | None) -> None:
    from samea.analysis.report import write_report

    journal = journal_of(file)
    page = output or journal.with_suffix(".html")
    check_output(page, file, "report", is_report)
    write_report(result_of(file), page, title=journal.stem)
    typer.echo(f"Wrote {page}")


def _spread(table: "pd.DataFrame") -> "pd.DataFrame":
    """Where `info` is a mapping, each of its keys gets a column."""
    import pandas as pd

    if table.empty:
        raise ValueError("no trial has finished yet")
    infos = [info if isinstance(info, dict) else {} for info in table["info"]]
    rest = table["info"].map(lambda info: None if isinstance(info, dict) else info)
    spread = table.assign(info=rest) if rest.notna().any() else table.drop(columns="info")
    return pd.concat([spread, pd.DataFrame(infos, dtype=object).add_prefix("info.")], axis="columns")
