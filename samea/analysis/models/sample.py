"""A run's successful trials as arrays, and ways to thin the crowd round its answer."""

import statistics
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from samea.analysis.history import PENALTY
from samea.problem.space import Space
from samea.result import Result
from samea.support.arrays import Array
from samea.trials.trial import Trial

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

# The median of so many first values is where the run began.
EARLY = 10
# Trials at least this far apart in the unit cube show the size of a quantity over the box.
WELL_APART = 0.1
MOST_APART = 100
# A constraint is active within this share of its scale from its limit.
ACTIVE = 3e-3


class Sample:
    """Row i of each array is `trials[i]`, and row 0 is the answer. Points lie in the unit cube."""

    def __init__(self, result: Result) -> None:
        if not isinstance(result, Result):
            raise ValueError(f"expected a result, such as that of samea.load(journal), not {type(result).__name__}")
        if result.best is None:
            raise ValueError("no trial has succeeded, so there is no answer to explain")
        self.result = result
        self.space: Space = result.goal.space
        self.sign: float = result.goal.sign
        others = [trial for trial in result.history if _usable(trial) and trial.id != result.best.id]
        self.trials: list[Trial] = [result.best, *others]
        self.points = np.array([trial.point for trial in self.trials])
        self.losses = np.array([trial.loss for trial in self.trials]).clip(-PENALTY, PENALTY)
        self.constraints = np.array([trial.constraints for trial in self.trials]).clip(-PENALTY, PENALTY)
        self.centre = self.points[0]

    @cached_property
    def gain(self) -> float:
        return gain(self.result)

    @cached_property
    def constraint_scales(self) -> Array:
        """How much each constraint typically differs from its value at the answer, over the box."""
        rows = spaced(self.points, MOST_APART, WELL_APART)
        differences = np.abs(self.constraints[rows] - self.constraints[0])
        typical = np.quantile(differences, 0.75, axis=0)
        return np.where(typical > 0, typical, 1.0)

    @property
    def active(self) -> Mask:
        """The constraints that the answer breaks, or all but touches."""
        return self.constraints[0] >= -ACTIVE * self.constraint_scales

    def with_options_of(self, row: int) -> Indices:
        """The rows that have this one's option in every choice, with this one first."""
        options = self.points[:, ~self.space.ordered]
        rows = np.flatnonzero((options == options[row]).all(axis=1))
        return np.append(row, rows[rows != row])

    def scaled_errors(self, rows: Indices) -> Array:
        """For least squares: `(y - observed) / sigma`, before any robust loss."""
        goal = self.result.goal
        outputs = np.array([goal.modelled_outputs(self.trials[row].outputs) for row in rows])
        return (outputs - goal.form.misfit.observed) / goal.form.misfit.sigma


def gain(result: Result) -> float:
    """From a typical early value to the answer. Under constraints the answer may be the worse of the two."""
    early = [trial.loss for trial in result.history if _usable(trial)][:EARLY]
    answer = result.goal.sign * result.fun
    return statistics.median(abs(loss - answer) for loss in early) if early else 0.0


def spaced(points: Array, count: int, apart: float = 0.0) -> Indices:
    """The first row, and then always the one farthest from those taken, while it is more than `apart` from them."""
    rows = [0]
    gaps = np.full(len(points), np.inf)
    while len(rows) < count:
        np.minimum(gaps, cdist(points[rows[-1]][None], points)[0], out=gaps)
        if gaps.max() <= apart:
            break
        rows.append(int(gaps.argmax()))
    return np.array(rows)


def _usable(trial: Trial) -> bool:
    return trial.informs and not trial.failed and abs(trial.loss) < PENALTY
