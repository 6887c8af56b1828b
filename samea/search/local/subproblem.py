"""Equation 1 of Lim et al. (2007): minimise a model over a region, with SciPy's SLSQP.

SLSQP's tolerance is absolute, so it solves for w, where point = centre + frame @ w and w is of order 1, and sees
the model less its value at the centre, over the length of its gradient.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import null_space
from scipy.optimize import Bounds, minimize

from samea.search.modelling.hazard import Fence
from samea.support.arrays import Array

Objective = Callable[[Array], tuple[float, Array]]

TOLERANCE = 1e-9
ITERATIONS = 50
# Over the gradient's length. With the first, a step always ends inside the region.
DAMPINGS = 0.5 ** np.arange(50)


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
        """In units of the region: 1 is on its boundary."""
        return float(np.max(np.abs(point - self.middle) / self.radius, where=self.radius > 0, initial=0))


class Ellipsoid(NamedTuple):
    """`middle + axes @ w` for `|w| <= 1`, inside the unit cube and behind the fence."""

    middle: Array
    axes: Array
    fence: Fence | None = None
    stretch: Array | None = None
    """If given, SLSQP solves for v, where `w = stretch @ v`."""

    def frame(self) -> Array:
        return self.axes if self.stretch is None else self.axes @ self.stretch

    def walls(self, centre: Array) -> dict[str, Any]:
        rows = np.concatenate([self.axes, -self.axes])
        room = np.concatenate([centre, 1 - centre])
        if self.fence:
            rows = np.vstack([rows, -self.fence.normal @ self.axes])
            room = np.append(room, self.fence.limit - self.fence.normal @ centre)
        reach = np.sqrt(np.vecdot(rows, rows))
        within = (room < reach) & (reach > 0)
        rows = rows[within] / reach[within, None]
        room = room[within] / reach[within]
        stretch = np.eye(self.axes.shape[1]) if self.stretch is None else self.stretch
        rows = rows @ stretch
        ball = stretch.T @ stretch
        inside = {
            "type": "ineq",
            "fun": lambda v: np.concatenate([[1 - v @ ball @ v], rows @ v + room]),
            "jac": lambda v: np.concatenate([[-2 * v @ ball], rows]),
        }
        return {"constraints": [inside]}

    def holding(self, held: NDArray[np.bool_]) -> "Ellipsoid":
        """The slice in which these genes do not move."""
        return self._replace(axes=self.axes @ null_space(self.axes[held]) * ~held[:, None]) if held.any() else self

    def preconditioned(self, gradient: Array, hessian: Array) -> "Ellipsoid":
        """The same region, in variables in which SLSQP's first step is that of Levenberg and Marquardt.

        The gradient and the Hessian are by w. SLSQP starts from the identity, and would learn them slowly.
        """
        curvatures, directions = np.linalg.eigh(hessian)
        slopes = gradient @ directions
        damped = np.abs(curvatures) + np.linalg.norm(slopes) * DAMPINGS[:, None]
        inside = np.vecdot(slopes / damped, slopes / damped) <= 1
        curvatures = damped[max(inside.sum() - 1, 0)]
        return self._replace(stretch=directions * np.sqrt(slopes @ (slopes / curvatures) / curvatures))


def minimum(model: Objective, centre: Array, region: Box | Ellipsoid, tolerance: float = TOLERANCE) -> Array:
    frame = region.frame()
    base, slope = model(centre)
    size = float(np.linalg.norm(slope @ frame))
    if not 0 < size < np.inf:
        return centre

    def scaled(w: Array) -> tuple[float, Array]:
        value, gradient = model(centre + frame @ w)
        return (value - base) / size, gradient @ frame / size

    w = slsqp(scaled, np.zeros(frame.shape[1]), tolerance, **region.walls(centre)).x
    return (centre + frame @ w).clip(0, 1)


def slsqp(objective: Objective, start: Array, tolerance: float, **walls: Any) -> Any:
    options = {"ftol": tolerance, "maxiter": ITERATIONS}
    return minimize(objective, start, jac=True, method="SLSQP", options=options, **walls)


def gain_ratio(actual: float, predicted: float) -> float:
    """Equation 2. With no predicted gain, or after a failure, the step has failed."""
    return actual / predicted if predicted > 0 and not math.isnan(actual / predicted) else -math.inf
