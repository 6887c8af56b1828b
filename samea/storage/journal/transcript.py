"""Enters a journal's events in a ledger, as today's variables and question see them."""

from functools import cached_property
from numbers import Real as Number
from typing import Any

import numpy as np

from samea.errors import BadQuestion, BadReturn, JournalError
from samea.problem.form import Verdict
from samea.storage.journal.events import Ask, Known, Tell, Withdraw, X
from samea.storage.journal.past import Event, Past
from samea.storage.journal.records import damaged
from samea.storage.journal.spelling import Spelling
from samea.trials.ledger import Ledger
from samea.trials.trial import KNOWN, Trial


class Transcript:
    """An unfit result leaves its trial open, to be run again. For one who is `only_reading`, the trial has failed."""

    def __init__(self, past: Past, spelling: Spelling, ledger: Ledger, only_reading: bool = False) -> None:
        self.ledger = ledger
        self._past = past
        self._spelling = spelling
        self._assumed = past.assumed()
        self._only_reading = only_reading

    def fill(self) -> Ledger:
        """Enter every trial in the blank ledger."""
        for line, event in self._past.events():
            try:
                self.enter(event)
            except (BadQuestion, BadReturn) as error:
                raise self._unfit(line, event, error) from error.__cause__
            except (ValueError, OverflowError) as error:
                raise damaged(self._past.path, line, str(error)) from None
        return self.finish()

    def finish(self) -> Ledger:
        """Carry over the counts that void trials are part of too."""
        self.ledger.refresh()
        self.ledger.next_id = self._past.next_id()
        self.ledger.own_seconds = self._past.own_seconds()
        return self.ledger

    def enter(self, event: Event) -> Trial | None:
        """Enter one event, and return the trial that it closes, if any."""
        if isinstance(event, Ask):
            self._open(event, event.origin).predicted = event.predicted
        elif isinstance(event, Withdraw):
            self._withdraw(self.ledger.trials[event.ids[0]])
        elif isinstance(event, Known):
            trial = self._open(event, KNOWN)
            trial.borrowed = bool(event.borrowed)
            self.ledger.close(trial, event.report())
            return trial
        elif isinstance(event, Tell):
            return self._tell(self.ledger.trials[event.id], event)
        return None

    def complete(self, x: X) -> X:
        """With the variables that have joined since."""
        names = self._spelling.space.names
        if len(x) >= len(names):
            return x
        if isinstance(x, dict):
            return {name: self._assumed[name] for name in names if name in self._assumed} | x
        return [*x, *(self._assumed[name] for name in names[len(x) :] if name in self._assumed)]

    def _open(self, event: Ask | Known, origin: str) -> Trial:
        self.ledger.next_id = event.id
        x = self.complete(event.x)
        levels = self._spelling.levels(x)
        return (
            self.ledger.open_outside(self._foreign(x), origin) if levels is None else self.ledger.bring(levels, origin)
        )

    @cached_property
    def _last_tells(self) -> dict[int, Tell]:
        return {tell.id: tell for tell in self._past.every(Tell)}

    def _withdraw(self, trial: Trial) -> None:
        if tell := self._last_tells.get(trial.id):
            self._move(trial, tell)
            trial.report = tell.report()
        self.ledger.withdraw(trial)

    def _move(self, trial: Trial, tell: Tell) -> None:
        if tell.x is not None:
            x = self.complete(tell.x)
            levels = self._spelling.levels(x)
            self.ledger.move(trial, levels, self._foreign(x) if levels is None else None)

    def _tell(self, trial: Trial, tell: Tell) -> Trial | None:
        self._move(trial, tell)
        report = tell.report()
        try:
            self.ledger.close(trial, report)
        except (BadQuestion, BadReturn):
            if not tell.unfit:
                raise
            if not self._only_reading:
                return None
            self.ledger.close(trial, report, Verdict(error=tell.error or "the result does not fit the question"))
        return trial

    def _foreign(self, x: X) -> Any:
        """The `x` of a trial with an option that is gone."""
        space = self._spelling.space
        values = space.values(x)
        if space.named:
            return dict(zip(space.names, values))
        numeric = all(isinstance(value, Number) for value in values)
        return np.fromiter(values, float if numeric else object, len(values))

    def _unfit(self, line: int, event: Event, error: Exception) -> Exception:
        kind = BadQuestion if isinstance(error, BadQuestion) else JournalError
        where = f"Trial {getattr(event, 'id', '')}, at line {line} of the journal {self._past.path},"
        return kind(f"{where} cannot be judged: {error}")
