"""Which trial each row of a sheet speaks of.

A row with no id is known by its settings and its result, so that handing it in again adds nothing.
"""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from samea.cli.campaign.results import says_nothing_new
from samea.cli.campaign.sheet import ID, Row
from samea.cli.campaign.study import Study
from samea.support.arrays import Array
from samea.trials.trial import ADDED, KNOWN, Report, Trial

# In the `info` of an added row: the lowest id on its sheet, by which that sheet is known when it comes again.
SHEET = "sheet"


class Matching:
    def __init__(self, study: Study, rows: list[Row]) -> None:
        self._study = study
        self._ledger = study.optimizer.ledger
        every = self._ledger.trials | self._ledger.withdrawn
        self._trials = {number: trial for number, trial in every.items() if trial.origin != KNOWN}
        self._named = _by_id(rows)
        self._rows = [row for row in rows if row.id is None or self._named[row.id] is row]
        self._found: dict[str, Trial] = {}
        self._taken = set(self._named)

    def pairs(self) -> list[tuple[Row, Trial | None]]:
        """Each row with its trial, or with None if it is a new measurement."""
        for number, row in self._named.items():
            self._found[row.where] = self._asked(number, row)
        for candidates in (self._entered, self._open, self._with_another_result, self._with_other_settings):
            self._claim(candidates)
        return [(row, self._found.get(row.where)) for row in self._rows]

    def _claim(self, candidates: Callable[[Row], Iterable[Trial]]) -> None:
        for row in self._rows:
            if row.outcome is None or row.where in self._found:
                continue
            if trial := next((own for own in candidates(row) if own.id not in self._taken), None):
                self._found[row.where] = trial
                self._taken.add(trial.id)

    def _asked(self, number: int, row: Row) -> Trial:
        if number not in self._trials:
            raise ValueError(f"{row.where}: trial {number} was never asked for. For a row of your own, empty its {ID}")
        trial = self._trials[number]
        if self._has_moved(trial) and (other := next(filter(self._has_moved, self._at_settings_of(row)), None)):
            raise ValueError(
                f"{row.where} has the {ID} {number} but the settings of trial {other.id}, whose own row has others. "
                f"If only a part of the sheet was sorted, undo that; if the two were swapped, swap their {ID}s too"
            )
        return trial

    def _has_moved(self, trial: Trial) -> bool:
        return trial.id in self._named and bool(self._study.differences(self._named[trial.id].x, trial))

    def _entered(self, row: Row) -> Iterable[Trial]:
        return (trial for trial in self._at_settings_of(row) if _has_result_of(trial, row))

    def _open(self, row: Row) -> Iterable[Trial]:
        return (trial for trial in self._at_settings_of(row) if trial.id in self._ledger.pending)

    def _with_another_result(self, row: Row) -> Iterable[Trial]:
        """With no id on the whole sheet, nothing tells a repeat from a correction."""
        trials = (trial for trial in self._at_settings_of(row) if trial.id not in self._ledger.withdrawn)
        return (trial for trial in trials if not self._named or trial.id in self._added_before)

    def _with_other_settings(self, row: Row) -> Iterable[Trial]:
        trials = (trial for trial in self._added_before.values() if trial.id not in self._taken)
        return (trial for trial in trials if _has_result_of(trial, row))

    @cached_property
    def _added_before(self) -> dict[int, Trial]:
        """The trials that were added when this sheet came before."""
        added = [trial for trial in self._ledger.history if trial.origin == ADDED and isinstance(trial.info, dict)]
        return {trial.id: trial for trial in added if trial.info.get(SHEET) in self._named}

    def _at_settings_of(self, row: Row) -> list[Trial]:
        x = {**self._study.assumed, **row.x}
        if x.keys() != self._study.problem.bounds.keys():
            return []
        trials, levels = self._placed
        same = self._study.is_same(np.array(self._ledger.space.measured(x)), levels).all(axis=1)
        return [trials[index] for index in np.flatnonzero(same)]

    @cached_property
    def _placed(self) -> tuple[list[Trial], Array]:
        trials = [trial for trial in self._trials.values() if trial.levels]
        return trials, np.array([trial.levels for trial in trials]).reshape(-1, len(self._ledger.space.names))


def _by_id(rows: list[Row]) -> dict[int, Row]:
    """One row for each id. Its copies may be empty, or say the same."""
    named: dict[int, Row] = {}
    for row in sorted(rows, key=lambda own: own.outcome is None):
        if row.id is None:
            continue
        first = named.setdefault(row.id, row)
        if first is row or row.outcome is None:
            continue
        if first.x != row.x or Report.of(first.outcome).measured != Report.of(row.outcome).measured:
            raise ValueError(f"{first.where} and {row.where} are both trial {row.id}: for a repeat, empty its {ID}")
    return named


def _has_result_of(trial: Trial, row: Row) -> bool:
    return trial.report is not None and says_nothing_new(Report.of(row.outcome), trial.report)
