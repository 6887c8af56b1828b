"""What a front leaves undominated, as disjoint boxes. A new point gains the volume of them that it dominates."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from samea.support.arrays import Array

# A logistic distribution of this scale gains as much at its mean as the standard normal, and has no tail to underflow.
LOGISTIC = 0.58


class Boxes(NamedTuple):
    """The corners (boxes, objectives), which may be infinite."""

    lower: Array
    upper: Array

    @classmethod
    def everything(cls, objectives: int) -> "Boxes":
        return cls(np.full((1, objectives), -np.inf), np.full((1, objectives), np.inf))

    def without(self, point: Array) -> "Boxes":
        """Less what a point dominates. Each box that it cuts leaves at most one piece for each objective."""
        cut = (self.upper > point).all(axis=1)
        lower = self.lower[cut]
        pieces = [self.subset(~cut)]
        for objective, level in enumerate(point):
            below = lower[:, objective] < level
            piece = Boxes(lower[below], self.upper[cut][below])
            piece.upper[:, objective] = level
            pieces.append(piece)
            lower[below, objective] = level
        return Boxes(*map(np.concatenate, zip(*pieces)))

    def subset(self, rows: Any) -> "Boxes":
        return Boxes(self.lower[rows], self.upper[rows])

    def volumes(self, point: Array | float) -> Array:
        """How much of each box a point dominates."""
        return np.maximum(self.upper - np.maximum(self.lower, point), 0).prod(axis=1)

    def expected_gains(self, means: Array, deviations: Array) -> Array:
        """For each row of independent objectives: the sum over boxes of the product of the expected sides."""
        volumes = np.ones((len(means), len(self.lower)))
        for lower, upper, mean, deviation in zip(self.lower.T, self.upper.T, means.T, deviations.T):
            volumes *= _sides(lower, upper, mean[:, None], deviation[:, None])
        return volumes.sum(axis=1)

    def gain_and_slopes(self, mean: Array, deviation: Array) -> tuple[float, Array]:
        """The expected gain of one point, and its derivatives by the means."""
        sides = _sides(self.lower, self.upper, mean, deviation) + 1e-300
        scale = LOGISTIC * deviation
        slopes = expit((self.lower - mean) / scale) - expit((self.upper - mean) / scale)
        volumes = sides.prod(axis=1)
        return float(volumes.sum()), volumes @ (slopes / sides)


def _sides(lower: Array, upper: Array, mean: Array, deviation: Array) -> Array:
    scale = LOGISTIC * deviation
    return np.maximum(_expected_excess(upper - mean, scale) - _expected_excess(lower - mean, scale), 0)


def _expected_excess(margin: Array, scale: Array) -> Array:
    """The mean of max(margin + error, 0), for a logistic error."""
    return np.maximum(margin, 0) + scale * np.log1p(np.exp(-np.abs(margin) / scale))
