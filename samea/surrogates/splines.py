"""Cubic splines for many outputs that may be quite unlike each other, such as a simulation's constraints.

Each output has a spline with a plane and a quadratic. A blend says how freely the quadratic's terms are used, and takes
one factorisation for all outputs. Each output gets the blend that best predicts its own values when they are left out.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from samea.support.arrays import Array
from samea.surrogates.model import Model, Neighborhood


class Blend(NamedTuple):
    """Prior variances, beside the spline's 1."""

    squares: float
    products: float
    noise: float = 0.0


EXACT = (Blend(1e2, 1e0), Blend(1e4, 1e4), Blend(1, 0.1))
SMOOTHING = (*EXACT, Blend(1, 1, 0.1), Blend(1, 1, 10), Blend(0, 0, 1e3))
# Keeps the system regular with repeated points, too few points, or points that all lie in one plane.
RIDGE = 1e-11


class Splines(Model):
    def __init__(self, blends: tuple[Blend, ...] = EXACT) -> None:
        self.blends = np.array(blends)

    def locate(self, near: Neighborhood) -> None:
        self.near = near
        self.squares = (near.Z @ near.to_variables.T) ** 2
        self.inverses = np.linalg.inv(self._systems())

    def observe(self, outputs: Array) -> None:
        Z, size = self.near.Z, len(outputs)
        solutions = self.inverses[:, :, :size] @ outputs
        precisions = np.abs(self.inverses.diagonal(axis1=1, axis2=2)[:, :size, None]) + np.finfo(float).tiny
        misses = solutions[:, :size] / precisions  # Rippa's (1999) formula for the errors of leaving one out.
        nearness = 1 / (1 + np.vecdot(Z, Z)) ** 2
        self.chosen = (nearness @ np.abs(misses)).argmin(axis=0)
        columns = np.arange(outputs.shape[1])
        self.amplitudes = (nearness @ (misses**2 * precisions))[self.chosen, columns] / nearness.sum()
        self.weights, self.plane = np.split(solutions[self.chosen, :, columns], [size], axis=1)
        self.on_squares = self.blends[self.chosen, :1] * (self.weights @ self.squares)
        self.on_products = self.blends[self.chosen, 1:2] * self.weights

    def linearize(self, point: Array) -> tuple[Array, Array]:
        Z, near = self.near.Z, self.near
        z = near.offsets(point)
        apart = z - Z
        distances = np.sqrt(np.vecdot(apart, apart))
        bend = (self.on_products * (Z @ z)) @ Z + (self.on_squares * (near.to_variables @ z)) @ near.to_variables
        values = self.weights @ distances**3 + self.plane[:, 0] + (self.plane[:, 1:] + bend) @ z
        return values, ((self.weights * (3 * distances)) @ apart + self.plane[:, 1:] + 2 * bend) @ near.to_z

    def predict(self, points: Array) -> tuple[Array, Array]:
        """The deviations are scaled to match the misses at the points that were left out."""
        at = self.near.offsets(points)
        squares = (at @ self.near.to_variables.T) ** 2
        spline, tail, products = cdist(at, self.near.Z) ** 3, _tail(at), (at @ self.near.Z.T) ** 2
        means = spline @ self.weights.T + tail @ self.plane.T + squares @ self.on_squares.T
        means += products @ self.on_products.T

        cross = spline + np.tensordot(self.blends[:, :2], [squares @ self.squares.T, products], axes=1)
        cross = np.concatenate([cross, np.broadcast_to(tail, (len(cross), *tail.shape))], axis=2)
        own = self.blends @ [np.vecdot(squares, squares), np.vecdot(at, at) ** 2, np.ones(len(at))]
        variances = own - np.vecdot(cross @ self.inverses, cross)
        return means, np.sqrt(self.amplitudes * np.abs(variances[self.chosen].T))

    def hessian(self, weights: Array) -> Array:
        Z, to_variables = self.near.Z, self.near.to_variables
        distances = np.linalg.norm(Z, axis=1)
        heights = 3 * weights @ self.weights
        outer = 2 * weights @ self.on_products + np.divide(heights, distances, where=distances > 0, out=0 * heights)
        separable = (to_variables.T * (2 * weights @ self.on_squares)) @ to_variables
        return (Z.T * outer) @ Z + separable + heights @ distances * np.eye(Z.shape[1])

    def noise(self) -> Array:
        return np.sqrt(self.amplitudes * self.blends[self.chosen, 2])

    def _systems(self) -> Array:
        """For each blend, the covariance of the points, bordered by the plane."""
        Z = self.near.Z
        size, tail = len(Z), _tail(Z)
        parts = np.array([self.squares @ self.squares.T, (Z @ Z.T) ** 2, np.eye(size)])
        systems = np.zeros((len(self.blends), size + tail.shape[1], size + tail.shape[1]))
        systems[:, :size, :size] = cdist(Z, Z) ** 3 + np.tensordot(self.blends, parts, axes=1)
        systems[:, :size, size:] = tail
        systems[:, size:, :size] = tail.T
        diagonals = np.einsum("bii->bi", systems)
        diagonals[:, :size] += RIDGE * (1 + diagonals[:, :size]) + self.near.nuggets
        diagonals[:, size:] -= RIDGE
        return systems


def _tail(Z: Array) -> Array:
    return np.hstack([np.ones((len(Z), 1)), Z])
