"""The step of `auto`'s trust region: the models' best point in an ellipsoid, and the merit that judges it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from samea.search.local.constrained import ConstrainedSubproblem, Solution, constraint_scales
from samea.search.local.kinked import kinked_minimum
from samea.search.local.subproblem import Ellipsoid, minimum
from samea.search.modelling.forecast import Forecast
from samea.support.arrays import Array

Mask = NDArray[np.bool_]

# The subproblem need not be solved more finely than the model is right.
TOLERANCE = 1e-3
# A gene is at a bound within this share of the region's reach.
AT_BOUND = 1e-4
# In the merit, a violation costs twice its multiplier, plus this share of the objective's slope over its distance.
LEAST_PENALTY = 0.3


def best_step(forecast: Forecast, region: Ellipsoid, hessian: Array) -> Solution:
    """Solve with integers as real numbers, round them, and solve again for the continuous variables alone."""
    space = forecast.ledger.space
    solution = _solve(forecast, region, ~space.ordered, hessian)
    if space.continuous.all():
        return solution
    rounded = space.snap(solution.point)
    if (rounded != region.middle)[~space.continuous].any():
        region = region._replace(middle=rounded)
    return _solve(forecast, region, ~space.continuous, hessian)


def _solve(forecast: Forecast, region: Ellipsoid, held: Mask, hessian: Array) -> Solution:
    """Constraints enter only if the step that ignores them would break one."""
    constraints = forecast.constraints
    if held.all():
        return Solution(region.middle, np.zeros(len(constraints)))
    if not constraints.equal.any():
        point = _unconstrained(forecast, region, held, hessian)
        if not len(constraints) or (constraints(point)[0] + constraints.margins(point) <= 0).all():
            return Solution(point, np.zeros(len(constraints)))
    return ConstrainedSubproblem(forecast.loss, constraints, region.middle, region.holding(held)).solve()


def _unconstrained(forecast: Forecast, region: Ellipsoid, held: Mask, hessian: Array) -> Array:
    """Genes that press against a bound are held too, or their slopes would set the scale of SLSQP's tolerance."""
    start = region.middle
    gradient = forecast.loss(start)[1]
    room = np.where(gradient > 0, start, 1 - start)
    held = held | (room < AT_BOUND * np.abs(region.axes).max(axis=1))
    if held.all() or not 0 < np.abs(gradient[~held]).max() < np.inf:
        return start
    region = region.holding(held)
    if not forecast.loss.smooth:
        return kinked_minimum(forecast.loss, region)
    to_z = forecast.near.to_z @ region.axes
    easier = region.preconditioned(gradient @ region.axes, to_z.T @ hessian @ to_z)
    return minimum(forecast.loss, start, easier, TOLERANCE)


class Merit:
    """The acceptance rule: the l1 penalty function, or from an infeasible centre the violation alone.

    The centre never leaves the feasible set. But a step that ends just outside corrects the surrogates where it
    matters, and by this measure the radius does not shrink for it.
    """

    def __init__(self, forecast: Forecast, region: Ellipsoid, multipliers: Array, feasible: bool) -> None:
        self.feasible = feasible
        self.count = forecast.constraints.count
        if self.count:
            values, jacobian = forecast.constraints.simulated(region.middle)
            slope = np.linalg.norm(forecast.loss(region.middle)[1] @ region.axes) or 1.0
            self.scales = constraint_scales(values, jacobian @ region.axes)
            self.penalties = 2 * multipliers[: self.count] + LEAST_PENALTY * slope / self.scales

    def __call__(self, value: float, constraints: Sequence[float] | Array) -> float:
        if not self.count:
            return value
        violations = np.maximum(constraints, 0)
        if self.feasible:
            return value + self.penalties @ violations
        return float(np.linalg.norm(violations / self.scales))
