"""The constraints of a subproblem: a local surrogate of each simulated one, and the cheap ones themselves."""

import numpy as np
from scipy.linalg import qr

from samea.support.arrays import Array
from samea.surrogates.splines import EXACT, SMOOTHING, Splines
from samea.trials.archive import Indices
from samea.trials.ledger import Ledger

# A step aims so many standard errors inside each simulated constraint, and at least this share of its typical size.
CAUTION, ROUNDING = 0.3, 1e-13
# Values over this many times a constraint's median size in the first trials are penalties or blow-ups, not shape.
OUTLIER, FIRST = 1e4, 20
# An equality whose normal lies this near the span of the others' adds nothing to them, and SLSQP would fail on it.
DEPENDENT = 1e-6


def constrained(ledger: Ledger) -> bool:
    return bool(ledger.constraints or ledger.archive.constraints.shape[1])


class Limits:
    """Gives the values of all constraints and their Jacobian, the `count` simulated ones first.

    The surrogates are fitted to the archive's rows `near`, nearest first, with distances after the matrix `inverse`.
    """

    def __init__(self, ledger: Ledger, centre: Array, near: Indices, inverse: Array | None = None) -> None:
        self.cheap, self.centre, self.count = ledger.constraints, centre, ledger.archive.constraints.shape[1]
        self.archive = ledger.archive
        self.equal = np.concatenate([np.zeros(self.count, bool), self.cheap.equal if self.cheap else []]) > 0
        if self.count:
            self._fit(ledger, near, np.eye(len(self.centre)) if inverse is None else inverse)

    def __call__(self, point: Array) -> tuple[Array, Array]:
        parts = [self.cheap.linearised(point)] if self.cheap else []
        values, jacobians = zip(self.simulated(point), *parts)
        return np.concatenate(values), np.concatenate(jacobians)

    def simulated(self, point: Array) -> tuple[Array, Array]:
        if not self.count:
            return np.empty(0), np.empty((0, len(point)))
        values, jacobian = self.splines(self.inverse @ (point - self.centre))
        return (self.base + values) * self.units, self.units[:, None] * jacobian @ self.inverse

    def margins(self, point: Array) -> Array:
        margins = np.zeros(len(self.equal))
        if self.count:
            errors = self.splines.errors(self.inverse @ (point - self.centre))
            margins[: self.count] = self.units * (CAUTION * errors + ROUNDING)
        return margins

    def excess(self, points: Array) -> Array:
        """For each point, how far the surrogates expect it to break the simulated constraints."""
        if not self.count:
            return np.zeros(len(points))
        return np.array([self.archive.excess(self.simulated(point)[0]) for point in points])

    def hessian(self, prices: Array) -> Array:
        """What the simulated constraints add to the Hessian of the Lagrangian, at the centre."""
        if not self.count:
            return np.zeros((len(self.centre),) * 2)
        return self.inverse.T @ self.splines.hessian(prices[: self.count] * self.units) @ self.inverse

    def _fit(self, ledger: Ledger, near: Indices, inverse: Array) -> None:
        archive = self.archive
        sizes = np.abs(archive.constraints[np.isfinite(archive.losses)][:FIRST])
        self.units = np.array([np.median(column[column > 0]) if column.any() else 1.0 for column in sizes.T])
        outputs = (archive.constraints[near] / self.units).clip(-OUTLIER, OUTLIER)
        offsets = archive.points[near] - self.centre
        distances = np.linalg.norm(offsets @ inverse.T, axis=1)
        self.inverse = inverse / (distances[min(len(near) - 1, 2 * len(inverse))] or distances.max() or 1.0)
        axes = np.linalg.inv(inverse).astype(float)
        axes /= np.linalg.norm(axes, axis=1, keepdims=True)
        self.base = outputs[0]
        self.splines = Splines(
            offsets @ self.inverse.T, outputs - self.base, axes, SMOOTHING if ledger.noisy else EXACT
        )


def independent(rows: Array) -> Indices:
    """As many of these unit or zero rows as span them all."""
    if not len(rows):
        return np.empty(0, np.intp)
    triangle, order = qr(rows.T, mode="r", pivoting=True)
    return order[: (np.abs(triangle.diagonal()) > DEPENDENT).sum()]
