"""The user's objects as JSON data."""

import json
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from typing import Any

from pydantic_core import from_json


def storable(info: Any) -> Any:
    """As much of `info` as JSON can hold, and the rest as text."""
    try:
        spelt = json.loads(json.dumps([info], default=_simpler), parse_constant=str)
        return from_json(json.dumps(spelt))[0]  # What the reader would refuse must not be written.
    except Exception:  # Any of the user's objects may be in there.
        return encodable(_text(info))


def _simpler(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else _text(value)


def _text(value: Any) -> str:
    with suppress(Exception):
        return repr(value)
    return object.__repr__(value)


def encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
