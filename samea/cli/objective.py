"""The [objective] table of a problem file: what gives the outputs, and the question that is put to them."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from samea.cli.formula import CONSTANTS, Formula
from samea.cli.imports import import_function
from samea.cli.observations import is_by_name, least_squares
from samea.evaluation.command.program import Command
from samea.evaluation.command.readings import VALUE, Limit
from samea.support import options
from samea.support.spelling import unknown

COMMAND_KEYS = ["command", "templates", "stdin", "folder"]
KEYS = [*COMMAND_KEYS, "function", "outputs", "value", "constraints", "observed", "loss"]
FUNCTION = re.compile(r"[^][()]+:\w+")
WORDS = re.compile(r"[^\W\d]\w*(?: (?!if |else )\w+)*")


class Reference(NamedTuple):
    """To a function `(y, x)`, which is imported only when it is needed."""

    text: str


class Objective:
    """With no command and no function, the user measures the outputs."""

    def __init__(self, entries: dict[str, Any], here: Path, variables: list[str]) -> None:
        self._entries = entries
        self._here = here
        self._variables = variables
        self.is_command = "command" in entries
        self._value = entries.get("value")
        self._limits = _limits(entries.get("constraints", {}))
        self._check_keys()
        self._declared = self._read_outputs() if self.is_command else self._measured_outputs()
        self._goals = [self._goal(text) for text in self._texts()]
        self._check_names()

    @property
    def outputs(self) -> list[str]:
        """The names of the outputs. There are none if a trial gives just a value."""
        return self.used if self._declared is None else self._declared

    @property
    def used(self) -> list[str]:
        """The names of the outputs that the question mentions."""
        names = [VALUE] if self._reads_value and self._limits else []
        for goal in self._goals:
            if isinstance(goal, Formula):
                names += [name for name in goal.names if name not in [*self._variables, *CONSTANTS]]
            elif isinstance(goal, str):
                names.append(goal)
        if is_by_name(self._entries.get("observed")):
            names += self._entries["observed"]
        return list(dict.fromkeys([*names, *self._limits]))

    @property
    def is_declared(self) -> bool:
        """Whether the file lists all outputs. If not, a function may return more than `outputs`."""
        return self._declared is not None

    def question(self, imports: bool = True) -> dict[str, Any]:
        """The `objective` and `subject_to` of `optimize`. Without `imports`, a Python function is left out."""
        limits = {self._key(name): (limit.min, limit.max) for name, limit in self._limits.items()}
        is_left_out = not imports and any(isinstance(goal, Reference) for goal in self._goals)
        return {"objective": None if is_left_out else self._objective(), "subject_to": limits}

    def function(self, default_folder: str) -> Callable[..., Any]:
        if self.is_command == ("function" in self._entries):
            raise ValueError("an [objective] table must give either a command or a function")
        if not self.is_command:
            return import_function(self._entries["function"], self._here)
        settings = {key: entry for key, entry in self._entries.items() if key in COMMAND_KEYS}
        settings["folder"] = self._here / options.path("folder", settings.get("folder", default_folder))
        return Command(
            **settings,
            value=(self._value or {}) if self._reads_value else None,
            outputs=self._entries.get("outputs", {}),
            constraints={name: self._entries["constraints"][name] for name in self._placed},
            here=self._here,
        )

    @property
    def _placed(self) -> list[str]:
        """The constraints that say where their output stands."""
        return [name for name, limit in self._limits.items() if limit.place]

    @property
    def _reads_value(self) -> bool:
        """Whether the value is an output by itself."""
        if self._value is None:
            return "observed" not in self._entries
        return isinstance(self._value, dict)

    def _texts(self) -> list[str]:
        if self._value is None or isinstance(self._value, dict):
            return []
        texts = self._value if isinstance(self._value, list) else [self._value]
        if not texts or not all(isinstance(text, str) for text in texts):
            raise ValueError(
                f"value must be an output's name, a formula or where the value stands, not {self._value!r}"
            )
        return texts

    def _goal(self, text: str) -> str | Formula | Reference:
        if text in (self._declared or []) or (WORDS.fullmatch(text) and text not in self._variables):
            return text
        return Reference(text) if FUNCTION.fullmatch(text) else Formula(text)

    def _objective(self) -> Any:
        if "observed" in self._entries:
            return least_squares(self._entries["observed"], self._entries.get("loss", "linear"), self._here)
        if self._reads_value:
            return VALUE if self.outputs else None
        goals = [import_function(own.text, self._here) if isinstance(own, Reference) else own for own in self._goals]
        return goals if isinstance(self._value, list) else goals[0]

    def _key(self, name: str) -> str | int:
        """A function that returns one array has positions for names."""
        return int(name) if name.isdecimal() and self._declared is None else name

    def _measured_outputs(self) -> list[str] | None:
        """Those of a function or a laboratory, if the file lists them."""
        listed = self._entries.get("outputs", [])
        if not isinstance(listed, list) or not all(isinstance(name, str) for name in listed):
            raise ValueError(
                'with no command, outputs is a list of names, such as ["yield", "purity"]; '
                "limits go under [objective.constraints]"
            )
        return listed or None

    def _read_outputs(self) -> list[str]:
        """Those of a command."""
        placed = self._entries.get("outputs", {})
        if not isinstance(placed, dict):
            raise ValueError("outputs must say where each one stands, as in mass = { pattern = 'mass = (\\S+)' }")
        names = [*placed, *self._placed]
        return [VALUE, *names] if self._reads_value and names else names

    def _check_keys(self) -> None:
        entries = self._entries
        if "observed" in entries and "value" in entries:
            raise ValueError("[objective] takes a value or observed, not both")
        if "loss" in entries and "observed" not in entries:
            raise ValueError("[objective] loss is for observed")
        if self._reads_value and self._value is None and entries.get("outputs"):
            raise ValueError('say what to optimise: under [objective], value = "name", a formula, or observed')
        if self.is_command:
            return
        if extra := [key for key in entries if key in COMMAND_KEYS]:
            raise ValueError(f"[objective] {extra[0]} is for a command")
        if self._placed or isinstance(self._value, dict):
            raise ValueError(
                "a pattern, key, column or file says where a command's output stands, but there is no command"
            )

    def _check_names(self) -> None:
        if self._declared is None:
            return
        if not self._declared and not self._reads_value:
            raise ValueError("say under [objective.outputs] where the program's outputs stand")
        for name in self.used:
            if name not in self._declared and name in self._limits and self.is_command:
                raise ValueError(f"constraint {name}: say where it stands, or give it the name of an output")
            if name not in self._declared:
                raise unknown("output", name, self._declared)
        for goal in self._goals:
            if isinstance(goal, Formula) and (both := set(goal.names) & set(self._declared) & set(self._variables)):
                raise ValueError(f"in the formula, {min(both)} could be the variable or the output: rename one")


def _limits(tables: Any) -> dict[str, Limit]:
    if not isinstance(tables, dict):
        raise ValueError(f"[objective] constraints must map names to limits, not {tables!r}")
    return {name: Limit.of(entries, f"constraint {name}") for name, entries in tables.items()}
