"""From records to the lines of a journal, and back."""

import io
import reprlib
from pathlib import Path
from typing import Annotated, Final

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from pydantic_core import from_json

from samea.errors import JournalError
from samea.storage.journal.events import Record as Record
from samea.storage.journal.migration import migrate

VERSION: Final = 2
HEADER = b'{"journal":"samea","version":%d}\n' % VERSION

_RECORD: TypeAdapter[Record] = TypeAdapter(
    Annotated[Record, Field(discriminator="event")], config=ConfigDict(strict=True, extra="forbid")
)


def encode(record: Record) -> bytes:
    return _RECORD.dump_json(record, exclude_none=True) + b"\n"


def parse(content: bytes, path: Path) -> tuple[dict[int, Record], int]:
    """The records by line number, and how many bytes they span. A torn last line is left out."""
    if HEADER.startswith(content):
        return {}, 0
    lines = io.BytesIO(content)
    version = _version(lines.readline(), path)
    records = {}
    size = len(content)
    for number, line in enumerate(lines, start=2):
        try:
            records[number] = _RECORD.validate_json(line)
        except ValidationError as error:
            if not line.endswith(b"\n"):
                size -= len(line)
            elif line.strip():
                fault = error.errors()[0]
                raise damaged(path, number, " ".join([*map(str, fault["loc"]), fault["msg"]])) from None
    if version == 1:
        migrate(list(records.values()))
    return records, size


def damaged(path: Path, line: int, fault: str) -> JournalError:
    return JournalError(
        f"The journal {path} is damaged at line {line} ({fault}). Mend that line, or delete it and the other lines "
        "of its trial; the file was left as it was."
    )


def _version(header: bytes, path: Path) -> int:
    try:
        fields = from_json(header.decode("utf-8-sig"))
    except ValueError:
        fields = None
    if not isinstance(fields, dict) or fields.get("journal") != "samea":
        raise JournalError(f"{path} is not a samea journal, and was left as it was. Name another file.")
    if fields.get("version") not in (1, VERSION):
        raise JournalError(
            f"The journal {path} has format version {reprlib.repr(fields.get('version'))}, and this samea reads "
            f"up to version {VERSION}. Upgrade samea."
        )
    return fields["version"]
