"""Kriging-DACE."""

import numpy as np

from samea.support.arrays import Array
from samea.surrogates.base import option
from samea.surrogates.correlations import CORRELATIONS, Correlation
from samea.surrogates.gp import LEAST_NOISE, GaussianProcess


class Kriging(GaussianProcess):
    """A Gaussian process without noise, so it passes through the data (Díaz-Manríquez et al., section 2.2).

    `correlation` is "gaussian", "exponential", "linear", "spherical", "cubic" or "spline". A repeated point counts
    once, with the mean of its values. A nugget of 1e-10 of the amplitude remains, and on noisy data a very flat
    correlation can turn that into smoothing.
    """

    _most_noise = LEAST_NOISE

    def __init__(self, correlation: str = "gaussian") -> None:
        self.correlation = correlation

    def _correlation(self) -> Correlation:
        return option("correlation", self.correlation, CORRELATIONS)

    def _learn(self, Z: Array, t: Array) -> None:
        points, which = np.unique(Z, axis=0, return_inverse=True)
        super()._learn(points, np.bincount(which.ravel(), t) / np.bincount(which.ravel()))
