"""What each row of a sheet means beside the journal: a new result, one that is in already, or a change."""

from collections import Counter
from dataclasses import replace
from typing import Any

from samea.cli.campaign.matching import SHEET, Matching
from samea.cli.campaign.results import described, says_nothing_new
from samea.cli.campaign.sheet import Row
from samea.cli.campaign.study import Study
from samea.errors import SameaError
from samea.trials.trial import ADDED, Outcome, Report, Trial


class Entering:
    """Enters the rows of one sheet: all of them or, if one is at fault, none. `tally` counts what became of them."""

    def __init__(self, study: Study, rows: list[Row], may_replace: bool) -> None:
        self._study = study
        self._rows = rows
        self._may_replace = may_replace
        self._withdrawn = set(study.optimizer.ledger.withdrawn)
        self._ids = [row.id for row in rows if row.id is not None]
        self.tally: Counter[str] = Counter()
        self.changes: list[str] = []

    def enter(self) -> None:
        pairs = Matching(self._study, self._rows).pairs()
        with self._study.optimizer.transaction():
            for row, trial in pairs:
                try:
                    self.tally[self._enter(row, trial)] += 1
                except (ValueError, SameaError) as error:
                    raise ValueError(f"{row.where}: {error}") from None

    def _enter(self, row: Row, trial: Trial | None) -> str:
        if row.outcome is None:
            return "without a result"
        if trial is None:
            self._study.optimizer.add(self._study.completed(row.x), self._marked(row.outcome))
            return "added"
        reached = self._study.differences(row.x, trial)
        report = Report.of(row.outcome)
        if not reached and trial.report and says_nothing_new(report, trial.report):
            return "in already"
        only_fills_gaps = not reached and trial.report and says_nothing_new(trial.report, report)
        is_change = trial.id in self._withdrawn or (trial.told and not only_fills_gaps)
        if is_change:
            self._allow_change(row, trial, reached)
        outcome = self._marked(row.outcome) if trial.origin == ADDED else row.outcome
        self._study.optimizer.tell(trial.id, outcome, x=reached or None, replace=is_change or trial.told)
        if is_change:
            return "corrected"
        return "entered with changed settings" if reached else "entered"

    def _allow_change(self, row: Row, trial: Trial, reached: dict[str, Any]) -> None:
        before = described(trial.report, {name: trial.x[name] for name in reached})
        was = "was withdrawn" if trial.id in self._withdrawn else f"has {before}"
        change = f"trial {trial.id} {was}, and the sheet has {described(Report.of(row.outcome), reached)}"
        if not self._may_replace:
            other = " If it is a new measurement, enter it with samea add." if row.id is None else ""
            raise ValueError(f"{change}. If the sheet is right, pass --replace.{other}")
        self.changes.append(f"{row.where}: {change}.")

    def _marked(self, outcome: Any) -> Any:
        if not isinstance(outcome, Outcome) or not self._ids:
            return outcome
        return replace(outcome, info={**(outcome.info or {}), SHEET: min(self._ids)})
