"""Cheap constraints: functions of `x` alone, in SciPy's three forms, that every trial must meet.

residuals   one number a limit: an inequality holds when its residual is <= 0, an equality when it is 0
"""

import reprlib
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from numbers import Real as Number
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import LinearConstraint, NonlinearConstraint
from scipy.sparse import issparse

from samea.problem.space import Design, Space
from samea.problem.variables import Choice
from samea.support.arrays import Array
from samea.support.spelling import unknown

# An equality holds within this share of its scale, which is its median residual at so many random points.
TOLERANCE = 1e-10
SAMPLES = 21
# A sum that should equal a limit misses it by this share of the limit, from rounding alone.
ROUNDING = 8 * np.finfo(float).eps
# The step of a finite difference, in the unit cube.
DIFFERENCE = 1e-7
REMEMBERED = 4096


class Limit(NamedTuple):
    """`low <= function(x) <= high`."""

    function: Callable[[Any], Any]
    low: Any
    high: Any


class Constraints:
    """They are called with the very `x` that the function would get, at designs of the space and at measurements."""

    def __init__(self, given: Any, space: Space) -> None:
        self.space = space
        self.residuals = lru_cache(REMEMBERED)(self._residuals)
        listed = given if isinstance(given, list | tuple) else [given]
        self._limits = [_limit(each, f"constraints[{index}]", space) for index, each in enumerate(listed)]
        draws = [space.decode(point) for point in np.random.default_rng(0).random((SAMPLES, space.dimension))]
        self._sizes = [len(self._output(index, draws[0])) for index in range(len(listed))]
        low, high = np.concatenate([self._ends(index) for index in range(len(listed))], axis=1)
        above = np.flatnonzero(high < np.inf)
        below = np.flatnonzero((low > -np.inf) & (low < high))
        self._rows = np.concatenate([above, below])
        self._ends_at = np.concatenate([high[above], low[below]])
        self._signs = np.repeat([1.0, -1.0], [len(above), len(below)])
        self.equal = (low == high)[self._rows]
        self.scales = np.array([_typical(column) for column in np.transpose([self.residuals(at) for at in draws])])
        self._slack = self.equal * (TOLERANCE * self.scales + ROUNDING * np.abs(self._ends_at))

    @classmethod
    def of(cls, given: Any, space: Space) -> "Constraints | None":
        return None if given is None or (isinstance(given, list | tuple) and not given) else cls(given, space)

    def hold(self, design: Design) -> bool:
        return not self.excess(design).any()

    def excess(self, design: Design) -> Array:
        """By how much each limit is broken, in units of its scale. NaN breaks it without end."""
        residuals = self.residuals(design)
        excess = np.maximum(np.where(self.equal, np.abs(residuals), residuals) - self._slack, 0) / self.scales
        return np.where(np.isnan(excess), np.inf, excess)

    def worst_excess(self, levels: Design) -> float:
        """For a measurement too, at which the constraints need not be defined."""
        try:
            return float(self.excess(levels).max(initial=0))
        except Exception:  # The user's own code runs.
            if self.space.takes(levels):
                raise
            return np.inf

    def fault(self, design: Design) -> str:
        """The worst violation, in words."""
        worst = self.excess(design).argmax()
        index = np.searchsorted(np.cumsum(self._sizes), self._rows[worst], side="right")
        return f"x = {self.space.x(design)} breaks constraints[{index}] by {abs(self.residuals(design)[worst]):.3g}"

    def linearised(self, point: Array) -> tuple[Array, Array]:
        """The residuals and their Jacobian. Between the levels of a discrete variable, they are extended linearly."""
        at = self.space.snap(point)
        residuals = self.residuals(self.space.decode(at))
        nudged = at + np.diag(np.where(at < 0.5, DIFFERENCE, -DIFFERENCE))[self.space.continuous]
        slopes = np.zeros((len(at), len(residuals)))
        counts = np.zeros((len(at), 1))
        for other in [*nudged, *self.space.neighbors(at)]:
            gene = (other - at).argmax() if (other > at).any() else (other - at).argmin()
            slopes[gene] += (self.residuals(self.space.decode(other)) - residuals) / (other - at)[gene]
            counts[gene] += 1
        jacobian = np.nan_to_num(slopes / np.maximum(counts, 1), posinf=0, neginf=0).T
        return residuals + jacobian @ (point - at), jacobian

    def _residuals(self, design: Design) -> Array:
        outputs = [self._output(index, design) for index in range(len(self._limits))]
        if (sizes := [len(output) for output in outputs]) != self._sizes:
            raise ValueError(f"the constraints gave {self._sizes} numbers at first, and now {sizes}")
        return self._signs * (np.concatenate(outputs)[self._rows] - self._ends_at)

    def _output(self, index: int, design: Design) -> Array:
        returned = self._limits[index].function(self.space.x(design))
        output = np.ravel(returned)
        if output.dtype.kind not in "fiu" and not all(map(_is_number, output)):
            raise ValueError(
                f"constraints[{index}] must give numbers that say how far it is from its limit, "
                f"not {reprlib.repr(returned)}"
            )
        return output.astype(float)

    def _ends(self, index: int) -> Array:
        limit = self._limits[index]
        size = self._sizes[index]
        if not {np.size(limit.low), np.size(limit.high)} <= {1, size}:
            raise ValueError(f"constraints[{index}] gives {size} numbers, but its limits are {limit[1:]}")
        low, high = ends = np.array([np.broadcast_to(np.ravel(end), size) for end in limit[1:]], dtype=float)
        if not ((low <= high) & (low < np.inf) & (high > -np.inf)).all():
            raise ValueError(f"constraints[{index}]: no number lies between its limits {low} and {high}")
        return ends


def _limit(given: Any, name: str, space: Space) -> Limit:
    if isinstance(given, LinearConstraint):
        return Limit(_linear(given.A.toarray() if issparse(given.A) else given.A, name, space), given.lb, given.ub)
    if isinstance(given, NonlinearConstraint) and callable(given.fun):
        return Limit(given.fun, given.lb, given.ub)
    if not (isinstance(given, Mapping) and callable(given.get("fun"))):
        raise ValueError(
            f"{name} must be SciPy's LinearConstraint or NonlinearConstraint, "
            f"or a dict such as {{'type': 'ineq', 'fun': g}} for g(x) >= 0, not {reprlib.repr(given)}"
        )
    for key in given.keys() - {"type", "fun", "args", "jac"}:
        raise unknown(f"key of {name}", str(key), ["type", "fun", "args", "jac"])
    if (kind := str(given.get("type")).lower()) not in ("eq", "ineq"):
        raise unknown(f"type of {name}", kind, ["eq", "ineq"])
    return Limit(lambda x: given["fun"](x, *given.get("args", ())), 0, 0 if kind == "eq" else np.inf)


def _linear(matrix: Array, name: str, space: Space) -> Callable[[Any], Array]:
    if matrix.shape[1] != len(space.names):
        raise ValueError(f"{name} has {matrix.shape[1]} columns for the {len(space.names)} variables {space.names}")
    used = np.flatnonzero(matrix.any(axis=0))
    for column in used:
        if isinstance(choice := space.variables[column], Choice) and not all(map(_is_number, choice.options)):
            raise ValueError(f"{name} multiplies {space.names[column]}, whose options are not all numbers")
    return partial(_product, np.asarray(matrix)[:, used], used)


def _product(matrix: Array, columns: Any, x: Any) -> Array:
    values = np.fromiter(x.values(), object) if isinstance(x, dict) else x
    return matrix @ values[columns].astype(float)


def _is_number(value: Any) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool)


def _typical(residuals: Array) -> float:
    sizes = np.abs(residuals[np.isfinite(residuals) & (residuals != 0)])
    return float(np.median(sizes)) if len(sizes) else 1.0
