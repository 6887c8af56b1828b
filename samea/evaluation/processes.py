"""A pool of worker processes on this machine."""

import math
import os
import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue

import loky

from samea.evaluation.worker import Worker
from samea.trials.trial import Report, Trial

# The files that this process holds open for each worker, and those left for all else.
FILES_PER_WORKER = 9
OTHER_FILES = 100
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class ProcessWorkers:
    """Up to `count` workers, each started when it is first needed."""

    def __init__(self, pickled_call: bytes, count: int, timeout: float | None) -> None:
        _allow_files(count)
        self._count = count
        self._timeout = timeout or math.inf
        self._events: SimpleQueue[object] = SimpleQueue()
        self._new_worker = partial(Worker, pickled_call, _thread_limits(count), self._events.put)
        self._idle: list[Worker] = []
        self._busy: dict[Worker, Trial] = {}

    @property
    def idle(self) -> int:
        return self._count - self.busy

    @property
    def busy(self) -> int:
        return len(self._busy)

    def start(self, trial: Trial) -> None:
        worker = self._idle.pop() if self._idle else self._new_worker()
        try:
            worker.start(trial)
        except BrokenExecutor:  # It died while idle, which is no fault of this trial's.
            worker.kill()
            worker = self._new_worker()
            worker.start(trial)
        self._busy[worker] = trial

    def wait(self) -> None:
        left = self._timeout - max(worker.seconds for worker in self._busy)
        with suppress(Empty):
            self._events.get(timeout=min(max(left, 0), 1))

    def collect(self) -> Iterator[tuple[Trial, Report]]:
        for worker in list(self._busy):
            trial = self._busy.pop(worker)
            try:
                report = worker.report(self._timeout)
            except BaseException:
                worker.kill()
                raise
            if report is None:
                self._busy[worker] = trial
                continue
            if worker.alive:
                self._idle.append(worker)
            yield trial, report

    def drain(self) -> Iterator[tuple[Trial, Report]]:
        return self.collect()

    def close(self) -> None:
        with ThreadPoolExecutor(self._count) as threads:
            ends = [threads.submit(worker.kill) for worker in self._busy]
            ends += [threads.submit(worker.stop) for worker in self._idle]
        self._busy = {}
        self._idle = []
        for end in ends:
            end.result()


def _allow_files(workers: int) -> None:
    """A login usually starts with 1,024 open files, or 256 on macOS, and may take more."""
    if sys.platform == "win32":
        return
    import resource

    needed = OTHER_FILES + FILES_PER_WORKER * workers
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= hard < needed:
        raise ValueError(f"{workers} workers need {needed} open files, and the system allows {hard}: raise ulimit -Hn")
    if 0 <= soft < needed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))


def _thread_limits(workers: int) -> dict[str, str]:
    """Each worker's share of the cores, unless the user has set a limit."""
    if workers == 1 or any(name in os.environ for name in THREAD_LIMITS):
        return {}
    return dict.fromkeys(THREAD_LIMITS, str(max(loky.cpu_count() // workers, 1)))
