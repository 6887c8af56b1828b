"""A Gaussian process with a quadratic trend, on the points near a centre, that tunes itself a little at each fit.

The covariance is a weighted sum of parts, so the same model is a plane, a round bowl, a separable or a full
quadratic, an interpolant or a smoother, as the evidence has it. One factorisation a fit moves every weight.

m, d      points and variables
Z         (m, d) offsets from the centre in the metric, over `unit`, the distance of the 2 d-th nearest point
square    (m,) squared lengths of Z
along     (m, d) squared offsets along each variable's own axis, on the scale of Z
parts     (5, m, m) covariances: plane, round bowl, separable bowl, any quadratic, bumps
weights   (6,) one for each part, and the noise
alpha     (m,) the inverse covariance times the warped losses
"""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from samea.search.auto.metric import Metric
from samea.search.auto.warp import Warp
from samea.support.arrays import Array

FIRST_WEIGHTS = (1.0, 0.3, 0.5, 0.01, 0.3, 1e-4)
# From these a part that was of no use can come back within a few fits.
LEAST_WEIGHTS = (1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 1e-13)
BUMPS, NOISE = 4, 5
# MacKay's fixed-point update of the weights overshoots, so it is damped and bounded.
WEIGHT_RATE = 0.7
WEIGHT_FACTORS = (0.3, 20.0)
# The bumps' width, in units: where it starts, its range, and the step along the gradient of the evidence.
FIRST_WIDTH = 1.3
NARROWEST = 0.3
WIDEST = 10.0
WIDTH_RATE = 0.2
WIDTH_LIMIT = 0.3
# Gradients of the evidence grow with about this power of the degrees of freedom that the bumps take.
EVIDENCE_POWER = 0.75
# A warp must lower the deviance by this much to be preferred to none.
WARP_PENALTY = 5.0
# The variance of the constant term, over the sum of the weights.
LEVEL = 10.0


def bump(square_distance: Array, width: float) -> tuple[Array, Array]:
    """The inverse multiquadric, and its derivative by the distance, over the distance."""
    value = 1 / np.sqrt(1 + square_distance * width**-2)
    return value, value * value * value * -(width**-2)


class LocalModel:
    """Its values are warped losses: see `warp`."""

    def __init__(self) -> None:
        self.next_weights, self.next_width = np.array(FIRST_WEIGHTS), FIRST_WIDTH
        self.fitted = False

    def fit(self, centre: Array, metric: Metric, points: Array, losses: Array) -> None:
        """The points come nearest first."""
        self.weights, self.width = self.next_weights, self.next_width
        self.level = LEVEL * self.weights.sum()
        nearest = min(len(points), 2 * len(centre) + 1)
        self.centre, self.unit = centre, float(metric.lengths(points[nearest - 1] - centre)) or 1.0
        self.to_z = metric.inverse / self.unit
        self.to_axes = metric.axes / np.sqrt((metric.axes**2).sum(axis=1))[:, None]
        self.Z, self.square, self.along = self._features(points)
        parts, bump_slopes = self._parts(self.Z, self.square, self.along)
        self.whitener = _whitener(self._covariance(parts), self.weights[NOISE])
        self._solve(losses, nearest)
        self._expand()
        self._tune(parts, bump_slopes)
        self.fitted = True

    def __call__(self, point: Array) -> tuple[float, Array]:
        """The mean and its gradient."""
        z = self.to_z @ (point - self.centre)
        apart = z - self.Z
        values, slopes = bump(np.einsum("ij,ij->i", apart, apart), self.width)
        bent = self.bowl @ z
        mean = self.constant + (self.slope + bent / 2) @ z + values @ self.heights
        return mean, (self.slope + bent + (slopes * self.heights) @ apart) @ self.to_z

    def predict(self, points: Array) -> tuple[Array, Array]:
        """The means and their standard deviations."""
        Z, square, along = self._features(points)
        cross = self._covariance(self._parts(Z, square, along)[0])
        own = np.array([square, square**2, (along**2).sum(axis=1), square**2, np.ones(len(Z))])
        explained = ((cross @ self.whitener.T) ** 2).sum(axis=1)
        return cross @ self.alpha, np.sqrt(self.variance * np.maximum(self._covariance(own) - explained, 0))

    def hessian(self) -> Array:
        """At the centre, in the coordinates of Z."""
        values, slopes = bump(self.square, self.width)
        bends = -3 * slopes * (values / self.width) ** 2
        return self.bowl + (slopes @ self.heights) * np.eye(len(self.bowl)) + (self.Z.T * bends * self.heights) @ self.Z

    def _features(self, points: Array) -> tuple[Array, Array, Array]:
        Z = (points - self.centre) @ self.to_z.T
        return Z, np.einsum("ij,ij->i", Z, Z), (Z @ self.to_axes.T) ** 2

    def _parts(self, Z: Array, square: Array, along: Array) -> tuple[Array, Array]:
        """Each part's covariance of some points with the data, and the slopes of the bumps."""
        parts = np.empty((NOISE, len(Z), len(self.Z)))
        gram = np.matmul(Z, self.Z.T, out=parts[0])
        np.multiply(square[:, None], self.square, out=parts[1])
        np.matmul(along, self.along.T, out=parts[2])
        np.multiply(gram, gram, out=parts[3])
        parts[BUMPS], slopes = bump(np.maximum(square[:, None] + self.square - 2 * gram, 0), self.width)
        return parts, slopes

    def _covariance(self, parts: Array) -> Array:
        return (self.weights[:NOISE] @ parts.reshape(NOISE, -1)).reshape(parts.shape[1:]) + self.level

    def _solve(self, losses: Array, nearest: int) -> None:
        """Take the warp under which the losses are most likely."""
        warps = Warp.candidates(losses, nearest)
        whitened = self.whitener @ warps(losses[:, None])
        variances = (whitened**2).sum(axis=0) / len(losses) + 1e-300
        deviances = len(losses) * np.log(variances) - 2 * warps.log_slope(losses[:, None])
        deviances[0] -= WARP_PENALTY
        best = int(deviances.argmin())
        self.warp, self.variance, self.alpha = warps.pick(best), variances[best], whitened[:, best] @ self.whitener

    def _expand(self) -> None:
        """Write the mean as a quadratic plus bumps, which is quick to evaluate."""
        plane, round_bowl, separable, quadratic, bumps, _ = self.weights
        alpha, Z = self.alpha, self.Z
        self.constant, self.slope, self.heights = self.level * alpha.sum(), plane * (alpha @ Z), bumps * alpha
        self.bowl = 2 * (
            round_bowl * (alpha @ self.square) * np.eye(Z.shape[1])
            + separable * (self.to_axes.T * (alpha @ self.along)) @ self.to_axes
            + quadratic * (Z.T * alpha) @ Z
        )

    def _tune(self, parts: Array, bump_slopes: Array) -> None:
        """One step up the evidence for the weights and the width; `pull` is its gradient by a squeeze of Z."""
        precision, alpha = self.whitener.T @ self.whitener, self.alpha / np.sqrt(self.variance)
        expected = np.append(parts.reshape(NOISE, -1) @ precision.ravel(), precision.trace())
        observed = np.append(parts @ alpha @ alpha, alpha @ alpha)
        weights = self.weights * (observed / np.maximum(expected, 1e-300)).clip(*WEIGHT_FACTORS) ** WEIGHT_RATE
        self.next_weights = np.maximum(weights / max(weights[:NOISE].sum(), 1e-3 * weights.sum()), LEAST_WEIGHTS)
        freedom = max(self.weights[BUMPS] * expected[BUMPS], 0)
        springs = (alpha[:, None] * alpha - precision) * bump_slopes
        self.pull = (self.Z.T * springs.sum(axis=1) - self.Z.T @ springs) @ self.Z
        self.pull *= self.weights[BUMPS] / (1 + freedom) ** EVIDENCE_POWER
        widening = min(max(-2 * WIDTH_RATE * self.pull.trace(), -WIDTH_LIMIT), WIDTH_LIMIT)
        self.next_width = min(max(self.width * np.exp(widening), NARROWEST), WIDEST)


def _whitener(covariance: Array, noise: float) -> Array:
    """The inverse of the Cholesky factor, with the least jitter on the diagonal that lets it exist."""
    diagonal = covariance.diagonal().copy()
    for jitter in (1e-13, 1e-10, 1e-6):
        np.fill_diagonal(covariance, diagonal * (1 + jitter) + noise)
        factor, failed = dpotrf(covariance.T, lower=True)
        if not failed and np.isfinite(factor.trace()):
            return dtrtri(factor, lower=True, overwrite_c=True)[0]
    raise np.linalg.LinAlgError("the covariance is not positive definite")
