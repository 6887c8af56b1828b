"""What a journal says of its problem, so that old values never answer a new question."""

import hashlib
import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from samea.problem.space import Design, Space
from samea.problem.variables import Choice, Integer, Real, Variable
from samea.storage.journal.records import Start, X
from samea.storage.journal.uses import uses
from samea.support.labels import label, source
from samea.support.storable import storable


def definition(f: Callable[..., Any], args: tuple[Any, ...] = ()) -> dict[str, Any]:
    """What defines a function, as JSON data. A callable with a `definition()` method speaks for itself."""
    return _described(f) | ({"args": _fingerprint(args)} if args else {})


def changes(old: Start, new: Start) -> list[str]:
    """The parts of the problem, other than its variables, in which two runs differ."""
    before, now = old.definition or {}, new.definition or {}
    parts = [key for key in before | now if before.get(key) != now.get(key)] if before and now else []
    return parts + ["direction"] * (old.maximize != new.maximize)


def kinds(start: Start) -> dict[str, str]:
    """What must stay the same about the variables. Bounds, steps, options and the order of names may change."""
    space = space_of(start)
    return {name: "choice" if isinstance(v, Choice) else "number" for name, v in zip(space.names, space.variables)}


def space_of(start: Start) -> Space:
    """The recorded variables, with labels for the options of each choice."""
    if isinstance(start.variables, dict):
        return Space({name: _variable(fields) for name, fields in start.variables.items()})
    return Space([_variable(fields) for fields in start.variables])


class Spelling:
    """A space in JSON. `labelled` has the same designs as the space, and labels in place of the user's objects."""

    def __init__(self, space: Space) -> None:
        variables = [_labelled(name, variable) for name, variable in zip(space.names, space.variables)]
        self.labelled = Space(dict(zip(space.names, variables)) if space.named else variables)

    def variables(self) -> Any:
        return self._arranged(map(_fields, self.labelled.variables))

    def x(self, design: Design) -> X:
        return self._arranged(variable.value(level) for variable, level in zip(self.labelled.variables, design))

    def _arranged(self, entries: Iterable[Any]) -> X:
        return dict(zip(self.labelled.names, entries)) if self.labelled.named else list(entries)


def _labelled(name: str, variable: Variable) -> Variable:
    try:
        return Choice(map(label, variable.options)) if isinstance(variable, Choice) else variable
    except ValueError as error:
        raise ValueError(
            f"variable {name}: a journal stores each option by its name or repr, and {error}. "
            "Give the options reprs that differ, or choose among names and look the objects up in the function."
        ) from None


def _fields(variable: Variable) -> dict[str, Any]:
    if isinstance(variable, Choice):
        return {"choices": list(variable.options)}
    if isinstance(variable, Integer):
        return {"low": int(variable.low), "high": int(variable.high), "log": bool(variable.log), "integer": True}
    step = {"step": float(variable.step)} if variable.step else {}
    return {"low": float(variable.low), "high": float(variable.high), "log": bool(variable.log), **step}


def _variable(fields: dict[str, Any]) -> Variable:
    if "choices" in fields:
        return Choice(fields["choices"])
    numbers = {key: value for key, value in fields.items() if key != "integer"}
    return Integer(**numbers) if fields.get("integer") else Real(**numbers)


def _described(f: Any) -> dict[str, Any]:
    if callable(getattr(f, "definition", None)):
        stated = storable(f.definition())
        return stated if isinstance(stated, dict) else {"definition": stated}
    if isinstance(f, partial):
        return _described(f.func) | {"bound arguments": _fingerprint([f.args, f.keywords])}
    f = inspect.unwrap(f)
    code = getattr(f, "__code__", None) or getattr(type(f).__call__, "__code__", None)
    owner = None if inspect.isfunction(f) else type(getattr(f, "__self__", f)).__name__
    used = {f"definition of {name}": _digest(text) for name, text in uses(code, owner).items()} if code else {}
    return {"function": getattr(f, "__name__", type(f).__name__), "source": code and _digest(source(code)), **used}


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
