"""The one loop that joins ask, the workers and tell."""

from collections import deque
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field

from samea.errors import Interrupted, JournalError, SameaError, WorkersLost
from samea.evaluation.protocol import Workers
from samea.optimizer import Optimizer
from samea.result import Result
from samea.run.failures import Failures
from samea.run.progress import Progress
from samea.run.signals import Signals
from samea.run.stopping import Stopping
from samea.trials.trial import Report, Trial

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
    _last_tries: deque[Trial] = field(default_factory=deque)
    _on_last_try: int | None = None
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
        self._requeue_open_trials()
        while self._dispatch():
            self.signals.interruptibly(self.workers.wait)
            for trial, report in self.workers.collect():
                self._record(trial, report)
        self._judge()
        if self.failures.verdict:
            raise self.failures.verdict
        self.signals.check()
        message = self.stopping.message(self.optimizer)
        spent = not self.stopping.reason(self.optimizer)
        self.optimizer.close(message, self.failures.suspects(self.optimizer.ledger, spent))
        return self.optimizer.result(message)

    def _requeue_open_trials(self) -> None:
        """Queue the trials that an earlier process left open, as far as the budget goes."""
        journal = self.optimizer.journal
        room = self.optimizer.budget - self.optimizer.ledger.spent
        for trial in self.optimizer.pending[: max(room, 0)]:
            crashes = journal.crashes[trial.id] if journal else 0
            if crashes >= CRASHES:
                self._record(trial, Report(error=f"Crash: the whole process died {CRASHES} times during this trial"))
            else:
                (self._last_tries if crashes == CRASHES - 1 else self._queue).append(trial)

    def _dispatch(self) -> int:
        """Give every idle worker a trial, and count the busy ones."""
        while self.workers.idle and (trial := self._next()):
            if self.optimizer.journal:
                self.optimizer.journal.starting(trial)
            self.workers.start(trial)
        return self.workers.busy

    def _next(self) -> Trial | None:
        waiting = self._queue or (self._last_tries and self._on_last_try is None)
        if self.batch and not waiting:
            if self.workers.busy:
                return None
            self._judge()
        if self.failures.verdict or self.stopping.reason(self.optimizer):
            return None
        if not waiting:
            count = min(self.batch or 1, self.optimizer.budget - self.optimizer.ledger.asked)
            self._queue.extend(self.signals.interruptibly(self.optimizer.propose, count))
        elif not self._queue:  # One last try at a time, so that a deadly point takes no other with it.
            self._on_last_try = self._last_tries[0].id
            return self._last_tries.popleft()
        return self._queue.popleft() if self._queue else None

    def _record(self, trial: Trial, report: Report) -> None:
        if report.error and self.signals.received:
            return  # The signal may have reached the function too, so this is no failure of the point's.
        self.optimizer.record(trial, report, hold=bool(self.batch))
        self._unjudged.append((trial, report))
        if trial.id == self._on_last_try:
            self._on_last_try = None
        if report.error:
            with self.progress.aside() if self.progress else nullcontext():
                self.failures.log(trial, report)
        if not self.batch:
            self._judge()

    def _judge(self) -> None:
        """Let the search, and all that watches the run, see the new results."""
        self.optimizer.release()
        if not self._unjudged:
            return
        results = self._unjudged
        self._unjudged = []
        if self.progress:
            self.progress.update()
        for trial, report in results:
            if trial.failed:
                self.failures.judge(self.optimizer.ledger, trial, report)
        self.signals.interruptibly(self.stopping.call_back, self.optimizer)

    def _abort(self, error: BaseException, message: str) -> None:
        """Keep what has finished, and attach the result to the error that is on its way out."""
        if not self.signals.swallowed:
            self._drain()
        self.optimizer.release()
        if isinstance(error, SameaError | Interrupted) or not hasattr(error, "result"):
            with suppress(AttributeError):  # The user's own exception may be frozen.
                error.result = self.optimizer.result(message)  # type: ignore[attr-defined]
        if isinstance(error, WorkersLost) and error.crashed and self.optimizer.journal:
            self.optimizer.journal.abandon()  # As if this process had died, so that the running points are suspect.
        with suppress(JournalError):
            self.optimizer.close(message, self.failures.suspects(self.optimizer.ledger, spent=False))

    def _drain(self) -> None:
        """Record the successes that can still be had. Whatever stops the run may have caused the failures."""
        self.signals.ending = True
        with suppress(KeyboardInterrupt):  # The user will not wait.
            for _ in range(self.workers.busy):
                with suppress(Exception, SystemExit):  # The first error is the one to report.
                    for trial, report in self.workers.drain():
                        if not report.error:
                            self.optimizer.record(trial, report, hold=bool(self.batch))
                    return
