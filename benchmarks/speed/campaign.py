"""How long the commands of a campaign take: `python -m benchmarks.speed.campaign --help`."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

import samea
from benchmarks.report import markdown
from samea.cli.problem import Problem
from samea.storage.tables import read_table, write_table

LIMIT = 2.0  # Seconds that a person at the bench should have to wait.
PLATE = 8  # The earlier trials were asked for so many at a time.
PROBLEM = """
seed = 0
maximize = true
[variables]
heat = { low = 20, high = 120, step = 5 }
minutes = { low = 5, high = 240, integer = true }
acid = [0.5, 4]
base = [0, 2]
catalyst = { low = 0.01, high = 1, log = true }
solvent = { choices = ["water", "ethanol", "toluene"] }
[objective]
value = "yield"
constraints.purity = { min = 95 }
"""


def measured(x: dict[str, Any]) -> dict[str, float]:
    """A made-up reaction."""
    misses = [(x["heat"] - 85) / 50, (x["minutes"] - 90) / 120, (x["acid"] - 2.2) / 2, x["base"] - 0.7]
    loss = sum(miss**2 for miss in misses) + (x["catalyst"] - 0.2) ** 2 + 0.1 * (x["solvent"] != "ethanol")
    return {"yield": round(90 / (1 + loss), 2), "purity": round(99 - 0.05 * x["heat"], 2)}


def begin(file: Path, trials: int) -> None:
    file.write_text(PROBLEM)
    problem = Problem(file)
    with samea.Optimizer(problem.bounds, **problem.options()) as optimizer:
        while left := trials - optimizer.ledger.spent:
            for trial in optimizer.ask(min(left, PLATE)):
                optimizer.tell(trial, measured(trial.x))


def fill_in(sheet: Path) -> None:
    """Every row gets its results, and every other one a setting that was not quite reached."""
    table = read_table(sheet)
    table.loc[table.index[::2], "acid"] = table["acid"].round(2)
    for name in ("yield", "purity"):
        table[name] = [measured(row)[name] for row in table.to_dict("records")]
    write_table(table.iloc[::-1], sheet)


def seconds(file: Path, command: str, *arguments: object, repeats: int) -> float:
    """The median processor time of a command, starting Python included, each time from the same journal."""
    journal = file.with_suffix(".jsonl")
    before = shutil.copy(journal, file.with_suffix(".before"))
    times = []
    for _ in range(repeats):
        shutil.copy(before, journal)
        start = os.times()
        words = [sys.executable, "-m", "samea", command, file, *map(str, arguments)]
        subprocess.run(words, check=True, capture_output=True)
        end = os.times()
        times.append(end.children_user + end.children_system - start.children_user - start.children_system)
    return statistics.median(times)


def timings(folder: Path, trials: int, rows: int, repeats: int) -> Iterator[tuple[str, float]]:
    file = folder / "lab.toml"
    begin(file, trials)
    yield "`ask`", seconds(file, "ask", repeats=repeats)
    yield "`tell`", seconds(file, "tell", trials, "yield=50", "purity=96", repeats=repeats)
    for sheet in (folder / "plate.csv", folder / "plate.xlsx"):
        yield f"`ask` for {rows} rows, {sheet.suffix}", seconds(file, "ask", "-n", rows, "-o", sheet, repeats=1)
        fill_in(sheet)
        yield f"`tell` of {rows} rows, {sheet.suffix}", seconds(file, "tell", sheet, repeats=repeats)
    yield "`tell` of the same workbook again", seconds(file, "tell", sheet, repeats=repeats)


def main(
    trials: Annotated[int, typer.Option(min=1, help="In the journal at the start.")] = 1000,
    rows: Annotated[int, typer.Option(min=1, help="On a sheet.")] = 384,
    repeats: Annotated[int, typer.Option(min=1)] = 3,
) -> None:
    """Print the processor time of each command, in a campaign with six mixed variables and two outputs."""
    with tempfile.TemporaryDirectory() as folder:
        times = list(timings(Path(folder), trials, rows, repeats))
    lines = [[name, f"{time:.2f}", "yes" if time <= LIMIT else "no"] for name, time in times]
    typer.echo(markdown([f"After {trials:,} trials", "Seconds", f"Within {LIMIT:g} s"], lines))


if __name__ == "__main__":
    typer.run(main)
