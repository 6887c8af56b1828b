"""A titled table with some sentences, which can be set as text or as HTML."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

LINE = 100


class Section(NamedTuple):
    title: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    notes: Sequence[str] = ()

    def text(self) -> str:
        table = [self.header, *self.rows] if self.rows else []
        widths = [max(map(len, column)) for column in zip(*table)]
        lines = ["  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in table]
        lines += [line for note in self.notes for line in textwrap.wrap(note, LINE)]
        return "\n  ".join([self.title, *lines])
