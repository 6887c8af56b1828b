"""The subproblem with constraints, as in Ong, Nair and Keane (2003).

SLSQP solves for w, as it does without them. It sees each constraint over the length of its gradient, which is a
distance in units of the region, so no constraint's own units matter.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import minimize

from samea.problem.space import Space
from samea.search.limits import Limits, independent
from samea.search.subproblem import ITERATIONS, Box, Ellipsoid, Model
from samea.support.arrays import Array

TOLERANCE = 1e-8
# Constraints count as met within this share of the region, since SLSQP closes in from outside.
MET = 1e-5
# SLSQP would ignore a smaller margin. Where the feasible set is too thin for the whole, the next share is tried.
LEAST_MARGIN, MARGIN_SHARES = 10 * TOLERANCE, (1, 0.1, 0)


class Solution(NamedTuple):
    point: Array
    met: bool
    """Whether the models allow `point`. If nothing in the region is allowed, it is the place that comes nearest."""
    prices: Array
    """The Lagrange multipliers: what a unit of each constraint is worth in units of the objective."""


class Subproblem:
    def __init__(self, model: Model, limits: Limits, centre: Array, region: Box | Ellipsoid) -> None:
        self.model, self.limits, self.centre, self.region = model, limits, centre, region
        self.frame, self.walls = region.frame(), region.walls(centre)
        self.base, slope = model(centre)
        self.size = np.linalg.norm(slope @ self.frame) or 1.0
        values, jacobian = limits(centre)
        normals = jacobian @ self.frame
        lengths = np.linalg.norm(normals, axis=1)
        self.lengths = np.where(lengths > 0, np.maximum(lengths, 1e-3 * np.abs(values)), np.inf)
        equal = np.flatnonzero(limits.equal)
        self.equal = equal[independent(normals[equal] / self.lengths[equal, None])]
        self.unequal = np.flatnonzero(~limits.equal)
        self._limits_at = lru_cache(1)(self._scaled_limits)

    def solve(self) -> Solution:
        """First as if the models were exact, then with the margins that their errors at that solution call for."""
        w, bare = self._solve(np.zeros(len(self.centre)), np.zeros(len(self.lengths)))
        if not (bare.met and self.limits.count):
            return bare
        simulated = np.arange(len(self.lengths)) < self.limits.count
        errors, values = self.limits.margins(bare.point) / self.lengths, self._limits_at(w.tobytes())[0]
        for share in MARGIN_SHARES:
            margins = share * errors + LEAST_MARGIN * (simulated & np.isfinite(self.lengths))
            if not (values + margins > 0)[simulated].any():
                break
            if (careful := self._solve(w, margins)[1]).met:
                return careful
        return bare

    def _solve(self, w: Array, margins: Array) -> tuple[Array, Solution]:
        prices = np.zeros(len(margins))
        if self._breach(w, margins)[0] > MET**2:
            w = self._slsqp(lambda w: self._breach(w, margins), w, [], MET**2 / 100).x
        if met := self._breach(w, margins)[0] <= MET**2:
            kinds = [self._constraint("eq", self.equal, margins), self._constraint("ineq", self.unequal, margins)]
            found = self._slsqp(self._objective, w, kinds, TOLERANCE)
            if self._breach(found.x, margins)[0] <= MET:
                rows = np.concatenate([self.equal, self.unequal])
                w, prices[rows] = found.x, found.multipliers[: len(rows)] * self.size / self.lengths[rows]
        return w, Solution(self._point(w), met, prices)

    def _slsqp(self, objective: Model, w: Array, constraints: list[dict[str, Any]], tolerance: float) -> Any:
        walls = self.walls | {"constraints": [*constraints, *self.walls.get("constraints", [])]}
        options = {"ftol": tolerance, "maxiter": ITERATIONS}
        return minimize(objective, w, jac=True, method="SLSQP", options=options, **walls)

    def _point(self, w: Array) -> Array:
        return (self.centre + self.frame @ np.nan_to_num(w)).clip(0, 1)

    def _objective(self, w: Array) -> tuple[float, Array]:
        value, gradient = self.model(self.centre + self.frame @ w)
        return (value - self.base) / self.size, gradient @ self.frame / self.size

    def _scaled_limits(self, w: bytes) -> tuple[Array, Array]:
        values, jacobian = self.limits(self.centre + self.frame @ np.nan_to_num(np.frombuffer(w)))
        return values / self.lengths, jacobian @ self.frame / self.lengths[:, None]

    def _breach(self, w: Array, margins: Array) -> tuple[float, Array]:
        values, jacobian = self._limits_at(w.tobytes())
        excess = np.where(self.limits.equal, values, np.maximum(values + margins, 0))
        return float(excess @ excess), 2 * excess @ jacobian

    def _constraint(self, kind: str, rows: Any, margins: Array) -> dict[str, Any]:
        return {
            "type": kind,
            "fun": lambda w: -(self._limits_at(w.tobytes())[0] + margins)[rows],
            "jac": lambda w: -self._limits_at(w.tobytes())[1][rows],
        }


def rounded(problem: Subproblem, space: Space) -> Solution:
    """Solve with integers as real numbers, round them, and solve again for the continuous variables alone."""
    if space.continuous.all():
        return problem.solve()
    solution = _holding(problem, problem.centre, ~space.ordered)
    point = space.snap(solution.point)
    if (point == problem.centre)[~space.continuous].all():
        point = problem.centre
    return _holding(problem, point, ~space.continuous)


def _holding(problem: Subproblem, point: Array, held: Any) -> Solution:
    if held.all():
        return Solution(point, True, np.zeros(len(problem.lengths)))
    assert isinstance(problem.region, Ellipsoid)
    free = null_space(problem.frame[held]) if held.any() else np.eye(len(point))
    axes = problem.frame @ free @ free.T * ~held[:, None]
    return Subproblem(problem.model, problem.limits, point, problem.region._replace(middle=point, axes=axes)).solve()
