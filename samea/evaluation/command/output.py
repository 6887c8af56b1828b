"""Finding numbers in what a program wrote."""

import json
import math
import re
import reprlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from pydantic import FiniteFloat, field_validator, model_validator

from samea.support.sections import Section
from samea.support.text import parse_number

STDOUT, STDERR = "stdout.txt", "stderr.txt"
# A pattern written for 150 would take 1 out of 1.5D+02.
REST_OF_NUMBER = re.compile(r"\.\d+(?:[eEdD][+-]?\d+)?|[eEdD][+-]?\d+")
# It would also pass over a last NaN, Fortran's stars for an overflow or a minus sign, and take an earlier iteration.
ALSO = r"(?i:[+-]?\b(?:nan|inf|infinity)\b)|\*{3,}|(?:(?<![\w-])-)?"
OPENING = re.compile(r"\((?:\?P<\w+>)?")


class Reading(Section):
    """Where a number stands in `file`: at the last match of `pattern`, under a JSON `key`, or else on the last line."""

    pattern: str | None = None
    key: str | None = None
    file: str = STDOUT

    @field_validator("pattern")
    @classmethod
    def _has_one_group(cls, pattern: str) -> str:
        try:
            groups = re.compile(pattern).groups
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        if groups != 1:
            raise ValueError(r"put one pair of brackets round the number, as in 'drag\s*=\s*(\S+)'")
        return pattern

    @field_validator("file")
    @classmethod
    def _is_the_evaluations_own(cls, file: str) -> str:
        """A file that evaluations share could hold another's result."""
        return inside(file)

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if self.pattern is not None and self.key is not None:
            raise ValueError("give a pattern or a key, not both")
        return self

    def read(self, folder: Path) -> float:
        """The number, or a ValueError that says what was there instead."""
        if not (folder / self.file).is_file():
            raise ValueError(f"it wrote no file {self.file}")
        text = (folder / self.file).read_text(encoding="utf-8-sig", errors="replace")
        place, found = self._find(text)
        number = parse_number(str(found))
        if number is None or not math.isfinite(number):
            raise ValueError(f"{place} of {self.file} is {reprlib.repr(found)}, not a finite number")
        return number

    def _find(self, text: str) -> tuple[str, Any]:
        if self.pattern is not None:
            return f"the last match of '{self.pattern}'", self._last_match(self.pattern, text)
        if self.key is not None:
            return f"the key {self.key!r}", self._under_key(self.key, self._json(text))
        return "the last line", _last_line(text)

    def _last_match(self, pattern: str, text: str) -> str:
        matches = [match for match in _widened(pattern).finditer(text) if match[1] is not None]
        matches = [match for match in matches if set(match[0].strip()) != {"*"}]  # Stars alone are a banner.
        if not matches:
            raise ValueError(f"nothing in {self.file} matches '{pattern}'")
        rest = REST_OF_NUMBER.match(text, matches[-1].end(1))
        return matches[-1][1] + (rest[0] if rest else "")

    def _json(self, text: str) -> Any:
        """The whole text or, since programs often log before they answer, its last line."""
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            with suppress(ValueError, RecursionError):
                return json.loads(_last_line(text))
            raise ValueError(f"{self.file} is not JSON: {error}") from None

    def _under_key(self, key: str, node: Any) -> Any:
        entries = {str(index): item for index, item in enumerate(node)} if isinstance(node, list) else node
        head, _, rest = key.partition(".")
        if isinstance(entries, dict) and key in entries:
            return entries[key]
        if isinstance(entries, dict) and head in entries:
            return self._under_key(rest, entries[head])
        raise ValueError(f"{self.file} has no key {self.key!r}: {head!r} is not in {reprlib.repr(node)}")


class Limit(Reading):
    """A number in the output that must be at least `min`, at most `max`, or both."""

    min: FiniteFloat | None = None
    max: FiniteFloat | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give its limit as min or max")
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise ValueError("min must be below max: a simulated number never equals a limit exactly")
        if self.pattern is None and self.key is None and self.file == STDOUT:
            raise ValueError("say where it stands, by a pattern, a key or a file")
        return self

    def excesses(self, measured: float) -> list[float]:
        """One constraint a limit, each holding when `<= 0`."""
        return [sign * (measured - limit) for sign, limit in ((-1, self.min), (1, self.max)) if limit is not None]


def limits(constraints: Any) -> dict[str, Limit]:
    if not isinstance(constraints, Mapping) or "folder" in constraints:
        raise ValueError(f"constraints must map names, other than 'folder', to limits, not {constraints!r}")
    return {name: Limit.of(entries, f"constraint {name}") for name, entries in constraints.items()}


def inside(name: str) -> str:
    if not isinstance(name, str) or Path(name).anchor or ".." in Path(name).parts or "{" in name:
        raise ValueError(f"{name!r} must be a fixed name inside the evaluation's own folder")
    return name


def _widened(pattern: str) -> re.Pattern[str]:
    """With `ALSO` at the start of its group, whose bracket is the one without which it has no group."""
    for bracket in OPENING.finditer(pattern):
        before, after = pattern[: bracket.start()], pattern[bracket.end() :]
        with suppress(re.error):
            if not re.compile(f"{before}(?:{after}").groups:
                return re.compile(before + bracket[0] + ALSO + after, re.MULTILINE)
    return re.compile(pattern, re.MULTILINE)


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip()
