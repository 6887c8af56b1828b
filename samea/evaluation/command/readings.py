"""All that is read from one run of a program, and the limits on it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from pydantic import FiniteFloat, model_validator

from samea.evaluation.command.output import STDERR, STDOUT, Reading
from samea.support.arrays import Array
from samea.trials.trial import Outcome

# The name of the output that `value=` reads.
VALUE = "value"

Tables = Mapping[str, Mapping[str, Any]]
Kind = TypeVar("Kind", bound=Reading)


class Limit(Reading):
    """An output that must be at least `min`, at most `max`, or both."""

    min: FiniteFloat | None = None
    max: FiniteFloat | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give its limit as min or max")
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise ValueError("min must be below max: a simulated number never equals a limit exactly")
        return self

    def excesses(self, measured: float | Array) -> list[float]:
        """One constraint a limit and entry, each holding when `<= 0`."""
        entries = np.ravel(measured)
        below = [] if self.min is None else (self.min - entries).tolist()
        above = [] if self.max is None else (entries - self.max).tolist()
        return below + above


class Readings:
    """The `value`, `outputs` and `constraints` of a `Command`. In a private attribute they would pass for secrets."""

    def __init__(self, value: Mapping[str, Any] | None, outputs: Tables | None, constraints: Tables | None) -> None:
        if value is None and outputs is None:
            value = {}
        self.value = {} if value is None else {VALUE: Reading.of(value, VALUE)}
        self.outputs = _by_name(Reading, "output", outputs)
        self.limits = _by_name(Limit, "constraint", constraints)
        self.all: dict[str, Reading] = {**self.value, **self.outputs, **self.limits}
        self._check()

    @property
    def files(self) -> list[str]:
        return [Path(reading.file).as_posix() for reading in self.all.values()]

    @property
    def console_encoding(self) -> str:
        return next((own.encoding for own in self.all.values() if own.file in (STDOUT, STDERR)), "utf-8")

    def question(self) -> dict[str, Any]:
        if self._is_one_value:
            return {}
        limits = {name: (limit.min, limit.max) for name, limit in self.limits.items()}
        return {"objective": VALUE if self.value else None, "subject_to": limits}

    def definition(self) -> dict[str, Any]:
        """The limits are not part of it, since they change no output."""
        return {name if name in self.value else f"output {name}": own.place for name, own in self.all.items()}

    def read(self, folder: Path) -> Outcome:
        """Whether NaN in one of `outputs` fails the trial is left to the question."""
        outputs = {name: self._one(name, folder) for name in self.all}
        limited = {name: outputs[name] for name in self.limits if np.ndim(outputs[name]) == 0}
        return Outcome(outputs[VALUE] if self._is_one_value else outputs, info={"folder": str(folder), **limited})

    def judged(self, outcome: Outcome) -> Outcome:
        """With the limits as constraints, and the value alone unless there are `outputs`."""
        if not self.limits:
            return outcome
        outputs = outcome.outputs
        excesses = [excess for name, limit in self.limits.items() for excess in limit.excesses(outputs[name])]
        return Outcome(outputs[VALUE] if self.value and not self.outputs else outputs, excesses, outcome.info)

    @property
    def _is_one_value(self) -> bool:
        return self.all.keys() == self.value.keys()

    def _one(self, name: str, folder: Path) -> float | Array:
        try:
            return self.all[name].read(folder, finite=name not in self.outputs)
        except ValueError as error:
            raise ValueError(error if self._is_one_value else f"{name}: {error}") from None

    def _check(self) -> None:
        if not self.all:
            raise ValueError("outputs is empty: say where at least one stands")
        if twice := self.limits.keys() & self.outputs.keys():
            raise ValueError(f"{min(twice)} is both an output and a constraint: say only once where it stands")
        if self.value and VALUE in {*self.outputs, *self.limits}:
            raise ValueError(f"beside a value, no output or constraint can be called {VALUE!r}")
        if "folder" in self.limits:
            raise ValueError("no constraint can be called 'folder', which a trial's info has already")
        if lost := [name for name, limit in self.limits.items() if not limit.place]:
            raise ValueError(f"constraint {lost[0]}: say where it stands, by a pattern, a key, a column or a file")


def _by_name(kind: type[Kind], noun: str, tables: Any) -> dict[str, Kind]:
    if tables is None:
        return {}
    if not isinstance(tables, Mapping):
        raise ValueError(f"{noun}s must map names to where each stands, not {tables!r}")
    return {name: kind.of(entries, f"{noun} {name}") for name, entries in tables.items()}
