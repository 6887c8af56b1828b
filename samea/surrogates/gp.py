"""The Gaussian process."""

from functools import cache

import numpy as np

from samea.support.arrays import Array
from samea.surrogates.base import ScaledSurrogate, check_pairs_fit
from samea.surrogates.correlations import CORRELATIONS, Correlation
from samea.surrogates.evidence import Evidence, Prior, Process

# The most trial steps, and the gain in nats below which a step is not worth taking.
COLD_STEPS, COLD_TOLERANCE = 40, 0.02
WARM_STEPS, WARM_TOLERANCE = 2, 1.0
# Where a cold fit looks first, as (sum of theta, noise): from smooth and exact to very rough, and then noisy.
STARTS = ((0.01, 1e-8), (0.1, 1e-6), (1.0, 1e-3), (10.0, 1e-3), (100.0, 1e-3), (1.0, 0.3))
# As a share of the amplitude. With less, rounding makes the covariance indefinite.
LEAST_NOISE = 1e-10


class GaussianProcess(ScaledSurrogate):
    """Lim et al.'s section 3.1: a length scale a variable, a mean, an amplitude and noise, by evidence maximisation.

    `learn` starts from the hyperparameters of the last call and takes two steps at most. `fit` searches afresh.
    """

    logs_: Array
    _most_noise = 10.0

    def _correlation(self) -> Correlation:
        return CORRELATIONS["gaussian"]

    def _learn(self, Z: Array, t: Array) -> None:
        check_pairs_fit(Z)
        dimension, self.correlation_ = Z.shape[1], self._correlation()
        evidence = Evidence(
            Z, t, self.correlation_, prior(dimension, self.correlation_.highest_theta, self._most_noise)
        )
        process = warm(evidence, self.logs_) if len(getattr(self, "theta_", ())) == dimension else cold(evidence)
        self.points_, self.logs_, self.theta_ = Z, process.logs, np.exp(process.logs[:-1])
        self.mean_, self.weights_ = process.mean, process.weights

    def _estimate(self, Z: Array) -> Array:
        return self.mean_ + self.correlation_.between(Z, self.points_, self.theta_) @ self.weights_

    def _value_and_gradient(self, z: Array) -> tuple[float, Array]:
        value, gradient = self.correlation_.weighted_sum(z - self.points_, self.theta_, self.weights_)
        return self.mean_ + value, gradient


def warm(evidence: Evidence, last: Array) -> Process:
    return evidence.maximise(evidence.condition(last), WARM_STEPS, WARM_TOLERANCE)


def cold(evidence: Evidence) -> Process:
    dimension = evidence.Z.shape[1]
    starts = (evidence.condition(logs(dimension, total / dimension, noise)) for total, noise in STARTS)
    return evidence.maximise(min(starts, key=lambda process: process.loss), COLD_STEPS, COLD_TOLERANCE)


def logs(dimension: int, theta: float, noise: float) -> Array:
    return np.log(np.append(np.full(dimension, theta), noise))


@cache
def prior(dimension: int, highest_theta: float, most_noise: float) -> Prior:
    """One standard deviation is a factor of 20 in theta, and of 400 in the noise."""
    return Prior(
        centre=logs(dimension, 1 / dimension, 1e-4),
        precision=np.append(np.full(dimension, 3.0**-2), 6.0**-2),
        low=logs(dimension, 1e-6, LEAST_NOISE),
        high=logs(dimension, highest_theta, most_noise),
    )
