"""The constraints as a search sees them: a local surrogate of each simulated one, and the cheap ones themselves."""

import numpy as np

from samea.support.arrays import Array
from samea.surrogates.model import Neighborhood
from samea.surrogates.splines import EXACT, SMOOTHING, Splines
from samea.trials.archive import Indices
from samea.trials.ledger import Ledger

# A step aims so many standard errors inside each simulated constraint, and at least this share of its typical size.
CAUTION = 0.3
ROUNDING = 1e-13
# A constraint's typical size is its median in the first so many trials.
FIRST_TRIALS = 20
# Values over this many times that size are penalties or blow-ups, not shape.
OUTLIER = 1e4


def constrained(ledger: Ledger) -> bool:
    return bool(ledger.constraints or ledger.archive.constraints.shape[1])


class ConstraintModel:
    """Gives the values of all constraints and their Jacobian, the `count` simulated ones first."""

    caution = CAUTION

    def __init__(self, ledger: Ledger, near: Neighborhood, rows: Indices) -> None:
        self.archive = ledger.archive
        self.cheap = ledger.constraints
        self.count = self.archive.constraints.shape[1]
        self.equal = np.zeros(self.count, bool)
        if self.cheap:
            self.equal = np.append(self.equal, self.cheap.equal)
        if self.count:
            self.model = Splines(SMOOTHING if ledger.noisy else EXACT)
            self._fit(near, rows)

    def __len__(self) -> int:
        return len(self.equal)

    def __call__(self, point: Array) -> tuple[Array, Array]:
        parts = [self.cheap.linearised(point)] if self.cheap else []
        values, jacobians = zip(self.simulated(point), *parts)
        return np.concatenate(values), np.concatenate(jacobians)

    def simulated(self, point: Array) -> tuple[Array, Array]:
        if not self.count:
            return np.empty(0), np.empty((0, len(point)))
        values, jacobian = self.model.linearize(point)
        return (self.base + values) * self.units, self.units[:, None] * jacobian

    def margins(self, point: Array) -> Array:
        """How far inside each constraint a step to this point should aim."""
        margins = np.zeros(len(self))
        if self.count:
            errors = self.model.predict(point[None])[1][0]
            margins[: self.count] = self.units * (self.caution * errors + ROUNDING)
        return margins

    def violations(self, points: Array) -> Array:
        """For each point, how far the surrogates expect it to break the simulated constraints."""
        if not self.count:
            return np.zeros(len(points))
        expected = (self.base + self.model.predict(points)[0]) * self.units
        return self.archive.order.excess(expected)

    def hessian(self, multipliers: Array) -> Array | float:
        """What the simulated constraints add to the Hessian of the Lagrangian, at the centre and by z."""
        return self.model.hessian(multipliers[: self.count] * self.units) if self.count else 0.0

    def _fit(self, near: Neighborhood, rows: Indices) -> None:
        first = np.flatnonzero(np.isfinite(self.archive.losses))[:FIRST_TRIALS]
        sizes = np.abs(self.archive.constraints[first])
        self.units = np.array([np.median(column[column > 0]) if column.any() else 1.0 for column in sizes.T])
        outputs = (self.archive.constraints[rows] / self.units).clip(-OUTLIER, OUTLIER)
        self.base = outputs[0]
        self.model.fit(near, outputs - self.base)
