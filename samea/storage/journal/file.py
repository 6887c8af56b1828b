"""The journal on disk: one writer at a time, who adds whole lines or nothing, and restores the file if it is lost."""

import io
import itertools
import logging
import os
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from samea.errors import JournalError
from samea.storage.journal.backup import Backup
from samea.storage.journal.lock import JournalLock
from samea.storage.journal.records import HEADER, Record, encode, parse

logger = logging.getLogger("samea")

# How often one write restores the file before it gives up.
RESTORATIONS = 20


def read(path: Path) -> dict[int, Record]:
    """The records by line number. This takes no lock, so the run may be going."""
    with _explaining(f"Cannot read the journal {path}"):
        return parse(path.read_bytes(), path)[0]


class JournalFile:
    """Lines wait in a backlog until `flush`, and stay there if it fails, so that a later one can still save them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._location = path.absolute()  # The function may change the working directory.
        self._resources = ExitStack()
        self._release = weakref.finalize(self, self._resources.close)
        self._size = 0
        self._backlog: list[bytes] = []
        self._written = False

    @property
    def closed(self) -> bool:
        return not self._release.alive

    def open(self, lock_timeout: float) -> dict[int, Record]:
        """Take the lock, and return the records by line number."""
        with _explaining(f"Cannot open the journal {self.path}"):
            with self._location.open("ab"):  # A path that cannot be used is refused before it gets a lock file.
                self._acquire(lock_timeout)
            self._signature = _signature(self._location)
            content = self._location.read_bytes()
            records, self._size = parse(content, self.path)
            self._backup = Backup(self._location.resolve().parent)
            self._resources.callback(self._backup.close)
            self._backup.write(0, content)
        if not self._size:
            _sync_folder(self._location)
        if not content.endswith(b"\n", 0, self._size):
            self._backlog.append(b"\n" if self._size else HEADER)
        return records

    def add(self, record: Record) -> None:
        self._backlog.append(encode(record))

    def flush(self, durably: bool) -> None:
        """Write the backlog, so that it survives this process; or if `durably`, this machine."""
        content = b"".join(self._backlog)
        with _explaining(f"Cannot write to the journal {self.path}"):
            for _ in range(RESTORATIONS):
                if self._append(content, durably):
                    break
                self._restore()
            else:
                raise OSError("something else keeps changing it")
        self._size += len(content)
        self._backlog = []
        self._written = True

    def close(self) -> None:
        """Free the lock, after a last look at the content: a quick edit may leave the file's size and times alone."""
        try:
            if self._written and not self._backlog and not self.closed:
                with _explaining(f"Cannot write to the journal {self.path}"):
                    self._restore()
        finally:
            self._release()

    def _acquire(self, timeout: float) -> None:
        self._lock = JournalLock(self._location)
        self._resources.callback(self._lock.release)
        self._lock.acquire(timeout)

    def _append(self, content: bytes, durably: bool) -> bool:
        """Write nothing, and return False, if the file is not as this run left it."""
        if not self._location.exists():
            return False
        with self._location.open("ab", buffering=0) as file:
            if _signature(file.fileno()) != self._signature:
                return False
            self._backup.write(self._size, content)
            try:
                _write(file, self._size, content, durably)
            finally:
                self._signature = _signature(file.fileno())
        return True

    def _restore(self) -> None:
        """Make the file hold all that this run has read and written, and destroy nothing else that it holds."""
        self._location.parent.mkdir(parents=True, exist_ok=True)
        while not self._claim():
            self._move()
        with self._location.open("ab") as file:
            if (size := file.tell()) < self._size:
                self._backup.truncate(self._size)
                self._backup.copy_to(file, start=size)
                logger.warning("The journal %s was changed during the run, and has been written again.", self.path)
            file.flush()
            os.fsync(file.fileno())
            self._signature = _signature(file.fileno())
        _sync_folder(self._location)

    def _claim(self) -> bool:
        """Lock the file that has the journal's name, and set it aside if its content is not ours."""
        if not self._lock.renew():
            return False
        if self._backup.starts_with(self._location):
            return True
        found = self._location.resolve()
        aside = found.rename(_unused_name(found, "displaced"))
        logger.warning("Something else wrote to the journal %s during the run. That file is now %s.", self.path, aside)
        return self._lock.renew()

    def _move(self) -> None:
        taken = self.path
        self.path = self._location = _unused_name(self._location, "rescued")
        self._lock.release()
        self._acquire(timeout=0)
        logger.warning("Another run has taken the journal %s. This one goes on in %s.", taken, self.path)


def _write(file: io.FileIO, size: int, content: bytes, durably: bool) -> None:
    """Put all of the content after the first `size` bytes, or none of it."""
    try:
        if file.tell() > size:  # A torn line.
            file.truncate(size)
        while content:
            content = content[file.write(content) :]
        if durably:
            os.fsync(file.fileno())
    except BaseException:
        with suppress(OSError):
            file.truncate(size)
        raise


def _signature(file: Path | int) -> tuple[int, ...]:
    """What changes when a file is replaced or written to."""
    status = os.stat(file)  # noqa: PTH116
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def _unused_name(path: Path, label: str) -> Path:
    names = (path.with_stem(f"{path.stem}.{label}-{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())


def _sync_folder(path: Path) -> None:
    """A new file's name survives a power cut only once its folder is synced. Some systems cannot do that."""
    with suppress(OSError):
        folder = os.open(path.resolve().parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def _explaining(failure: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise JournalError(f"{failure}: {error.strerror or error}. The file was left as it was.") from error
