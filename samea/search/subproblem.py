"""Equation 1: minimise a model over a region, with SciPy's SLSQP.

SLSQP's tolerance is absolute, so it solves for w, where point = centre + frame @ w and w is of order 1, and sees
the model less its value at the centre, over the length of its gradient.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize

from samea.support.arrays import Array

Model = Callable[[Array], tuple[float, Array]]

TOLERANCE = 1e-9
ITERATIONS = 50


class Step(NamedTuple):
    point: Array
    predicted: float
    gain: float
    """The model's value at the centre less `predicted`, its value at `point`."""
    length: float
    """In units of the region: 1 is on its boundary."""


class Box(NamedTuple):
    """`|point - middle| <= radius` for each variable, inside the unit cube."""

    middle: Array
    radius: Array

    def frame(self) -> Array:
        return np.diag(self.radius)

    def walls(self, centre: Array) -> dict[str, Any]:
        ends = np.clip([self.middle - self.radius, self.middle + self.radius], 0, 1)
        low, high = np.divide(ends - centre, self.radius, out=np.zeros_like(ends), where=self.radius > 0)
        return {"bounds": Bounds(np.minimum(low, 0), np.maximum(high, 0))}

    def length(self, point: Array) -> float:
        return float(np.max(np.abs(point - self.middle) / self.radius, where=self.radius > 0, initial=0))


class Ellipsoid(NamedTuple):
    """`middle + axes @ w` for `|w| <= 1`, inside the unit cube and, with a fence, where `normal @ point <= limit`."""

    middle: Array
    axes: Array
    fence: tuple[Array, float] | None = None

    def frame(self) -> Array:
        return self.axes

    def walls(self, centre: Array) -> dict[str, Any]:
        rows, room = np.concatenate([self.axes, -self.axes]), np.concatenate([centre, 1 - centre])
        if self.fence:
            normal, limit = self.fence
            rows, room = np.vstack([rows, -normal @ self.axes]), np.append(room, limit - normal @ centre)
        reach = np.sqrt((rows * rows).sum(axis=1))
        near = room < reach
        rows, room = rows[near] / reach[near, None], room[near] / reach[near]
        inside = {
            "type": "ineq",
            "fun": lambda w: np.concatenate([[1 - w @ w], rows @ w + room]),
            "jac": lambda w: np.concatenate([[-2 * w], rows]),
        }
        return {"constraints": [inside]}

    def length(self, point: Array) -> float:
        return float(np.linalg.norm(np.linalg.solve(self.axes, point - self.middle)))


def solve(
    model: Model, centre: Array, region: Box | Ellipsoid, tolerance: float = TOLERANCE, curvature: float = 0.0
) -> Step:
    frame = region.frame()
    base, slope = model(centre)
    size = float(np.linalg.norm(slope @ frame))
    if not 0 < size < np.inf:
        return Step(centre, base, 0.0, 0.0)
    if curvature > size:  # The minimum is inside, and SLSQP's first guess at the Hessian is the identity.
        size, tolerance = curvature, tolerance * (size / curvature) ** 2

    def scaled(w: Array) -> tuple[float, Array]:
        value, gradient = model(centre + frame @ w)
        return (value - base) / size, gradient @ frame / size

    options = {"ftol": tolerance, "maxiter": ITERATIONS}
    w = minimize(scaled, np.zeros(len(centre)), jac=True, method="SLSQP", options=options, **region.walls(centre)).x
    point = (centre + frame @ w).clip(0, 1)
    predicted = model(point)[0]
    return Step(point, predicted, base - predicted, region.length(point))
