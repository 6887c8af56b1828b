"""Evidence maximisation for a Gaussian process.

Z: points (n, d).  t: values (n,).  logs: the logarithms of theta (d) and of the noise, shape (d + 1,).
The covariance is amplitude * C, where C = R + noise * I. The best mean and amplitude have a closed form.

Steps are Newton's, with the average information matrix (Gilmour, Thompson and Cullis, 1995) as the Hessian. It costs
little beside the gradient, and unlike a quasi-Newton method it needs no history, so one step from a warm start counts.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri, dpotrs

from samea.support.arrays import Array
from samea.surrogates.correlations import Correlation

# The Hessian is a poor guide beyond a factor of about 7 in any hyperparameter.
LONGEST_STEP = 2.0
# What is left of a step that made things worse.
BACKTRACK = 0.3
# Constant values have no amplitude, and its logarithm is needed.
LEAST_AMPLITUDE = 1e-30


class Prior(NamedTuple):
    """A wide normal prior on the logs, and their bounds. It leads a warm start off the plateaus of the evidence."""

    centre: Array
    precision: Array
    low: Array
    high: Array


class Process(NamedTuple):
    """A Gaussian process with given hyperparameters, conditioned on the data."""

    logs: Array
    loss: float  # minus the log posterior; without the prior's share, 0 is as good as white noise
    mean: float
    amplitude: float
    weights: Array  # C⁻¹ (t - mean)
    correlations: Array
    factor: Array  # the lower Cholesky factor of C


@dataclass
class Evidence:
    Z: Array
    t: Array
    correlation: Correlation
    prior: Prior

    def maximise(self, process: Process, steps: int, tolerance: float) -> Process:
        """Improve on `process` for at most `steps` trials, until a step promises less than `tolerance` nats."""
        step = None
        for _ in range(steps):
            if step is None:
                step, promise = self.newton_step(process)
            if promise < tolerance:
                break
            trial = self.condition(process.logs + step)
            if trial.loss < process.loss:
                process, step = trial, None
            else:
                step, promise = step * BACKTRACK, promise * BACKTRACK
        return process

    def condition(self, logs: Array) -> Process:
        size, logs = len(self.t), logs.clip(self.prior.low, self.prior.high)
        correlations = self.correlation.between(self.Z, self.Z, np.exp(logs[:-1]))
        factor = cholesky(correlations, np.exp(logs[-1]))
        for_ones, for_values = dpotrs(factor, np.array([np.ones(size), self.t]).T, lower=True)[0].T
        mean = for_values.sum() / for_ones.sum()
        weights = for_values - mean * for_ones
        amplitude = max(weights.dot(self.t - mean) / size, LEAST_AMPLITUDE)
        penalty = self.prior.precision.dot((logs - self.prior.centre) ** 2)
        loss = (size * np.log(amplitude) + penalty) / 2 + np.log(factor.diagonal()).sum()
        return Process(logs, loss, mean, amplitude, weights, correlations, factor)

    def gradient_and_information(self, process: Process) -> tuple[Array, Array]:
        """The gradient of the loss by the logs, and a positive definite stand-in for its Hessian."""
        theta, noise = np.exp(process.logs[:-1]), np.exp(process.logs[-1])
        weights = process.weights / process.amplitude**0.5
        inverse = dpotri(process.factor, lower=True)[0]  # one triangle of C⁻¹, so half of each trace
        half_traces, products = self.correlation.derivatives(self.Z, theta, process.correlations, inverse.T, weights)
        products = np.column_stack([products, noise * weights])
        fits = weights @ products
        gradient = np.append(half_traces, noise * inverse.trace() / 2) - fits / 2
        solved = dpotrs(process.factor, products, lower=True)[0]
        information = (products.T @ solved - np.outer(fits, fits) / len(weights)) / 2
        pull = self.prior.precision * (process.logs - self.prior.centre)
        return gradient + pull, information + np.diag(self.prior.precision)

    def newton_step(self, process: Process) -> tuple[Array, float]:
        """A step in the logs that are not held by a bound, and the fall in the loss that it promises."""
        gradient, information = self.gradient_and_information(process)
        free = np.where(gradient > 0, process.logs > self.prior.low, process.logs < self.prior.high)
        information *= np.outer(free, free) | np.eye(len(free), dtype=bool)
        step = np.linalg.solve(information, -gradient * free)
        promise = -gradient.dot(step) / 2
        return step * (LONGEST_STEP / max(np.abs(step).max(), LONGEST_STEP)), promise


def cholesky(correlations: Array, noise: float) -> Array:
    """The lower factor of R + noise * I, with more noise if rounding has left that indefinite."""
    covariance = correlations.copy()
    covariance.reshape(-1)[:: len(covariance) + 1] += noise
    factor, failed = dpotrf(covariance.T, lower=True, overwrite_a=True)
    if failed and noise > 1:
        raise np.linalg.LinAlgError("The correlations between the points are not finite.")
    return cholesky(correlations, 100 * noise) if failed else factor
