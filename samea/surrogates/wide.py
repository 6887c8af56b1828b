"""A Gaussian process on the whole unit cube, with a length scale a variable and a prior that keeps them all short.

A local model learns to ignore a variable that does nothing nearby, and never looks along it again. This one cannot.
"""

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from samea.support.arrays import Array
from samea.surrogates.correlations import Matern
from samea.surrogates.evidence import Evidence, Prior, cholesky
from samea.surrogates.gp import COLD_STEPS, WARM_STEPS, logs
from samea.surrogates.model import Model

# The prior's deviation for the log of the noise.
NOISE_DOUBT = 3.0
# The bounds, as (theta, noise).
LEAST = (1e-3, 1e-6)
MOST = (1e3, 10.0)
# The gain in nats below which a step up the evidence is not worth taking.
TOLERANCE = 0.2


class WideProcess(Model):
    """It expects these `theta` (d,), each within a factor e ** `doubt`, and this share of noise.

    The first output sets the length scales and the amplitude for all.
    """

    def __init__(self, theta: Array, doubt: float, noise: float) -> None:
        dimension = len(theta)
        self.correlation = Matern()
        self.logs = np.log(np.append(theta, noise))
        precision = np.append(np.full(dimension, doubt), NOISE_DOUBT) ** -2
        self.prior = Prior(self.logs, precision, logs(dimension, *LEAST), logs(dimension, *MOST))
        self.steps = COLD_STEPS

    def observe(self, outputs: Array) -> None:
        evidence = Evidence(self.near.points, outputs[:, 0], self.correlation, self.prior)
        self.process = evidence.maximise(evidence.condition(self.logs), self.steps, TOLERANCE)
        self.logs = self.process.logs
        self.steps = WARM_STEPS
        self.theta = np.exp(self.logs[:-1])
        self.sites = self.near.points
        self.factor = self.process.factor
        self.weights = cho_solve((self.process.factor, True), outputs - self.process.mean, check_finite=False)

    def expect(self, points: Array) -> None:
        """Count on results at these points: they lower the deviations until the next fit, and leave the means."""
        self.sites = np.vstack([self.near.points, points])
        self.factor = cholesky(self.correlation.between(self.sites, self.sites, self.theta), np.exp(self.logs[-1]))

    def linearize(self, point: Array) -> tuple[Array, Array]:
        offsets = point - self.near.points
        sums = [self.correlation.weighted_sum(offsets, self.theta, weights) for weights in self.weights.T]
        return self.process.mean + np.array([value for value, _ in sums]), np.array([slope for _, slope in sums])

    def predict(self, points: Array) -> tuple[Array, Array]:
        cross = self.correlation.between(points, self.sites, self.theta)
        explained = self._whitened(cross)
        deviations = np.sqrt(self.process.amplitude * np.maximum(1 - np.vecdot(explained.T, explained.T), 0))
        means = self.process.mean + cross[:, : len(self.weights)] @ self.weights
        return means, np.repeat(deviations[:, None], self.weights.shape[1], axis=1)

    def covariance(self, points: Array) -> Array:
        """Between the true values at the points."""
        explained = self._whitened(self.correlation.between(points, self.sites, self.theta))
        return self.process.amplitude * (self.correlation.between(points, points, self.theta) - explained.T @ explained)

    def noise(self) -> Array:
        return np.full(self.weights.shape[1], np.sqrt(self.process.amplitude * np.exp(self.logs[-1])))

    def _whitened(self, cross: Array) -> Array:
        return solve_triangular(self.factor, cross.T, lower=True, check_finite=False)
