"""One process's turn at a journal: taking over what is there, and adding to it."""

import itertools
import logging
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samea import __version__
from samea.errors import JournalError
from samea.problem.space import Space
from samea.storage.journal import problem
from samea.storage.journal.file import JournalFile
from samea.storage.journal.past import Past
from samea.storage.journal.records import Ask, Known, Record, Retry, Search, Start, Stop, Tell, ending
from samea.storage.journal.replay import Diverged, replay
from samea.support.storable import storable
from samea.trials.ledger import Ledger
from samea.trials.trial import Report, Trial

if TYPE_CHECKING:
    from samea.search.scheduler import Scheduler

logger = logging.getLogger("samea")


class Journal:
    """Records wait until `save`, so a process that is refused, or has nothing to add, leaves the file as it was."""

    def __init__(self, path: Path, space: Space, lock_timeout: float) -> None:
        self.path, self._spelling, self._file = path, problem.Spelling(space), JournalFile(path)
        try:
            self._past = Past(path, self._file.open(lock_timeout))
        except BaseException:
            self._file.close()
            raise
        self._starts, self.searches = self._past.every(Start), len(self._past.every(Search))
        self.crashes: Counter[int] = self._past.crashes()
        self.replayable, self._written = self.searches > 0, False

    @property
    def seed(self) -> int | None:
        return self._starts[-1].seed if self._starts else None

    @property
    def closed(self) -> bool:
        return self._file.closed

    def resume(self, ledger: Ledger, seed: int, definition: dict[str, Any] | None, keep_trials: bool) -> None:
        """Enter the recorded trials in a blank ledger, if they answer today's question."""
        start = Start(
            time=datetime.now(UTC).isoformat(timespec="seconds"),
            release=__version__,
            variables=self._spelling.variables(),
            maximize=ledger.sign < 0,
            seed=seed,
            definition=storable(definition),
            noisy=ledger.noisy or None,
        )
        if self._starts:
            start = self._following(self._starts[-1], start, keep_trials)
            start.barred = tuple(self._past.breaking(ledger, self._spelling.labelled)) or None
        self._news = not isinstance(self._past.last, Stop) or start != replace(self._starts[-1], void=())
        self._past.add(start)
        self._file.add(start)
        self._first_own = self.fill(ledger).next_id
        if ledger.trials or start.void:
            logger.warning("Resuming from %s: %s.", self.path, _summary(ledger, len(start.void)))

    def fill(self, ledger: Ledger) -> Ledger:
        return self._past.fill(ledger, self._spelling.labelled)

    def replay(self, ledger: Ledger, start: Callable[[Ledger, int, int], "Scheduler"]) -> "Scheduler | None":
        """The recorded search on a blank ledger, if it can be rebuilt. There is one chance: the records are let go."""
        try:
            return replay(self._past, ledger, self._spelling, start) if self.replayable else None
        except Diverged as reason:
            logger.info("The search starts afresh from the journal's trials, because %s.", reason)
            return None
        finally:
            self._past, self.replayable = Past(self.path, {}), False

    def searching(self, strategy: object, budget: int) -> None:
        self._add(Search(strategy=ascii(strategy), budget=budget, stream=self.searches))
        self.searches += 1

    def asked(self, trial: Trial, own_seconds: float) -> None:
        x, seconds = self._x(trial), round(own_seconds, 6)
        self._add(Ask(id=trial.id, x=x, origin=trial.origin, predicted=trial.predicted, own_seconds=seconds))

    def knew(self, trial: Trial, report: Report) -> None:
        self._add(Known(id=trial.id, x=self._x(trial), **ending(report)))

    def told(self, trial: Trial, report: Report, batch: bool) -> None:
        self._add(Tell(id=trial.id, batch=batch or None, **ending(report)))

    def starting(self, trial: Trial) -> None:
        """Note the start of a trial that an earlier process asked for, in case it takes this one down."""
        if trial.id < self._first_own:
            self._add(Retry(id=trial.id))
            self.save(durably=False)

    def save(self, durably: bool = True) -> None:
        if self._news:
            self._file.flush(durably)
            self._news, self._written = not durably, True

    def close(self, message: str, suspects: Iterable[Trial]) -> None:
        """Say how the run ended, and free the lock."""
        try:
            suspect = tuple(trial.id for trial in suspects)
            if not self.closed and (self._written or self._news or suspect):
                self._add(Stop(message=message, suspect=suspect))
                self.save()
        finally:
            self.abandon()

    def abandon(self) -> None:
        """Free the lock, and write nothing more."""
        self._file.close()

    def _add(self, record: Record) -> None:
        self._file.add(record)
        self._news = True
        if self.replayable:
            self._past.add(record)

    def _x(self, trial: Trial) -> Any:
        assert trial.design is not None
        return self._spelling.x(trial.design)

    def _following(self, last: Start, start: Start, keep_trials: bool) -> Start:
        """Today's start record, or an error if the journal holds values of another problem."""
        if (before := problem.kinds(last)) != (now := problem.kinds(start)):
            raise JournalError(
                f"The journal {self.path} has other variables ({_listed(before)}) than this run ({_listed(now)}). "
                "Name a new journal."
            )
        start = replace(start, definition=start.definition or last.definition, void=self._past.suspects())
        if not (changes := problem.changes(last, start)):
            return start
        tells = [event for _, event in self._past.events() if isinstance(event, Tell)]
        failures = [tell.id for tell in itertools.takewhile(lambda tell: tell.value is None, reversed(tells))]
        if len(failures) < len(tells) and not keep_trials:
            raise JournalError(
                f"The problem has changed since the trials in {self.path} were made: its {' and '.join(changes)}. "
                "Name a new journal to start afresh, or if the old values still hold, set keep_trials=True."
            )
        return replace(start, void=tuple(sorted({*start.void, *failures})))  # The change may be their cure.


def _listed(kinds: dict[str, str]) -> str:
    return ", ".join(name if kind == "number" else f"{name}: a {kind}" for name, kind in kinds.items())


def _summary(ledger: Ledger, void: int) -> str:
    outside = sum(trial.design is None for trial in ledger.history)
    counts = {"outside today's bounds": outside, "still open": len(ledger.pending), "failed and now void": void}
    more = [f"{count} {what}" for what, count in counts.items() if count]
    return ", ".join([f"reusing {len(ledger.history)} trials", *more])
