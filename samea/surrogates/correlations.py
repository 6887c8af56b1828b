"""Correlation functions of a Gaussian process.

Z: points (n, d).  theta: how fast correlation falls along each variable (d,).  R: correlations (n, n).
"""

import numpy as np

from samea.arrays import Array

# Correlations below exp(-60) count for nothing, and their products are denormal numbers, which are very slow.
LOWEST_EXPONENT = -60.0


class Gaussian:
    """exp(-sum(theta * offset²)), Lim et al.'s equation 7. Squares expand, so all of it is matrix products."""

    def between(self, A: Array, B: Array, theta: Array) -> Array:
        exponents = (A * (2 * theta)) @ B.T
        exponents -= (B * B) @ theta
        exponents -= ((A * A) @ theta)[:, None]
        return np.exp(exponents.clip(LOWEST_EXPONENT, 0, out=exponents), out=exponents)

    def derivatives(self, Z: Array, theta: Array, R: Array, matrix: Array, vector: Array) -> tuple[Array, Array]:
        """For each variable's D = dR / d log(theta): `sum(D * matrix)`, shape (d,), and `D @ vector`, shape (n, d)."""
        squares, weighted = Z * Z, R * matrix
        sums = 2 * np.vecdot(Z.T, Z.T @ weighted) - (weighted.sum(axis=0) + weighted.sum(axis=1)) @ squares
        scaled = R * vector
        products = 2 * Z * (scaled @ Z) - squares * (R @ vector)[:, None] - scaled @ squares
        return sums * theta, products * theta

    def weighted_sum(self, offsets: Array, theta: Array, weights: Array) -> tuple[float, Array]:
        """The weighted sum of one point's correlations, given its offsets from the data, and the gradient."""
        correlations = np.exp((offsets * offsets).dot(-theta))
        return correlations.dot(weights), (correlations * weights).dot(offsets) * theta * -2.0
