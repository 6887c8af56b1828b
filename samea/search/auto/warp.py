"""Rising maps of the losses, among which a model picks the one that it fits best.

height   a loss less the lowest, over a typical such difference
warped   ((1 + height / knee) ** power - 1), scaled to be 1 at height 1: Box and Cox's family
"""

from dataclasses import dataclass

import numpy as np

from samea.support.arrays import Array

# None; roots and logarithms, for walls and blow-ups; squares, which round the tip of a cone.
POWERS, KNEES = np.array([(1, 1), (0.5, 1), (1e-6, 1), (0.5, 0.1), (1e-6, 0.1), (-0.5, 1), (2, 1), (2, 3)]).T
# Greater heights are penalties, whose size says nothing.
MAX_HEIGHT = 1e6


@dataclass(frozen=True)
class Warp:
    """With arrays of powers and knees it is several warps, and gives a column each."""

    lowest: float
    typical: float
    power: Array | float
    knee: Array | float

    @classmethod
    def candidates(cls, losses: Array, nearest: int) -> "Warp":
        """The first is no warp at all. The typical height is that of the first, nearest, losses."""
        heights = losses / 2 - losses.min() / 2  # In halves, so that no difference overflows.
        typical = np.sort(heights[:nearest])[nearest // 2] or heights[heights > 0].min(initial=1.0)
        return cls(losses.min(), 2 * typical, POWERS, KNEES)

    def pick(self, index: int) -> "Warp":
        return Warp(self.lowest, self.typical, POWERS[index], KNEES[index])

    def __call__(self, losses: Array | float) -> Array:
        """A loss under the lowest is on the tangent."""
        heights = self._heights(losses)
        curved = np.expm1(self.power * np.log1p(np.maximum(heights, 0)))
        return (curved + self.power * np.minimum(heights, 0)) / self._norm()

    def undone(self, warped: float) -> float:
        curved = warped * self._norm()
        heights = np.expm1(np.log1p(curved) / self.power) if warped > 0 else curved / self.power
        return float(self.lowest + self.typical * self.knee * np.fmin(heights, MAX_HEIGHT))

    def log_slope(self, losses: Array) -> Array:
        """The log of the Jacobian, which makes likelihoods under different warps comparable."""
        bend = (self.power - 1) * np.log1p(self._heights(losses)).sum(axis=0)
        return bend + len(losses) * np.log(self.power / self.knee / self._norm())

    def _heights(self, losses: Array | float) -> Array:
        return np.minimum((losses - self.lowest) / self.typical, MAX_HEIGHT) / self.knee

    def _norm(self) -> Array:
        return np.expm1(self.power * np.log1p(1 / self.knee))
