"""The problem file: the options of `optimize` by their own names, the variables and the objective."""

import importlib
import inspect
import math
import os
import sys
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import FiniteFloat
from scipy.optimize import LinearConstraint, NonlinearConstraint

from samea.evaluation.command.program import Command
from samea.problem.variables import Choice, Integer, Real
from samea.run.optimize import optimize
from samea.support import options
from samea.support.sections import Section
from samea.support.spelling import unknown
from samea.support.text import read_text

OPTIONS = [name for name in inspect.signature(optimize).parameters if name not in ("f", "bounds")]
COMMAND_KEYS = [name for name in inspect.signature(Command).parameters if name not in ("here", "timeout")]


class Range(Section):
    low: int | float
    high: int | float
    log: bool = False
    integer: bool = False
    step: int | float | None = None


class Options(Section):
    choices: list[str | int | float | bool]


class Cheap(Section):
    """A weighted sum of variables, or a function of them, held between limits."""

    weights: dict[str, FiniteFloat] | None = None
    function: str | None = None
    min: float = -math.inf
    max: float = math.inf


class Problem:
    """A file whose keys are checked. The user's code is imported only when it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path, self.here = path, path.absolute().parent
        content = read_text(path)
        with self._blaming():
            self._options = _parsed(content)
            self._texts = [entry for _, entry in _leaves("", self._options) if isinstance(entry, str)]
            _check_keys(self._options, [*OPTIONS, "variables", "objective"], "key")
            self._objective = self._options.pop("objective", None)
            self.bounds = _bounds(self._options.pop("variables", None))
            self.journal = self._path("journal", self._options.pop("journal", f"{path.stem}.jsonl"))

    def names(self, path: Path) -> bool:
        """Whether any entry of the file is this path."""
        paths = (self.here / os.path.expanduser(text.rpartition("{here}/")[2]) for text in self._texts)  # noqa: PTH111
        return any(os.path.isfile(own) and own.samefile(path) for own in paths)  # noqa: PTH113

    def options(self) -> dict[str, Any]:
        """The keyword arguments of `optimize`."""
        readers: dict[str, Callable[[Any], Any]] = {
            "args": lambda args: tuple(args) if isinstance(args, list) else (args,),
            "callback": self._function,
            "constraints": self._constraints,
            "known": lambda name: self._path("known", name),
        }
        with self._blaming():
            read = {key: reader(self._options[key]) for key, reader in readers.items() if key in self._options}
        return self._options | read | {"journal": self.journal}

    def objective(self) -> Callable[..., Any]:
        entries = self._objective
        with self._blaming():
            if isinstance(entries, dict):
                _check_keys(entries, [*COMMAND_KEYS, "function"], "[objective] key")
            if not isinstance(entries, dict) or ("command" in entries) == ("function" in entries):
                raise ValueError("an [objective] table must give either a command or a function")
            return self._command(entries) if "command" in entries else self._sole_function(entries)

    def _command(self, entries: dict[str, Any]) -> Command:
        if "args" in self._options:
            raise ValueError("args is for a function: write a program's fixed arguments in its command")
        folder = self._path("folder", entries.get("folder", f"{self.path.stem}.runs"))
        settings: dict[str, Any] = {**entries, "folder": folder, "here": self.here}
        return Command(**settings)

    def _sole_function(self, entries: dict[str, Any]) -> Callable[..., Any]:
        if extra := [key for key in entries if key != "function"]:
            raise ValueError(f"[objective] {extra[0]} is for a command, not a function")
        return self._function(entries["function"])

    def _function(self, reference: Any) -> Callable[..., Any]:
        """Imported by its module's name, so that worker processes find it too."""
        source, _, name = reference.rpartition(":") if isinstance(reference, str) else ("", "", "")
        if not source:
            raise ValueError(f'name a function as "model.py:wing" or "package.module:wing", not as {reference!r}')
        module = _import_file(self.here / source) if source.endswith(".py") else _import(source, self.here)
        if not callable(getattr(module, name, None)):
            raise unknown(f"function in {source}", name, (key for key, item in vars(module).items() if callable(item)))
        return getattr(module, name)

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
            return NonlinearConstraint(self._function(cheap.function), cheap.min, cheap.max)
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
        if key in OPTIONS and key not in known:
            raise ValueError(f"{key} is an option of the run: move it above the first [table]")
        if key not in known:
            raise unknown(kind, key, known)


def _bounds(table: Any) -> dict[str, Real | Choice]:
    if not isinstance(table, dict) or not table:
        raise ValueError("a [variables] table must give at least one variable, such as span = [8, 14]")
    return {name: _variable(name, entry) for name, entry in table.items()}


def _variable(name: str, entry: Any) -> Real | Choice:
    where = f"variable {name}"
    if isinstance(entry, list) and len(entry) == 2 and not any(isinstance(end, str) for end in entry):
        entry = dict(zip(("low", "high"), entry))
    if not isinstance(entry, dict):
        hint = " If it is an option of the run, move it above the first [table]." if name in OPTIONS else ""
        raise ValueError(f"{where}: write [low, high] in numbers, or {{ choices = [...] }}, not {entry!r}.{hint}")
    _check_keys(entry, [*Range.model_fields, *Options.model_fields], f"key of {where}")
    section = Options.of(entry, where) if "choices" in entry else Range.of(entry, where)
    try:
        return Choice(section.choices) if isinstance(section, Options) else _number(section)
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None


def _number(span: Range) -> Real:
    if span.integer and span.step is not None:
        raise ValueError("give integer or step, not both")
    if span.integer:
        return Integer(span.low, span.high, span.log)  # type: ignore[arg-type]
    return Real(span.low, span.high, span.log, span.step)


def _import_file(path: Path) -> Any:
    if not path.is_file():
        raise ValueError(f"{path} does not exist")
    module = _import(path.stem, path.parent)
    if not path.samefile(getattr(module, "__file__", None) or path.parent):
        raise ValueError(f"rename {path.name}: Python already has another module called {path.stem}")
    return module


def _import(name: str, folder: Path) -> Any:
    sys.path.insert(0, str(folder))
    try:
        return importlib.import_module(name)
    except Exception as error:
        raise ImportError(f"importing {name} failed with {type(error).__name__}: {error}") from error
