"""The radial basis function network."""

import numpy as np
from scipy.spatial.distance import cdist

from samea.support.arrays import Array
from samea.surrogates.algebra import regress
from samea.surrogates.base import count
from samea.surrogates.clusters import centres
from samea.surrogates.rbf import RadialSum


class RadialNetwork(RadialSum):
    """Gaussian neurons at k-means centres, weighted by least squares (Díaz-Manríquez et al., section 2.3).

    A neuron's standard deviation is its mean distance to the two nearest others.
    """

    def __init__(self, neurons: int = 30, random_state: int | None = None) -> None:
        self.neurons = neurons
        self.random_state = random_state

    def _learn(self, Z: Array, t: Array) -> None:
        self.kernel_name_, self.slope_ = "gaussian", np.zeros(Z.shape[1])
        self.centres_ = centres(Z, count("neurons", self.neurons), self.random_state)
        nearest = np.sort(cdist(self.centres_, self.centres_), axis=1)[:, 1:3]
        self.sharpness_ = 0.5 / nearest.mean(axis=1) ** 2 if nearest.size else 0.5
        self.intercept_, self.weights_ = regress(self._basis(Z), t)
