"""A Taylor expansion about a point, fitted to trials at any mix of distances from it.

A converging run leaves trials from 1e-10 to 1 away from its answer, and a stationary kernel resolves only a few of
those orders of magnitude. Here the constant and the slopes are free, and the higher terms are a Gaussian process whose
variance grows with the distance, so that each trial counts for as much as it says about the centre. The formulas are
those of a process with explicit basis functions (Rasmussen and Williams, 2006, section 2.7).

z: offsets from the centre, in units of the farthest.  Y: outputs (n, m), which share the kernel.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.linalg import cholesky, qr, solve_triangular

from samea.support.arrays import Array

# By how much each order of the series exceeds the one before, at the farthest trial.
GROWTHS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
# The noise's deviation, in units of the quadratic term at the farthest trial.
NOISES = (1e-11, 1e-8, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0)
# The deviation there of a term that is linear in the distance and follows no pattern, as round a kink.
KINKS = (0.0, 1e-3, 0.01, 0.1, 1.0, 10.0)
JITTER = 1e-10
# Together these leave a slope that no trial has tested with an error far above the outputs' range.
RIDGE = 1e-10
LEAST_AMPLITUDE = 1e-8
# Trials beyond the number of slopes, from which the size of the error is judged.
LEAST_SPARE = 4


class Kernel(NamedTuple):
    growth: float
    noise: float = NOISES[2]
    kink: float = 0.0

    def covariance(self, products: Array, lengths: Array) -> Array:
        """Of the terms of orders 2 to 4, in the proportions of the exponential series, and of a round bowl.

        For each pair of offsets, `products` has their dot product and `lengths` the product of their squared lengths.
        """
        scaled = self.growth**2 * products
        return products * products * (1 + scaled * (1 / 3 + scaled / 12)) + lengths

    def variance(self, squares: Array) -> Array:
        """The term of order 5 stands for all the rest. Like the kink's, it is independent from trial to trial."""
        rest = squares**2 * (self.growth**2 * squares) ** 3 / 60
        return self.covariance(squares, squares**2) + rest + self.kink**2 * squares


class Fit(NamedTuple):
    """Generalised least squares under one kernel. Whitening is by `weights` and then by `factor`."""

    loss: float  # minus the log of the restricted likelihood
    kernel: Kernel
    weights: Array
    factor: Array
    basis: Array  # whitened
    inverse_root: Array  # times its transpose, the covariance of the coefficients for an amplitude of 1
    coefficients: Array
    residuals: Array  # whitened


class Expansion:
    """`slopes` has a row for each coordinate and a column for each output. The first offset is the centre's own."""

    def __init__(self, offsets: Array, outputs: Array) -> None:
        self.radius = float(np.linalg.norm(offsets, axis=1).max())
        self.spare = len(offsets) - offsets.shape[1] - 1
        self._z = offsets / self.radius
        self._pairs = _pairs(self._z, self._z)
        self._origin = outputs[0]
        self._unit = float(np.abs(outputs - self._origin).max()) or 1.0
        self._Y = (outputs - self._origin) / self._unit
        self._fit = self._likeliest()
        self.at_centre = self._origin + self._unit * self._fit.coefficients[0]
        self.slopes = self._fit.coefficients[1:] * self._unit / self.radius
        self.scatter = self._scatter()
        """Its transpose times itself is the covariance between the outputs' errors, where `spread` is 1."""
        self._dual = solve_triangular(self._fit.factor, self._fit.residuals, lower=True, trans="T")

    @property
    def noise(self) -> float:
        """The factor on `scatter` that gives the noise of one evaluation."""
        return self._fit.kernel.noise

    def mean(self, offsets: Array) -> Array:
        z = offsets / self.radius
        return self._origin + self._unit * (_basis(z) @ self._fit.coefficients + self._covariances(z) @ self._dual)

    def spread(self, offsets: Array) -> Array:
        """For each offset, the factor on `scatter` that gives the errors of `mean`."""
        z = offsets / self.radius
        fit = self._fit
        whitened = solve_triangular(fit.factor, self._covariances(z).T, lower=True, check_finite=False).T
        prior = fit.kernel.variance(np.square(z).sum(axis=1))
        unexplained = np.maximum(prior - np.square(whitened).sum(axis=1), 0)
        from_slopes = (_basis(z) - whitened @ fit.basis) @ fit.inverse_root
        return np.sqrt(unexplained + np.square(from_slopes).sum(axis=1))

    def draw_slopes(self, count: int) -> Array:
        """Slopes that the trials would equally allow, shape (count, d, m)."""
        root = self._fit.inverse_root[1:] / self.radius
        scatter = qr(self.scatter, mode="r")[0][: min(self.scatter.shape)]
        normal = np.random.default_rng(0).standard_normal((count, root.shape[1], len(scatter)))
        return self.slopes + root @ normal @ scatter

    def _scatter(self) -> Array:
        """Widened as Student's t demands, since few trials may by chance show a small error."""
        widening = stats.t.ppf(0.99, self.spare) / stats.norm.ppf(0.99)
        floor = np.full(self._Y.shape[1], LEAST_AMPLITUDE)
        return self._unit * np.vstack([self._fit.residuals * widening / np.sqrt(self.spare), floor])

    def _covariances(self, z: Array) -> Array:
        return self._fit.kernel.covariance(*_pairs(z, self._z)) * self._fit.weights

    def _likeliest(self) -> Fit:
        """The growth first, then either noise or a kink, and then the growth again."""
        fit = cache(self._conditioned)
        smooth = min(map(Kernel, GROWTHS), key=lambda kernel: fit(kernel).loss)
        rough = [smooth._replace(noise=noise) for noise in NOISES] + [smooth._replace(kink=kink) for kink in KINKS]
        best = min(rough, key=lambda kernel: fit(kernel).loss)
        return min((fit(best._replace(growth=growth)) for growth in GROWTHS), key=lambda own: own.loss)

    def _conditioned(self, kernel: Kernel) -> Fit:
        weights = 1 / np.sqrt(kernel.variance(np.square(self._z).sum(axis=1)) + kernel.noise**2)
        correlations = kernel.covariance(*self._pairs) * np.outer(weights, weights)
        np.fill_diagonal(correlations, 1 + JITTER)
        factor = cholesky(correlations, lower=True, check_finite=False)
        basis = solve_triangular(factor, _basis(self._z) * weights[:, None], lower=True, check_finite=False)
        outputs = solve_triangular(factor, self._Y * weights[:, None], lower=True, check_finite=False)
        Q, R = np.linalg.qr(np.vstack([basis, RIDGE * np.eye(basis.shape[1])]))
        inverse_root = np.linalg.inv(R)
        coefficients = inverse_root @ (Q[: len(basis)].T @ outputs)
        residuals = outputs - basis @ coefficients
        amplitude = np.square(residuals).sum() / self.spare + LEAST_AMPLITUDE**2
        volume = np.log(factor.diagonal() / weights).sum() + np.log(np.abs(R.diagonal())).sum()
        loss = self.spare * np.log(amplitude) / 2 + volume
        return Fit(loss, kernel, weights, factor, basis, inverse_root, coefficients, residuals)


def _pairs(A: Array, B: Array) -> tuple[Array, Array]:
    return A @ B.T, np.outer(np.square(A).sum(axis=1), np.square(B).sum(axis=1))


def _basis(z: Array) -> Array:
    return np.column_stack([np.ones(len(z)), z])
