"""The check call: evidence that today's function gives what an earlier process, or another run, recorded.

Reading the function's source cannot tell, since it may depend on any file, module or setting.
"""

import logging

from samea.engine import Engine
from samea.errors import EvaluationFailed, FunctionChanged
from samea.storage.journal.events import Checking
from samea.trials.agreement import Agreement
from samea.trials.trial import CHECK, Report, Trial

logger = logging.getLogger("samea")


class Check:
    """Repeats the best point of each source of old values, uncharged, until each agrees or one does not."""

    def __init__(self, engine: Engine, trusts_journal: bool, trusts_known: bool) -> None:
        self.verdict: Exception | None = None
        self._engine = engine
        self._earlier = {trial.id for trial in engine.ledger.history}
        self._waiting = [Agreement(engine.ledger, trial) for trial in _references(engine, trusts_journal, trusts_known)]
        self._running: dict[Trial, Agreement] = {}
        self._doubting = False
        self._refuted_borrowed = False
        for agreement in self._waiting:
            logger.warning("Repeating %s once, uncharged, to check the function.", _name(agreement.trial))
        if self._waiting:
            self._note("begun")

    @property
    def running(self) -> int:
        return len(self._running)

    @property
    def holds_back(self) -> bool:
        """Whether a repeat has differed, so that new trials would be wasted."""
        return self._doubting and bool(self._waiting or self._running or self.verdict)

    def next(self) -> Trial | None:
        if not self._waiting or self.verdict:
            return None
        agreement = self._waiting.pop()
        repeat = Trial(agreement.trial.id, agreement.trial.x, CHECK)
        self._running[repeat] = agreement
        return repeat

    def owns(self, trial: Trial) -> bool:
        return trial in self._running

    def record(self, repeat: Trial, report: Report) -> None:
        agreement = self._running.pop(repeat)
        agrees = agreement.add(report, self._engine.book.checked(repeat, report))
        self._doubting |= not agrees
        if agrees is None:
            self._waiting.append(agreement)
        elif not agrees:
            self.verdict = self.verdict or self._error(agreement, report)
            self._refuted_borrowed = agreement.trial.borrowed
        elif not (self._waiting or self._running or self.verdict):
            self._note("passed")

    def set_aside(self) -> None:
        """After a verdict, keep the values of two functions apart."""
        book = self._engine.book
        self._note("failed")
        if self._refuted_borrowed:
            book.withdraw([trial for trial in book.ledger.history if trial.borrowed])
        else:
            book.reopen([trial for trial in book.ledger.history if trial.id not in self._earlier], "check")

    def _note(self, state: str) -> None:
        if self._engine.journal:
            self._engine.journal.add(Checking(state=state))  # type: ignore[arg-type]
            self._engine.journal.save(durably=False)

    def _error(self, agreement: Agreement, last: Report) -> Exception:
        trial = agreement.trial
        journal = self._engine.journal
        source = "the known run" if trial.borrowed or not journal else f"the journal {journal.path}"
        remedy = "Leave out known" if trial.borrowed else "Name a new journal to start afresh"
        fact = f"at x = {trial.x}, {source} has {agreement.difference()}"
        ending = f"Nothing is lost. {remedy}, or if the old values still hold, set keep_trials=True."
        if last.error is None:
            return FunctionChanged(f"The function has changed: {fact}. {ending} If it is noisy, set noisy=True.")
        error = EvaluationFailed(f"The function fails where it once worked: {fact}\nMend it and run again. {ending}")
        error.__cause__ = last.exception
        return error


def _references(engine: Engine, trusts_journal: bool, trusts_known: bool) -> list[Trial]:
    """Rows of a table and added measurements are the user's own word, and are not checked."""
    journal = engine.journal
    doubtful = journal.unchecked if journal else set()
    usable = [trial for trial in engine.ledger.history if trial.design and not trial.failed]
    new = [trial for trial in usable if trial.borrowed and (trial in engine.newly_known or trial.id in doubtful)]
    old = [trial for trial in usable if trial.charged] or [trial for trial in usable if trial.borrowed and not new]
    if journal:  # Values that the user has kept from an earlier function need not be today's.
        since = [trial for trial in old if trial.id not in journal.vouched]
        old = since if since or journal.vouched_for_change else old
    groups = [] if trusts_known else [new]
    if not trusts_journal:
        groups.append([trial for trial in old if trial.id not in doubtful])
        groups.append([trial for trial in old if trial.id in doubtful])
    return [min(group, key=engine.ledger.archive.order) for group in groups if group]


def _name(trial: Trial) -> str:
    return f"the best known point, trial {trial.id}," if trial.borrowed else f"trial {trial.id}"
