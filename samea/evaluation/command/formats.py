"""How values are written for a program, and variables that take only the values that can be written."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from numbers import Real as Number
from typing import Any

import numpy as np

from samea.problem.variables import Real, Variable

# CalculiX and other Fortran programs read so many characters of a number, and silently drop the rest.
DEFAULT_WIDTH = 20
# That width holds at least 13 digits, which is as exact as a step or an option has to be.
TOLERANCE = 1e-12
# The part of Python's format language whose numbers every program reads: no grouping, per cent or other base.
FORMAT = re.compile(r"(?P<align>[<>^]?)[-+ ]?#?0?(?P<width>\d{0,3})(?P<digits>(?:\.\d{1,3})?[deEfFgGs]?)")


def spell(value: Any, spec: str = "") -> str:
    """A value as a program reads it. Unless the format says how many, a float gets as many digits as fit."""
    parts = FORMAT.fullmatch(spec)
    if parts is None:
        raise ValueError("write a format such as .4f, 12.5e, 03d or >10")
    if isinstance(value, bool | np.bool_):
        return format(str(value).lower(), spec)
    if parts["digits"] == "d" and isinstance(value, float) and value.is_integer():
        return format(int(value), spec)
    if parts["digits"]:
        return format(value, spec)
    if isinstance(value, float):
        return format(_shortened(value, int(parts["width"] or DEFAULT_WIDTH)), spec)
    return format(str(value), spec)


def as_written(name: str, variable: Variable, specs: Collection[str]) -> Variable:
    """The variable with only the values that all these formats write exactly."""
    if isinstance(variable, Real) and variable.size == math.inf:
        variable = Rounded(variable.low, variable.high, variable.log, specs=tuple(sorted(specs)))
    for spec in sorted(specs):
        try:
            for value in _samples(variable):
                _check(value, spec)
        except (ValueError, TypeError) as error:
            raise ValueError(f"{{{name}:{spec}}} cannot write the variable {name}: {error}") from None
    return variable


@dataclass(frozen=True, repr=False)
class Rounded(Real):
    """A continuous variable that is rounded before it is recorded, so that the record is what the program read."""

    specs: tuple[str, ...] = ()

    def rounded(self, level: float) -> float:
        low, high = self._ends
        return min(max(self._read_back(level), low), high)

    def __repr__(self) -> str:
        return repr(Real(self.low, self.high, self.log))

    def _read_back(self, number: float) -> float:
        for spec in self.specs:
            if spec.endswith(("d", "s")):
                raise ValueError("it is not a whole number or text. Use .0f, or make it an integer")
            number = float(spell(float(number), spec))
        return number

    @cached_property
    def _ends(self) -> tuple[float, float]:
        """The outermost values within the bounds that can be written."""
        low = self._inward(self.low, direction=1)
        high = self._inward(self.high, direction=-1)
        if low >= high:
            raise ValueError(f"it has too few digits for values from {self.low} to {self.high}")
        return low, high

    def _inward(self, bound: float, direction: int) -> float:
        written = self._read_back(bound)
        shift = bound - written
        while direction * (written - bound) < 0:
            written = self._read_back(bound + shift)
            shift *= 2
        return written


def _shortened(number: float, width: int) -> str:
    text = repr(float(number))
    for digits in range(17, 0, -1):
        if len(text) <= width:
            break
        text = f"{number:.{digits}g}"
    return text


def _samples(variable: Variable) -> list[Any]:
    """Every option of a choice, or numbers from all over the range."""
    if not isinstance(variable, Real):
        return list(variable.options)
    levels = [variable.decode([gene] * variable.width) for gene in np.linspace(0, 1, 21).tolist()]
    return levels + [neighbor for level in levels for neighbor in variable.neighbors(level)]


def _check(value: Any, spec: str) -> None:
    text = spell(value, spec)
    if not isinstance(value, Number) or isinstance(value, bool) or not spec:
        return
    if not math.isclose(float(text), float(value), rel_tol=TOLERANCE):
        raise ValueError(f"{value} would be written as {text.strip()}")
    parts = FORMAT.fullmatch(spec)
    if parts and parts["width"] and len(text) > int(parts["width"]):
        raise ValueError(f"{text} is wider than its field, and would shift the columns after it")
