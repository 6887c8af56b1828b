"""The sheet that `ask` writes and `tell` takes back: its columns, and what each row says."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from samea.cli.campaign.study import Failed, Study, shown
from samea.problem.outputs import Layout
from samea.problem.variables import Choice
from samea.storage.tables import heading, numbers, read_table
from samea.storage.tables.arrays import array_column
from samea.support.arrays import Array
from samea.support.text import fold
from samea.trials.trial import Outcome, Trial

ID = "id"
FAILED = "failed"
NOTES = "notes"
STUDY = "study"
CONSTRAINTS = "constraints"
# A variable or an output of such a name gets the prefix "x." or "y.", as in an export.
OWN = (ID, FAILED, NOTES, STUDY, CONSTRAINTS)
NOT_FAILED = ("", "-", "0", "n", "no", "false", "ok")


@dataclass(frozen=True)
class Row:
    """`x` has the settings that are filled in. `outcome` is None until the result is whole."""

    where: str
    id: int | None
    x: dict[str, Any]
    outcome: Outcome | Failed | None
    lacking: list[str]


def blank(trials: list[Trial], study: Study, fingerprint: str) -> pd.DataFrame:
    variables, outputs = _headings(study)
    results = Layout({outputs[name]: shape for name, shape in study.shapes.items()}, named=True).labels
    constraints = [f"{CONSTRAINTS}[{index}]" for index in range(study.constraint_count)]
    empty = [*results, *constraints, FAILED, NOTES]
    rows = [
        [trial.id, *shown(trial, study.problem.bounds).values(), *[None] * len(empty), fingerprint] for trial in trials
    ]
    return pd.DataFrame(rows, columns=[ID, *variables.values(), *empty, STUDY], dtype=object)


def is_untouched(path: Path, study: Study) -> bool:
    """Whether the file is a sheet of this study's trials in which nobody has entered anything."""
    try:
        sheet = Sheet(path, study)
        rows = list(sheet.rows())
    except ValueError:
        return False
    trials = study.optimizer.ledger.trials
    written = [sheet.title(name) for name in (ID, STUDY, *_headings(study)[0].values())]
    is_empty = sheet.table.drop(columns=[title for title in written if title]).map(_is_empty).all(axis=None)
    return bool(is_empty) and all(row.id in trials and not study.differences(row.x, trials[row.id]) for row in rows)


class Sheet:
    def __init__(self, path: Path, study: Study) -> None:
        study.check_results_are_named()
        self._study = study
        self._variables, self._outputs = _headings(study)
        choices = [self._variables[name] for name, own in study.problem.bounds.items() if isinstance(own, Choice)]
        expected = [ID, *self._variables.values(), *self._outputs.values()]
        self.table = read_table(path, text=[*choices, FAILED, NOTES, STUDY], expected=expected)

    def title(self, name: str) -> str | None:
        return heading(name, self.table.columns)

    def check_origin(self, fingerprint: str) -> None:
        for where, word in zip(self._places(), self._texts(STUDY)):
            if word and fold(word) != fingerprint:
                raise ValueError(
                    f"{where} was asked for in another study, {word}; this one is {fingerprint}. "
                    f"To enter it as a measurement of your own, empty its {ID} and {STUDY}"
                )

    def rows(self) -> Iterator[Row]:
        settings = {name: self._cells(name) for name in self._variables}
        outputs = self._results()
        constraints = array_column(self.table, CONSTRAINTS)
        columns = zip(self._places(), self._numbers(ID), self._texts(FAILED), self._texts(NOTES))
        for index, (where, number, failure, note) in enumerate(columns):
            x = self._settings(where, {name: cells[index] for name, cells in settings.items()})
            own = {name: block[index] for name, block in outputs.items()}
            if constraints is not None:
                own[CONSTRAINTS] = constraints[index]
            yield Row(where, _id(number, where), x, *self._outcome(own, failure, note))

    def _outcome(self, own: dict[str, Array], failure: str, note: str) -> tuple[Outcome | Failed | None, list[str]]:
        """The result if it is whole, and else what a row that has been begun still lacks."""
        if fold(failure) not in NOT_FAILED:
            return Failed(failure), []
        if all(np.isnan(cells).all() for cells in own.values()):
            return None, []
        needed = [name for name in own if name in (*self._study.needed, CONSTRAINTS)]
        if lacking := [name for name in needed if np.isnan(own[name]).any()]:
            return None, lacking
        return Outcome(self._study.outputs(own), own.get(CONSTRAINTS, ()), {NOTES: note} if note else None), []

    def _results(self) -> dict[str, Array]:
        found = {name: array_column(self.table, title) for name, title in self._outputs.items()}
        if missing := [self._outputs[name] for name in self._study.needed if found[name] is None]:
            raise ValueError(f"there is no column {missing[0]!r} among {', '.join(self.table.columns)}")
        return {name: block for name, block in found.items() if block is not None}

    def _cells(self, name: str) -> list[Any]:
        """A column that is missing could be one that was renamed, with changed settings in it."""
        title = self._variables[name]
        if self.title(title) is None and name not in self._study.assumed:
            raise ValueError(f"there is no column {title!r} among {', '.join(self.table.columns)}")
        return self._texts(title) if isinstance(self._study.problem.bounds[name], Choice) else self._numbers(title)

    def _settings(self, where: str, cells: dict[str, Any]) -> dict[str, Any]:
        x = {}
        for name, cell in cells.items():
            try:
                if not _is_empty(cell):
                    x[name] = self._study.setting(name, cell)
            except ValueError as error:
                raise ValueError(f"{where}, column {self._variables[name]!r}: {error}") from None
        return x

    def _places(self) -> list[str]:
        return [f"{self.table.index.name} {line}" for line in self.table.index]

    def _texts(self, name: str) -> list[str]:
        title = self.title(name)
        return [""] * len(self.table) if title is None else self.table[title].tolist()

    def _numbers(self, name: str) -> list[float]:
        title = self.title(name)
        return [np.nan] * len(self.table) if title is None else numbers(self.table[title]).tolist()


def _headings(study: Study) -> tuple[dict[str, str], dict[str, str]]:
    """Those of the variables and of the outputs, by name."""
    outputs = {name: f"y.{name}" if fold(name) in OWN else name for name in study.shapes}
    taken = {*OWN, *outputs}
    variables = {name: f"x.{name}" if {name, fold(name)} & taken else name for name in study.problem.bounds}
    return variables, outputs


def _id(number: float, where: str) -> int | None:
    if np.isnan(number):
        return None
    if not number.is_integer():
        raise ValueError(f"{where}, column {ID!r}: {number:g} is no trial's id")
    return int(number)


def _is_empty(cell: Any) -> bool:
    return cell == "" or cell != cell
