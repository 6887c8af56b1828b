"""A Gaussian process with a quadratic trend, which tunes itself a little at each fit.

The covariance of two offsets z and z' is a weighted sum of parts, where u = (to_variables @ z)²:

    level + w0 z·z' + w1 |z|²|z'|² + w2 u·u' + w3 (z·z')² + w4 (1 + |z - z'|² / width²)^-½ + w5 [z = z']
            plane     isotropic      separable quadratic    kernel                           noise

So the same model is a regression or an interpolant, as the evidence has it. All outputs share the weights, and so one
factorisation; each has an amplitude of its own.

Z       (n, d) the points' offsets
alpha   (n, k) the inverse covariance times the outputs
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from samea.support.arrays import Array
from samea.surrogates.model import Model, ModelFailed, Neighborhood

KERNEL = 4
NOISE = 5


@dataclass(frozen=True)
class TrendTuning:
    first_weights: tuple[float, ...] = (1.0, 0.3, 0.5, 0.01, 0.3)
    first_noise: float = 1e-4
    least_weights: tuple[float, ...] = (1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 1e-13)
    """From these a part that was of no use can come back within a few fits."""
    weight_rate: float = 0.7
    weight_factors: tuple[float, float] = (0.3, 20.0)
    """MacKay's fixed-point update of the weights overshoots, so it is damped by the rate and bounded by these."""
    first_width: float = 1.3
    widths: tuple[float, float] = (0.3, 10.0)
    width_rate: float = 0.2
    width_limit: float = 0.3
    """The log of the width moves at that rate along the gradient of the evidence, by this much at most."""
    evidence_power: float = 0.75
    """Gradients of the evidence grow with about this power of the degrees of freedom that the kernel takes."""
    level: float = 10.0
    """The variance of the constant term, over the sum of the weights."""


class Features(NamedTuple):
    Z: Array
    norms: Array
    """|z|²"""
    squares: Array
    """u"""

    @classmethod
    def of(cls, Z: Array, near: Neighborhood) -> "Features":
        return cls(Z, np.vecdot(Z, Z), (Z @ near.to_variables.T) ** 2)


def kernel(square_distances: Array, width: float) -> tuple[Array, Array]:
    """The inverse multiquadric, and its derivative by the distance, over the distance."""
    values = 1 / np.sqrt(1 + square_distances * width**-2)
    return values, values * values * values * -(width**-2)


class TrendProcess(Model):
    def __init__(self, tuning: TrendTuning) -> None:
        self.tuning = tuning
        self.next_weights = np.append(tuning.first_weights, tuning.first_noise)
        self.next_width = tuning.first_width

    def locate(self, near: Neighborhood) -> None:
        self.near = near
        self.weights = self.next_weights
        self.width = self.next_width
        self.level = self.tuning.level * self.weights.sum()
        self.data = Features.of(near.Z, near)
        self.parts, self.kernel_slopes = self._parts(self.data)
        self.whitener = _whitener(self._covariance(self.parts), self.weights[NOISE] + near.nuggets)

    def variances(self, outputs: Array) -> Array:
        return _mean_squares(self.whitener @ outputs)

    def observe(self, outputs: Array) -> None:
        whitened = self.whitener @ outputs
        self.amplitudes = _mean_squares(whitened)
        self.alpha = self.whitener.T @ whitened
        self._expand()
        self._tune()

    def linearize(self, point: Array) -> tuple[Array, Array]:
        Z, near = self.data.Z, self.near
        z = near.to_z @ (point - near.centre)
        apart = z - Z
        values, slopes = kernel(np.vecdot(apart, apart), self.width)
        bend = (self.on_quadratic * (Z @ z)) @ Z + (self.on_squares * (near.to_variables @ z)) @ near.to_variables
        bend += self.on_norm * z
        means = self.constants + (self.slopes + bend) @ z + self.on_kernel @ values
        return means, (self.slopes + 2 * bend + (self.on_kernel * slopes) @ apart) @ near.to_z

    def predict(self, points: Array) -> tuple[Array, Array]:
        at = Features.of(self.near.offsets(points), self.near)
        cross = self._covariance(self._parts(at)[0])
        own = np.array([at.norms, at.norms**2, np.vecdot(at.squares, at.squares), at.norms**2, np.ones(len(points))])
        explained = cross @ self.whitener.T
        variances = np.maximum(self._covariance(own) - np.vecdot(explained, explained), 0)
        return cross @ self.alpha, np.sqrt(variances[:, None] * self.amplitudes)

    def hessian(self, weights: Array) -> Array:
        Z, to_variables = self.data.Z, self.near.to_variables
        values, slopes = kernel(self.data.norms, self.width)
        heights = weights @ self.on_kernel
        outer = 2 * weights @ self.on_quadratic - 3 * heights * slopes * (values / self.width) ** 2
        separable = (to_variables.T * (2 * weights @ self.on_squares)) @ to_variables
        isotropic = 2 * weights @ self.on_norm + heights @ slopes
        return (Z.T * outer) @ Z + separable + isotropic * np.eye(Z.shape[1])

    def evidence_gradient(self) -> Array:
        return self._evidence_gradient

    def noise(self) -> Array:
        return np.sqrt(self.amplitudes * self.weights[NOISE])

    def _parts(self, at: Features) -> tuple[Array, Array]:
        """Each part's covariance of some points with the data, and the slopes of the kernel."""
        parts = np.empty((NOISE, len(at.Z), len(self.data.Z)))
        gram = np.matmul(at.Z, self.data.Z.T, out=parts[0])
        np.multiply(at.norms[:, None], self.data.norms, out=parts[1])
        np.matmul(at.squares, self.data.squares.T, out=parts[2])
        np.multiply(gram, gram, out=parts[3])
        square_distances = np.maximum(at.norms[:, None] + self.data.norms - 2 * gram, 0)
        parts[KERNEL], slopes = kernel(square_distances, self.width)
        return parts, slopes

    def _covariance(self, parts: Array) -> Array:
        return (self.weights[:NOISE] @ parts.reshape(NOISE, -1)).reshape(parts.shape[1:]) + self.level

    def _expand(self) -> None:
        """Sum over the data now what `linearize` would sum at every call. Each array has a row an output."""
        plane, isotropic, separable, quadratic, radial, _ = self.weights
        alpha = self.alpha.T
        self.constants = self.level * alpha.sum(axis=1)
        self.slopes = plane * alpha @ self.data.Z
        self.on_norm = isotropic * alpha @ self.data.norms[:, None]
        self.on_squares = separable * alpha @ self.data.squares
        self.on_quadratic = quadratic * alpha
        self.on_kernel = radial * alpha

    def _tune(self) -> None:
        """One step up the evidence, for the next fit. Outputs count by their amplitudes."""
        tuning, Z = self.tuning, self.data.Z
        precision = self.whitener.T @ self.whitener
        alpha = self.alpha / np.sqrt(self.amplitudes.sum())
        scatter = alpha @ alpha.T
        parts = self.parts.reshape(NOISE, -1)

        expected = np.append(parts @ precision.ravel(), precision.trace())
        observed = np.append(parts @ scatter.ravel(), scatter.trace())
        factors = (observed / np.maximum(expected, 1e-300)).clip(*tuning.weight_factors)
        weights = self.weights * factors**tuning.weight_rate
        total = max(weights[:NOISE].sum(), 1e-3 * weights.sum())
        self.next_weights = np.maximum(weights / total, tuning.least_weights)

        pairs = (scatter - precision) * self.kernel_slopes
        gradient = self.weights[KERNEL] * (Z.T * pairs.sum(axis=1) - Z.T @ pairs) @ Z
        freedom = max(self.weights[KERNEL] * expected[KERNEL], 0)
        self._evidence_gradient = gradient / (1 + freedom) ** tuning.evidence_power

        widening = -2 * tuning.width_rate * self._evidence_gradient.trace()
        width = self.width * np.exp(min(max(widening, -tuning.width_limit), tuning.width_limit))
        self.next_width = min(max(width, tuning.widths[0]), tuning.widths[1])


def _mean_squares(columns: Array) -> Array:
    return np.vecdot(columns.T, columns.T) / len(columns) + 1e-300


def _whitener(covariance: Array, noise: Array | float) -> Array:
    """The inverse of the Cholesky factor, with the least jitter on the diagonal that lets it exist."""
    diagonal = covariance.diagonal().copy()
    for jitter in (1e-13, 1e-10, 1e-6):
        np.fill_diagonal(covariance, diagonal * (1 + jitter) + noise)
        factor, failed = dpotrf(covariance.T, lower=True)
        if not failed and np.isfinite(factor.trace()):
            return dtrtri(factor, lower=True, overwrite_c=True)[0]
    raise ModelFailed("the covariance is not positive definite")
