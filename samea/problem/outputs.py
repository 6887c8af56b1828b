"""What a function returns, as floats: a number, an array, or a dict of numbers and arrays."""

import itertools
import math
import reprlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from samea.errors import BadReturn
from samea.support.arrays import Array

Output = float | Array
Outputs = Output | dict[str, Output]
Shape = tuple[int, ...]

# Every output of every trial is kept in memory and in the journal: at this many, 2 MB of file per trial.
MAX_OUTPUTS = 100_000
# What outputs that have no name are called in tables and messages.
UNNAMED = "y"


def as_outputs(returned: Any) -> Outputs:
    """A copy in floats, with NaN for None and for masked entries."""
    if not is_named(returned):
        outputs: Outputs = as_floats(returned)
    else:
        outputs = {name: _named_floats(name, entry) for name, entry in returned.items()}
    size = sum(np.size(output) for output in by_name(outputs).values())
    if size == 0:
        raise BadReturn(f"expected at least one number, but got {_described(returned)}")
    if size > MAX_OUTPUTS:
        raise BadReturn(
            f"got {size:,} outputs, and samea takes at most {MAX_OUTPUTS:,}: "
            "thin them, for example to every tenth sample, or return averages over windows"
        )
    return outputs


def is_named(given: Any) -> bool:
    """Whether this is a mapping, or a pandas table or series with names for labels."""
    if isinstance(given, Mapping):
        return True
    return hasattr(given, "keys") and all(isinstance(key, str) for key in given.keys())  # noqa: SIM118


def as_floats(given: Any) -> Output:
    """A float, or an array of floats."""
    if not isinstance(given, list | tuple) and not getattr(given, "ndim", 0):
        with suppress(BadReturn):  # Some matrix types have no `ndim`.
            return _as_float(given)
    try:
        array = _as_array(given)
    except (TypeError, ValueError):
        raise BadReturn(f"expected real numbers, but got {_described(given)}") from None
    return array if array.ndim else float(array)


def by_name(outputs: Outputs) -> dict[str, Output]:
    return outputs if isinstance(outputs, dict) else {UNNAMED: outputs}


def entry_name(name: str, place: tuple[int, ...]) -> str:
    """Such as `mass`, or `stress[0]`."""
    return name + "".join(f"[{index}]" for index in place)


@dataclass(frozen=True)
class Layout:
    """The names and shapes of some outputs, and the place of each in one flat row."""

    shapes: dict[str, Shape]
    named: bool

    @classmethod
    def of(cls, outputs: Outputs) -> "Layout":
        shapes = {name: np.shape(output) for name, output in by_name(outputs).items()}
        return cls(shapes, isinstance(outputs, dict))

    @cached_property
    def labels(self) -> list[str]:
        """The name of each entry of a row."""
        return [entry_name(name, place) for name, shape in self.shapes.items() for place in np.ndindex(shape)]

    def flatten(self, outputs: Outputs) -> Array:
        named = by_name(outputs)
        return np.concatenate([np.ravel(named[name]) for name in self.shapes])

    def unflatten(self, row: Array) -> Outputs:
        """The arrays are views of the row."""
        outputs = {name: row[own].reshape(shape) if shape else row[own.start] for name, own, shape in self._places}
        return outputs if self.named else outputs[UNNAMED]

    def difference(self, earlier: "Layout") -> str:
        """How this layout departs from another, in words."""
        if self.named and earlier.named:
            for name, shape in earlier.shapes.items():
                if name not in self.shapes:
                    return f"the output {name!r} is missing, which earlier trials have"
                if self.shapes[name] != shape:
                    return f"{name!r} is {in_words(self.shapes[name])}, where earlier trials have {in_words(shape)}"
        return f"got {self}, where earlier trials have {earlier}"

    def __str__(self) -> str:
        return f"the outputs {', '.join(self.shapes)}" if self.named else in_words(self.shapes[UNNAMED])

    @cached_property
    def _places(self) -> list[tuple[str, slice, Shape]]:
        ends = itertools.accumulate(map(math.prod, self.shapes.values()), initial=0)
        spans = itertools.starmap(slice, itertools.pairwise(ends))
        return list(zip(self.shapes, spans, self.shapes.values()))


def in_words(shape: Shape) -> str:
    return f"an array of shape {shape}" if shape else "one number"


def _named_floats(name: Any, given: Any) -> Output:
    if not isinstance(name, str):
        raise BadReturn(f"an output's name must be a string, not {name!r}")
    try:
        return as_floats(given)
    except BadReturn as error:
        raise BadReturn(f"output {name!r}: {error}. Return anything else as Outcome(outputs, info=...).") from None


def _as_float(given: Any) -> float:
    if given is None or np.ma.is_masked(given) or type(given).__name__ == "NAType":
        return math.nan
    if isinstance(given, np.ndarray):
        given = given.item()
    try:
        if not isinstance(given, str | bytes | bytearray | complex | np.complexfloating):
            return float(given)
    except OverflowError:  # Whole numbers and fractions have no limit.
        return math.inf
    except Exception:  # The object's own code decides what to raise.
        pass
    raise BadReturn(f"expected real numbers, but got {_described(given)}")


def _as_array(given: Any) -> Array:
    if isinstance(given, list | tuple) and not all(isinstance(entry, float) for entry in given):
        return np.array([as_floats(entry) for entry in given])  # NumPy would drop the entries' masks.
    array = np.ma.asarray(given)
    if array.dtype.kind in "fiub":
        return np.array(np.ma.filled(array.astype(float), np.nan))
    if array.dtype.kind != "O":
        raise TypeError(array.dtype)
    return np.array([_as_float(entry) for entry in array.flat]).reshape(array.shape)


def _described(given: Any) -> str:
    return f"{type(given).__name__} {reprlib.repr(given)}"
