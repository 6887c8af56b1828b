"""The journal on disk: one writer at a time, who adds whole lines or nothing."""

import os
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from samea.errors import JournalError
from samea.storage.journal.records import HEADER, Record, encode, parse


def read(path: Path) -> dict[int, Record]:
    """The records by line number. This takes no lock, so the run may be going."""
    with _explaining(f"Cannot read the journal {path}"):
        return parse(path.read_bytes(), path)[0]


class JournalFile:
    """Lines wait in a backlog until `flush`, and stay there if it fails, so that a later one can still save them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._resources = ExitStack()
        self.close = weakref.finalize(self, self._resources.close)
        self._size, self._backlog = 0, list[bytes]()

    @property
    def closed(self) -> bool:
        return not self.close.alive

    def open(self, lock_timeout: float) -> dict[int, Record]:
        """Take the lock, and return the records by line number."""
        with _explaining(f"Cannot open the journal {self.path}"):
            self._file = self._resources.enter_context(self.path.open("a+b", buffering=0))
            self._lock(lock_timeout)
            self._file.seek(0)
            content = self._file.read()
        records, self._size = parse(content, self.path)
        if not content.endswith(b"\n", 0, self._size):
            self._backlog.append(b"\n" if self._size else HEADER)
        return records

    def add(self, record: Record) -> None:
        self._backlog.append(encode(record))

    def flush(self, durably: bool) -> None:
        """Write the backlog, so that it survives this process; or if `durably`, this machine."""
        content = b"".join(self._backlog)
        with _explaining(f"Cannot write to the journal {self.path}"):
            try:
                self._write(content, durably)
            except OSError:
                with suppress(OSError):
                    self._file.truncate(self._size)
                raise
        self._size, self._backlog = self._size + len(content), []

    def _write(self, content: bytes, durably: bool) -> None:
        if self._file.seek(0, os.SEEK_END) > self._size:  # A torn line, or a write that was interrupted.
            self._file.truncate(self._size)
        while content:
            content = content[self._file.write(content) :]
        if durably:
            os.fsync(self._file.fileno())

    def _lock(self, timeout: float) -> None:
        lock = FileLock(f"{self.path.resolve()}.lock", timeout, thread_local=False)
        try:
            self._resources.enter_context(lock)
        except Timeout:
            raise JournalError(
                f"Another run is writing to the journal {self.path}. Wait for it or stop it; if it is an Optimizer "
                "of this program, close() it. samea.load can read the journal meanwhile."
            ) from None


@contextmanager
def _explaining(failure: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise JournalError(f"{failure}: {error.strerror or error}. The file was left as it was.") from error
