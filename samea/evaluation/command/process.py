"""One run of an outside program. It stays in our process group, so that what ends or suspends the job reaches it."""

import math
import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from samea.evaluation.command.output import STDERR, STDOUT

# Seconds between looks at a program's descendants: once it has died, as on Ctrl-C, they can no longer be traced.
ROLL_CALL = 0.5
# How much of a failed program's last words goes into the trial's error, and so into the journal.
TAIL_LINES, TAIL_BYTES = 10, 1000


def execute(arguments: list[Any], folder: Path, stdin: str | None, timeout: float | None) -> None:
    """Run a program to its end, or raise a ValueError that says how it failed."""
    process = _start(arguments, folder, stdin)
    family = {psutil.Process(process.pid)}
    try:
        status = _wait(process, family, timeout or math.inf)
    except BaseException:
        _kill(family | _descendants(family))
        process.wait()
        raise
    if status:
        raise ValueError(f"it exited with status {status}" if status > 0 else f"signal {-status} killed it")


def last_words(folder: Path) -> list[str]:
    """The end of standard error or, from a program that complains on standard output, the end of that."""
    for path, title in ((folder / STDERR, "standard error"), (folder / STDOUT, "standard output")):
        with suppress(OSError), path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - TAIL_BYTES))
            if lines := list(filter(str.strip, file.read().decode(errors="replace").splitlines())):
                return [f"The end of its {title}:", *(f"  {line}" for line in lines[-TAIL_LINES:])]
    return []


def _start(arguments: list[Any], folder: Path, stdin: str | None) -> subprocess.Popen[bytes]:
    source = Path(os.devnull) if stdin is None else folder / stdin
    with source.open("rb") as given, (folder / STDOUT).open("wb") as out, (folder / STDERR).open("wb") as errors:
        try:
            return subprocess.Popen(arguments, cwd=folder, stdin=given, stdout=out, stderr=errors)
        except OSError as error:
            raise ValueError(
                f"it could not start ({error.strerror}). A script needs a valid #! line, and Unix line ends."
            ) from None


def _wait(process: subprocess.Popen[bytes], family: set[psutil.Process], timeout: float) -> int:
    """The exit status. Meanwhile `family` is kept to the program's living processes."""
    deadline = time.monotonic() + timeout
    while (left := deadline - time.monotonic()) > 0:
        with suppress(subprocess.TimeoutExpired):
            return process.wait(min(left, ROLL_CALL))
        family -= {member for member in family if not member.is_running()}
        family |= _descendants(family)
    raise ValueError(f"it ran past the timeout of {timeout:g} s")


def _descendants(family: set[psutil.Process]) -> set[psutil.Process]:
    found: set[psutil.Process] = set()
    for member in sorted(family, key=psutil.Process.create_time):
        with suppress(psutil.Error):
            found.update([] if member in found else member.children(recursive=True))
    return found


def _kill(family: set[psutil.Process]) -> None:
    """Parents first, so that a script does not go on to its next line."""
    for member in sorted(family, key=lambda own: (own.create_time(), own.pid)):
        with suppress(psutil.Error):
            member.kill()
