"""`samea compare`: which columns of a table go to the models, and the ranking that comes back."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import typer

from samea.analysis.comparison import compare_surrogates
from samea.cli.overwriting import RUN_SUFFIXES
from samea.cli.viewing import result_of
from samea.storage.tables import column, numbers, read_table
from samea.support.arrays import Array
from samea.support.text import fold

# What `samea export` writes beside the variables.
BOOKKEEPING = re.compile(
    r"value(\[\d+\])?|on_front|feasible|error|seconds|origin|predicted|constraints\[\d+\]|info(\..*)?"
)


def compare(
    file: Path, value: str, inputs: list[str], categories: list[str], models: list[str], folds: int, as_json: bool
) -> None:
    if not _is_run(file):
        data: Any = _samples(_table(file, categories, [value, *inputs]), value, inputs)
    elif inputs or categories or value != "value":
        raise ValueError("--value, --input and --category are for a table; samea export makes one from a journal")
    else:
        data = (result_of(file), None)
    ranking = compare_surrogates(*data, **({"models": models} if models else {}), folds=folds).reset_index()
    typer.echo(f"Scores are from {folds} folds of {ranking.attrs['points']} points.", err=True)
    table = ranking.to_string(index=False, float_format="{:.4g}".format)
    typer.echo(ranking.to_json(orient="records", indent=2) if as_json else table)


def _is_run(file: Path) -> bool:
    with file.open("rb") as content:
        return file.suffix.lower() in RUN_SUFFIXES or content.read(1) == b"{"


def _table(file: Path, categories: list[str], expected: list[str]) -> pd.DataFrame:
    table = read_table(file, text=categories, expected=expected)
    for name in categories:
        cells = column(table, name)
        table[cells.name] = cells.mask(cells == "")
    return table


def _samples(table: pd.DataFrame, value: str, inputs: list[str]) -> tuple[Array, Array]:
    """The rows that have a value. Columns go in by name, so that their order in the file makes no difference."""
    target = _target(table, value)
    table = table[np.isfinite(numbers(table[target]))]
    others = [name for name in table.columns if name != target]
    names = [str(column(table, name).name) for name in inputs] or [name for name in _inputs(table) if name != target]
    if table.empty or not names or target in names:
        raise ValueError(f"the table needs rows with a number under {target!r}, and other columns to predict it from")
    unused = [name for name in others if name not in names]
    typer.echo(f"Predicting {target} from {', '.join(names)}. Not used: {', '.join(unused) or 'none'}.", err=True)
    return np.column_stack([_encoded(table[name]) for name in sorted(names, key=fold)]), numbers(table[target])


def _target(table: pd.DataFrame, value: str) -> str:
    try:
        return str(column(table, value).name)
    except ValueError as error:
        raise ValueError(f"{error} Name the column to predict with --value.") from None


def _inputs(table: pd.DataFrame) -> list[str]:
    """All columns but for row numbers, constants, notes and what an export adds."""
    exported = {"feasible", "origin", "predicted"} <= set(map(fold, table.columns))
    names = [name for name in table.columns if not (exported and BOOKKEEPING.fullmatch(fold(name)))]
    return [name for name in names if fold(name) != "id" and table[name].nunique() > 1 and not _is_note(table[name])]


def _is_note(cells: pd.Series) -> bool:
    """Text with gaps, or that never repeats, is no category."""
    return _is_text(cells) and (cells.isna().any() or cells.map(fold).is_unique)


def _is_text(cells: pd.Series) -> bool:
    return all(isinstance(cell, str) for cell in cells.dropna())


def _encoded(cells: pd.Series) -> Array:
    """A column of numbers as it is, and one of categories as a column for each."""
    if len(gaps := cells.index[cells.isna() | cells.isin([np.inf, -np.inf])]):
        raise ValueError(f"line {gaps[0]} has no finite number under {cells.name!r}: fill it in, or use --input")
    try:
        return pd.get_dummies(cells.map(fold)).to_numpy(float) if _is_text(cells) else numbers(cells)
    except ValueError as error:
        raise ValueError(f"{error} If the column holds categories, name it with --category.") from None
