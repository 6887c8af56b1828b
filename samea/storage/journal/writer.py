"""One process's turn at a journal: taking over what is there, and adding to it."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samea.problem.form import Verdict
from samea.problem.space import Design, Space
from samea.storage.journal.events import Ask, Check, Known, Record, Retry, Search, Start, Stop, Tell, X
from samea.storage.journal.file import JournalFile
from samea.storage.journal.past import Past
from samea.storage.journal.replay import Diverged, Starter, replay
from samea.storage.journal.spelling import Spelling
from samea.storage.journal.takeover import Takeover, Terms
from samea.storage.journal.transcript import Transcript
from samea.support.storable import encodable, storable
from samea.trials.ledger import Ledger
from samea.trials.places import Breach
from samea.trials.trial import Report, Trial

if TYPE_CHECKING:
    from samea.search.scheduler import Scheduler

logger = logging.getLogger("samea")


class Journal:
    """Records wait until `save`, so a process that is refused, or has nothing to add, leaves the file as it was."""

    def __init__(self, path: Path, space: Space, lock_timeout: float) -> None:
        self.path = path
        self._spelling = Spelling(space)
        self._file = JournalFile(path)
        try:
            self._past = Past(path, self._file.open(lock_timeout))
        except BaseException:
            self._file.close()
            raise
        self.last_start: Start | None = next(reversed(self._past.every(Start)), None)
        self._definition = self.last_start and self._past.last_unrefuted().definition
        self.searches = len(self._past.every(Search))
        self.crashes: Counter[int] = self._past.crashes()
        self.unchecked = self._past.unchecked()
        self.vouched, self.vouched_for_change = self._past.vouched()
        self.replayable = self.searches > 0
        self._news = False
        self._written = False
        self._draft: list[Record] | None = None

    @property
    def closed(self) -> bool:
        return self._file.closed

    def resume(self, blank: Callable[[], Ledger], terms: Terms) -> Ledger:
        """A ledger with the recorded trials, judged by today's question."""
        takeover = Takeover(self._past, self._spelling, blank, terms)
        for record in takeover.records:
            self._file.add(record)
        self._news = takeover.news
        self.same_definition = self._definition == terms.definition
        self._hide = terms.hide
        self._plain = takeover.ledger.goal.question.objective is None
        self._first_own = takeover.ledger.next_id
        return takeover.ledger

    def fill(self, ledger: Ledger) -> Ledger:
        return Transcript(self._past, self._spelling, ledger).fill()

    def replay(self, ledger: Ledger, start: Starter, seconds: float) -> "Scheduler | None":
        """The recorded search on a blank ledger, if it can be rebuilt. There is one chance: the records are let go."""
        try:
            return replay(self._past, ledger, self._spelling, start, seconds) if self.replayable else None
        except Diverged as reason:
            logger.info("The search starts afresh from the journal's trials, because %s.", reason)
            return None
        finally:
            self._past = Past(self.path, {})
            self.replayable = False

    def asked(self, trial: Trial, own_seconds: float) -> None:
        x = self._x(trial.levels)
        self.add(
            Ask(id=trial.id, x=x, origin=trial.origin, predicted=trial.predicted, own_seconds=round(own_seconds, 6))
        )

    def knew(self, trial: Trial, report: Report, barred: Breach | None) -> None:
        ending = self._ending(report, Verdict(trial.value, error=trial.error))
        x = self._x(trial.levels)
        self.add(Known(id=trial.id, x=x, borrowed=trial.borrowed or None, barred=barred, **ending))

    def told(self, trial: Trial, report: Report, verdict: Verdict, barred: Breach | None, **flags: bool) -> None:
        """The `flags` are fields of a `Tell`."""
        x = self._x(trial.levels) if trial.asked and trial.levels else None
        raised: dict[str, Any] = {name: True for name, flag in flags.items() if flag}
        self.add(Tell(id=trial.id, x=x, barred=barred, **raised, **self._ending(report, verdict)))

    def checked(self, trial: Trial, report: Report, verdict: Verdict) -> None:
        self.add(Check(id=trial.id, **self._ending(report, verdict)))

    def starting(self, trial: Trial) -> None:
        """Note the start of a trial that an earlier process asked for, in case it takes this one down."""
        if trial.id < self._first_own:
            self.add(Retry(id=trial.id))
            self.save(durably=False)

    def add(self, record: Record) -> None:
        if self._draft is not None:
            self._draft.append(record)
            return
        self._file.add(record)
        self._news = True
        if self.replayable:
            self._past.add(record)

    @contextmanager
    def drafting(self) -> Iterator[None]:
        """The records of this block are added at its end, or if it raises, not at all."""
        draft = self._draft = []
        try:
            yield
        finally:
            self._draft = None
        for record in draft:
            self.add(record)

    def save(self, durably: bool = True) -> None:
        if self._news and self._draft is None:
            self._file.flush(durably)
            self._news = not durably
            self._written = True

    def close(self, message: str, suspects: Iterable[Trial]) -> None:
        """Say how the run ended, and free the lock."""
        try:
            suspect = tuple(trial.id for trial in suspects)
            if not self.closed and (self._written or self._news or suspect):
                self.add(Stop(message=message, suspect=suspect))
                self.save()
        finally:
            self.abandon()

    def abandon(self) -> None:
        """Free the lock, and write nothing more."""
        self._file.close()

    def _x(self, levels: Design | None) -> X:
        assert levels is not None
        return self._spelling.x(levels)

    def _ending(self, report: Report, verdict: Verdict) -> dict[str, Any]:
        """The fields of an `Ending`."""
        return {
            "value": verdict.value,
            "constraints": report.constraints or None,
            "error": verdict.error and encodable(verdict.error),
            "info": None if report.info is None else self._hide(storable(report.info)),
            "seconds": report.seconds,
            "outputs": None if self._plain and verdict.error is None else report.outputs,
        }
