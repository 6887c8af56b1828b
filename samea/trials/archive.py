"""Every exact evaluation that the search may use, with its one ordering and nearest-neighbour look-up."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from samea.support.arrays import Array
from samea.trials.order import Order
from samea.trials.trial import Trial

Indices = NDArray[np.intp]


class Archive:
    """Row i of `points`, `losses`, `constraints` and `outputs` is `trials[i]`. A failed trial has an infinite loss."""

    def __init__(self, dimension: int) -> None:
        self.trials: list[Trial] = []
        self.failures = 0
        self._points = np.empty((0, dimension))
        self._losses = np.empty(0)
        self._constraints = np.empty((0, 0))
        self._outputs = np.empty((0, 0))
        self._objectives = np.empty((0, 0))
        self._units = np.empty(0)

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

    @property
    def outputs(self) -> Array:
        """What the objective may use, NaN after a failure. It has no columns unless the goal is `modelled`."""
        return self._outputs[: len(self)]

    @property
    def objectives(self) -> Array:
        """The trials' `losses` under several objectives, NaN after a failure."""
        return self._objectives[: len(self)]

    def add(self, trial: Trial, outputs: Array | None = None) -> None:
        row = len(self)
        self._points = _with_row(self._points, row, trial.point, 0.0)
        self._constraints = _with_row(self._constraints, row, trial.constraints, 0.0)
        self._outputs = _with_row(self._outputs, row, () if outputs is None else outputs, np.nan)
        self._losses = _with_row(self._losses[:, None], row, [trial.loss], 0.0)[:, 0]
        if trial.losses or self._objectives.shape[1]:
            self._objectives = _with_row(self._objectives, row, trial.losses, np.nan)
        self.trials.append(trial)
        self.failures += trial.failed
        seldom = row & (row - 1) == 0  # So that the ordering is all but fixed.
        if trial.constraints and (seldom or not len(self._units)):
            self._units = _typical(self.constraints[np.isfinite(self.losses)])

    @property
    def order(self) -> Order:
        """The ordering as it now stands, without the archive."""
        return Order(self._units)

    def rank(self, trial: Trial) -> tuple[float, float]:
        return self.order(trial)

    def violation(self, trial: Trial) -> float:
        return self.order.violation(trial)

    def excess(self, constraints: Array) -> float:
        return float(self.order.excess(constraints))

    def nearest(self, point: Array, count: int, among: Indices | None = None) -> Indices:
        """The rows of the nearest trials, nearest first; by default of those that succeeded."""
        if among is None and self.failures:
            among = np.flatnonzero(np.isfinite(self.losses))
        points = self.points if among is None else self.points[among]
        rows = smallest(cdist(point[None], points, "sqeuclidean")[0], count)
        return rows if among is None else among[rows]


def smallest(values: Array, count: int) -> Indices:
    """The positions of the smallest values, in order, without sorting them all."""
    few = np.argpartition(values, count)[:count] if count < len(values) else np.arange(len(values))
    return few[values[few].argsort(kind="stable")]


def _with_row(table: Array, row: int, entries: Sequence[float] | Array, blank: float) -> Array:
    """The table with this row set, in a larger copy if need be. The first entries fix the width."""
    if len(entries) > table.shape[1]:
        table = np.full((row, len(entries)), blank)
    if row == len(table):
        larger = np.empty((2 * row + 1, table.shape[1]))  # Rows take no memory until they are written.
        larger[:row] = table
        table = larger
    table[row] = entries if len(entries) else blank
    return table


def _typical(constraints: Array) -> Array:
    size = np.median(np.abs(constraints), axis=0)
    return np.where(size > 0, size, 1.0)
