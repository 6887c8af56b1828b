"""Checks on the plain arguments, made at the door so that the inside can be strict."""

import math
import os
from collections.abc import Callable
from numbers import Real as Number
from pathlib import Path
from typing import Any

from samea.support.spelling import unknown


def whole(name: str, value: Any, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Number) or not least <= float(value) < math.inf or value % 1:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)  # type: ignore[call-overload]


def number(name: str, value: Any, above: float = -math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Number) or not float(value) > above:
        raise ValueError(f"{name} must be a number{f' above {above}' if above > -math.inf else ''}, not {value!r}")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def function(name: str, value: Any) -> Callable[..., Any]:
    if not callable(value):
        raise ValueError(f"{name} must be a function, not {value!r}")
    return value


def one_of(name: str, value: Any, choices: list[str]) -> str:
    if value not in choices:
        raise unknown(name, value, choices)
    return value


def seconds(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Number) or not 0 <= float(value) < math.inf:
        raise ValueError(f"{name} must be a number of seconds, not {value!r}")
    return float(value)


def path(name: str, value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value):
        raise ValueError(f"{name} must be the path of a file, not {value!r}")
    return Path(os.path.expanduser(value))  # noqa: PTH111 (pathlib's raises on a name such as ~draft.csv)
