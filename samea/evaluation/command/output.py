"""Finding numbers in what a program wrote."""

import json
import math
import re
import reprlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import PositiveInt, field_validator, model_validator

from samea.evaluation.command.logs import Log
from samea.evaluation.command.patterns import Pattern
from samea.support.arrays import Array
from samea.support.sections import Section
from samea.support.text import parse_number

STDOUT = "stdout.txt"
STDERR = "stderr.txt"
# Ten times what a run can model: reading stops here, before a pattern that matches too much fills the memory.
MAX_MATCHES = 1_000_000


class Reading(Section):
    """Where an output stands in `file`: at a `pattern`, under a JSON `key`, in a `column`, or else on the last line."""

    pattern: str | None = None
    match: Literal["first", "last", "all"] = "last"
    key: str | None = None
    column: str | PositiveInt | None = None
    file: str = STDOUT
    encoding: str = "utf-8"

    @field_validator("pattern")
    @classmethod
    def _has_one_group(cls, pattern: str) -> str:
        try:
            if re.compile(pattern).groups != 1:
                raise ValueError(r"put one pair of brackets round the number, as in 'drag\s*=\s*(\S+)'")
            Pattern(pattern)
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return pattern

    @field_validator("file")
    @classmethod
    def _is_the_evaluations_own(cls, file: str) -> str:
        """A file that evaluations share could hold another's result."""
        return inside(file)

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError('name an encoding, such as "utf-16-le" or "cp1252"') from None
        return encoding

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if sum(way is not None for way in (self.pattern, self.key, self.column)) > 1:
            raise ValueError("give only one of pattern, key and column")
        if self.pattern is None and self.match != "last":
            raise ValueError("match is for a pattern")
        return self

    @property
    def place(self) -> dict[str, Any]:
        """The keys that say where the output stands, if they are not the defaults."""
        return self.model_dump(exclude_defaults=True, include=set(Reading.model_fields))

    def read(self, folder: Path, finite: bool = True) -> float | Array:
        """The number or array, or a ValueError that says what was there instead."""
        log = Log(folder / self.file, self.encoding)
        if not log.path.is_file():
            raise ValueError(f"it wrote no file {self.file}")
        try:
            where, found = self._find(log)
            return _numbers(found, f"{where} of {self.file}", finite)
        except ValueError as error:
            raise ValueError(f"{error}{log.encoding_hint()}") from None

    def _find(self, log: Log) -> tuple[str, Any]:
        if self.pattern is not None:
            where = f"{'a' if self.match == 'all' else 'the ' + self.match} match of '{self.pattern}'"
            return where, self._matched(Pattern(self.pattern), log, where)
        if self.key is not None:
            return f"the key {self.key!r}", self._under_key(self.key, self._json(log))
        if self.column is not None:
            return f"the column {self.column!r}", self._in_column(self.column, log)
        return "the last line", log.last_line()

    def _matched(self, pattern: Pattern, log: Log, where: str) -> str | list[str]:
        texts: list[str] = []
        for match in self._matches(pattern, log):
            try:
                texts.append(pattern.number(match))
            except ValueError as error:
                raise ValueError(f"{where} in {self.file} {error}") from None
            if self.match != "all":
                return texts[0]
            if len(texts) > MAX_MATCHES:
                raise ValueError(f"'{self.pattern}' has more than {MAX_MATCHES:,} matches in {self.file}")
        if not texts:
            raise ValueError(f"nothing in {self.file} matches '{self.pattern}'")
        return texts

    def _matches(self, pattern: Pattern, log: Log) -> Iterator[re.Match[str]]:
        everywhere = filter(pattern.counts, log.matches(pattern.regex))
        if self.match != "last":
            return everywhere
        near_the_end = filter(pattern.counts, log.matches(pattern.regex, tail=True))
        return iter(deque(near_the_end, maxlen=1) or deque(everywhere, maxlen=1))

    def _json(self, log: Log) -> Any:
        """The whole text or, since programs often log before they answer, its last line."""
        try:
            return json.loads(log.text())
        except (ValueError, RecursionError) as error:
            with suppress(ValueError, RecursionError):
                return json.loads(log.last_line())
            raise ValueError(f"{self.file} is not JSON that can be read: {error}") from None

    def _under_key(self, key: str, node: Any) -> Any:
        entries = {str(index): item for index, item in enumerate(node)} if isinstance(node, list) else node
        head, _, rest = key.partition(".")
        if isinstance(entries, dict) and key in entries:
            return entries[key]
        if isinstance(entries, dict) and head in entries:
            return self._under_key(rest, entries[head])
        raise ValueError(f"{self.file} has no key {self.key!r}: {head!r} is not in {reprlib.repr(node)}")

    def _in_column(self, column: str | int, log: Log) -> Array:
        from samea.storage.tables import column_of_text

        content = log.text()
        try:
            return column_of_text(content, column)
        except ValueError as error:
            raise ValueError(f"{self.file}: {error}") from None


def inside(name: str) -> str:
    if not isinstance(name, str) or Path(name).anchor or ".." in Path(name).parts or "{" in name:
        raise ValueError(f"{name!r} must be a fixed name inside the evaluation's own folder")
    return name


def _numbers(found: Any, where: str, finite: bool) -> float | Array:
    if not isinstance(found, list | np.ndarray):
        return _number(found, where, finite)
    entries = np.array(found, dtype=object)
    if entries.size == 0:
        raise ValueError(f"{where} is empty")
    return np.reshape([_number(entry, where, finite) for entry in entries.ravel()], entries.shape)


def _number(found: Any, where: str, finite: bool) -> float:
    number = parse_number(str(found))
    if number is None or (finite and not math.isfinite(number)):
        raise ValueError(f"{where} is {reprlib.repr(found)}, not a finite number")
    return number
