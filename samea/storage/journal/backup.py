"""A private copy of the journal, from which it is restored if something else changes it during a run."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

# A longer copy goes to an unnamed file beside the journal, since the temporary folder may be in memory.
IN_MEMORY = 4_000_000
BLOCK = 1_000_000


class Backup:
    def __init__(self, folder: Path) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY, dir=str(folder))  # noqa: SIM115

    def write(self, position: int, content: bytes) -> None:
        self._file.seek(position)
        for start in range(0, len(content), BLOCK):
            self._file.write(content[start : start + BLOCK])
        self._file.truncate()
        self._file.flush()

    def truncate(self, size: int) -> None:
        self.write(size, b"")

    def starts_with(self, path: Path) -> bool:
        """Whether that file holds nothing but the beginning of this one, or all of it."""
        self._file.seek(0)
        with path.open("rb") as other:
            return all(block == self._file.read(len(block)) for block in iter(lambda: other.read(BLOCK), b""))

    def copy_to(self, file: IO[bytes], start: int) -> None:
        self._file.seek(start)
        shutil.copyfileobj(self._file, file, BLOCK)

    def close(self) -> None:
        with suppress(OSError):  # On a full disk, its buffer cannot be flushed.
            self._file.close()
