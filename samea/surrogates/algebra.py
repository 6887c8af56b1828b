"""Linear algebra that several models share."""

import numpy as np
from scipy.linalg import lstsq

from samea.support.arrays import Array

# Directions that the data pins down less than this, relative to the best, hold only rounding error.
RANK_TOLERANCE = 1e-11


def regress(features: Array, t: Array) -> tuple[float, Array]:
    """The intercept and weights of least squares on `t` of mean 0; the smallest weights, if many fit as well."""
    means = features.sum(axis=0) / len(t)
    centred = features - means
    centred[:, np.abs(centred).max(axis=0) < RANK_TOLERANCE] = 0
    weights = lstsq(centred, t, cond=RANK_TOLERANCE, lapack_driver="gelsy", check_finite=False)[0]
    return -float(means.dot(weights)), weights
