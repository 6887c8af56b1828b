"""An outside program as the function to optimise."""

import copy
import hashlib
import os
import secrets
import shlex
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from samea.evaluation.call import Program
from samea.evaluation.command import templates as templating
from samea.evaluation.command.formats import as_written, spell
from samea.evaluation.command.lookup import find_program
from samea.evaluation.command.output import STDERR, STDOUT, inside
from samea.evaluation.command.process import execute, last_words
from samea.evaluation.command.readings import Readings, Tables
from samea.evaluation.command.templates import File, Source, Sources, fill
from samea.problem.space import Space
from samea.problem.variables import Variable
from samea.support import options
from samea.support.secrets import Secrets
from samea.trials.trial import Outcome


class CommandFailed(Exception):
    """The program gave no value."""


class Command(Program):
    """Runs a program once an evaluation, each time in a new folder, with no shell.

    Args:
        command: The program and its arguments. `{name}` or `{name:.4f}` stands for a variable, and `{here}` for `here`.
        templates: Files or folders to copy into each evaluation's folder with the same names filled in: a list, or a
            mapping from the name to write to the source.
        stdin: A template to give as standard input.
        value: Where the value stands: a mapping with `pattern` or `key`, and `file`. By default, the last line printed.
        outputs: By name, such mappings for numbers and arrays, to which `objective` and `subject_to` put the question.
            With these, a value is read only if `value` is given.
        constraints: By name, more outputs, each with `min` or `max` added.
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
        outputs: Tables | None = None,
        constraints: Tables | None = None,
        timeout: float | None = None,
        folder: Source = "samea.runs",
        here: Source = ".",
    ) -> None:
        self.here = Path(here).resolve()
        self.folder = self.here / folder
        self.arguments = _arguments(command)
        self.templates = templating.load(templates, self.here)
        self.stdin = None if stdin is None else inside(stdin)
        self.readings = Readings(value, outputs, constraints)
        self.timeout = None if timeout is None else options.number("timeout", timeout, above=0)
        self._check_files()

    def bounds_as_written(self, space: Space) -> dict[str, Variable] | list[Variable]:
        """The space's bounds, with only those values that reach the program unchanged."""
        formats = self._formats(space.names)
        variables = [as_written(name, variable, formats[name]) for name, variable in zip(space.names, space.variables)]
        return dict(zip(space.names, variables)) if space.named else variables

    def question(self) -> dict[str, Any]:
        return self.readings.question()

    def prepared(self, names: Sequence[str], timeout: float | None) -> Self:
        """A copy for a run with these variables. It keeps the time itself, to show what a hung program last said."""
        if "here" in names:
            raise ValueError("no variable can be called 'here': {here} stands for the problem's folder")
        if unused := [name for name, formats in self._formats(names).items() if not formats]:
            raise ValueError(
                f"the variable {unused[0]} is used nowhere: write {{{unused[0]}}} in the command or in a UTF-8 template"
            )
        if not any(templating.formats(self.arguments[:1], names).values()):
            find_program(fill(self.arguments[0], {"here": self.here}), self._files, self.here)
        self.folder.mkdir(parents=True, exist_ok=True)
        prepared = copy.copy(self)
        prepared.timeout = self.timeout if timeout is None else options.number("timeout", timeout, above=0)
        return prepared

    def definition(self) -> dict[str, Any]:
        """What is known to decide which value a point gets, wherever the problem's folder is moved to."""
        return {
            "command": self.arguments,
            "stdin": self.stdin,
            **self.readings.definition(),
            **{f"template {name}": hashlib.sha256(file.content).hexdigest() for name, file in self._files.items()},
            **{f"file {name}": _digest(self.here / name) for name in self._own_files()},
        }

    def evaluate(self, x: Any, trial: int | None = None) -> Outcome:
        """Run the program in a new folder, whose name starts with the trial's id."""
        named = x if isinstance(x, Mapping) else {f"x[{index}]": value for index, value in enumerate(x)}
        folder = self._new_folder(trial)
        try:
            self._run(folder, {**named, "here": self.here})
            return self.readings.read(folder)
        except (ValueError, OSError) as error:
            words = last_words(folder, self.readings.console_encoding)
            message = [f"{self.arguments[0]} failed in {folder}: {error}", *self._hints(folder), *words]
            raise CommandFailed("\n".join(message)) from None

    def __call__(self, x: Any) -> Outcome:
        """Outside a run, the command applies its limits itself."""
        return self.readings.judged(self.evaluate(x))

    def __repr__(self) -> str:
        return Secrets.of(command=self.arguments).hide(f"Command({self.arguments})")

    @property
    def _files(self) -> dict[str, File]:
        return {name: template for name, template in self.templates.items() if isinstance(template, File)}

    def _formats(self, names: Sequence[str]) -> dict[str, set[str]]:
        return templating.formats([*self.arguments, *(file.text for file in self._files.values())], names)

    def _new_folder(self, trial: int | None) -> Path:
        """A trial can run more than once, and several runs can share the parent folder."""
        prefix = "" if trial is None else f"{trial:04d}-"
        folder = self.folder / f"{prefix}{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}"
        folder.mkdir(parents=True)
        return folder

    def _run(self, folder: Path, values: dict[str, Any]) -> None:
        templating.write(self.templates, folder, values)
        name, *arguments = (fill(argument, values) for argument in self.arguments)
        program = folder / find_program(name, self._files, self.here)
        execute([program, *arguments], folder, self.stdin, self.timeout)

    def _check_files(self) -> None:
        if self.stdin is not None and self.stdin not in self.templates:
            raise ValueError(f"stdin is {self.stdin!r}, which is not among the templates")
        outputs = {STDOUT, STDERR, *self.readings.files}
        if stale := outputs.intersection(self._files):
            raise ValueError(f"{min(stale)} is an output: remove it from the templates, or it could pass for a result")
        for name, target in templating.shared(self.templates).items():
            if shared := [output for output in outputs if Path(output).is_relative_to(name)]:
                raise ValueError(f"the output {shared[0]} would be in {target}, which all evaluations share by a link")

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
    return [spell(argument) for argument in command]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
