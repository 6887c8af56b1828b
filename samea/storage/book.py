"""A run's ledger with its journal, if it has one: whatever changes in the one is written in the other."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Literal

from samea.errors import BadQuestion, BadReturn
from samea.problem.form import Verdict
from samea.problem.space import Design
from samea.storage.journal.events import Reopen, Search, Withdraw
from samea.storage.journal.writer import Journal
from samea.storage.known import Row
from samea.support.secrets import Secrets
from samea.trials.ledger import Ledger
from samea.trials.trial import ADDED, KNOWN, Report, Trial


class Book:
    """The `listener` is the running search. It hears of each closed trial, and ends at any other change."""

    def __init__(self, ledger: Ledger, journal: Journal | None, secrets: Secrets) -> None:
        self.ledger = ledger
        self.journal = journal
        self.listener: Callable[[Trial], None] | None = None
        self.searches = journal.searches if journal else 0
        self.held: dict[int, tuple[Report, Verdict]] = {}
        self.drafting = False
        self._secrets = secrets

    def record(self, trial: Trial, report: Report, hold: bool = False, reached: Design | None = None) -> Verdict:
        """Put a result on disk, and close the trial; with `hold`, only at the next `release`.

        If the trial is closed or withdrawn, this corrects it. `reached` is where it was made, if not as asked.
        """
        report = self._without_secrets(report)
        correcting = trial.told or trial.id in self.ledger.withdrawn
        verdict = self._judge(trial, report, reached, correcting)
        if reached is not None:
            self.ledger.move(trial, reached)
        self.held[trial.id] = report, verdict
        try:
            self._write(trial, report, verdict, batch=hold, replace=correcting)
        finally:  # Even if the disk is full, the result so far has this value.
            if not hold:
                self._close(trial.id)
        return verdict

    def release(self) -> None:
        """Close the held trials in the order of asking, which does not depend on how long each took."""
        for number in sorted(self.held):
            self._close(number)

    def add(self, levels: Design, report: Report) -> Trial:
        self.ledger.judge(Trial(-1, self.ledger.space.x(levels), ADDED), report)  # If this raises, nothing is opened.
        trial = self.ledger.bring(levels, ADDED)
        if self.journal:
            self.journal.asked(trial, self.ledger.own_seconds)
        self.listener = None
        self.record(trial, report)
        return trial

    def learn(self, rows: list[Row]) -> list[Trial]:
        """Enter the known rows that the history lacks, and return their trials."""
        history = self.ledger.history if rows else []
        entered = Counter((trial.levels, trial.value, trial.constraints) for trial in history)
        learnt = []
        for row in rows:
            report = self._without_secrets(row.report)
            verdict = self._judge_known(row)
            key = row.levels, verdict.value, verdict.constraints
            entered[key] -= 1
            if entered[key] < 0:
                learnt.append(self._know(row, report, verdict._replace(error=report.error or verdict.error)))
        return learnt

    def withdraw(self, trials: list[Trial]) -> None:
        for trial in trials:
            self.ledger.withdraw(trial)
        self._revised(Withdraw(ids=tuple(trial.id for trial in trials)))

    def reopen(self, trials: list[Trial], cause: Literal["outage", "check"]) -> None:
        for trial in trials:
            self.ledger.reopen(trial)
        self._revised(Reopen(ids=tuple(trial.id for trial in trials), cause=cause))

    def checked(self, trial: Trial, report: Report) -> Verdict:
        """Put on disk what a repeat of a trial gave, which the ledger does not take in."""
        report = self._without_secrets(report)
        try:
            verdict = self.ledger.judge(Trial(trial.id, trial.x, KNOWN), report)
        except (BadQuestion, BadReturn) as error:
            verdict = Verdict(error=self._secrets.hide(str(error)))
        if self.journal:
            self.journal.checked(trial, report, verdict)
        self.save()
        return verdict

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self.drafting:
            raise RuntimeError("a transaction is going on already")
        restore = self.ledger.checkpoint()
        self.drafting = True
        try:
            with self.journal.drafting() if self.journal else nullcontext():
                yield
        except BaseException:
            restore()
            self.listener = None
            raise
        finally:
            self.drafting = False
        self._refresh()
        self.save()

    def searching(self, strategy: object, budget: int) -> None:
        if self.journal:
            self.journal.add(Search(strategy=self._secrets.hide(ascii(strategy)), budget=budget, stream=self.searches))
        self.searches += 1

    def asked(self, trials: Iterable[Trial]) -> None:
        if self.journal:
            for trial in trials:
                self.journal.asked(trial, self.ledger.own_seconds)
            self.journal.save(durably=False)

    def save(self) -> None:
        if self.journal:
            self.journal.save()

    def _judge(self, trial: Trial, report: Report, reached: Design | None, correcting: bool) -> Verdict:
        """A result that does not fit was paid for too, so it is written down before the error is raised."""
        goal = self.ledger.goal
        if correcting and not any(other.value is not None and other is not trial for other in self.ledger.history):
            self.ledger.goal = goal.anew()  # The form of the results may be the very slip that is being corrected.
        try:
            return self.ledger.judge(trial, report, None if reached is None else self.ledger.space.x(reached))
        except (BadQuestion, BadReturn) as error:
            self.ledger.goal = goal
            if not correcting and reached is None:
                trial.report = report
                cause = self._secrets.hide(f"{type(error).__name__}: {error}")
                self._write(trial, report, Verdict(error=cause), unfit=True)
            if isinstance(error, BadReturn) and self._only_known():
                error.args = (f"{error}. The earlier trials are the known ones: give them the same columns",)
            raise

    def _only_known(self) -> bool:
        succeeded = [trial for trial in self.ledger.history if not trial.failed]
        return bool(succeeded) and all(trial.origin == KNOWN for trial in succeeded)

    def _judge_known(self, row: Row) -> Verdict:
        try:
            return self.ledger.judge(Trial(-1, self.ledger.space.x(row.levels), KNOWN), row.report)
        except (BadQuestion, BadReturn) as error:
            kind = BadQuestion if isinstance(error, BadQuestion) else ValueError
            raise kind(f"known: {row.where}: {error}") from error.__cause__

    def _know(self, row: Row, report: Report, verdict: Verdict) -> Trial:
        trial = self.ledger.bring(row.levels, KNOWN)
        trial.borrowed = row.borrowed
        self.ledger.close(trial, report, verdict)
        if self.journal:
            self.journal.knew(trial, report, self.ledger.barred.get(trial.id))
        return trial

    def _write(self, trial: Trial, report: Report, verdict: Verdict, **flags: bool) -> None:
        if self.journal:
            self.journal.told(trial, report, verdict, barred=self.ledger.barred.get(trial.id), **flags)
            self.journal.save()

    def _close(self, number: int) -> None:
        trial = self.ledger.trials.get(number) or self.ledger.withdrawn[number]
        self.ledger.close(trial, *self.held.pop(number))
        if self.ledger.stale or (trial.asked and not trial.informs):
            self.listener = None
            self._refresh()
        elif self.listener:
            self.listener(trial)

    def _revised(self, record: Withdraw | Reopen) -> None:
        if record.ids:
            self.listener = None
            self._refresh()
            if self.journal:
                self.journal.add(record)
            self.save()

    def _refresh(self) -> None:
        if not self.drafting:
            self.ledger.refresh()

    def _without_secrets(self, report: Report) -> Report:
        if report.error is None and report.info is None:
            return report
        return replace(
            report, error=report.error and self._secrets.hide(report.error), info=self._secrets.hide_in(report.info)
        )
