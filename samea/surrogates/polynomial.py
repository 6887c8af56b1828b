"""Second-order polynomial regression."""

import numpy as np

from samea.support.arrays import Array
from samea.surrogates.algebra import regress
from samea.surrogates.base import ScaledSurrogate


class PolynomialRegression(ScaledSurrogate):
    """A quadratic by least squares: each variable and its square (Lim et al., equation 9), or with `cross_terms`
    every product of two variables too."""

    def __init__(self, cross_terms: bool = False) -> None:
        self.cross_terms = cross_terms

    def _learn(self, Z: Array, t: Array) -> None:
        dimension = Z.shape[1]
        rows, columns = np.triu_indices(dimension) if self.cross_terms else np.diag_indices(dimension)
        self.intercept_, weights = self._regress(np.hstack([Z, Z[:, rows] * Z[:, columns]]), t)
        self.slope_ = weights[:dimension]
        upper = np.zeros((dimension, dimension))
        upper[rows, columns] = weights[dimension:]
        self.curvature_ = (upper + upper.T) / 2

    def _regress(self, terms: Array, t: Array) -> tuple[float, Array]:
        return regress(terms, t)

    def _estimate(self, Z: Array) -> Array:
        return self.intercept_ + np.vecdot(Z, self.slope_ + Z @ self.curvature_)

    def _value_and_gradient(self, z: Array) -> tuple[float, Array]:
        bend = self.curvature_.dot(z)
        secant = self.slope_ + bend
        return self.intercept_ + secant.dot(z), secant + bend
