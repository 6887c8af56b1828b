"""Workers that belong to the user: a `concurrent.futures.Executor`. It is left running."""

import logging
import os
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import suppress
from queue import Empty, SimpleQueue

from samea.errors import WorkersLost
from samea.evaluation import shutdown
from samea.evaluation.call import Call
from samea.evaluation.job import Job, Reply
from samea.trials.trial import Report, Trial

logger = logging.getLogger("samea")

# Seconds between counts of the workers, since a cluster grows and shrinks.
RECOUNT = 1.0


class ExecutorWorkers:
    def __init__(self, call: Call, executor: Executor) -> None:
        self._call = call
        self._executor = executor
        self._size = self._count()
        self._counted = time.monotonic()
        self._events: SimpleQueue[object] = SimpleQueue()
        self._running: dict[Future[Reply], Trial] = {}
        self._canary: shutdown.Canary | None = None

    @property
    def idle(self) -> int:
        """With no worker yet, one trial waits for the first."""
        return max(max(self._size, 1) - self.busy, 0)

    @property
    def busy(self) -> int:
        return len(self._running)

    def start(self, trial: Trial) -> None:
        try:
            future = self._submit(Job(self._call, trial.x, trial.id))
        except Exception as error:  # Each kind of executor has its own errors for being closed or broken.
            raise _lost(error) from error
        self._running[future] = trial
        future.add_done_callback(self._events.put)

    def wait(self) -> None:
        with suppress(Empty):
            self._events.get(timeout=RECOUNT)
        if time.monotonic() - self._counted >= RECOUNT:
            with suppress(Exception):  # If the cluster is gone for good, its futures will say so.
                self._size = self._count()
            self._counted = time.monotonic()

    def collect(self) -> Iterator[tuple[Trial, Report]]:
        for future in [future for future in self._running if future.done()]:
            yield self._running.pop(future), _report(future)

    def drain(self) -> Iterator[tuple[Trial, Report]]:
        """A call that has started cannot be stopped, and Python waits for it at exit anyway."""
        started = [future for future in self._running if not future.cancel()]
        if unfinished := sum(not future.done() for future in started):
            logger.warning("Waiting for %d running trials, to keep their results. Ctrl-C gives them up.", unfinished)
        for future in as_completed(started):
            trial = self._running.pop(future)
            if not future.exception() and not future.result().raised and not self._cut_short():
                yield trial, future.result().report

    def close(self) -> None:
        for future in self._running:
            future.cancel()
        if self._canary:
            self._canary.close()

    def _submit(self, job: Job) -> Future[Reply]:
        self._canary = self._canary or shutdown.Canary()
        return self._executor.submit(job)

    def _count(self) -> int:
        """The interface has no size, but the standard pools, loky's and mpi4py's each keep one."""
        size = getattr(self._executor, "_max_workers", None) or getattr(self._executor, "num_workers", None)
        return size or os.cpu_count() or 1

    def _cut_short(self) -> bool:
        """Whether the signal may have reached what computes the results. It does not stop Python code in a thread."""
        if self._canary is None:
            return False
        if isinstance(self._executor, ThreadPoolExecutor):
            return self._canary.programs_signalled()
        return not self._canary.alive()


def _report(future: Future[Reply]) -> Report:
    try:
        reply = future.result()
    except (BrokenExecutor, CancelledError) as error:
        raise _lost(error) from error
    except Exception as error:  # The executor gave up on this one call.
        return Report.of(error)
    return reply.unwrap()


def _lost(error: BaseException) -> WorkersLost:
    if isinstance(error, BrokenExecutor):
        remedy = "If the function crashed it, use workers=N, where a crash fails one trial and the run goes on."
        return WorkersLost(f"The executor is broken: {error} {remedy}", crashed=True)
    return WorkersLost(f"The executor or cluster was closed, or takes no more trials: {error!r}")
