"""Moves a point to a near one that meets the cheap constraints, by Newton's projection and moves of one level."""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy.optimize import nnls

from samea.problem.constraints import Constraints
from samea.problem.space import MAX_ENUMERATED, Design
from samea.support.arrays import Array

ITERATIONS = 40
# Each step as (share of Newton's step, how far inside an inequality it aims), in the order of trying. The wider
# margins get past rounding in the constraint, and the shorter steps past its curvature.
ATTEMPTS = ((1, 1e-12), (1, 1e-8), (1, 1e-4), (0.3, 0), (0.03, 0))
# A linearised constraint may be left broken, at a cost of 1 / GIVE times the distance. So there is always a step,
# also where constraints repeat or contradict each other.
GIVE = 1e-5
# Before a problem is called impossible: the random points to look at, and how many of them to repair.
DRAWS = 2000
REPAIRS = 30


@np.errstate(all="ignore")
def repaired(constraints: Constraints, point: Array) -> Array | None:
    """The point itself if it meets the constraints, else a near one that does, or None if none was found."""
    end = _descend(constraints, point)
    return end if constraints.hold(constraints.space.decode(end)) else None


def starting_design(constraints: Constraints, design: Design) -> Design:
    """A design from the user, moved only if it has to be."""
    if constraints.hold(design):
        return design
    if (point := repaired(constraints, constraints.space.encode(design))) is None:
        raise ValueError(f"x0: {constraints.fault(design)}, and no point near it was found that meets the constraints")
    return constraints.space.decode(point)


@np.errstate(all="ignore")
def check_possible(constraints: Constraints) -> None:
    """Raise a ValueError unless some design can be found that meets the constraints."""
    space = constraints.space
    tried = []
    draws = space.scan(np.random.default_rng(0))
    points = draws if space.size <= MAX_ENUMERATED else itertools.islice(draws, DRAWS)
    for count, point in enumerate(points):
        design = space.decode(_descend(constraints, point) if count < REPAIRS else point)
        if constraints.hold(design):
            return
        tried.append((constraints.excess(design).max(), design))
    raise ValueError(
        f"No point within the bounds was found that meets the constraints. At best, {constraints.fault(min(tried)[1])}"
        ". Check their signs ('ineq' means fun(x) >= 0), or if you know such a point, give it as x0."
    )


def _descend(constraints: Constraints, start: Array) -> Array:
    def violation(point: Array) -> float:
        return float(np.linalg.norm(constraints.excess(constraints.space.decode(point))))

    point = start
    left = violation(start)
    for _ in range(ITERATIONS):
        if left == 0:
            break
        before = left
        for move in _moves(constraints, constraints.space.snap(point), start):
            if (after := violation(move)) < left:
                point = move
                left = after
            if left < before / 2:
                break
        if not left < before:
            break
    return point


def _moves(constraints: Constraints, point: Array, start: Array) -> Iterator[Array]:
    """Newton's steps in all that has an order, then in the continuous alone, then single levels towards `start`."""
    space = constraints.space
    residuals, jacobian = constraints.linearised(point)
    kinds = [space.ordered] if (space.ordered == space.continuous).all() else [space.ordered, space.continuous]
    for (share, margin), free in itertools.product(ATTEMPTS, kinds):
        if free.any() and np.isfinite(residuals).all():
            move = point.copy()
            move[free] += share * _newton(residuals, jacobian[:, free], constraints.equal, point[free], margin)
            yield move.clip(0, 1)
    yield from sorted(space.neighbors(point), key=lambda other: float(np.linalg.norm(other - start)))


def _newton(residuals: Array, jacobian: Array, equal: Array, point: Array, margin: float) -> Array:
    """The shortest step within the cube that meets the linearised constraints."""
    lengths = np.linalg.norm(jacobian, axis=1)
    live = lengths > 0
    rows = jacobian[live] / lengths[live, None]
    gaps = residuals[live] / lengths[live]
    equal = equal[live]
    rows = np.vstack([rows, -rows[equal]])
    gaps = np.concatenate([gaps + margin * ~equal, -gaps[equal]])
    walls = np.eye(len(point), len(point) + len(rows))
    system = np.vstack([np.hstack([-rows, GIVE * np.eye(len(rows))]), walls, -walls])
    return _shortest(system, np.concatenate([gaps, -point, point - 1]))[: len(point)]


def _shortest(matrix: Array, least: Array) -> Array:
    """The shortest z with `matrix @ z >= least`: Lawson and Hanson's reduction to non-negative least squares."""
    size = least.max()
    if not 0 < size < np.inf:
        return np.zeros(matrix.shape[1])
    system = np.vstack([matrix.T, least / size])
    target = np.eye(1, len(system), len(system) - 1)[0]
    residual = system @ nnls(system, target, maxiter=30 * len(least))[0] - target
    return np.nan_to_num(-size * residual[:-1] / residual[-1], posinf=0, neginf=0)
