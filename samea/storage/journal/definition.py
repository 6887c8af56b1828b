"""What a journal says of its function and variables, so that old values never pass for those of a new problem.

This catches the plain changes before any call. The check call, in `run.check`, catches the others.
"""

import hashlib
import inspect
import re
import reprlib
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from samea.errors import JournalError
from samea.problem.variables import Choice
from samea.storage.journal.events import Start
from samea.storage.journal.spelling import space_of
from samea.support.labels import label, source
from samea.support.storable import storable

DIGEST = re.compile(r"[0-9a-f]{16}|[0-9a-f]{64}")


def definition(f: Callable[..., Any], args: tuple[Any, ...] = ()) -> dict[str, Any]:
    """What defines a function, as JSON data. A callable with a `definition()` method speaks for itself."""
    return _described(f) | ({"args": _fingerprint(args)} if args else {})


def speaks_for_itself(f: Any) -> bool:
    return speaks_for_itself(f.func) if isinstance(f, partial) else callable(getattr(f, "definition", None))


def changes(before: dict[str, Any] | None, now: dict[str, Any] | None) -> list[str]:
    """The parts in which two definitions differ, in words."""
    if not (before and now):
        return []
    return [_change(key, before.get(key), now.get(key)) for key in before | now if before.get(key) != now.get(key)]


def check_variables(old: Start, new: Start, assumed: Collection[str], path: Path) -> None:
    """Bounds, steps, options and the order may change freely, and a variable may join with an assumed value."""
    before = _kinds(old)
    now = _kinds(new)
    joined = [name for name in now if name not in before]
    problem = f"The journal {path} has other variables ({_listed(before)}) than this run ({_listed(now)})."
    if not before.items() <= now.items() or type(old.variables) is not type(new.variables):
        raise JournalError(f"{problem} Name a new journal.")
    if lacking := [name for name in joined if name not in assumed]:
        raise JournalError(
            f"{problem} In the option assume, give the value that {lacking[0]} had in the earlier trials, "
            "or name a new journal."
        )


def _kinds(start: Start) -> dict[str, str]:
    space = space_of(start)
    return {name: "choice" if isinstance(v, Choice) else "number" for name, v in zip(space.names, space.variables)}


def _listed(kinds: dict[str, str]) -> str:
    return ", ".join(name if kind == "number" else f"{name}: a {kind}" for name, kind in kinds.items())


def _change(key: str, before: Any, now: Any) -> str:
    if all(isinstance(part, dict) for part in (before, now)):
        inner = next(own for own in before | now if (own in before, before.get(own)) != (own in now, now.get(own)))
        return _change(f"{key}.{inner}", before.get(inner), now.get(inner))
    if any(isinstance(part, str) and DIGEST.fullmatch(part) for part in (before, now)):
        return f"its {key} {_digest_change(before, now)}"
    shown = reprlib.Repr()
    shown.maxstring = 200
    shown.maxlist = 50
    return f"its {key} was {shown.repr(before)} and is now {shown.repr(now)}"


def _digest_change(before: str | None, now: str | None) -> str:
    if before is None:
        return "is new"
    return "is gone" if now is None else "has other content"


def _described(f: Any) -> dict[str, Any]:
    if callable(getattr(f, "definition", None)):
        stated = storable(f.definition())
        return stated if isinstance(stated, dict) else {"definition": stated}
    if isinstance(f, partial):
        return _described(f.func) | {"bound arguments": _fingerprint([f.args, f.keywords])}
    f = inspect.unwrap(f)
    code = getattr(f, "__code__", None) or getattr(type(f).__call__, "__code__", None)
    return {"function": getattr(f, "__name__", type(f).__name__), "source": code and _digest(source(code))}


def _fingerprint(value: Any) -> str:
    """A digest, since arguments may be large or private. Of what cannot be pickled, only the type counts."""
    import joblib

    if isinstance(value, Mapping):
        return _digest(repr(sorted((str(label(key)), _fingerprint(entry)) for key, entry in value.items())))
    if isinstance(value, list | tuple) and not all(isinstance(entry, int | float) for entry in value):
        return _digest(repr([_fingerprint(entry) for entry in value]))
    if inspect.isroutine(value) or isinstance(value, partial):
        return _digest(repr(_described(value)))
    try:
        return _digest(joblib.hash(value))
    except Exception:  # An object's own code runs while it is pickled.
        return type(value).__name__


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
