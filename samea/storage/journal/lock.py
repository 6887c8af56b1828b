"""One writer at a time. The lock is held twice, so that it outlives the loss of either the lock file or the journal."""

import errno
import os
import socket
import struct
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil
from filelock import FileLock, Timeout

from samea.errors import JournalError
from samea.support.forks import close_in_forks

if sys.platform != "win32":
    import fcntl

RETRY_SECONDS = 0.05
# Far past the end of any journal, because an SMB share lets nobody else read the bytes that are locked.
LOCKED_BYTE = 2**62


class JournalLock:
    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        target = path.resolve()
        self._lock_file: FileLock | PidFile
        if _has_flock(target.parent):
            self._lock_file = FileLock(f"{target}.lock", thread_local=False)
        else:
            self._lock_file = PidFile(Path(f"{target}.pid.lock"))
        self._journal: IO[bytes] | None = None

    def acquire(self, timeout: float) -> None:
        """Wait so many seconds for the lock, or for ever if they are negative."""
        deadline = time.monotonic() + timeout
        while not self._try():
            if timeout >= 0 and time.monotonic() >= deadline:
                raise JournalError(self._refusal())
            time.sleep(RETRY_SECONDS)

    def renew(self) -> bool:
        """Lock the file that now has the journal's name, made anew if there is none. False if another run has it."""
        if isinstance(self._lock_file, PidFile) and self._lock_file.taken_over():
            return False
        if (
            self._journal
            and self._path.exists()
            and os.path.samestat(os.fstat(self._journal.fileno()), self._path.stat())
        ):
            return True
        journal = self._path.open("ab", buffering=0)
        if not _lock(journal):
            journal.close()
            return False
        close_in_forks(journal)
        self._unlock_journal()
        self._journal = journal
        return True

    def release(self) -> None:
        self._unlock_journal()
        self._lock_file.release()

    def _try(self) -> bool:
        try:
            self._lock_file.acquire(blocking=False)
        except Timeout:
            return False
        if self.renew():
            return True
        self._lock_file.release()
        return False

    def _unlock_journal(self) -> None:
        if self._journal:
            self._journal.close()
            self._journal = None

    def _refusal(self) -> str:
        message = (
            f"Another run is writing to the journal {self._path}. Wait for it or stop it; if it is an Optimizer "
            "of this program, close() it. samea.load can read the journal meanwhile."
        )
        if isinstance(self._lock_file, PidFile) and self._lock_file.path.exists():
            message += f" This file system has no locks, so if that run is dead, remove {self._lock_file.path}."
        return message


class PidFile:
    """For a file system without locks. It names its owner, whose death can be seen only from the same machine."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._held = False

    def acquire(self, blocking: bool) -> None:
        host, _, pid = self._owner().partition(" ")
        if host == socket.gethostname() and pid.isdecimal() and not _running(int(pid)):
            self.path.unlink(missing_ok=True)
        try:
            with self.path.open("x") as file:
                file.write(_this_process())
        except FileExistsError:
            raise Timeout(str(self.path)) from None
        self._held = True

    def release(self) -> None:
        if self._held and self._owner() == _this_process():
            self.path.unlink(missing_ok=True)
        self._held = False

    def taken_over(self) -> bool:
        return self._owner() not in ("", _this_process())

    def _owner(self) -> str:
        with suppress(FileNotFoundError):
            return self.path.read_text(errors="replace")
        return ""


def _has_flock(folder: Path) -> bool:
    """Without it, filelock either raises or takes a lock that a killed process never frees."""
    if sys.platform != "win32":
        with tempfile.TemporaryFile(dir=folder) as probe:
            try:
                fcntl.flock(probe.fileno(), fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                return False
    return True


def _lock(file: IO[bytes]) -> bool:
    """False if another run has locked it. Windows needs no such lock: it lets nobody delete an open lock file."""
    try:
        if sys.platform == "linux":
            fcntl.fcntl(file, fcntl.F_OFD_SETLK, struct.pack("hhqqq", fcntl.F_WRLCK, os.SEEK_SET, LOCKED_BYTE, 1, 0))
        elif sys.platform != "win32":
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in (errno.EAGAIN, errno.EACCES)
    return True


def _this_process() -> str:
    return f"{socket.gethostname()} {os.getpid()}"


def _running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
