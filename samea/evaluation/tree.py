"""Kills a process with all that it started.

A process whose parent has ended, as after `(solver &)`, is no longer a descendant. It is found by a marker in the
environment that it inherited. The watchdog runs this file as a script, so it imports nothing of samea's.
"""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress

import psutil


def descendants(processes: Iterable[psutil.Process]) -> set[psutil.Process]:
    found: set[psutil.Process] = set()
    for process in _oldest_first(processes):
        if process not in found:
            with suppress(psutil.Error):
                found.update(process.children(recursive=True))
    return found


def find(pid: int) -> set[psutil.Process]:
    """The process with this id, if there is one."""
    try:
        return {psutil.Process(pid)}
    except psutil.Error:
        return set()


def kill(marker: str, known: set[psutil.Process]) -> None:
    """Kill the known and the marked processes with their descendants, and any that those start meanwhile."""
    killed: set[psutil.Process] = set()
    while remaining := (known | _marked(marker)) - killed:
        remaining |= descendants(remaining)
        for process in _oldest_first(remaining):  # So that a script does not go on to its next line.
            with suppress(psutil.Error):
                process.kill()
        killed |= remaining


def _marked(marker: str) -> set[psutil.Process]:
    marked = set()
    for pid in set(psutil.pids()) - {os.getpid()}:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if marker in process.environ():
                marked.add(process)
    return marked


def _oldest_first(processes: Iterable[psutil.Process]) -> list[psutil.Process]:
    return sorted(processes, key=lambda process: (process.create_time(), process.pid))


if __name__ == "__main__":
    _marker, *_pids = sys.argv[1:] + sys.stdin.read().split()
    kill(_marker, {process for pid in _pids for process in find(int(pid))})
