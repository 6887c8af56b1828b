"""The one loop that joins ask, the workers and tell."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from samea.errors import Interrupted, JournalError, SameaError, WorkersLost
from samea.evaluation.protocol import Workers
from samea.monitor.failures import Failures
from samea.monitor.progress import Progress
from samea.monitor.signals import Signals
from samea.monitor.stopping import Stopping
from samea.optimizer import Optimizer
from samea.result import Result
from samea.trial import Report, Trial

# A point that was running at so many deaths of the whole process is taken for their cause.
CRASHES = 3


@dataclass
class Loop:
    optimizer: Optimizer
    workers: Workers
    batch: int | None
    stopping: Stopping
    failures: Failures
    progress: Progress | None
    signals: Signals = field(default_factory=Signals)
    _queue: deque[Trial] = field(default_factory=deque)
    _unjudged: list[tuple[Trial, Report]] = field(default_factory=list)

    def run(self) -> Result:
        with self.signals:
            try:
                return self._complete()
            except KeyboardInterrupt as interrupt:
                interrupted = Interrupted(self.signals.received)
                self._abort(interrupted, "The run was interrupted.")
                raise interrupted from interrupt
            except BaseException as error:
                self._abort(error, f"{type(error).__name__} stopped the run.")
                raise
            finally:
                self.workers.close()

    def _complete(self) -> Result:
        self._queue.extend(self._left_open())
        while self._hand_out():
            self.signals.interruptibly(self.workers.wait)
            for trial, report in self.workers.collect():
                self._record(trial, report)
        self._judge()
        if self.failures.verdict:
            raise self.failures.verdict
        self.signals.check()
        message = self.stopping.message(self.optimizer)
        self.optimizer.close(message, self.failures.suspects(self.optimizer.ledger, finished=True))
        return self.optimizer.result(message)

    def _left_open(self) -> Iterator[Trial]:
        """The trials that an earlier process did not finish, as far as the budget goes."""
        journal, room = self.optimizer.journal, self.optimizer.budget - self.optimizer.ledger.spent
        for trial in self.optimizer.pending[: max(room, 0)]:
            if journal and journal.crashes[trial.id] >= CRASHES:
                report = Report(error=f"Crash: the whole process died {CRASHES} times during this trial")
                self.optimizer.record(trial, report, hold=bool(self.batch))
                self.failures.log(trial, report)
            else:
                yield trial

    def _hand_out(self) -> int:
        """Give every idle worker a trial, and count the busy ones."""
        while self.workers.idle and (trial := self._next()):
            if self.optimizer.journal:
                self.optimizer.journal.starting(trial)
            self.workers.start(trial)
        return self.workers.busy

    def _next(self) -> Trial | None:
        if self.batch and not self._queue:
            if self.workers.busy:
                return None
            self._judge()
        if self.failures.verdict or self.stopping.reason(self.optimizer):
            return None
        if not self._queue:
            count = min(self.batch or 1, self.optimizer.budget - self.optimizer.ledger.asked)
            self._queue.extend(self.signals.interruptibly(self.optimizer.propose, count))
        return self._queue.popleft() if self._queue else None

    def _record(self, trial: Trial, report: Report) -> None:
        if report.error and self.signals.received:
            return  # The signal may have reached the function too, so this is no failure of the point's.
        self.optimizer.record(trial, report, hold=bool(self.batch))
        self._unjudged.append((trial, report))
        if report.error:
            self.failures.log(trial, report)
        if not self.batch:
            self._judge()

    def _judge(self) -> None:
        """Let the search, and all that watches the run, see the new results."""
        self.optimizer.release()
        if not self._unjudged:
            return
        results, self._unjudged = self._unjudged, []
        if self.progress:
            self.progress.update()
        for trial, report in results:
            if trial.failed:
                self.failures.judge(self.optimizer.ledger, trial, report)
        self.signals.interruptibly(self.stopping.call_back, self.optimizer)

    def _abort(self, error: BaseException, message: str) -> None:
        """Keep what has finished, and attach the result to the error that is on its way out."""
        if not self.signals.swallowed:
            self._salvage()
        self.optimizer.release()
        if isinstance(error, SameaError | Interrupted) or not hasattr(error, "result"):
            with suppress(AttributeError):  # The user's own exception may be frozen.
                error.result = self.optimizer.result(message)  # type: ignore[attr-defined]
        if isinstance(error, WorkersLost) and error.crashed and self.optimizer.journal:
            self.optimizer.journal.abandon()  # As if this process had died, so that the running points are suspect.
        with suppress(JournalError):
            self.optimizer.close(message, self.failures.suspects(self.optimizer.ledger, finished=False))

    def _salvage(self) -> None:
        """Record the successes that are waiting. Whatever stops the run may have caused the failures."""
        for _ in range(self.workers.busy):
            with suppress(BaseException):  # The first error is the one to report.
                for trial, report in self.workers.collect():
                    if not report.error:
                        self.optimizer.record(trial, report, hold=bool(self.batch))
                return
