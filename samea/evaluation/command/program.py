"""An outside program as the function to optimise."""

import copy
import hashlib
import os
import secrets
import shlex
import shutil
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from samea.evaluation.command.output import STDERR, STDOUT, Reading, inside, limits
from samea.evaluation.command.process import execute, last_words
from samea.evaluation.command.templates import Source, Sources, fill, spelt
from samea.evaluation.command.templates import load as load_templates
from samea.support import options
from samea.trials.trial import Outcome


class CommandFailed(Exception):
    """The program gave no value."""


class Command:
    """Runs a program once an evaluation, each time in a new folder, with no shell.

    Args:
        command: The program and its arguments. `{name}` stands for a variable, and `{here}` for that folder.
        templates: Files or folders to copy into each evaluation's folder with the same names filled in: a list, or a
            mapping from the name to write to the source.
        stdin: A template to give as standard input.
        value: Where the value stands: a mapping with `pattern` or `key`, and `file`. By default, the last line printed.
        constraints: By name, such mappings with `min` or `max` added.
        timeout: The seconds that one run may take.
        folder: Where the evaluations' folders are kept.
        here: The folder that all other paths are relative to.
    """

    def __init__(
        self,
        command: Sequence[Any],
        *,
        templates: Sources = (),
        stdin: str | None = None,
        value: Mapping[str, Any] | None = None,
        constraints: Mapping[str, Mapping[str, Any]] | None = None,
        timeout: float | None = None,
        folder: Source = "samea.runs",
        here: Source = ".",
    ) -> None:
        self.here = Path(here).resolve()
        self.folder = self.here / folder
        self.arguments = _arguments(command)
        self.templates = load_templates(templates, self.here)
        self.stdin = None if stdin is None else inside(stdin)
        self.value = Reading.of({} if value is None else value, "value")
        self.limits = limits({} if constraints is None else constraints)
        self.timeout = None if timeout is None else options.number("timeout", timeout, above=0)
        self._check_files()

    def prepared(self, names: Sequence[str], timeout: float | None) -> Self:
        """A copy for a run with these variables. It keeps the time itself, to show what a hung program last said."""
        if "here" in names:
            raise ValueError("no variable can be called 'here': {here} stands for the problem's folder")
        if unused := [name for name in names if not self._mentions(name)]:
            raise ValueError(
                f"the variable {unused[0]} is used nowhere: write {{{unused[0]}}} in the command or in a UTF-8 template"
            )
        if not any(f"{{{name}}}" in self.arguments[0] for name in names):
            self._program(fill(self.arguments[0], {"here": str(self.here)}))
        self.folder.mkdir(parents=True, exist_ok=True)
        prepared = copy.copy(self)
        prepared.timeout = self.timeout if timeout is None else options.number("timeout", timeout, above=0)
        return prepared

    def definition(self) -> dict[str, Any]:
        """All that decides which value a point gets, wherever the problem's folder is moved to."""
        return {
            "command": self.arguments,
            "stdin": self.stdin,
            "value": self.value.model_dump(exclude_defaults=True),
            "constraints": [limit.model_dump(exclude_defaults=True) for limit in self.limits.values()],
            **{f"template {name}": hashlib.sha256(own.content).hexdigest() for name, own in self.templates.items()},
            **{f"file {name}": _digest(self.here / name) for name in self._own_files()},
        }

    def __call__(self, x: Any) -> Outcome:
        named = x if isinstance(x, Mapping) else {f"x[{index}]": value for index, value in enumerate(x)}
        folder = self.folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}"
        folder.mkdir(parents=True)
        try:
            self._run(folder, {name: spelt(value) for name, value in named.items()} | {"here": str(self.here)})
            return self._outcome(folder)
        except (ValueError, OSError) as error:
            message = [f"{self.arguments[0]} failed in {folder}: {error}", *self._hints(folder), *last_words(folder)]
            raise CommandFailed("\n".join(message)) from None

    def __repr__(self) -> str:
        return f"Command({self.arguments})"

    def _run(self, folder: Path, values: dict[str, str]) -> None:
        for name, template in self.templates.items():
            template.write(folder / name, values)
        program, *arguments = (fill(argument, values) for argument in self.arguments)
        execute([folder / self._program(program), *arguments], folder, self.stdin, self.timeout)

    def _outcome(self, folder: Path) -> Outcome:
        value = self.value.read(folder)
        measured = {name: limit.read(folder) for name, limit in self.limits.items()}
        excesses = [excess for name, limit in self.limits.items() for excess in limit.excesses(measured[name])]
        return Outcome(value, excesses, {"folder": str(folder), **measured})

    def _program(self, name: str) -> Path:
        """A template, else a file beside the problem, else one on the PATH."""
        if Path(name).as_posix() in self.templates:
            return Path(name)
        if found := shutil.which(self.here / name) or (not os.path.dirname(name) and shutil.which(name)):  # noqa: PTH120
            return Path(found).absolute()
        if (self.here / name).is_file():
            raise ValueError(f"the program {self.here / name} is not executable: run chmod +x on it")
        raise ValueError(f"the program {name!r} is neither in {self.here} nor on the PATH")

    def _check_files(self) -> None:
        if self.stdin is not None and self.stdin not in self.templates:
            raise ValueError(f"stdin is {self.stdin!r}, which is not among the templates")
        outputs = {STDOUT, STDERR, *(Path(reading.file).as_posix() for reading in [self.value, *self.limits.values()])}
        if stale := outputs.intersection(self.templates):
            raise ValueError(f"{min(stale)} is an output: remove it from the templates, or it could pass for a result")

    def _mentions(self, name: str) -> bool:
        in_command = any(f"{{{name}}}" in argument for argument in self.arguments)
        return in_command or any(template.mentions(name) for template in self.templates.values())

    def _own_files(self) -> list[str]:
        """The files in the problem's folder that the command names: a script or a mesh defines the problem too."""
        names = [self.arguments[0], *(argument.partition("{here}/")[2] for argument in self.arguments)]
        return [name for name in names if not Path(name).anchor and os.path.isfile(self.here / name)]  # noqa: PTH113

    def _hints(self, folder: Path) -> list[str]:
        """About the commonest mistake: a path that is relative to the problem, not to the evaluation's folder."""
        return [
            f"{name} is not in that folder. For the one beside the problem, write {{here}}/{name}."
            for name in self.arguments[1:]
            if os.path.isfile(self.here / name) and not (folder / name).exists()  # noqa: PTH113
        ]


def _arguments(command: Any) -> list[str]:
    if not isinstance(command, list | tuple) or not command:
        example = shlex.split(command) if isinstance(command, str) and command else ["./solve", "{x}"]
        raise ValueError(f"command must be a list with one entry an argument, since no shell reads it: {example}")
    return [spelt(argument) for argument in command]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
