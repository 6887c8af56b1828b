"""Kills a process tree when this process dies, even by SIGKILL: the system then closes the watchdog's pipe."""

import secrets
import subprocess
import sys
from contextlib import suppress

from samea.evaluation import tree
from samea.support.forks import close_in_forks

# A shell does the waiting, since it starts in a millisecond. Python starts only when there is something to kill.
WAITING_SHELL = ["/bin/sh", "-c", 'read pid; read rest; exec "$@" $pid', "samea-watchdog"]


class Watchdog:
    """Start one process with `environment` added to its own, and pass its id to `watch`."""

    def __init__(self) -> None:
        self.marker = f"SAMEA_TREE_{secrets.token_hex(8).upper()}"
        self.environment = {self.marker: "1"}
        shell = [] if sys.platform == "win32" else WAITING_SHELL
        self._process = subprocess.Popen(
            [*shell, sys.executable, "-P", tree.__file__, self.marker],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        assert self._process.stdin
        self._pipe = self._process.stdin
        close_in_forks(self._pipe)

    def watch(self, pid: int) -> None:
        with suppress(OSError, ValueError):  # A scheduler that ends the job ends the watchdog too.
            self._pipe.write(b"%d\n" % pid)

    def close(self) -> None:
        """Stop watching, and kill nothing."""
        self._process.kill()
        self._process.wait()
        self._pipe.close()
