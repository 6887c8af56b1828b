"""Correlation functions of a Gaussian process.

Z: points (n, d).  theta: how fast correlation falls along each variable (d,).  R: correlations (n, n).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.spatial.distance import cdist

from samea.support.arrays import Array
from samea.surrogates.base import ROUNDING

# Correlations below exp(-60) count for nothing, and their products are denormal numbers, which are very slow.
LOWEST_EXPONENT = -60.0
# Beyond this, points a hundredth of the box apart are unrelated.
HIGHEST_THETA = 1e4


class Correlation(Protocol):
    highest_theta: float

    def between(self, A: Array, B: Array, theta: Array) -> Array:
        """The correlation of each row of A with each row of B."""

    def derivatives(self, Z: Array, theta: Array, R: Array, matrix: Array, vector: Array) -> tuple[Array, Array]:
        """For each variable's D = dR / d log(theta): `sum(D * matrix)`, shape (d,), and `D @ vector`, shape (n, d)."""

    def weighted_sum(self, offsets: Array, theta: Array, weights: Array) -> tuple[float, Array]:
        """The weighted sum of one point's correlations, given its offsets from the data, and the gradient."""


class Gaussian:
    """exp(-sum(theta * offset²)), Lim et al.'s equation 7. Squares expand, so all of it is matrix products."""

    highest_theta = HIGHEST_THETA

    def between(self, A: Array, B: Array, theta: Array) -> Array:
        exponents = (A * (2 * theta)) @ B.T
        exponents -= (B * B) @ theta
        exponents -= ((A * A) @ theta)[:, None]
        return np.exp(exponents.clip(LOWEST_EXPONENT, 0, out=exponents), out=exponents)

    def derivatives(self, Z: Array, theta: Array, R: Array, matrix: Array, vector: Array) -> tuple[Array, Array]:
        squares, weighted = Z * Z, R * matrix
        sums = 2 * np.vecdot(Z.T, Z.T @ weighted) - (weighted.sum(axis=0) + weighted.sum(axis=1)) @ squares
        scaled = R * vector
        products = 2 * Z * (scaled @ Z) - squares * (R @ vector)[:, None] - scaled @ squares
        return sums * theta, products * theta

    def weighted_sum(self, offsets: Array, theta: Array, weights: Array) -> tuple[float, Array]:
        correlations = np.exp((offsets * offsets).dot(-theta))
        return correlations.dot(weights), (correlations * weights).dot(offsets) * theta * -2.0


class Matern(Gaussian):
    """(1 + r) exp(-r), where r² = 6 sum(theta * offset²): Matérn's of order 3/2, for functions with sharp bends."""

    def between(self, A: Array, B: Array, theta: Array) -> Array:
        r = self._distances(A, B, theta)
        return (1 + r) * np.exp(-r)

    def derivatives(self, Z: Array, theta: Array, R: Array, matrix: Array, vector: Array) -> tuple[Array, Array]:
        """It falls with the squared offsets at the rate 3 exp(-r), where the Gaussian falls at the rate R."""
        return super().derivatives(Z, theta, 3 * R / (1 + self._distances(Z, Z, theta)), matrix, vector)

    def weighted_sum(self, offsets: Array, theta: Array, weights: Array) -> tuple[float, Array]:
        r = np.sqrt(6 * (offsets * offsets).dot(theta))
        terms = np.exp(-r) * weights
        return terms.dot(1 + r), terms.dot(offsets) * theta * -6.0

    def _distances(self, A: Array, B: Array, theta: Array) -> Array:
        return cdist(A * np.sqrt(6 * theta), B * np.sqrt(6 * theta))


@dataclass
class Product:
    """The product over the variables of `profile(theta * |offset|)`: DACE's form (Lophaven et al., 2002)."""

    profile: Callable[[Array], Array]
    decay: Callable[[Array], Array]  # minus the derivative of log(profile); any finite number where the profile is 0
    highest_theta: float = HIGHEST_THETA

    def between(self, A: Array, B: Array, theta: Array) -> Array:
        correlations = np.ones((len(A), len(B)))
        for first, second in zip((A * theta).T, (B * theta).T):
            correlations *= self.profile(np.abs(first[:, None] - second))
        return correlations

    def derivatives(self, Z: Array, theta: Array, R: Array, matrix: Array, vector: Array) -> tuple[Array, Array]:
        sums, products = np.empty(len(theta)), np.empty_like(Z)
        for index, column in enumerate((Z * theta).T):
            lags = np.abs(column[:, None] - column)
            fall = R * lags * self.decay(lags)
            sums[index], products[:, index] = -np.vdot(fall, matrix), -(fall @ vector)
        return sums, products

    def weighted_sum(self, offsets: Array, theta: Array, weights: Array) -> tuple[float, Array]:
        lags = np.abs(offsets) * theta
        terms = self.profile(lags).prod(axis=1) * weights
        return terms.sum(), -theta * terms.dot(self.decay(lags) * np.sign(offsets))


def exponential(lag: Array) -> Array:
    return np.exp(-lag)


def linear(lag: Array) -> Array:
    return np.maximum(1 - lag, 0)


def linear_decay(lag: Array) -> Array:
    return 1 / np.maximum(1 - lag, ROUNDING)


def spherical(lag: Array) -> Array:
    """1 - 1.5 lag + 0.5 lag³, up to a lag of 1."""
    return linear(lag) ** 2 * (1 + lag / 2)


def spherical_decay(lag: Array) -> Array:
    return 2 * linear_decay(lag) - 1 / (2 + lag)


def cubic(lag: Array) -> Array:
    """1 - 3 lag² + 2 lag³, up to a lag of 1."""
    return linear(lag) ** 2 * (1 + 2 * lag)


def cubic_decay(lag: Array) -> Array:
    return 2 * linear_decay(lag) - 2 / (1 + 2 * lag)


def spline(lag: Array) -> Array:
    """1 - 15 lag² + 30 lag³ up to a lag of 0.2, then 1.25 (1 - lag)³ up to 1."""
    outer, inner = linear(lag), linear(5 * lag)
    return 1.25 * outer * outer * outer - 0.25 * inner * inner * inner


def spline_decay(lag: Array) -> Array:
    return 3.75 * (linear(lag) ** 2 - linear(5 * lag) ** 2) / np.maximum(spline(lag), ROUNDING**3)


CORRELATIONS: dict[str, Correlation] = {
    "gaussian": Gaussian(),
    "exponential": Product(exponential, np.ones_like),
    "linear": Product(linear, linear_decay),
    "spherical": Product(spherical, spherical_decay),
    # This cubic is positive definite only while no lag passes 1, and the box is 2 wide.
    "cubic": Product(cubic, cubic_decay, highest_theta=0.5),
    "spline": Product(spline, spline_decay),
}
