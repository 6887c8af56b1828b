"""The constraints as the steps along a front see them. These range widely, and a stress grows without bound.

So each is modelled as `knee * log(1 + constraint / knee)`, which keeps its sign, with the knee that fits best.
"""

import numpy as np
from scipy.special import log_ndtr

from samea.search.modelling.constraints import OUTLIER, ConstraintModel
from samea.support.arrays import Array
from samea.surrogates.model import Neighborhood
from samea.trials.archive import Indices

# In multiples of the constraint's farthest value on the side where the logarithm ends. The last is all but linear.
KNEES = np.array([1.02, 1.2, 2.0, 1e4])
# With more constraints, trying the knees would take too long.
MOST_WARPED = 200


class WarpedConstraints(ConstraintModel):
    def log_chances(self, points: Array) -> Array:
        """For each point, the log of the chance that it meets all simulated constraints."""
        if not self.count:
            return np.zeros(len(points))
        means, deviations = self.model.predict(points)
        margins = -(self.base + means) + 1e-8  # A constraint that is always 0 holds.
        return log_ndtr(margins / (deviations + 1e-9)).sum(axis=1)

    def _fit(self, near: Neighborhood, rows: Indices) -> None:
        super()._fit(near, rows)
        if self.count > MOST_WARPED:
            return
        values = (self.archive.constraints[rows] / self.units).clip(-OUTLIER, OUTLIER)
        knees = self._best_knees(near, values)
        warped = knees * np.log1p(values / knees)
        self.base = warped[0]
        self.model.observe(warped - self.base)

    def _best_knees(self, near: Neighborhood, values: Array) -> Array:
        """By the likelihood of the values, in which the nearest count most."""
        ends = np.array([np.maximum(-values.min(axis=0), 0.01), -np.maximum(values.max(axis=0), 0.01)])
        knees = (KNEES[:, None, None] * ends).reshape(-1, self.count)
        logs = np.log1p(values[:, None] / knees)
        self.model.observe((knees * (logs - logs[0])).reshape(len(values), -1))
        nearness = 1 / (1 + np.vecdot(near.Z, near.Z)) ** 2
        deviances = np.log(self.model.amplitudes.reshape(knees.shape) + 1e-300) + 2 * np.average(logs, 0, nearness)
        return knees[deviances.argmin(axis=0), np.arange(self.count)]
