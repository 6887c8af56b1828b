"""One surrogate for each of many outputs that were seen at the same points, such as a simulation's constraints.

Z: points (n, d), of order 1 near the origin, where the models are to be good.  Y: outputs (n, k).

Each is a cubic spline with a plane and a quadratic. A blend says how freely the quadratic's terms are used, and takes
one factorisation for all outputs. Each output gets the blend that best predicts its own values when they are left out.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from samea.support.arrays import Array


class Blend(NamedTuple):
    """Prior variances, beside the spline's 1."""

    squares: float
    products: float
    noise: float = 0.0


EXACT = (Blend(1e2, 1e0), Blend(1e4, 1e4), Blend(1, 0.1))
SMOOTHING = (*EXACT, Blend(1, 1, 0.1), Blend(1, 1, 10), Blend(0, 0, 1e3))
# Keeps the system regular with repeated points, too few points, or points that all lie in one plane.
RIDGE = 1e-11


class Splines:
    """`axes` (d, d) maps a point to the problem's own variables, in which a function is often a sum of squares."""

    def __init__(self, Z: Array, Y: Array, axes: Array, blends: tuple[Blend, ...] = EXACT) -> None:
        self.Z, self.axes, self.blends = Z, axes, np.array(blends)
        self.squares = (Z @ axes.T) ** 2
        size = len(Z)
        self.inverses = np.linalg.inv(self._systems())
        solutions = self.inverses[:, :, :size] @ Y
        precisions = np.abs(self.inverses.diagonal(axis1=1, axis2=2)[:, :size, None]) + np.finfo(float).tiny
        misses = solutions[:, :size] / precisions
        nearness = 1 / (1 + np.vecdot(Z, Z)) ** 2
        self.chosen = (nearness @ np.abs(misses)).argmin(axis=0)
        outputs = np.arange(Y.shape[1])
        self.amplitudes = (nearness @ (misses**2 * precisions))[self.chosen, outputs] / nearness.sum()
        self.weights, self.plane = np.split(solutions[self.chosen, :, outputs], [size], axis=1)
        self.on_squares = self.blends[self.chosen, :1] * (self.weights @ self.squares)
        self.on_products = self.blends[self.chosen, 1:2] * self.weights

    def __call__(self, z: Array) -> tuple[Array, Array]:
        """The outputs (k,) and their Jacobian (k, d)."""
        offsets, along, own = z - self.Z, self.Z @ z, self.axes @ z
        distances = np.sqrt(np.vecdot(offsets, offsets))
        bowl = ((self.on_products * along) @ self.Z) + (self.on_squares * own) @ self.axes
        values = self.weights @ distances**3 + self.plane[:, 0] + (self.plane[:, 1:] + bowl) @ z
        return values, (self.weights * (3 * distances)) @ offsets + self.plane[:, 1:] + 2 * bowl

    def errors(self, z: Array) -> Array:
        """The standard error of each output, scaled to match the misses at the points that were left out."""
        squares = (self.axes @ z) ** 2
        cross = cdist(z[None], self.Z) ** 3 + self.blends[:, :2] @ [self.squares @ squares, (self.Z @ z) ** 2]
        cross = np.hstack([cross, np.tile(np.append(1, z), (len(cross), 1))])
        own = self.blends @ [squares @ squares, (z @ z) ** 2, 1]
        variances = own - np.einsum("bi,bij,bj->b", cross, self.inverses, cross)
        return np.sqrt(self.amplitudes * np.abs(variances[self.chosen]))

    def hessian(self, prices: Array) -> Array:
        """That of `prices @ outputs`, at the origin."""
        distances = np.linalg.norm(self.Z, axis=1)
        weights = 3 * prices @ self.weights
        outer = 2 * prices @ self.on_products + np.divide(weights, distances, where=distances > 0, out=0 * weights)
        squares = (self.axes.T * (2 * prices @ self.on_squares)) @ self.axes
        return (self.Z.T * outer) @ self.Z + squares + weights @ distances * np.eye(len(squares))

    def _systems(self) -> Array:
        size, dimension = self.Z.shape
        spline, tail = cdist(self.Z, self.Z) ** 3, np.hstack([np.ones((size, 1)), self.Z])
        parts = np.array([self.squares @ self.squares.T, (self.Z @ self.Z.T) ** 2, np.eye(size)])
        systems = np.zeros((len(self.blends), size + dimension + 1, size + dimension + 1))
        systems[:, :size, :size] = spline + np.tensordot(self.blends, parts, axes=1)
        systems[:, :size, size:], systems[:, size:, :size] = tail, tail.T
        diagonals = np.einsum("bii->bi", systems)
        diagonals[:, :size] += RIDGE * (1 + diagonals[:, :size])
        diagonals[:, size:] -= RIDGE
        return systems
