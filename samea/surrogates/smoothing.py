"""The true values behind noisy ones, as a Gaussian process sees them.

A few values fit many noise levels and length scales about equally well, and the likeliest of these is overconfident.
So the posterior is a mixture over them, with the mean and the amplitude integrated out.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from samea.support.arrays import Array
from samea.surrogates.base import standardise
from samea.surrogates.correlations import Gaussian
from samea.surrogates.evidence import LEAST_AMPLITUDE, Evidence, Prior
from samea.surrogates.gp import cold, logs

# The points have no extent along an axis on which they spread less than this share of the widest.
FLAT = 1e-6
# The mixture has so many noise levels for each of these shifts of the likeliest log(theta).
NOISE_LEVELS = 64
SHIFTS = (-1.5, 0.0, 1.5)


class Components(NamedTuple):
    """A row for each noise level, and a column for each point."""

    log_weights: Array
    means: Array
    variances: Array


def smoothed(X: Array, y: Array) -> tuple[Array, Array]:
    """The posterior mean and standard deviation of the function at each of its points."""
    t, offset, spread = standardise(y)
    Z = _whitened(X)
    evidence = Evidence(Z, t, Gaussian(), _prior(Z.shape[1]))
    likeliest = cold(evidence).logs[:-1]
    components = [_over_noise(evidence, likeliest + shift) for shift in SHIFTS]
    log_weights, means, variances = map(np.concatenate, zip(*components))
    weights = softmax(log_weights)
    mean = weights @ means
    variance = weights @ (variances + (means - mean) ** 2)
    return offset + spread * mean, spread * np.sqrt(variance)


def _over_noise(evidence: Evidence, log_theta: Array) -> Components:
    """In the eigenvectors of the correlations, the covariance is diagonal at every noise level."""
    Z, t, prior = evidence.Z, evidence.t, evidence.prior
    size = len(t)
    log_noises = np.linspace(prior.low[-1], prior.high[-1], NOISE_LEVELS)
    noises = np.exp(log_noises)[:, None]
    eigenvalues, basis = np.linalg.eigh(evidence.correlation.between(Z, Z, np.exp(log_theta)))
    inverse = 1 / (np.maximum(eigenvalues, 0) + noises)

    ones = basis.sum(axis=0)
    level_precision = (inverse @ ones**2)[:, None]
    level = (inverse @ (ones * (t @ basis)))[:, None] / level_precision
    residuals = t @ basis - level * ones
    misfit = np.maximum(np.vecdot(inverse, residuals**2), LEAST_AMPLITUDE)

    all_logs = np.column_stack([np.tile(log_theta, (NOISE_LEVELS, 1)), log_noises])
    penalty = (all_logs - prior.centre) ** 2 @ prior.precision
    deviance = (size - 1) * np.log(misfit) - np.log(inverse).sum(axis=1) + np.log(level_precision[:, 0]) + penalty

    amplitude = misfit[:, None] / max(size - 3, 0.5)  # The variance of Student's t, which three points leave open.
    precisions = inverse @ basis.T**2 - ((inverse * ones) @ basis.T) ** 2 / level_precision
    means = t - noises * ((inverse * residuals) @ basis.T)
    variances = amplitude * noises * np.maximum(1 - noises * precisions, 1 / size)
    return Components(-deviance / 2, means, variances)


def _whitened(X: Array) -> Array:
    """On their principal axes, which follow a valley that a search has sampled, and about within [-1, 1]."""
    if not np.ptp(X, axis=0).any():
        return np.zeros((len(X), 1))
    scores, widths, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return scores[:, widths > FLAT * widths[0]] * np.sqrt(len(X)) / 2


def _prior(dimension: int) -> Prior:
    """It expects noise and a smooth function, since a few noisy values fit a rough and exact one just as well."""
    precision = np.append(np.full(dimension, 1.5**-2), 2.5**-2)
    return Prior(logs(dimension, 0.3, 0.1), precision, logs(dimension, 1e-4, 1e-8), logs(dimension, 100, 1e3))
