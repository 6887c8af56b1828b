"""One run of an outside program. It stays in our process group, so that what ends or suspends the job reaches it."""

import itertools
import math
import os
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from samea.evaluation import shutdown, tree
from samea.evaluation.command.output import STDERR, STDOUT
from samea.evaluation.watchdog import Watchdog

# The pause between looks at a program is this share of its age, within these seconds.
POLL_SHARE = 0.1
SHORTEST_POLL = 0.001
LONGEST_POLL = 0.05
# Its descendants, which take longer to list, are traced at every so many looks.
POLLS_PER_TRACE = 10
# How much of a failed program's last words goes into the trial's error, and so into the journal.
TAIL_LINES = 10
TAIL_BYTES = 1000


def execute(arguments: list[Any], folder: Path, stdin: str | None, timeout: float | None) -> None:
    """Run a program to its end, or raise a ValueError that says how it failed."""
    with closing(Watchdog()) as watchdog:
        process = _start(arguments, folder, stdin, os.environ | watchdog.environment)
        watchdog.watch(process.pid)
        monitor = Monitor(process)
        try:
            monitor.wait(timeout or math.inf)
        except BaseException:
            tree.kill(watchdog.marker, monitor.processes)
            process.wait()
            raise


class Monitor:
    """Follows a program's processes, and notes whether one of them could answer SIGTERM with half a result."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.processes = tree.find(process.pid)
        self._process = process
        self._began = time.monotonic()
        self._requests = shutdown.requests()
        self._catches_sigterm = False

    @property
    def _age(self) -> float:
        return time.monotonic() - self._began

    def wait(self, timeout: float) -> None:
        status = self._exit_status(timeout)
        if self._catches_sigterm or shutdown.stopped(status):
            shutdown.wait(self._age)
        self._check_signals()
        if status:
            raise ValueError(f"it exited with status {status}" if status > 0 else f"signal {-status} killed it")

    def _exit_status(self, timeout: float) -> int:
        for polls in itertools.count(1):
            time.sleep(min(max(POLL_SHARE * self._age, SHORTEST_POLL), LONGEST_POLL))
            # Before `poll`, because a program that has ended shows its handlers until it is waited for.
            self._catches_sigterm |= any(shutdown.catches_sigterm(process.pid) for process in self.processes)
            if self._process.poll() is not None:
                break
            if self._age >= timeout:
                raise ValueError(f"it ran past the timeout of {timeout:g} s")
            self._check_signals()
            if polls % POLLS_PER_TRACE == 0:
                self.processes = {process for process in self.processes if process.is_running()}
                self.processes |= tree.descendants(self.processes)
        return self._process.returncode

    def _check_signals(self) -> None:
        """In a thread, no KeyboardInterrupt says that the run has been signalled."""
        if self._catches_sigterm and shutdown.requests() != self._requests:
            raise ValueError("the signal that stopped the run may have cut it short")


def last_words(folder: Path, encoding: str = "utf-8") -> list[str]:
    """The end of standard error or, from a program that complains on standard output, the end of that."""
    for path, title in ((folder / STDERR, "standard error"), (folder / STDOUT, "standard output")):
        with suppress(OSError), path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - TAIL_BYTES))
            if lines := list(filter(str.strip, file.read().decode(encoding, errors="replace").splitlines())):
                return [f"The end of its {title}:", *(f"  {line}" for line in lines[-TAIL_LINES:])]
    return []


def _start(
    arguments: list[Any], folder: Path, stdin: str | None, environment: dict[str, str]
) -> subprocess.Popen[bytes]:
    source = Path(os.devnull) if stdin is None else folder / stdin
    with source.open("rb") as given, (folder / STDOUT).open("wb") as out, (folder / STDERR).open("wb") as errors:
        try:
            return subprocess.Popen(arguments, cwd=folder, env=environment, stdin=given, stdout=out, stderr=errors)
        except OSError as error:
            raise ValueError(
                f"it could not start ({error.strerror}). A script needs a valid #! line, and Unix line ends."
            ) from None
