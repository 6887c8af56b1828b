"""A scheduler ends a job by signalling its processes one by one, so a program may stop before the run hears of it.

What such a program leaves is neither a result nor a failure of its point's.
"""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from samea.support.forks import close_in_forks

# What terminals and schedulers send to end a job, or to warn of its end.
NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGXCPU", "SIGBREAK")
SIGNALS = [signal.Signals[name] for name in NAMES if hasattr(signal, name)]
# The seconds by which the run's signal may follow the end of a program that got its own first.
LAG = 1.0
# Quick programs would spend most of their time in that wait. It may take so many seconds, plus this share of theirs.
WAIT_ALLOWANCE = 5.0
WAIT_SHARE = 0.1

_allowance = WAIT_ALLOWANCE
_requests = 0


def request() -> None:
    """Tell every thread that the run has been signalled. A signal handler calls this, so it takes no lock."""
    global _requests
    _requests += 1


def requests() -> int:
    return _requests


def wait(program_seconds: float) -> None:
    """Give the run's own signal the time to arrive, after a program that may have been stopped."""
    global _allowance
    _allowance = min(_allowance + WAIT_SHARE * program_seconds, WAIT_ALLOWANCE)
    seconds = max(min(_allowance, LAG), 0)
    _allowance -= seconds
    time.sleep(seconds)


def stopped(status: int) -> bool:
    """Whether an exit status is that of one of the signals, given directly or as a shell passes it on."""
    return -status in SIGNALS or status - 128 in SIGNALS


def catches_sigterm(pid: int) -> bool:
    """Whether a process has a handler, and so could answer SIGTERM with a normal exit. Only Linux says."""
    with suppress(OSError, IndexError):
        mask = Path(f"/proc/{pid}/status").read_bytes().split(b"\nSigCgt:")[1].split()[0]
        return bool(int(mask, 16) >> (signal.SIGTERM - 1) & 1)
    return False


class Canary:
    """An idle child, whose death shows that a signal went to this process's children too."""

    def __init__(self) -> None:
        self._children = _children_usage()
        self._process = None
        with suppress(OSError):
            self._process = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
            assert self._process.stdin
            close_in_forks(self._process.stdin)

    def programs_signalled(self) -> bool:
        """Whether this process has run programs, and a signal may have reached them."""
        ran_programs = sys.platform == "win32" or _children_usage() != self._children
        return ran_programs and not self.alive()

    def alive(self) -> bool:
        """By an echo, because a process that has been signalled may not have died yet."""
        if self._process and self._process.stdin and self._process.stdout:
            with suppress(OSError):
                self._process.stdin.write(b"?")
                return self._process.stdout.read(1) == b"?"
        return False

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None


def _children_usage() -> object:
    """This changes whenever a child of this process has ended and been waited for."""
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_CHILDREN)
