"""The one loop that joins ask, the workers and tell."""

import time
from collections import deque
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field

from samea.engine import Engine
from samea.errors import BadQuestion, BadReturn, Interrupted, JournalError, SameaError, WorkersLost
from samea.evaluation.protocol import Workers
from samea.result import Result
from samea.run.check import Check
from samea.run.failures import Failures
from samea.run.outage import Outage
from samea.run.progress import Progress
from samea.run.signals import Signals
from samea.run.stopping import Stopping
from samea.trials.trial import Report, Trial

# A point that was running at so many deaths of the whole process is taken for their cause.
CRASHES = 3


@dataclass
class Loop:
    engine: Engine
    workers: Workers
    batch: int | None
    stopping: Stopping
    failures: Failures
    check: Check
    outage: Outage
    progress: Progress | None
    signals: Signals = field(default_factory=Signals)
    _queue: deque[Trial] = field(default_factory=deque)
    _last_tries: deque[Trial] = field(default_factory=deque)
    _on_last_try: int | None = None
    _unfit: Exception | None = None
    _unjudged: list[tuple[int, Report]] = field(default_factory=list)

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
        if self._verdict:
            raise self._verdict
        self.signals.check()
        message = self.stopping.message(self.engine)
        spent = not self.stopping.reason(self.engine)
        self.engine.close(message, self.failures.suspects(self.engine.ledger, spent))
        return self.engine.result(message)

    @property
    def _verdict(self) -> Exception | None:
        """The error that ends the run, once the trials that are running have finished."""
        return self.check.verdict or self._unfit or self.outage.verdict or self.failures.verdict

    def _requeue_open_trials(self) -> None:
        """Queue the trials that an earlier process left open, as far as the budget goes."""
        journal = self.engine.journal
        room = self.engine.budget - self.engine.ledger.spent
        for trial in self.engine.pending[: max(room, 0)]:
            crashes = journal.crashes[trial.id] if journal else 0
            if crashes >= CRASHES:
                self._record(trial, Report(error=f"Crash: the whole process died {CRASHES} times during this trial"))
            else:
                (self._last_tries if crashes == CRASHES - 1 else self._queue).append(trial)

    def _dispatch(self) -> int:
        """Give every idle worker a trial, and count the busy ones."""
        while self.workers.idle and (trial := self.check.next() or self._next()):
            if self.engine.journal and not self.check.owns(trial):
                self.engine.journal.starting(trial)
            self.workers.start(trial)
        return self.workers.busy

    def _next(self) -> Trial | None:
        if self.check.holds_back:
            return None
        if self.batch and not self._waiting():
            if self.workers.busy > self.check.running:
                return None
            self._judge()
        if self._verdict or self.stopping.reason(self.engine):
            return None
        if self.outage.going_on:
            return self._probe()
        self._queue.extend(self.outage.take_reopened())
        if not self._waiting():
            return self._probe() or self._propose()
        if self._queue:
            return self._queue.popleft()
        self._on_last_try = self._last_tries[0].id  # One at a time, so that a deadly point takes no other with it.
        return self._last_tries.popleft()

    def _waiting(self) -> bool:
        """Whether an open trial can start."""
        return bool(self._queue or (self._last_tries and self._on_last_try is None)) and not self.outage.going_on

    def _probe(self) -> Trial | None:
        if pause := min(self.outage.pause, self.stopping.seconds_left):
            self.signals.interruptibly(time.sleep, max(pause, 0))
        return self.outage.probe()

    def _propose(self) -> Trial | None:
        count = min(self.batch or 1, self.engine.budget - self.engine.ledger.asked)
        self._queue.extend(self.signals.interruptibly(self.engine.propose, count))
        return self._queue.popleft() if self._queue else None

    def _record(self, trial: Trial, report: Report) -> None:
        if report.error and self.signals.received:
            return  # The signal may have reached the function too, so this is no failure of the point's.
        if self.check.owns(trial):
            self.check.record(trial, report)
            return
        try:
            verdict = self.engine.record(trial, report, hold=bool(self.batch))
        except (BadQuestion, BadReturn) as error:  # What is still running will serve once the question is mended.
            self._unfit = self._unfit or error
            return
        self._unjudged.append((trial.id, report))
        if trial.id == self._on_last_try:
            self._on_last_try = None
        if verdict.error:
            with self.progress.aside() if self.progress else nullcontext():
                self.failures.log(trial, report, verdict.error)
        if not self.batch:
            self._judge()

    def _judge(self) -> None:
        """Let the search, and all that watches the run, see the new results."""
        self.engine.release()
        if not self._unjudged:
            return
        results = sorted(self._unjudged, key=lambda pair: pair[0])
        self._unjudged = []
        if self.progress:
            self.progress.update()
        for number, report in results:
            trial = self.engine.ledger.trials[number]
            if trial.failed:
                self.failures.judge(self.engine.ledger, trial, report)
            if trial.told:  # An outage may have opened it again.
                self.outage.hear(trial, report)
        self.signals.interruptibly(self.stopping.call_back, self.engine)

    def _abort(self, error: BaseException, message: str) -> None:
        """Keep what has finished, and attach the result to the error that is on its way out."""
        if not self.signals.swallowed:
            self._drain()
        self.engine.release()
        if self.check.verdict:
            with suppress(JournalError):
                self.check.set_aside()
        if isinstance(error, SameaError | Interrupted) or not hasattr(error, "result"):
            with suppress(AttributeError):  # The user's own exception may be frozen.
                error.result = self.engine.result(message)  # type: ignore[attr-defined]
        if isinstance(error, WorkersLost) and error.crashed and self.engine.journal:
            self.engine.journal.abandon()  # As if this process had died, so that the running points are suspect.
        with suppress(JournalError):
            self.engine.close(message, self.failures.suspects(self.engine.ledger, spent=False))

    def _drain(self) -> None:
        """Record the successes that can still be had. Whatever stops the run may have caused the failures."""
        self.signals.ending = True
        with suppress(KeyboardInterrupt):  # The user will not wait.
            for _ in range(self.workers.busy):
                with suppress(Exception, SystemExit):  # The first error is the one to report.
                    for trial, report in self.workers.drain():
                        if not report.error and not self.check.owns(trial):
                            self.engine.record(trial, report, hold=bool(self.batch))
                    return
