"""What a solver is given, and the values it is asked to reach."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from samea.support.arrays import Array

Function = Callable[[Array], float]

GAPS = np.logspace(2, -8, 51)  # COCO's targets, as distances above a known optimum.


@dataclass(frozen=True)
class Problem:
    """One instance of a function on its box. Targets fall; a run ends early on reaching `stop_at`."""

    name: str
    function: Function
    lower: Array
    upper: Array
    targets: Array
    stop_at: float = -np.inf

    @classmethod
    def with_optimum(cls, name: str, function: Function, lower: Array, upper: Array, optimum: float) -> "Problem":
        return cls(name, function, lower, upper, optimum + GAPS, optimum + GAPS[-1])

    @property
    def dimension(self) -> int:
        return len(self.lower)

    @property
    def bounds(self) -> Array:
        return np.column_stack([self.lower, self.upper])

    def fingerprint(self) -> str:
        """A digest of the box and of one value: it changes with the problem, and survives tidying its source."""
        probe = self.lower + np.linspace(0.3, 0.6, self.dimension) * (self.upper - self.lower)
        text = " ".join(f"{number:.5g}" for number in [*self.lower, *self.upper, self.function(probe)])
        return f"{zlib.crc32(text.encode()):08x}"


def instance_generator(name: str, instance: int) -> np.random.Generator:
    """Random numbers that depend only on a problem's name and its instance."""
    return np.random.default_rng([zlib.crc32(name.encode()), instance])
