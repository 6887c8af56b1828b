"""The subproblem with constraints, as in Ong, Nair and Keane (2003).

SLSQP solves for w, as it does without them. It sees each constraint over the length of its gradient, which is a
distance in units of the region, so no constraint's own units matter.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import qr

from samea.search.local.subproblem import Box, Ellipsoid, Objective, slsqp
from samea.search.modelling.constraints import ConstraintModel
from samea.support.arrays import Array
from samea.trials.archive import Indices

TOLERANCE = 1e-8
# Constraints count as met within this share of the region, since SLSQP closes in from outside.
MET = 1e-5
# SLSQP would ignore a smaller margin.
LEAST_MARGIN = 10 * TOLERANCE
# Where the feasible set is too thin for the whole margin, the next share of it is tried.
MARGIN_SHARES = (1, 0.1, 0)
# An equality whose normal lies this near the span of the others' adds nothing to them, and SLSQP would fail on it.
DEPENDENT = 1e-6


class Solution(NamedTuple):
    point: Array
    multipliers: Array
    """Lagrange's: what a unit of each constraint is worth in units of the objective."""
    met: bool = True
    """Whether the models allow `point`. If nothing in the region is allowed, it is the place that comes nearest."""


class ConstrainedSubproblem:
    def __init__(self, model: Objective, constraints: ConstraintModel, centre: Array, region: Box | Ellipsoid) -> None:
        self.model = model
        self.constraints = constraints
        self.centre = centre
        self.frame = region.frame()
        self.walls = region.walls(centre)
        self.base, slope = model(centre)
        self.size = np.linalg.norm(slope @ self.frame) or 1.0
        values, jacobian = constraints(centre)
        normals = jacobian @ self.frame
        self.scales = constraint_scales(values, normals)
        equal = np.flatnonzero(constraints.equal)
        self.equal = equal[_independent(normals[equal] / self.scales[equal, None])]
        self.unequal = np.flatnonzero(~constraints.equal)
        self._constraints_at = lru_cache(1)(self._scaled_constraints)

    def solve(self) -> Solution:
        """First as if the models were exact, then with the margins that their errors at that solution call for."""
        w, bare = self._solve(np.zeros(self.frame.shape[1]), np.zeros(len(self.scales)))
        if not (bare.met and self.constraints.count):
            return bare
        simulated = np.arange(len(self.scales)) < self.constraints.count
        errors = self.constraints.margins(bare.point) / self.scales
        values = self._constraints_at(w.tobytes())[0]
        for share in MARGIN_SHARES:
            margins = share * errors + LEAST_MARGIN * (simulated & np.isfinite(self.scales))
            if not (values + margins > 0)[simulated].any():
                break
            careful = self._solve(w, margins)[1]
            if careful.met:
                return careful
        return bare

    def _solve(self, w: Array, margins: Array) -> tuple[Array, Solution]:
        """Restore feasibility, then lower the objective."""
        multipliers = np.zeros(len(margins))
        if self._violation(w, margins)[0] > MET**2:
            w = self._slsqp(lambda w: self._violation(w, margins), w, [], MET**2 / 100).x
        met = self._violation(w, margins)[0] <= MET**2
        if met:
            kinds = [self._constraint("eq", self.equal, margins), self._constraint("ineq", self.unequal, margins)]
            found = self._slsqp(self._objective, w, kinds, TOLERANCE)
            if self._violation(found.x, margins)[0] <= MET:
                w = found.x
                rows = np.concatenate([self.equal, self.unequal])
                multipliers[rows] = found.multipliers[: len(rows)] * self.size / self.scales[rows]
        point = (self.centre + self.frame @ np.nan_to_num(w)).clip(0, 1)
        return w, Solution(point, multipliers, met)

    def _slsqp(self, objective: Objective, w: Array, constraints: list[dict[str, Any]], tolerance: float) -> Any:
        walls = self.walls | {"constraints": [*constraints, *self.walls.get("constraints", [])]}
        return slsqp(objective, w, tolerance, **walls)

    def _objective(self, w: Array) -> tuple[float, Array]:
        value, gradient = self.model(self.centre + self.frame @ w)
        return (value - self.base) / self.size, gradient @ self.frame / self.size

    def _scaled_constraints(self, w: bytes) -> tuple[Array, Array]:
        values, jacobian = self.constraints(self.centre + self.frame @ np.nan_to_num(np.frombuffer(w)))
        return values / self.scales, jacobian @ self.frame / self.scales[:, None]

    def _violation(self, w: Array, margins: Array) -> tuple[float, Array]:
        values, jacobian = self._constraints_at(w.tobytes())
        excess = np.where(self.constraints.equal, values, np.maximum(values + margins, 0))
        return float(excess @ excess), 2 * excess @ jacobian

    def _constraint(self, kind: str, rows: Indices, margins: Array) -> dict[str, Any]:
        return {
            "type": kind,
            "fun": lambda w: -(self._constraints_at(w.tobytes())[0] + margins)[rows],
            "jac": lambda w: -self._constraints_at(w.tobytes())[1][rows],
        }


def constraint_scales(values: Array, normals: Array) -> Array:
    """How much each constraint changes across the region; infinite for one that no step can change."""
    lengths = np.linalg.norm(normals, axis=1)
    return np.where(lengths > 0, np.maximum(lengths, 1e-3 * np.abs(values)), np.inf)


def _independent(rows: Array) -> Indices:
    """As many of these unit or zero rows as span them all."""
    if not len(rows):
        return np.empty(0, np.intp)
    triangle, order = qr(rows.T, mode="r", pivoting=True)
    return order[: (np.abs(triangle.diagonal()) > DEPENDENT).sum()]
