"""The variables and their values as JSON data."""

from collections.abc import Iterable, Mapping
from typing import Any

from samea.problem.space import Design, Space
from samea.problem.variables import Choice, Integer, Real, Variable
from samea.storage.journal.events import Start, X
from samea.support.labels import labels, unhidden_label


class Spelling:
    """A space in JSON. `labelled` has the same designs as the space, and labels in place of the user's objects."""

    def __init__(self, space: Space) -> None:
        variables = [_labelled(name, variable) for name, variable in zip(space.names, space.variables)]
        self.space = space
        self.labelled = Space(dict(zip(space.names, variables)) if space.named else variables)

    def variables(self) -> Any:
        return self._arranged(map(_fields, self.labelled.variables))

    def x(self, levels: Design) -> X:
        return self._arranged(variable.value(level) for variable, level in zip(self.labelled.variables, levels))

    def assumed(self, levels: Mapping[str, float]) -> dict[str, Any]:
        variables = dict(zip(self.labelled.names, self.labelled.variables))
        return {name: variables[name].value(level) for name, level in levels.items()}

    def levels(self, x: X) -> Design | None:
        """None if it has an option that today's choice has not."""
        levels = []
        for own, labelled, value in zip(self.space.variables, self.labelled.variables, self.space.values(x)):
            level = _option(own, labelled, value) if isinstance(own, Choice) else own.measured(value)
            if level is None:
                return None
            levels.append(level)
        return tuple(levels)

    def _arranged(self, entries: Iterable[Any]) -> X:
        return dict(zip(self.labelled.names, entries)) if self.labelled.named else list(entries)


def space_of(start: Start) -> Space:
    """The recorded variables, with labels for the options of each choice."""
    if isinstance(start.variables, dict):
        return Space({name: _variable(fields) for name, fields in start.variables.items()})
    return Space([_variable(fields) for fields in start.variables])


def _option(choice: Choice, labelled: Variable, value: Any) -> float | None:
    try:
        return labelled.level(value)
    except ValueError:  # Secrets in a label may have been written before they were known as such.
        matches = [level for level, option in enumerate(choice.options) if _was_labelled(option, value)]
        return matches[0] if matches else None


def _was_labelled(option: Any, text: Any) -> bool:
    return isinstance(text, str) and unhidden_label(option) == text


def _labelled(name: str, variable: Variable) -> Variable:
    try:
        return Choice(labels(variable.options)) if isinstance(variable, Choice) else variable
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
