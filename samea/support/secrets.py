"""Keeps passwords and tokens out of the text that people share: the journal, the report and the export.

A secret is known by its name, by its place or by its looks. Once it is known, it is hidden wherever it turns up.
"""

import hashlib
import inspect
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache, partial
from numbers import Number
from typing import Any

HIDDEN = "[hidden]"
# Anything shorter would be found in innocent text.
SHORTEST = 4
SHORTEST_LIKELY_IN_DATA = 12
LONGEST = 10_000
# How far objects are searched: levels of nesting, and entries of each.
DEPTH = 5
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
    )
]
FILE_NAME = re.compile(r"^[~./]|^[A-Za-z]:\\|://|\.[A-Za-z]\w{0,4}$")
NOT_IN_A_PATH = r"(?<![/\\]){}(?![/\\])"
RANDOM_LOOKING = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+=-]{16,}")


class Place(IntEnum):
    """Where a string stands in an object."""

    OPEN = 0
    PRIVATE = 1
    NAMED = 2


class Secrets:
    """Those of the environment, and those found in some of the user's objects.

    The `certain` ones are named as such. The `likely` ones only look the part, or stand in a private place.
    """

    def __init__(self, certain: Iterable[str] = (), likely: Iterable[str] = ()) -> None:
        self._certain = frozenset(certain)
        self._likely = frozenset(likely) - self._certain

    @classmethod
    def of(cls, *objects: Any, args: Any = (), command: Iterable[str] = ()) -> "Secrets":
        """`args` are the function's, and `command` is a program with its arguments."""
        found = [
            *(pair for each in objects for pair in _search(each, Place.OPEN, DEPTH)),
            *_search(args, Place.PRIVATE, DEPTH),
        ]
        certain = [*(text for text, sure in found if sure), *telltale(" ".join(command))]
        return cls(certain, (text for text, _ in found))

    def __or__(self, other: "Secrets") -> "Secrets":
        return Secrets(self._certain | other._certain, self._likely | other._likely)

    def hide(self, message: str) -> str:
        """A message can spare anything that might be a secret."""
        random_looking = filter(RANDOM_LOOKING.fullmatch, os.environ.values())
        return without({*self._certain, *self._likely, *_environment(), *random_looking}, message)

    def hide_in(self, data: Any) -> Any:
        """Text, lists and dicts without the secrets. What holds none comes back as the very same object.

        A likely one leaves a digest, since it may as well be the name of a mesh, whose change must show.
        """
        if data is None:
            return None
        certain = self._certain | _environment()
        likely = sorted(secret for secret in self._likely - certain if len(secret) >= SHORTEST_LIKELY_IN_DATA)

        def hidden(text: str) -> str:
            for secret in likely:
                text = re.sub(NOT_IN_A_PATH.format(re.escape(secret)), f"[hidden {digest(secret)}]", text)
            return without(certain, text)

        with suppress(RecursionError):
            return _mapped(data, hidden)
        return data


def digest(text: str) -> str:
    """Enough to tell two texts apart, and too little to find either."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]


def held_by(thing: Any) -> Iterator[str]:
    """The strings in an object's private attributes, under names such as `token`, or behind `password=`."""
    return (text for text, _ in _search(thing, Place.OPEN, DEPTH))


def telltale(text: str) -> Iterator[str]:
    """The secrets that the text itself gives away, as `--token=...` or `user:password@host` do."""
    found = (secret for pattern in TELLTALES for secret in pattern.findall(text))
    return (secret for secret in found if secret not in ("None", "True", "False", "Bearer", HIDDEN))


def without(secrets: Iterable[str], text: str) -> str:
    for secret in sorted({*secrets, *telltale(text)}, key=lambda own: (-len(own), own)):
        if len(secret) >= SHORTEST and secret not in HIDDEN:
            text = text.replace(secret, HIDDEN).replace(repr(secret)[1:-1], HIDDEN)
    return text


def _mapped(data: Any, hidden: Callable[[str], str]) -> Any:
    if isinstance(data, str):
        return data if (text := hidden(data)) == data else text
    if type(data) is dict:
        entries = {key: HIDDEN if _named_secret(key, entry) else _mapped(entry, hidden) for key, entry in data.items()}
        return data if all(entries[key] is entry for key, entry in data.items()) else entries
    if type(data) in (list, tuple):
        listed = [_mapped(entry, hidden) for entry in data]
        return data if all(new is old for new, old in zip(listed, data)) else type(data)(listed)
    return data


def _named_secret(name: Any, value: Any) -> bool:
    return isinstance(value, str) and len(value) >= SHORTEST and bool(SECRET_NAME.search(str(name)))


def _environment() -> frozenset[str]:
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


def _search(thing: Any, place: Place, depth: int) -> Iterator[tuple[str, bool]]:
    """Each secret, and whether it is certain."""
    if isinstance(thing, bytes) and len(thing) < LONGEST:
        thing = thing.decode(errors="replace")
    if isinstance(thing, str):
        yield from ((secret, True) for secret in telltale(thing[:LONGEST]))
        if place == Place.NAMED or (place == Place.PRIVATE and _looks_secret(thing)):
            yield thing, place == Place.NAMED
    elif depth:
        for name, part in itertools.islice(_parts(thing), BREADTH):
            own = Place.NAMED if SECRET_NAME.search(name) else Place.PRIVATE if name.startswith("_") else Place.OPEN
            yield from _search(part, max(place, own), depth - 1)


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
