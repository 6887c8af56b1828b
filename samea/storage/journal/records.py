"""The lines of a journal, as docs/journal-format.md describes them."""

import reprlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, FiniteFloat, NonNegativeInt, PositiveInt, TypeAdapter, ValidationError
from pydantic_core import from_json

from samea.errors import JournalError
from samea.support.storable import encodable, storable
from samea.trials.trial import Report

VERSION = 1
HEADER = b'{"journal":"samea","version":%d}\n' % VERSION

X = list[Any] | dict[str, Any]


@dataclass(slots=True, kw_only=True)
class Start:
    """A process began to write, on this problem. The trials in `void` no longer count.

    Those in `barred` break its cheap constraints, so they count as outside the bounds.
    """

    event: Literal["start"] = "start"
    time: str = field(compare=False)
    release: str = field(compare=False)
    variables: list[dict[str, Any]] | dict[str, dict[str, Any]]
    maximize: bool
    seed: NonNegativeInt
    definition: dict[str, Any] | None = None
    void: tuple[int, ...] = ()
    noisy: bool | None = None
    barred: tuple[int, ...] | None = None


@dataclass(slots=True, kw_only=True)
class Search:
    """A search began, from the trials so far. Replay starts at the last of these."""

    event: Literal["search"] = "search"
    strategy: str
    budget: PositiveInt
    stream: NonNegativeInt


@dataclass(slots=True, kw_only=True)
class Ask:
    event: Literal["ask"] = "ask"
    id: NonNegativeInt
    x: X
    origin: str
    predicted: float | None = None
    own_seconds: FiniteFloat


@dataclass(slots=True, kw_only=True)
class Ending:
    event: str
    id: NonNegativeInt
    value: FiniteFloat | None = None
    constraints: tuple[FiniteFloat, ...] | None = None
    error: str | None = None
    info: Any = None
    seconds: FiniteFloat | None = None

    def report(self) -> Report:
        if (self.value is None) == (self.error is None):
            raise ValueError(f"trial {self.id} must have either a value or an error")
        return Report(self.value, self.constraints or (), self.info, self.error, self.seconds)


@dataclass(slots=True, kw_only=True)
class Tell(Ending):
    """With `batch`, the search heard of it with the rest of its batch, in the order of asking."""

    event: Literal["tell"] = "tell"
    batch: bool | None = None


@dataclass(slots=True, kw_only=True)
class Known(Ending):
    event: Literal["known"] = "known"
    x: X


@dataclass(slots=True, kw_only=True)
class Retry:
    """A trial that an earlier process left open was started again."""

    event: Literal["retry"] = "retry"
    id: NonNegativeInt


@dataclass(slots=True, kw_only=True)
class Stop:
    """The process ended in good order. The next one makes the failures in `suspect` void."""

    event: Literal["stop"] = "stop"
    message: str
    suspect: tuple[int, ...] = ()


Record = Start | Search | Ask | Tell | Known | Retry | Stop
_RECORD: TypeAdapter[Record] = TypeAdapter(
    Annotated[Record, Field(discriminator="event")], config=ConfigDict(strict=True, extra="forbid")
)


def encode(record: Record) -> bytes:
    return _RECORD.dump_json(record, exclude_none=True) + b"\n"


def ending(report: Report) -> dict[str, Any]:
    """The fields of an `Ending` for a report."""
    return {
        "value": report.outputs,
        "constraints": report.constraints or None,
        "error": report.error and encodable(report.error),
        "info": None if report.info is None else storable(report.info),
        "seconds": report.seconds,
    }


def parse(content: bytes, path: Path) -> tuple[dict[int, Record], int]:
    """The records by line number, and how many bytes they span. A torn last line is left out."""
    if HEADER.startswith(content):
        return {}, 0
    header, *lines = content.split(b"\n")
    _check(header, path)
    records = {}
    for number, line in enumerate(lines, start=2):
        try:
            records[number] = _RECORD.validate_json(line)
        except ValidationError as error:
            if number > len(lines):
                return records, len(content) - len(line)
            if line.strip():
                fault = error.errors()[0]
                raise damaged(path, number, " ".join([*map(str, fault["loc"]), fault["msg"]])) from None
    return records, len(content)


def damaged(path: Path, line: int, fault: str) -> JournalError:
    return JournalError(
        f"The journal {path} is damaged at line {line} ({fault}). Mend that line, or delete it and the other lines "
        "of its trial; the file was left as it was."
    )


def _check(header: bytes, path: Path) -> None:
    try:
        fields = from_json(header.decode("utf-8-sig"))
    except ValueError:
        fields = None
    if not isinstance(fields, dict) or fields.get("journal") != "samea":
        raise JournalError(f"{path} is not a samea journal, and was left as it was. Name another file.")
    if fields.get("version") != VERSION:
        raise JournalError(
            f"The journal {path} has format version {reprlib.repr(fields.get('version'))}, and this samea reads "
            f"version {VERSION}. Upgrade samea."
        )
