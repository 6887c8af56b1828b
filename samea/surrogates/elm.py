"""The extreme learning machine."""

import numpy as np
from scipy.special import expit

from samea.support.arrays import Array
from samea.surrogates.algebra import regress
from samea.surrogates.base import ScaledSurrogate, count


class ExtremeLearningMachine(ScaledSurrogate):
    """A layer of random sigmoid neurons with output weights by least squares (Lim et al., equation 10)."""

    def __init__(self, neurons: int = 100, random_state: int | None = None) -> None:
        self.neurons = neurons
        self.random_state = random_state

    def _learn(self, Z: Array, t: Array) -> None:
        shape = (Z.shape[1] + 1, count("neurons", self.neurons))
        layer = np.random.default_rng(self.random_state).uniform(-1, 1, shape)
        self.biases_, self.input_weights_ = layer[0], layer[1:]
        self.intercept_, self.weights_ = regress(self._hidden(Z), t)

    def _hidden(self, Z: Array) -> Array:
        return expit(Z.dot(self.input_weights_) + self.biases_)

    def _estimate(self, Z: Array) -> Array:
        return self.intercept_ + self._hidden(Z) @ self.weights_

    def _value_and_gradient(self, z: Array) -> tuple[float, Array]:
        hidden = self._hidden(z)
        slopes = (hidden - hidden * hidden) * self.weights_
        return self.intercept_ + hidden.dot(self.weights_), self.input_weights_.dot(slopes)
