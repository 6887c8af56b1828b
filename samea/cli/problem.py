"""The problem file: the options of `optimize` by their own names, the variables and the objective."""

import inspect
import math
import os
import sys
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pydantic import FiniteFloat
from scipy.optimize import LinearConstraint, NonlinearConstraint

from samea.cli.imports import import_function
from samea.cli.objective import KEYS, Objective
from samea.cli.variables import read_bounds
from samea.run.optimize import optimize
from samea.support import options
from samea.support.sections import Section
from samea.support.spelling import unknown
from samea.support.text import read_text

# The arguments of `optimize` that the tables of the file stand for.
IN_TABLES = ("f", "bounds", "objective", "subject_to")
OPTIONS = [name for name in inspect.signature(optimize).parameters if name not in IN_TABLES]


class Cheap(Section):
    """A weighted sum of variables, or a function of them, held between limits."""

    weights: dict[str, FiniteFloat] | None = None
    function: str | None = None
    min: float = -math.inf
    max: float = math.inf


class Problem:
    """A file whose keys are checked. The user's code is imported only when it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.here = path.absolute().parent
        content = read_text(path)
        with self._blaming():
            self._options = _parsed(content)
            self._texts = [entry for _, entry in _leaves("", self._options) if isinstance(entry, str)]
            _check_keys(self._options, [*OPTIONS, "variables", "objective"], "key")
            self._objective = self._options.pop("objective", {})
            self.bounds = read_bounds(self._options.pop("variables", None), OPTIONS)
            self.journal = self._path("journal", self._options.pop("journal", f"{path.stem}.jsonl"))

    @cached_property
    def objective(self) -> Objective:
        with self._blaming():
            if not isinstance(self._objective, dict):
                raise ValueError('objective must be a table: under [objective], write value = "mass"')
            _check_keys(self._objective, KEYS, "[objective] key")
            return Objective(self._objective, self.here, list(self.bounds))

    def names(self, path: Path) -> bool:
        """Whether any entry of the file is this path."""
        paths = (self.here / os.path.expanduser(text.rpartition("{here}/")[2]) for text in self._texts)  # noqa: PTH111
        return any(os.path.isfile(own) and own.samefile(path) for own in paths)  # noqa: PTH113

    def options(self, **overrides: Any) -> dict[str, Any]:
        """The keyword arguments of `optimize`, with those overrides that are not None."""
        readers: dict[str, Callable[[Any], Any]] = {
            "args": lambda args: tuple(args) if isinstance(args, list) else (args,),
            "callback": partial(import_function, here=self.here),
            "constraints": self._constraints,
            "known": partial(self._path, "known"),
        }
        objective = self.objective
        with self._blaming():
            read = {key: reader(self._options[key]) for key, reader in readers.items() if key in self._options}
            question = objective.question()
        given = {name: value for name, value in overrides.items() if value is not None}
        return self._options | read | question | {"journal": self.journal} | given

    def question(self) -> dict[str, Any]:
        """The keyword arguments of `load`. A function `(y, x)` is not imported, so the journal's values stay."""
        objective = self.objective
        with self._blaming():
            return objective.question(imports=False) | {"maximize": self._options.get("maximize", False)}

    def function(self) -> Callable[..., Any]:
        """The command or Python function that gives the outputs."""
        objective = self.objective
        with self._blaming():
            if objective.is_command and "args" in self._options:
                raise ValueError("args is for a function: write a program's fixed arguments in its command")
            return objective.function(default_folder=f"{self.path.stem}.runs")

    def _constraints(self, tables: Any) -> list[Any]:
        if not isinstance(tables, list):
            raise ValueError(
                "write cheap constraints as [[constraints]], and simulated ones as [objective.constraints]"
            )
        return [self._constraint(Cheap.of(table, "[[constraints]]")) for table in tables]

    def _constraint(self, cheap: Cheap) -> Any:
        if (cheap.weights is None) == (cheap.function is None) or not cheap.model_fields_set & {"min", "max"}:
            raise ValueError("each of [[constraints]] needs weights or a function, and min or max")
        if cheap.weights is None:
            return NonlinearConstraint(import_function(cheap.function, self.here), cheap.min, cheap.max)
        if odd := [name for name in cheap.weights if name not in self.bounds]:
            raise unknown("variable", odd[0], self.bounds)
        return LinearConstraint([[cheap.weights.get(name, 0) for name in self.bounds]], cheap.min, cheap.max)

    def _path(self, key: str, name: Any) -> Path:
        return self.here / options.path(key, name)

    @contextmanager
    def _blaming(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise ValueError(f"{self.path}: {error}") from None


def _parsed(content: str) -> dict[str, Any]:
    try:
        document = tomllib.loads(content)
        _check_integers(document)
        return document
    except RecursionError:
        raise ValueError("its brackets are nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        lines = [f"\n  {line!a}" for n, line in enumerate(content.split("\n"), 1) if f"at line {n}," in str(error)]
        hint = "\nWrite text with backslashes in 'single quotes'." if "\\" in str(error) else ""
        raise ValueError(f"not valid TOML: {error}{''.join(lines)}{hint}") from None


def _check_integers(document: dict[str, Any]) -> None:
    """`tomllib` takes any length, even one that no float can hold."""
    for key, entry in _leaves("", document):
        if isinstance(entry, int) and abs(entry) > sys.float_info.max:
            raise ValueError(f"{key} has a number that is too large")


def _leaves(key: str, node: Any) -> Iterator[tuple[str, Any]]:
    """Every entry that is no table or list, with the nearest key."""
    if isinstance(node, dict):
        for inner, item in node.items():
            yield from _leaves(inner, item)
    elif isinstance(node, list):
        for item in node:
            yield from _leaves(key, item)
    else:
        yield key, node


def _check_keys(entries: dict[str, Any], known: list[str], kind: str) -> None:
    for key in entries:
        if key == "subject_to":
            raise ValueError("write limits on outputs under [objective.constraints], as in stress = { max = 250 }")
        if key in OPTIONS and key not in known:
            raise ValueError(f"{key} is an option of the run: move it above the first [table]")
        if key not in known:
            raise unknown(kind, key, known)
