"""Keeps passwords and tokens out of the text that people share: the journal, the report and the export.

Once a secret has been found, it is hidden wherever it turns up.
"""

import hashlib
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from samea.support.secret_finding import HIDDEN, SECRET_NAME, Place, generated, in_environment, search, telltale

# Anything shorter would be found in innocent text.
SHORTEST = 4
SHORTEST_LIKELY_IN_DATA = 12
NOT_IN_A_PATH = r"(?<![/\\]){}(?![/\\])"
RANDOM_LOOKING = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+=-]{16,}")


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
            *(pair for each in objects for pair in search(each, Place.OPEN)),
            *search(args, Place.PRIVATE),
        ]
        line = " ".join(command)
        certain = [*(text for text, sure in found if sure), *telltale(line)]
        likely = [*(text for text, _ in found), *generated(line), *generated(" ".join(os.environ.values()))]
        return cls(certain, likely)

    def __or__(self, other: "Secrets") -> "Secrets":
        return Secrets(self._certain | other._certain, self._likely | other._likely)

    def hide(self, message: str) -> str:
        """A message can spare anything that might be a secret."""
        random_looking = filter(RANDOM_LOOKING.fullmatch, os.environ.values())
        return without(
            {*self._certain, *self._likely, *in_environment(), *random_looking, *generated(message)}, message
        )

    def hide_in(self, data: Any) -> Any:
        """Text, lists and dicts without the secrets. What holds none comes back as the very same object.

        A likely one leaves a digest, since it may as well be the name of a mesh, whose change must show.
        """
        if data is None:
            return None
        certain = self._certain | in_environment()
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
