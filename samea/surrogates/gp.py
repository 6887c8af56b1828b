"""The Gaussian process."""

from functools import cache

import numpy as np

from samea.arrays import Array
from samea.surrogates.base import ScaledSurrogate
from samea.surrogates.correlations import Gaussian
from samea.surrogates.evidence import Evidence, Prior, Process

# The most trial steps, and the gain in nats below which a step is not worth taking.
COLD_STEPS, COLD_TOLERANCE = 40, 0.02
WARM_STEPS, WARM_TOLERANCE = 2, 1.0
# Where a cold fit looks first, as (theta * dimension, noise): smooth and exact, in between, rough, and noisy.
STARTS = ((0.1, 1e-6), (1.0, 1e-3), (10.0, 1e-3), (1.0, 0.3))


class GaussianProcess(ScaledSurrogate):
    """Lim et al.'s section 3.1: a length scale a variable, a mean, an amplitude and noise, by evidence maximisation.

    `learn` starts from the hyperparameters of the last call and takes two steps at most. `fit` searches afresh.
    """

    def _learn(self, Z: Array, t: Array) -> None:
        self.correlation_ = Gaussian()
        evidence = Evidence(Z, t, self.correlation_, prior(Z.shape[1]))
        process = self._warm(evidence) if len(getattr(self, "theta_", ())) == Z.shape[1] else cold(evidence)
        self.points_, self.logs_, self.theta_ = Z, process.logs, np.exp(process.logs[:-1])
        self.mean_, self.weights_ = process.mean, process.weights

    def _warm(self, evidence: Evidence) -> Process:
        return evidence.maximise(evidence.condition(self.logs_), WARM_STEPS, WARM_TOLERANCE)

    def _estimate(self, Z: Array) -> Array:
        return self.mean_ + self.correlation_.between(Z, self.points_, self.theta_) @ self.weights_

    def _value_and_gradient(self, z: Array) -> tuple[float, Array]:
        value, gradient = self.correlation_.weighted_sum(z - self.points_, self.theta_, self.weights_)
        return self.mean_ + value, gradient


def cold(evidence: Evidence) -> Process:
    starts = (evidence.condition(logs(evidence.Z.shape[1], *start)) for start in STARTS)
    return evidence.maximise(min(starts, key=lambda process: process.loss), COLD_STEPS, COLD_TOLERANCE)


def logs(dimension: int, total_theta: float, noise: float) -> Array:
    return np.log(np.append(np.full(dimension, total_theta / dimension), noise))


@cache
def prior(dimension: int) -> Prior:
    """One standard deviation is a factor of 20 in theta, and of 400 in the noise."""
    precision = np.append(np.full(dimension, 3.0**-2), 6.0**-2)
    return Prior(logs(dimension, 1, 1e-4), precision, logs(dimension, 1e-5, 1e-10), logs(dimension, 1e4, 10))
