"""The one ordering of trials, which the search, the result and the report all follow."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from samea.support.arrays import Array
from samea.trials.trial import Trial


@dataclass(frozen=True, eq=False)
class Order:
    """A sort key: feasible trials by loss, then the others by violation, then failures."""

    units: Array
    """The typical size of each constraint."""

    def __call__(self, trial: Trial) -> tuple[float, float]:
        return self.violation(trial), trial.loss

    def violation(self, trial: Trial) -> float:
        if trial.failed:
            return math.inf
        return float(self.excess(np.array(trial.constraints))) if trial.constraints else 0.0

    def excess(self, constraints: Array) -> Any:
        """The sum of what is broken, each constraint in its unit; for a table of constraints, of each row."""
        return np.maximum(constraints, 0) @ (1 / self.units)
