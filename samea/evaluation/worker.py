"""One worker process. It has an executor of its own, so that a crash or a timeout hits one trial."""

import math
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress

import loky
import psutil

from samea.errors import WorkersLost
from samea.evaluation import child, shutdown, tree
from samea.evaluation.watchdog import Watchdog
from samea.trials.trial import Report, Trial

# Seconds that an idle worker gets to close its files and give back its licences.
GRACE = 2.0
# loky takes 300 MB of growth for a leak and restarts the process, but here it is a mesh or a model in a cache.
NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}


class Worker:
    """`notify` is called whenever there is news of the process."""

    def __init__(self, pickled_call: bytes, environment: dict[str, str], notify: Callable[[object], None]) -> None:
        self._watchdog = Watchdog()
        self._executor = loky.ProcessPoolExecutor(
            max_workers=1,
            initializer=child.initialize,
            initargs=(pickled_call,),
            env=environment | NO_RESTARTS | self._watchdog.environment,
        )
        self._notify = notify
        self._process: set[psutil.Process] = set()
        self._began = math.inf
        self._died = math.inf
        self.alive = True

    @property
    def seconds(self) -> float:
        """How long the function has been running; minus infinity while the process is starting, or dead."""
        return time.monotonic() - self._began if self._died == math.inf else -math.inf

    def start(self, trial: Trial) -> None:
        self._began = math.inf
        self._loading = self._executor.submit(child.load)
        self._loading.add_done_callback(self._loaded)
        self._reply = self._executor.submit(child.evaluate, trial.x, trial.id)
        self._reply.add_done_callback(self._notify)

    def report(self, timeout: float) -> Report | None:
        """How the call ended, or None if it goes on."""
        if not self._reply.done():
            return self._lost(f"Timeout: no result within {timeout:g} s") if self.seconds >= timeout else None
        error = self._loading.exception() or self._reply.exception()
        if isinstance(error, BrokenExecutor):
            return self._crash(error)
        if error:
            raise WorkersLost(f"A worker cannot load the function: {type(error).__name__}: {error}") from error
        return self._reply.result().unwrap()

    def stop(self) -> None:
        """Let an idle process end by itself, if it does so soon."""
        deadline = threading.Timer(GRACE, self._kill_tree)
        deadline.start()
        self._executor.shutdown()
        deadline.cancel()
        self.kill()

    def kill(self) -> None:
        self.alive = False
        self._kill_tree()
        self._executor.shutdown(kill_workers=True)
        self._watchdog.close()

    def _kill_tree(self) -> None:
        tree.kill(self._watchdog.marker, self._process)
        if sys.platform != "win32":
            for process in self._process:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)

    def _loaded(self, loading: Future[int]) -> None:
        if not loading.exception():
            self._began = time.monotonic()
            if not self._process:
                self._process = tree.find(loading.result())
                self._watchdog.watch(loading.result())
        self._notify(loading)

    def _crash(self, error: BrokenExecutor) -> Report | None:
        """A death by a scheduler's signal counts only once the run has had the time to get its own."""
        self._died = min(self._died, time.monotonic())
        cause = re.search(r"exit codes of the workers are {(.+?)}", str(error))
        stopped = cause and any(number.name in cause[1] for number in shutdown.SIGNALS)
        if stopped and time.monotonic() < self._died + shutdown.LAG:
            return None
        return self._lost(f"Crash: the worker's process died{f' with {cause[1]}' if cause else ''}")

    def _lost(self, cause: str) -> Report:
        seconds = min(self._died, time.monotonic()) - self._began
        self.kill()
        return Report(error=cause, seconds=max(seconds, 0.0))
