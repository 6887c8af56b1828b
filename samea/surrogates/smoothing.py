"""The true values behind noisy ones, as a Gaussian process sees them."""

import numpy as np
from scipy.linalg.lapack import dpotri, dpotrs

from samea.support.arrays import Array
from samea.surrogates.base import standardise
from samea.surrogates.correlations import Gaussian
from samea.surrogates.evidence import Evidence, Prior
from samea.surrogates.gp import cold, logs

# The points have no extent along an axis on which they spread less than this share of the widest.
FLAT = 1e-6


def smoothed(X: Array, y: Array) -> tuple[Array, Array]:
    """The posterior mean and standard deviation of the function at each of its points."""
    t, offset, spread = standardise(y)
    Z = _whitened(X)
    process = cold(Evidence(Z, t, Gaussian(), _prior(Z.shape[1])))
    noise = np.exp(process.logs[-1])
    size = len(t)
    for_ones = dpotrs(process.factor, np.ones(size), lower=True)[0]
    precisions = dpotri(process.factor, lower=True)[0].diagonal() - for_ones**2 / for_ones.sum()
    variances = process.amplitude * size / (size - 1) * noise * np.maximum(1 - noise * precisions, 1 / size)
    return offset + spread * (t - noise * process.weights), spread * np.sqrt(variances)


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
