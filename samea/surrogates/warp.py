"""A model of one value, seen through the rising map under which it fits best.

height   a value less the lowest, over a typical such difference
warped   (1 + height / knee) ** power - 1, scaled to be 1 at height 1: Box and Cox's family
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samea.support.arrays import Array
from samea.surrogates.model import Model, Neighborhood

# As (power, knee): none; roots and logarithms, for walls and blow-ups; squares, which round the tip of a cone.
SHAPES = ((1, 1), (0.5, 1), (1e-6, 1), (0.5, 0.1), (1e-6, 0.1), (-0.5, 1), (2, 1), (2, 3))
# Another shape must lower the deviance by this much to be preferred to the first.
PENALTY = 5.0
# Greater heights are penalties or blow-ups, whose size says nothing.
MAX_HEIGHT = 1e6
ONE = np.ones(1)


@dataclass(frozen=True)
class Warp:
    """With arrays of powers and knees it is several warps, and gives a column each."""

    lowest: float
    typical: float
    power: Array | float = 1.0
    knee: Array | float = 1.0

    @classmethod
    def linear(cls, values: Array, inner: int) -> "Warp":
        """The typical height is the median of the first `inner` values."""
        heights = values / 2 - values.min() / 2  # In halves, so that no difference overflows.
        typical = np.sort(heights[:inner])[inner // 2] or heights[heights > 0].min(initial=1.0)
        return cls(values.min(), 2 * typical)

    def shaped(self, power: Array | float, knee: Array | float) -> "Warp":
        return Warp(self.lowest, self.typical, power, knee)

    def __call__(self, values: Array | float) -> Array:
        """A value under the lowest is on the tangent."""
        heights = self._heights(values)
        curved = np.expm1(self.power * np.log1p(np.maximum(heights, 0)))
        return (curved + self.power * np.minimum(heights, 0)) / self._norm()

    def invert(self, warped: float) -> float:
        curved = warped * self._norm()
        heights = np.expm1(np.log1p(curved) / self.power) if warped > 0 else curved / self.power
        return float(self.lowest + self.typical * self.knee * np.fmin(heights, MAX_HEIGHT))

    def unwarp(self, warped: Array) -> tuple[Array, Array]:
        """`invert` for arrays, with its derivative."""
        norm = self._norm()
        curved = warped * norm
        above = np.fmin(np.expm1(np.log1p(curved * (warped > 0)) / self.power), MAX_HEIGHT)
        unit = self.typical * self.knee
        values = self.lowest + unit * (above + curved * (warped <= 0) / self.power)
        return values, unit * norm / self.power * (1 + above) ** (1 - self.power)

    def log_slope(self, values: Array) -> Array:
        """The log of the Jacobian, but for a constant, which makes likelihoods under different warps comparable."""
        bend = (self.power - 1) * np.log1p(self._heights(values)).sum(axis=0)
        return bend + len(values) * np.log(self.power / self.knee / self._norm())

    def _heights(self, values: Array | float) -> Array:
        return np.minimum((values - self.lowest) / self.typical, MAX_HEIGHT) / self.knee

    def _norm(self) -> Array:
        return np.expm1(self.power * np.log1p(1 / self.knee))


class Warped:
    """Its values and derivatives are on the scale of `warp`."""

    def __init__(self, model: Model, shapes: Sequence[tuple[float, float]] = SHAPES) -> None:
        self.model = model
        self.powers, self.knees = np.array(shapes).T

    def fit(self, near: Neighborhood, values: Array) -> None:
        self.model.locate(near)
        warps = Warp.linear(values, near.inner).shaped(self.powers, self.knees)
        candidates = warps(values[:, None])
        deviances = len(values) * np.log(self.model.variances(candidates)) - 2 * warps.log_slope(values[:, None])
        deviances[0] -= PENALTY
        best = int(deviances.argmin())
        self.warp = warps.shaped(self.powers[best], self.knees[best])
        self.model.observe(candidates[:, best : best + 1])

    def __call__(self, point: Array) -> tuple[float, Array]:
        """The mean and its gradient."""
        values, jacobian = self.model.linearize(point)
        return values[0], jacobian[0]

    def predict(self, points: Array) -> tuple[Array, Array]:
        means, deviations = self.model.predict(points)
        return means[:, 0], deviations[:, 0]

    def hessian(self) -> Array:
        return self.model.hessian(ONE)

    def evidence_gradient(self) -> Array:
        return self.model.evidence_gradient()

    def noise(self) -> float:
        return float(self.model.noise()[0])
