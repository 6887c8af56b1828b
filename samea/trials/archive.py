"""Every exact evaluation that the search may use, with its one ordering and nearest-neighbour look-up."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from samea.support.arrays import Array
from samea.trials.trial import Trial

Indices = NDArray[np.intp]


class Archive:
    """Row i of `points`, `losses` and `constraints` is `trials[i]`. A failed trial has an infinite loss."""

    def __init__(self, dimension: int) -> None:
        self.trials: list[Trial] = []
        self.failures = 0
        self._points, self._losses = np.empty((0, dimension)), np.empty(0)
        self._constraints, self._units = np.empty((0, 0)), np.empty(0)

    def __len__(self) -> int:
        return len(self.trials)

    @property
    def points(self) -> Array:
        return self._points[: len(self)]

    @property
    def losses(self) -> Array:
        return self._losses[: len(self)]

    @property
    def constraints(self) -> Array:
        return self._constraints[: len(self)]

    def add(self, trial: Trial) -> None:
        row = len(self)
        self.trials.append(trial)
        self.failures += trial.failed
        if row == len(self._losses) or len(trial.constraints) > len(self._units):
            self._grow(2 * row + 1, max(len(trial.constraints), len(self._units)))
        self._points[row], self._losses[row] = trial.point, trial.loss
        if trial.constraints:
            self._constraints[row] = trial.constraints
            if row & (row - 1) == 0 or not self._units.all():  # Seldom, so that the ordering is all but fixed.
                self._units = _typical(self.constraints[np.isfinite(self.losses)])

    def rank(self, trial: Trial) -> tuple[float, float]:
        """The sort key: feasible trials by loss, then the others by violation, then failures."""
        return self.violation(trial), trial.loss

    def violation(self, trial: Trial) -> float:
        if trial.failed:
            return math.inf
        return self.excess(np.array(trial.constraints)) if trial.constraints else 0.0

    def excess(self, constraints: Array) -> float:
        """The sum of what is broken, each constraint in units of its typical size."""
        return float(np.maximum(constraints, 0) @ (1 / self._units))

    def nearest(self, point: Array, count: int, among: Indices | None = None) -> Indices:
        """The rows of the nearest trials, nearest first; by default of those that succeeded."""
        if among is None and self.failures:
            among = np.flatnonzero(np.isfinite(self.losses))
        points = self.points if among is None else self.points[among]
        rows = smallest(cdist(point[None], points, "sqeuclidean")[0], count)
        return rows if among is None else among[rows]

    def _grow(self, rows: int, constraints: int) -> None:
        more = rows - len(self._losses)
        self._points = np.pad(self._points, [(0, more), (0, 0)])
        self._losses = np.pad(self._losses, (0, more))
        self._constraints = np.pad(self._constraints, [(0, more), (0, constraints - len(self._units))])
        self._units = np.pad(self._units, (0, constraints - len(self._units)))


def smallest(values: Array, count: int) -> Indices:
    """The positions of the smallest values, in order, without sorting them all."""
    few = np.argpartition(values, count)[:count] if count < len(values) else np.arange(len(values))
    return few[values[few].argsort(kind="stable")]


def _typical(constraints: Array) -> Array:
    size = np.median(np.abs(constraints), axis=0)
    return np.where(size > 0, size, 1.0)
