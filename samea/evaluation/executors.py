"""Workers that belong to the user: a `concurrent.futures.Executor` or a Dask client. They are left running."""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, Self

from samea.errors import WorkersLost
from samea.evaluation.call import Call
from samea.evaluation.parcel import Job, Parcel
from samea.trials.trial import Report, Trial

# Seconds between counts of the workers, since a cluster grows and shrinks.
RECOUNT = 1.0


class Borrowed:
    def __init__(self, call: Call, executor: Executor, count: Callable[[], int]) -> None:
        self._call, self._executor, self._count = call, executor, count
        self._size, self._counted = count(), time.monotonic()
        self._bell: SimpleQueue[object] = SimpleQueue()
        self._running: dict[Future[Parcel], Trial] = {}

    @classmethod
    def executor(cls, call: Call, executor: Executor) -> Self:
        """The interface has no size, but the standard pools, loky's and mpi4py's each keep one."""
        size = getattr(executor, "_max_workers", None) or getattr(executor, "num_workers", None) or os.cpu_count() or 1
        return cls(call, executor, lambda: size)

    @classmethod
    def dask(cls, call: Call, client: Any) -> Self:
        """Unless told otherwise, Dask takes a function as pure, and answers a repeated point from memory."""
        return cls(call, client.get_executor(pure=False), lambda: sum(client.nthreads().values()))

    @property
    def idle(self) -> int:
        """With no worker yet, one trial waits for the first."""
        return max(max(self._size, 1) - self.busy, 0)

    @property
    def busy(self) -> int:
        return len(self._running)

    def start(self, trial: Trial) -> None:
        try:
            future = self._executor.submit(Job(self._call, trial.x))
        except Exception as error:  # Each kind of executor has its own errors for being closed or broken.
            raise _lost(error) from error
        self._running[future] = trial
        future.add_done_callback(self._bell.put)

    def wait(self) -> None:
        with suppress(Empty):
            self._bell.get(timeout=RECOUNT)
        if time.monotonic() - self._counted >= RECOUNT:
            with suppress(Exception):  # If the cluster is gone for good, its futures will say so.
                self._size = self._count()
            self._counted = time.monotonic()

    def collect(self) -> Iterator[tuple[Trial, Report]]:
        for future in [future for future in self._running if future.done()]:
            yield self._running.pop(future), _report(future)

    def close(self) -> None:
        for future in self._running:
            future.cancel()


def _report(future: Future[Parcel]) -> Report:
    try:
        parcel = future.result()
    except (BrokenExecutor, CancelledError) as error:
        raise _lost(error) from error
    except Exception as error:  # The executor gave up on this one call, as Dask does once it has killed four workers.
        return Report.of(error)
    return parcel.open()


def _lost(error: BaseException) -> WorkersLost:
    if isinstance(error, BrokenExecutor):
        remedy = "If the function crashed it, use workers=N, where a crash fails one trial and the run goes on."
        return WorkersLost(f"The executor is broken: {error} {remedy}", crashed=True)
    return WorkersLost(f"The executor or cluster was closed, or takes no more trials: {error!r}")
