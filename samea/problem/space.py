"""The variables of a problem, and the three forms that a place in it takes.

x        what the function gets: an array, or a dict by name
design   one level a variable, as a tuple; two designs are equal when the function would get equal values
point    coordinates in the unit cube, where every search works; fixed variables have none
"""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from numbers import Real as Number
from typing import Any

import numpy as np
from scipy.optimize import Bounds

from samea.problem.variables import Choice, Integer, Real, Variable
from samea.support.arrays import Array
from samea.support.spelling import unknown

Design = tuple[float, ...]

# Local models cost the cube of this, and past it they have too few points to be of use.
MAX_DIMENSION = 1000
# Fixed ones included.
MAX_VARIABLES = 10_000
# A finite space up to this size is walked in full, so that its last design is found.
MAX_ENUMERATED = 100_000


class Space:
    def __init__(self, bounds: Any) -> None:
        self.named = isinstance(bounds, Mapping)
        entries = _entries(bounds)
        self.names = list(entries)
        self.variables: list[Variable] = []
        for name, entry in entries.items():
            try:
                self.variables.append(_variable(entry))
            except ValueError as error:
                raise ValueError(f"variable {name}: {error}") from None
        ends = list(itertools.accumulate((variable.width for variable in self.variables), initial=0))
        self.genes = [slice(*pair) for pair in itertools.pairwise(ends)]
        self.dimension = ends[-1]
        if self.dimension > MAX_DIMENSION:
            raise ValueError(
                f"samea takes at most {MAX_DIMENSION} free variables, where a choice counts once an option; "
                f"these bounds have {self.dimension}"
            )
        self.free = sum(variable.width > 0 for variable in self.variables)
        self.size = math.prod(float(variable.size) for variable in self.variables)
        owners = [variable for variable in self.variables for _ in range(variable.width)]
        # For each gene: whether it takes any value, whether its values have an order, and how far apart they are.
        self.continuous = np.array([owner.size == math.inf for owner in owners], dtype=bool)
        self.ordered = np.array([isinstance(owner, Real) for owner in owners], dtype=bool)
        self.cells = np.where(self.ordered, [1 / owner.size for owner in owners], 1)
        self._choices = [(index, v) for index, v in enumerate(self.variables) if isinstance(v, Choice)]
        options = [option for _, choice in self._choices for option in choice.options]
        whole = any(isinstance(variable, Integer) for variable in self.variables)
        self._dtype = float if not whole and all(isinstance(option, float) for option in options) else object

    @property
    def bounds(self) -> dict[str, Variable] | list[Variable]:
        """Bounds that give this space again."""
        return dict(zip(self.names, self.variables)) if self.named else self.variables

    def decode(self, point: Array) -> Design:
        """The design nearest to a point, which may lie outside the cube."""
        genes = point.clip(0, 1).tolist()
        return tuple([variable.decode(genes[own]) for variable, own in zip(self.variables, self.genes)])

    def rounded(self, design: Design) -> Design:
        return tuple(variable.rounded(level) for variable, level in zip(self.variables, design))

    def encode(self, design: Design) -> Array:
        return np.array([gene for variable, level in zip(self.variables, design) for gene in variable.encode(level)])

    def snap(self, point: Array) -> Array:
        """Where a point lands once it is clipped and rounded."""
        return point.clip(0, 1) if self.continuous.all() else self.encode(self.decode(point))

    def neighbors(self, point: Array) -> Iterator[Array]:
        """The points that differ from this one by one step, or by the option of one choice."""
        for variable, own, level in zip(self.variables, self.genes, self.decode(point)):
            for other in variable.neighbors(level):
                neighbor = point.copy()
                neighbor[own] = variable.encode(other)
                yield neighbor

    def x(self, design: Design) -> Any:
        values = list(design)
        for index, choice in self._choices:
            values[index] = choice.value(design[index])
        return dict(zip(self.names, values)) if self.named else np.fromiter(values, self._dtype, len(values))

    def design(self, x: Any) -> Design:
        """The design of an `x` from the user, or a ValueError that names the variable at fault."""
        return self._levels(x, lambda variable, value: variable.level(value))

    def measured(self, x: Any) -> Design:
        """The levels of an `x` that was measured, which need be no design."""
        return self._levels([x] if isinstance(x, Number) else x, lambda variable, value: variable.measured(value))

    def takes(self, levels: Design) -> bool:
        """Whether these levels are a design."""
        return all(variable.takes(level) for variable, level in zip(self.variables, levels))

    def spans(self, levels: Design) -> bool:
        """Whether they are one but for the steps of real variables."""
        return all(variable.spans(level) for variable, level in zip(self.variables, levels))

    def reaches(self, levels: Design, widths: float) -> bool:
        """Whether they lie within so many widths of the box."""
        return all(variable.reaches(level, widths) for variable, level in zip(self.variables, levels))

    def fault(self, levels: Design) -> str | None:
        """The first level outside its bounds, in words."""
        for name, variable, level in zip(self.names, self.variables, levels):
            if isinstance(variable, Real) and not variable.low <= level <= variable.high:
                return f"variable {name}: {level:.8g} is not a number from {variable.low} to {variable.high}"
        return None

    def assumed(self, assume: Any) -> dict[str, float]:
        """The levels of the user's `assume`."""
        if not isinstance(assume, Mapping):
            raise ValueError(f"assume must give values by variable, such as {{'E': 210e3}}, not {assume!r}")
        variables = dict(zip(self.names, self.variables))
        levels = {}
        for key, value in assume.items():
            name = f"x[{key}]" if isinstance(key, int) else key
            if name not in variables:
                raise unknown("variable in assume", name, variables)
            try:
                levels[name] = variables[name].measured(value)
            except ValueError as error:
                raise ValueError(f"assume: variable {name}: {error}") from None
        return levels

    def completed(self, x: Any, levels: Mapping[str, float]) -> Any:
        """`x` with the variables that it lacks at these levels. A sequence can lack only all of them, or the last."""
        if not levels or len(x) >= len(self.names):
            return x
        given = {name: own.value(levels[name]) for name, own in zip(self.names, self.variables) if name in levels}
        if isinstance(x, Mapping):
            return given | dict(x)
        others = [name for name in self.names if name not in given]
        return given | dict(zip(others if len(others) == len(x) else self.names, x))

    def designs(self, given: Any) -> list[Design]:
        """The designs of one `x` or of several."""
        if isinstance(given, Number):
            given = [given]
        single = isinstance(given, Mapping) or (len(given) > 0 and self._could_be_first(next(iter(given))))
        return [self.design(x) for x in ([given] if single else given)]

    def scan(self, rng: np.random.Generator) -> Iterator[Array]:
        """Points in random order: every one of a small finite space, else uniform draws without end."""
        if self.size > MAX_ENUMERATED:
            return (rng.random(self.dimension) for _ in itertools.count())
        designs = list(itertools.product(*(variable.levels() for variable in self.variables)))
        return (self.encode(designs[index]) for index in rng.permutation(len(designs)))

    def _levels(self, x: Any, level: Callable[[Variable, Any], float]) -> Design:
        levels = []
        for name, variable, value in zip(self.names, self.variables, self.values(x)):
            try:
                levels.append(level(variable, value))
            except ValueError as error:
                raise ValueError(f"variable {name}: {error}") from None
        return tuple(levels)

    def _could_be_first(self, value: Any) -> bool:
        with suppress(ValueError):
            self.variables[0].level(value)  # The option of a choice may be a sequence itself.
            return True
        return isinstance(value, str) or not isinstance(value, Mapping | Sequence | np.ndarray)

    def values(self, x: Any) -> list[Any]:
        """The values of an `x` from the user, in the order of the variables."""
        if isinstance(x, Mapping):
            if odd := set(x).symmetric_difference(self.names):
                raise ValueError(f"expected the variables {self.names}, but {sorted(odd, key=str)} do not match")
            return [x[name] for name in self.names]
        if len(x) != len(self.names):
            raise ValueError(f"expected {len(self.names)} values, for {', '.join(self.names)}, but got {len(x)}")
        return list(x)


def _entries(bounds: Any) -> dict[str, Any]:
    if isinstance(bounds, Bounds):
        bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
    if isinstance(bounds, str) or not np.iterable(bounds):
        raise ValueError(f"bounds must have one entry a variable, such as [(0, 1), (0, 5)], not {bounds!r}")
    pairs = bounds.items() if isinstance(bounds, Mapping) else ((f"x[{i}]", entry) for i, entry in enumerate(bounds))
    entries = dict(itertools.islice(pairs, MAX_VARIABLES + 1))
    if len(entries) > MAX_VARIABLES:
        raise ValueError(f"samea takes at most {MAX_DIMENSION} free variables, and {MAX_VARIABLES:,} with fixed ones")
    if not entries:
        raise ValueError("bounds is empty: give at least one variable")
    if odd := [name for name in entries if not isinstance(name, str)]:
        raise ValueError(f"a variable's name must be a string, not {odd[0]!r}")
    return entries


def _variable(entry: Any) -> Variable:
    if isinstance(entry, Real | Choice):
        return entry
    if not isinstance(entry, list | tuple | np.ndarray) or len(entry) != 2:
        raise ValueError(f"expected a (low, high) pair, Real, Integer or Choice, not {entry!r}")
    return Real(*entry)
