"""Settings that users type as mappings, checked with errors that name the key at fault."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from samea.support.spelling import unknown


class Section(BaseModel):
    """Strict, so that `log = "false"` is an error and not a truth."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    @classmethod
    def of(cls, entries: Any, where: str) -> Self:
        if not isinstance(entries, Mapping):
            raise ValueError(f"{where} must be a table with keys from {', '.join(cls.model_fields)}, not {entries!r}")
        if odd := [key for key in entries if key not in cls.model_fields]:
            raise ValueError(f"{where}: {unknown('key', odd[0], cls.model_fields)}")
        try:
            return cls(**entries)
        except ValidationError as error:
            raise ValueError(f"{where}: {_first_fault(error)}") from None


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "missing":
        return f"{fault['loc'][0]} is missing"
    return f"{fault['loc'][0]} = {fault['input']!r}: {message}" if fault["loc"] else message
