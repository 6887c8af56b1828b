"""One objective on outputs of one layout: from a flat row of them to its value."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from samea.errors import BadQuestion
from samea.problem.least_squares import LeastSquares, Misfit
from samea.problem.limits import locate
from samea.problem.outputs import Layout, as_floats
from samea.problem.question import Formula, Key, Objective
from samea.support.arrays import Array

# Stand-ins for NaN outputs. A formula whose value moves with them uses those outputs.
STAND_INS = (-1e30, 0.37, 1e30)


class Term:
    """`columns` are the entries of a row that the objective may use."""

    def __init__(self, objective: Objective, layout: Layout) -> None:
        self.layout = layout
        self.misfit = Misfit(objective, layout) if isinstance(objective, LeastSquares) else None
        self.formula = objective if isinstance(objective, Formula) else None
        self.columns = np.arange(len(layout.labels))
        if self.misfit:
            self.columns = self.misfit.columns
        elif isinstance(objective, Key):
            self.columns = _one_column(objective, layout)

    def attempt(self, row: Array, x: Any) -> float:
        """The formula's value, or NaN if it has none."""
        try:
            return self._call(row, x)
        except Exception:  # A prediction may lie where the formula is not defined.
            return math.nan

    def value(self, row: Array, x: Any, recorded: float | None) -> float:
        if self.misfit:
            return float(self.misfit.values(row[self.columns]))
        if self.formula is None:
            return float(row[self.columns[0]])
        if self.formula.function is None:
            return math.nan if recorded is None else recorded
        return self._formula(row, x) if np.isfinite(row).all() else self._despite_gaps(row, x)

    def _formula(self, row: Array, x: Any) -> float:
        assert self.formula is not None
        try:
            return self._call(row.copy(), x.copy())
        except Exception as error:
            raise BadQuestion(f"the objective {self.formula.name} raised {type(error).__name__}: {error}") from error

    def _despite_gaps(self, row: Array, x: Any) -> float:
        """NaN unless the formula ignores the gaps. Its own value does not tell: `max(0, nan)` is 0."""
        rows = [row.copy(), *(np.where(np.isfinite(row), row, stand_in) for stand_in in STAND_INS)]
        values = [self.attempt(own, x.copy()) for own in rows]
        if np.isnan(values).all():
            self._formula(np.where(np.isfinite(row), row, 1.0), x)  # If this raises too, the gaps are not the cause.
        return values[0] if all(value == values[0] for value in values) else math.nan

    def _call(self, row: Array, x: Any) -> float:
        function: Callable[[Any, Any], Any] = self.formula.function  # type: ignore[union-attr, assignment]
        value = function(self.layout.unflatten(row), x)
        if isinstance(value, float):
            return float(value)
        numbers = np.ravel(as_floats(value))
        if value is None or len(numbers) != 1:
            raise TypeError(f"it must return one number, not {'None' if value is None else len(numbers)}")
        return float(numbers[0])


def _one_column(key: Key, layout: Layout) -> Any:
    columns = locate(key, layout).ravel()
    if len(columns) != 1:
        raise BadQuestion(
            f"the objective {key!r} has {len(columns)} entries: "
            f"make one number of them, as in objective=lambda y, x: y[{key!r}].max()"
        )
    return columns
