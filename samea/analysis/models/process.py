"""A Gaussian process over the whole box, on the values or on their logarithm, with deviations."""

import copy
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from samea.analysis.models.sample import spaced
from samea.support.arrays import Array
from samea.surrogates import gp
from samea.surrogates.base import standardise
from samea.surrogates.correlations import Correlation, Gaussian, Matern
from samea.surrogates.evidence import Evidence

# The cost is the cube of the points. The kernel is chosen on the best spaced of them.
MOST_POINTS = 500
TUNING_POINTS = 250
# With more than this a fold keeps the kernel, which by then hardly depends on any fifth of them.
RETUNED_POINTS = 120
# Closer points add nothing at the scale of the box, and would fit the kernel to the crowd.
APART = 0.02
MOST_NOISE = 10.0
# The logarithm starts below the lowest value by this share of the way from there to the median.
LOG_MARGIN = 0.1
# Keeps the exponential of a wild prediction finite.
HIGHEST_LOG = 300.0


class Warp(NamedTuple):
    """The logarithm of the height above `floor`, or no change without one."""

    floor: float | None = None

    def forward(self, losses: Array) -> Array:
        return losses if self.floor is None else np.log(losses - self.floor)

    def back(self, warped: Array) -> Array:
        return warped if self.floor is None else self.floor + np.exp(np.minimum(warped, HIGHEST_LOG))

    def log_slope(self, losses: Array) -> float:
        """What makes likelihoods under different warps comparable."""
        return 0.0 if self.floor is None else -float(self.forward(losses).sum())


class Process:
    """Fitted to losses at points of the unit cube. `loss` is minus the log posterior of its kernel and warp."""

    def __init__(self, points: Array, losses: Array, correlation: Correlation, warp: Warp) -> None:
        self._correlation = correlation
        self._warp = warp
        self._state = gp.cold(self._evidence(points, losses))
        self.loss = self._state.loss + len(losses) * np.log(self._scale or 1.0) - warp.log_slope(losses)

    def given(self, points: Array, losses: Array, retune: bool = False) -> "Process":
        """The same kind of process on other data."""
        other = copy.copy(self)
        evidence = other._evidence(*_thinned(points, losses, MOST_POINTS))
        retune &= len(evidence.t) <= RETUNED_POINTS
        other._state = gp.cold(evidence) if retune else evidence.condition(self._state.logs)
        return other

    def mean(self, points: Array) -> Array:
        return self._warp.back(self._warped_mean(self._correlations(points)))

    def deviation(self, points: Array) -> Array:
        """Half the width of the band of one standard deviation, without the noise."""
        return self._half_width(points, 0.0)

    def scatter(self, points: Array) -> Array:
        """The same for a new evaluation, noise included."""
        return self._half_width(points, np.exp(self._state.logs[-1]))

    def _half_width(self, points: Array, noise: float) -> Array:
        correlations = self._correlations(points)
        whitened = solve_triangular(self._state.factor, correlations.T, lower=True, check_finite=False)
        ones = solve_triangular(self._state.factor, np.ones(len(whitened)), lower=True)
        share = 1 - np.square(whitened).sum(axis=0) + np.square(1 - ones @ whitened) / (ones @ ones)
        width = self._scale * np.sqrt(self._state.amplitude * (np.maximum(share, 0) + noise))
        middle = self._warped_mean(correlations)
        return (self._warp.back(middle + width) - self._warp.back(middle - width)) / 2

    def _evidence(self, points: Array, losses: Array) -> Evidence:
        self._Z = 2 * points - 1
        scores, self._offset, self._scale = standardise(self._warp.forward(losses))
        prior = gp.prior(points.shape[1], self._correlation.highest_theta, MOST_NOISE)
        return Evidence(self._Z, scores, self._correlation, prior)

    def _correlations(self, points: Array) -> Array:
        return self._correlation.between(2 * points - 1, self._Z, np.exp(self._state.logs[:-1]))

    def _warped_mean(self, correlations: Array) -> Array:
        return self._offset + self._scale * (self._state.mean + correlations @ self._state.weights)


def likeliest(points: Array, losses: Array) -> Process:
    """The process that best explains the data: the warp is chosen first, and then the kernel."""
    few = _thinned(points, losses, TUNING_POINTS)
    floor = losses.min() - LOG_MARGIN * (np.median(few[1]) - losses.min())
    warps = [Warp(), Warp(floor)] if floor < losses.min() else [Warp()]
    smooth = {warp: Process(*few, Gaussian(), warp) for warp in warps}
    warp = min(smooth, key=lambda warp: smooth[warp].loss)
    best = min(smooth[warp], Process(*few, Matern(), warp), key=lambda process: process.loss)
    return best.given(points, losses)


def _thinned(points: Array, losses: Array, count: int) -> tuple[Array, Array]:
    rows = spaced(points, count, APART)
    return points[rows], losses[rows]
