"""Interpolation by radial basis functions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from samea.support.arrays import Array
from samea.surrogates.base import ScaledSurrogate, check_pairs_fit, option

# Keeps the system regular with repeated points, too few points, or points on one face of the box.
RIDGE = 1e-10
# Added to a squared distance, so that at a data point the kink of a spline has slope 0 and not 0 / 0.
SOFTENING = 1e-200


class Kernel(NamedTuple):
    """A function of the squared distance `s`, signed so that it is conditionally positive definite."""

    value: Callable[[Array], Array]
    slope: Callable[[Array, Array], Array]  # twice the derivative by s, given s and the value
    needs_plane: bool = False  # whether the system is regular only with a linear term beside the constant


KERNELS = {
    "linear": Kernel(lambda s: -np.sqrt(s), lambda s, value: np.reciprocal(value)),
    "cubic": Kernel(lambda s: s * np.sqrt(s), lambda s, value: 3 * np.sqrt(s), needs_plane=True),
    "multiquadric": Kernel(lambda s: -np.sqrt(1 + s), lambda s, value: np.reciprocal(value)),
    "thin_plate": Kernel(lambda s: s * np.log(s), lambda s, value: 2 * (value / s + 1), needs_plane=True),
    "gaussian": Kernel(lambda s: np.exp(-s), lambda s, value: -2 * value),
}


class RadialSum(ScaledSurrogate):
    """A plane plus a weighted sum of `kernel(sharpness * |z - centre|²)`. Subclasses differ in how they fit it."""

    kernel_name_: str
    centres_: Array
    sharpness_: Array | float
    weights_: Array
    intercept_: float
    slope_: Array

    def _basis(self, Z: Array) -> Array:
        return KERNELS[self.kernel_name_].value(cdist(Z, self.centres_, "sqeuclidean") * self.sharpness_ + SOFTENING)

    def _estimate(self, Z: Array) -> Array:
        return self.intercept_ + Z @ self.slope_ + self._basis(Z) @ self.weights_

    def _value_and_gradient(self, z: Array) -> tuple[float, Array]:
        kernel = KERNELS[self.kernel_name_]
        offsets = z - self.centres_
        squares = np.vecdot(offsets, offsets) * self.sharpness_ + SOFTENING
        basis = kernel.value(squares)
        pulls = kernel.slope(squares, basis) * self.weights_ * self.sharpness_
        return self.intercept_ + z.dot(self.slope_) + basis.dot(self.weights_), self.slope_ + pulls.dot(offsets)


class RadialBasis(RadialSum):
    """The interpolant of Lim et al.'s equation 8, plus the lowest polynomial that makes it unique.

    `kernel` is "linear", "cubic", "multiquadric", "thin_plate" or "gaussian". The default is the paper's, "linear",
    but "cubic" for one variable: there a linear spline is lowest at a point it was given, so a search would stall.
    """

    def __init__(self, kernel: str | None = None) -> None:
        self.kernel = kernel

    def _learn(self, Z: Array, t: Array) -> None:
        size, dimension = Z.shape
        self.kernel_name_ = self.kernel or ("cubic" if dimension == 1 else "linear")
        needs_plane = option("kernel", self.kernel_name_, KERNELS).needs_plane
        check_pairs_fit(Z)
        self.centres_, self.sharpness_ = Z, width(size, dimension) ** -2
        tail = np.hstack([np.ones((size, 1)), Z]) if needs_plane else np.ones((size, 1))
        self.weights_, polynomial = interpolate(self._basis(Z), tail, t)
        self.intercept_ = polynomial[0]
        self.slope_ = polynomial[1:] if needs_plane else np.zeros(dimension)


def width(size: int, dimension: int) -> float:
    """Twice the diagonal of one point's share of the box, so that neighbouring kernels overlap well."""
    return 4 * dimension**0.5 * size ** (-1 / dimension)


def interpolate(basis: Array, tail: Array, t: Array) -> tuple[Array, Array]:
    """The weights of the kernels and of the polynomial's terms that pass through `t`."""
    size, terms = tail.shape
    system = np.zeros((size + terms, size + terms))
    system[:size, :size], system[:size, size:], system[size:, :size] = basis, tail, tail.T
    diagonal = system.reshape(-1)[:: size + terms + 1]
    diagonal[:size] += RIDGE
    diagonal[size:] -= RIDGE
    solution = np.linalg.solve(system, np.concatenate([t, np.zeros(terms)]))
    return solution[:size], solution[size:]
