"""Worker processes on this machine. Each has an executor of its own, so that a crash or a timeout hits one trial."""

import math
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

import loky

from samea.errors import WorkersLost
from samea.evaluation import resident
from samea.trials.trial import Report, Trial

# Seconds that an idle worker gets to close its files and give back its licences.
GRACE = 2.0
# The files that this process holds open for each worker, and those left for all else.
FILES_A_WORKER, OTHER_FILES = 8, 100
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class Worker:
    """One process. `ring` is called whenever there is news of it."""

    def __init__(self, packed_call: bytes, environment: dict[str, str], ring: Callable[[object], None]) -> None:
        setup = {"initializer": resident.settle, "initargs": (packed_call, os.getpid()), "env": environment}
        self._executor, self._ring = loky.ProcessPoolExecutor(1, **setup), ring
        self._pid: int | None = None
        self._began = math.inf
        self.alive = True

    @property
    def seconds(self) -> float:
        """How long the function has been running; minus infinity while the process is starting."""
        return time.monotonic() - self._began

    def start(self, x: Any) -> None:
        self._began = math.inf
        self._greeting = self._executor.submit(resident.greet)
        self._greeting.add_done_callback(self._greeted)
        self._answer = self._executor.submit(resident.evaluate, x)
        self._answer.add_done_callback(self._ring)

    def report(self, timeout: float) -> Report | None:
        """How the call ended, or None if it goes on."""
        if not self._answer.done():
            return self._lost(f"Timeout: no result within {timeout:g} s") if self.seconds >= timeout else None
        error = self._greeting.exception() or self._answer.exception()
        if isinstance(error, BrokenExecutor):
            cause = re.search(r"exit codes of the workers are {(.+?)}", str(error))
            return self._lost(f"Crash: the worker's process died{f' with {cause[1]}' if cause else ''}")
        if error:
            raise WorkersLost(f"A worker cannot load the function: {type(error).__name__}: {error}") from error
        return self._answer.result().open()

    def retire(self) -> None:
        """Let an idle process end by itself, if it does so soon."""
        deadline = threading.Timer(GRACE, self._kill_processes)
        deadline.start()
        self._executor.shutdown()
        deadline.cancel()
        self._kill_processes()

    def kill(self) -> None:
        self.alive = False
        self._kill_processes()
        self._executor.shutdown(kill_workers=True)

    def _kill_processes(self) -> None:
        if self._pid:
            resident.kill(self._pid)

    def _greeted(self, greeting: Future[int]) -> None:
        if not greeting.exception():
            self._pid, self._began = greeting.result(), time.monotonic()
        self._ring(greeting)

    def _lost(self, cause: str) -> Report:
        report = Report(error=cause, seconds=max(self.seconds, 0.0))
        self.kill()
        return report


class Processes:
    """Up to `count` workers, each started when it is first needed."""

    def __init__(self, packed_call: bytes, count: int, timeout: float | None) -> None:
        _allow_files(count)
        self._count, self._timeout = count, timeout or math.inf
        self._bell: SimpleQueue[object] = SimpleQueue()
        self._hire = partial(Worker, packed_call, _thread_limits(count), self._bell.put)
        self._resting: list[Worker] = []
        self._working: dict[Worker, Trial] = {}

    @property
    def idle(self) -> int:
        return self._count - self.busy

    @property
    def busy(self) -> int:
        return len(self._working)

    def start(self, trial: Trial) -> None:
        worker = self._resting.pop() if self._resting else self._hire()
        try:
            worker.start(trial.x)
        except BrokenExecutor:  # It died at rest, which is no fault of this trial's.
            worker.kill()
            (worker := self._hire()).start(trial.x)
        self._working[worker] = trial

    def wait(self) -> None:
        left = self._timeout - max(worker.seconds for worker in self._working)
        with suppress(Empty):
            self._bell.get(timeout=min(max(left, 0), 1))

    def collect(self) -> Iterator[tuple[Trial, Report]]:
        for worker in list(self._working):
            trial = self._working.pop(worker)
            try:
                report = worker.report(self._timeout)
            except BaseException:
                worker.kill()
                raise
            if report is None:
                self._working[worker] = trial
                continue
            self._resting += [worker] * worker.alive
            yield trial, report

    def close(self) -> None:
        with ThreadPoolExecutor(self._count) as threads:
            ends = [threads.submit(worker.kill) for worker in self._working]
            ends += [threads.submit(worker.retire) for worker in self._resting]
        self._working, self._resting = {}, []
        for end in ends:
            end.result()


def _allow_files(workers: int) -> None:
    """A login usually starts with 1,024 open files, or 256 on macOS, and may take more."""
    if sys.platform == "win32":
        return
    import resource

    needed, (soft, hard) = OTHER_FILES + FILES_A_WORKER * workers, resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= hard < needed:
        raise ValueError(f"{workers} workers need {needed} open files, and the system allows {hard}: raise ulimit -Hn")
    if 0 <= soft < needed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))


def _thread_limits(workers: int) -> dict[str, str]:
    """Each worker's share of the cores, unless the user has set a limit."""
    if workers == 1 or any(name in os.environ for name in THREAD_LIMITS):
        return {}
    return dict.fromkeys(THREAD_LIMITS, str(max(loky.cpu_count() // workers, 1)))
