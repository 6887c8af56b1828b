"""A program's output file, read in bounded memory however large it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

# The characters that are read at a time, and the most that a JSON document or a table may have.
WINDOW = 16_000_000
# The characters that a match may span, and those on each side of it that are looked at.
LONGEST_MATCH = 4_000_000
CONTEXT = 1000
BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class Log:
    path: Path
    encoding: str

    @property
    def is_large(self) -> bool:
        return self.path.stat().st_size > WINDOW

    def text(self) -> str:
        if self.is_large:
            raise ValueError(f"{self.path.name} exceeds {WINDOW // 10**6} MB: write the results to a smaller file")
        with self._open() as file:
            return file.read().removeprefix(BYTE_ORDER_MARK)

    def last_line(self) -> str:
        """The last line that is not blank."""
        with self._open(tail=True) as file:
            text = file.read().removeprefix(BYTE_ORDER_MARK)
        return text.strip().rpartition("\n")[2].strip()

    def matches(self, pattern: re.Pattern[str], tail: bool = False) -> Iterator[re.Match[str]]:
        """The matches in the whole file, or in its last window. Windows overlap, so that none is cut in two."""
        with self._open(tail) as file:
            text = file.read(WINDOW).removeprefix(BYTE_ORDER_MARK)
            start = 0
            while more := file.read(WINDOW):
                settled = len(text) - LONGEST_MATCH
                for match in pattern.finditer(text, start):
                    if match.start() >= settled:
                        break
                    yield self._uncut(match)
                    start = match.end()
                text = text[max(start, settled) - CONTEXT :] + more
                start = CONTEXT
            yield from pattern.finditer(text, start)

    def encoding_hint(self) -> str:
        """Advice for a file that LTspice or PowerShell wrote, in which every other byte is zero."""
        with self.path.open("rb") as file:
            head = file.read(CONTEXT)
        if head.count(0) <= len(head) / 4:
            return ""
        name = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
        if self.encoding == name:
            return ""
        return f'. The file looks like UTF-16: to read it so, add encoding = "{name}"'

    def _uncut(self, match: re.Match[str]) -> re.Match[str]:
        if match.end() > len(match.string) - CONTEXT:
            raise ValueError(f"a match in {self.path.name} spans more than {LONGEST_MATCH // 10**6} MB")
        return match

    def _open(self, tail: bool = False) -> TextIO:
        file = self.path.open(encoding=self.encoding, errors="replace")
        if tail and self.is_large:
            file.seek((self.path.stat().st_size - WINDOW) // 4 * 4)  # UTF-16 and UTF-32 stay in step.
            file.readline(WINDOW)
        return file
