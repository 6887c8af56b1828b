"""Finds passwords and tokens in text, in the environment and in the user's objects: by name, by place or by looks."""

import inspect
import itertools
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache, partial
from numbers import Number
from typing import Any

HIDDEN = "[hidden]"
LONGEST = 10_000
# How far an object is searched: its parts in all, and those of each part.
MOST_PARTS = 1000
BREADTH = 100

_WORD = (
    r"(?:token|secret|pass(?:word|wd|phrase)|[_-]pass|[_-]pwd|credentials?|auth|authorization"
    r"|(?:api|access|private|secret|licen[sc]e)[_-]?key)(?![a-z])"
)
SECRET_NAME = re.compile(_WORD, re.IGNORECASE)
# In each, the first group is a secret.
TELLTALES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"""{_WORD}['"]?\s*[=:]\s*b?'(?!\{{)([^']+)'""",
        rf'''{_WORD}['"]?\s*[=:]\s*b?"(?!\{{)([^"]+)"''',
        rf"""{_WORD}(?:=|\s*[=:]\s+(?=\S*\d))(?![{{$])([^\s'",;&)]+)""",
        rf"""(?<![\w-])--?[\w-]{{0,40}}{_WORD}(?:\s+|', ')(?![-{{$])([^\s'"]+)""",
        r"\b(?:Bearer|Authorization: (?:Basic|Token)) +([\w.~+/=-]{6,})",
        r"://[^\s/:@]*:([^\s/@]+)@",
        r"""[?&](?:key|sig|signature)=(?!\{)([^\s'"&]+)""",
    )
]
# A long word that mixes both cases and is no part of a path.
GENERATED = re.compile(r"(?<![\w/\\%+-])(?=[\w%+-]*[a-z])(?=[\w%+-]*[A-Z])[\w%+-]{20,}+(?![/\\])", re.ASCII)
DIGITS_IN_A_WORD = re.compile(r"(?<=[A-Za-z])\d+(?=[A-Za-z])")
FILE_NAME = re.compile(r"^[~./]|^[A-Za-z]:\\|://|\.[A-Za-z]\w{0,4}$")


class Place(IntEnum):
    """Where a string stands in an object."""

    OPEN = 0
    PRIVATE = 1
    NAMED = 2


def held_by(thing: Any) -> Iterator[str]:
    """The strings in an object's private attributes, under names such as `token`, or behind `password=`."""
    return (text for text, _ in search(thing, Place.OPEN))


def telltale(text: str) -> Iterator[str]:
    """The secrets that the text itself gives away, as `--token=...` or `user:password@host` do."""
    found = (secret for pattern in TELLTALES for secret in pattern.findall(text))
    return (secret for secret in found if secret not in ("None", "True", "False", "Bearer", HIDDEN))


def generated(text: str) -> list[str]:
    """The words that look drawn at random, as most tokens are."""
    return [word for word in GENERATED.findall(text) if len(DIGITS_IN_A_WORD.findall(word)) > 1]


def in_environment() -> frozenset[str]:
    return _in_variables(tuple(os.environ.items()))


@lru_cache(1)
def _in_variables(variables: tuple[tuple[str, str], ...]) -> frozenset[str]:
    """A variable such as TOKEN_FILE or USE_AUTH holds no secret itself."""
    long = [(name, value) for name, value in variables if len(value) > len("false")]
    named = [value for name, value in long if SECRET_NAME.search(name) or name.endswith("_KEY")]
    told = [secret for _, value in variables for secret in telltale(value)]
    return frozenset([*told, *(value for value in named if not os.path.exists(value))])  # noqa: PTH110 (never raises)


def _looks_secret(text: str) -> bool:
    """No plain word, sentence or file name."""
    if len(text) < 7 or re.search(r"\s", text) or FILE_NAME.search(text):
        return False
    return len(text) >= 12 or bool(re.search(r"\d", text) or SECRET_NAME.search(text))


def search(thing: Any, place: Place) -> Iterator[tuple[str, bool]]:
    """Each secret, and whether it is certain. The nearest parts come first, and those of a vast object end early."""
    waiting = deque([(thing, place)])
    seen: dict[tuple[int, Place], Any] = {}  # It holds the parts, so that their ids stay unique.
    while waiting and len(seen) < MOST_PARTS:
        thing, place = waiting.popleft()
        if (id(thing), place) in seen:
            continue
        seen[id(thing), place] = thing
        if isinstance(thing, str | bytes):
            yield from _in_text(thing[:LONGEST], place)
        else:
            parts = itertools.islice(_parts(thing), BREADTH)
            waiting.extend((part, max(place, _place(name))) for name, part in parts if not isinstance(part, Number))


def _in_text(given: str | bytes, place: Place) -> Iterator[tuple[str, bool]]:
    text = given if isinstance(given, str) else given.decode(errors="replace")
    yield from ((secret, True) for secret in telltale(text))
    if place == Place.NAMED or (place == Place.PRIVATE and _looks_secret(text)):
        yield text, place == Place.NAMED


def _place(name: str) -> Place:
    if SECRET_NAME.search(name):
        return Place.NAMED
    return Place.PRIVATE if name.startswith("_") else Place.OPEN


def _parts(thing: Any) -> Iterable[tuple[str, Any]]:
    """What an object holds, each with its name if it has one. A function's bound arguments count as private."""
    if isinstance(thing, Number | os.PathLike) or hasattr(type(thing), "__array__"):
        return []
    if isinstance(thing, dict):
        return ((str(key), part) for key, part in thing.items())
    if isinstance(thing, list | tuple | set | frozenset):
        return zip(getattr(thing, "_fields", itertools.repeat("")), thing)
    if isinstance(thing, partial):
        return [("", thing.func), ("_", thing.args), ("_", thing.keywords)]
    if inspect.ismethod(thing):
        return [("", thing.__self__), ("", thing.__func__)]
    if inspect.isfunction(thing):
        with suppress(ValueError):  # An enclosed variable may have no value yet.
            used = inspect.getclosurevars(thing)
            return [*used.nonlocals.items(), *used.globals.items(), ("_", thing.__defaults__)]
    if inspect.ismodule(thing) or inspect.isclass(thing):
        return []
    with suppress(Exception):  # The object's own code may run.
        state: Any = object.__getstate__(thing)  # With slots, a pair of dicts.
        return [pair for part in (state if isinstance(state, tuple) else [state]) for pair in (part or {}).items()]
    return []
