"""The subproblem for a formula that may have kinks, such as a maximum, an absolute value or a penalty.

SLSQP's BFGS update learns a kink as a very stiff direction and then follows it, if no tolerance stops it at the first
short step (Lewis and Overton, 2013). It can still jam, so it starts again from near its best point while that helps.
"""

import numpy as np
from scipy.optimize import minimize

from samea.search.local.subproblem import Ellipsoid
from samea.search.modelling.losses import LossModel
from samea.support.arrays import Array

TOLERANCE = 1e-9
ITERATIONS_PER_VARIABLE = 4
ATTEMPTS = 3
# A new attempt starts this share of the region away, and is worth another if it adds this share to the gain.
KICK = 0.1
WORTHWHILE = 0.05
# SLSQP closes in on the region's boundary from outside.
SLACK = 1.02


class _Objective:
    """The model by w, scaled as in `minimum`. It keeps its best point, since SLSQP's last may be a worse one."""

    def __init__(self, model: LossModel, region: Ellipsoid) -> None:
        self.model = model
        self.region = region
        self.base, slope = model(region.middle)
        self.size = np.linalg.norm(slope @ region.axes)
        self.best = np.zeros(region.axes.shape[1])
        self.gain = 0.0

    def point(self, w: Array) -> Array:
        return self.region.middle + self.region.axes @ w

    def value(self, w: Array) -> float:
        point = self.point(w)
        value = (self.model.value(point) - self.base) / self.size
        if -value > self.gain and w @ w <= SLACK and (np.abs(point - 0.5) <= 0.5 + 1e-12).all():
            self.best = w.copy()
            self.gain = -value
        return value

    def gradient(self, w: Array) -> Array:
        return self.model(self.point(w))[1] @ self.region.axes / self.size


def kinked_minimum(model: LossModel, region: Ellipsoid) -> Array:
    objective = _Objective(model, region)
    start = objective.best
    options = {"ftol": TOLERANCE, "maxiter": ITERATIONS_PER_VARIABLE * (len(start) + 2)}
    walls = region.walls(region.middle)
    kicks = np.random.default_rng(0).standard_normal((ATTEMPTS, len(start))) / np.sqrt(len(start))
    for attempt, kick in enumerate(kicks):
        before = objective.gain
        minimize(objective.value, start, jac=objective.gradient, method="SLSQP", options=options, **walls)
        if attempt and objective.gain <= (1 + WORTHWHILE) * before:
            break
        start = (1 - KICK) * objective.best + KICK * kick
    return objective.point(objective.best).clip(0, 1)
