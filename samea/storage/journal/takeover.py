"""A new process takes over a journal's trials, unless they are of another problem."""

import itertools
import logging
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from samea import __version__
from samea.errors import JournalError
from samea.problem.question import Directions, Formula
from samea.problem.space import Design
from samea.storage.journal import definition
from samea.storage.journal.events import Known, Posed, Record, Start, Stop, Tell, Withdraw
from samea.storage.journal.migration import adopt_limits
from samea.storage.journal.numbers import question_to_json
from samea.storage.journal.past import Past
from samea.storage.journal.records import VERSION
from samea.storage.journal.spelling import Spelling
from samea.storage.journal.transcript import Transcript
from samea.trials.ledger import Ledger

logger = logging.getLogger("samea")


@dataclass(frozen=True)
class Terms:
    """What today's process says of its problem, beyond the ledger.

    `known` counts today's known rows by their levels and numbers. If it is None, the journal's own stay.
    """

    seed: int
    definition: dict[str, Any] | None
    keep_trials: bool
    assume: dict[str, float]
    known: Counter[tuple[Design | None, Hashable]] | None
    hide: Callable[[Any], Any]


class Takeover:
    """Adds its `records` to the past. They are `news` unless a finished journal says the same already."""

    def __init__(self, past: Past, spelling: Spelling, blank: Callable[[], Ledger], terms: Terms) -> None:
        self._past = past
        self._spelling = spelling
        self._blank = blank
        self._terms = terms
        self._last = next(reversed(past.every(Start)), None)
        finished = isinstance(past.last, Stop)
        start = self._start(blank())
        suspects = self._inherit(self._last, start) if self._last else set()
        self.records: list[Record] = []
        self._add(start)
        adopt_limits(past.records.values(), Posed(**question_to_json(blank().goal.question)))
        self._revise()
        self.ledger = self._fill(start, suspects)
        self._pose(start)
        self.news = not finished or len(self.records) > 1 or self._says_more(start)
        if self.ledger.trials or start.void:
            logger.warning("Resuming from %s: %s.", past.path, ", ".join(self._summary(start)))

    def _start(self, ledger: Ledger) -> Start:
        assume = self._spelling.assumed(self._terms.assume)
        return Start(
            time=datetime.now(UTC).isoformat(timespec="seconds"),
            release=__version__,
            version=VERSION,
            variables=self._spelling.variables(),
            maximize=ledger.goal.maximize,
            seed=self._terms.seed,
            definition=self._terms.definition,
            noisy=ledger.noisy or None,
            keep_trials=(self._terms.keep_trials and bool(self._last or self._terms.known)) or None,
            assume=None if assume.items() <= self._past.assumed().items() else assume,
        )

    def _inherit(self, last: Start, start: Start) -> set[int]:
        """Raise if the values are of another problem. Return the failures that are void if they still fail."""
        definition.check_variables(last, start, self._terms.assume, self._past.path)
        last = self._past.last_unrefuted()
        joined = len(start.variables) > len(last.variables)
        start.definition = start.definition or (None if joined else last.definition)
        changes = definition.changes(self._terms.hide(last.definition), start.definition)
        if not changes:
            return set(self._past.suspects())
        tells = [event for _, event in self._past.events() if isinstance(event, Tell)]
        failures = {tell.id for tell in itertools.takewhile(lambda tell: tell.value is None, reversed(tells))}
        if self._terms.keep_trials or joined:  # A function that takes a new variable has to change.
            return failures.union(self._past.suspects())  # The change may be their cure.
        if len(failures) < len(tells):
            raise JournalError(
                f"The problem has changed since the trials in {self._past.path} were made: {'; '.join(changes)}. "
                "Name a new journal to start afresh, or if the old values still hold, set keep_trials=True."
            )
        start.void = tuple(sorted(failures))
        return set()

    def _revise(self) -> None:
        """The user's word brings back what a failed check set aside, and today's known rows replace earlier ones."""
        if self._terms.keep_trials:
            for tell in self._past.set_aside():
                self._add(replace(tell, batch=None))
        if self._terms.known is not None and (gone := self._gone(self._terms.known.copy())):
            self._add(Withdraw(ids=gone))

    def _gone(self, today: Counter[tuple[Design | None, Hashable]]) -> tuple[int, ...]:
        transcript = Transcript(self._past, self._spelling, self._blank())
        gone = []
        for _, event in self._past.events():
            if isinstance(event, Known):
                key = self._spelling.levels(transcript.complete(event.x)), event.report().measured
                today[key] -= 1
                if today[key] < 0:
                    gone.append(event.id)
        return tuple(gone)

    def _fill(self, start: Start, suspects: set[int]) -> Ledger:
        ledger = Transcript(self._past, self._spelling, self._blank()).fill()
        if void := [trial.id for trial in ledger.history if trial.id in suspects and trial.failed]:
            start.void = tuple(sorted(void))
            ledger = Transcript(self._past, self._spelling, self._blank()).fill()
        start.barred = tuple(number for number, broken in ledger.barred.items() if broken == "far") or None
        start.nearly = tuple(number for number, broken in ledger.barred.items() if broken == "near") or None
        return ledger

    def _pose(self, start: Start) -> None:
        """Record the question if it is new. A reader has no formula, so it needs the values that one has changed."""
        question = self.ledger.goal.question
        posed = Posed(**question_to_json(question))
        if any(isinstance(objective, Formula) for objective in question.objectives):
            judged = ((trial, trial.report) for trial in self.ledger.history if trial.report)
            posed.values = {trial.id: trial.value for trial, report in judged if trial.value != report.recorded} or None
        if posed.values or posed != self._past.posed():
            start.question = posed

    def _says_more(self, start: Start) -> bool:
        return not self._last or start != replace(self._last, void=(), question=None, assume=None)

    def _add(self, record: Record) -> None:
        self.records.append(record)
        self._past.add(record)

    def _summary(self, start: Start) -> list[str]:
        history = self.ledger.history
        counts = {
            "outside today's bounds, steps or constraints": sum(not trial.eligible for trial in history),
            "still open": len(self.ledger.pending),
            "failed and now void": len(start.void),
        }
        parts = [f"reusing {len(history)} trials", *(f"{count} {what}" for what, count in counts.items() if count)]
        if self._last and self._last.maximize != start.maximize:
            parts.append(f"now to {_in_words(start.maximize)}")
        if start.question:
            parts.append("judged by the new question")
        return parts


def _in_words(maximize: Directions) -> str:
    flags = maximize if isinstance(maximize, tuple) else (maximize,)
    return " and ".join("maximise" if flag else "minimise" for flag in flags)
