"""The simulated constraints at the answer, and what relaxing each would buy: its Lagrange multiplier."""

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from samea.analysis.findings import Unsupported
from samea.analysis.models.landscape import Landscape
from samea.analysis.models.local import Local
from samea.analysis.models.sample import Indices, Mask, Sample
from samea.support.arrays import Array

# A bound holds a variable within this share of its range.
AT_BOUND = 1e-3
DRAWS = 40
# At an optimum the active constraints balance the gradient. This share of it may be left over.
MOST_IMBALANCE = 0.1
# The relative error of a price, up to which it is given. One that is next to nothing is judged beside the largest.
MOST_DOUBT = 0.05
NEGLIGIBLE = 0.05
# Normals whose smallest singular value is below this are parallel, and can share a price in any way.
PARALLEL = 0.01
COLUMNS = ["side", "limit", "value", "margin", "active", "price"]


def margins(sample: Sample) -> pd.DataFrame:
    """A row for each constraint, by name. The price is 0 where it is slack, and otherwise not known yet."""
    limits = sample.result.goal.limits
    constraints = sample.constraints[0]
    rows = [
        (limit.side, limit.limit, limit.output(constraint), 0.0 - constraint, tight, np.nan if tight else 0.0)
        for limit, constraint, tight in zip(limits, constraints, sample.active)
    ]
    return pd.DataFrame(rows, index=[limit.name for limit in limits], columns=COLUMNS)


def prices(landscape: Landscape) -> Array:
    """For each constraint, by how much the value would improve for each unit by which its limit gave way."""
    sample = landscape.sample
    if not sample.result.feasible:
        raise Unsupported("The answer is not feasible, so no limit has a price.")
    active = sample.active
    columns = np.flatnonzero(active[landscape.tightest])
    movable = (sample.space.continuous & (np.abs(sample.centre - 0.5) < 0.5 - AT_BOUND))[sample.space.ordered]
    if active.sum() > min(movable.sum(), len(columns)):
        raise Unsupported("More constraints are active than variables can move, so their prices are not unique.")
    if not landscape.losses:
        raise Unsupported("There are too few trials for the gradients that prices need.")
    gradients = _surest_slopes(landscape.losses, movable, np.array([0]))[:, :, 0]
    normals = _surest_slopes(landscape.constraints, movable, columns)[np.r_[0, DRAWS:0:-1]]  # Independent draws.
    found = np.zeros(len(active))
    found[landscape.tightest[columns]] = _multipliers(gradients, normals)
    return found / sample.constraint_scales


def _surest_slopes(models: list[Local], rows: Mask, columns: Indices) -> Array:
    """The likeliest slopes and then the draws, of the model whose draws agree best."""
    stacks = [np.concatenate([own.expansion.slopes[None], own.expansion.draw_slopes(DRAWS)]) for own in models]
    return min((stack[:, rows][:, :, columns] for stack in stacks), key=lambda stack: stack.var(axis=0).sum())


def _multipliers(gradients: Array, normals: Array) -> Array:
    lengths = np.linalg.norm(normals[0], axis=0)
    if not lengths.all() or np.linalg.svd(normals[0] / lengths, compute_uv=False)[-1] < PARALLEL:
        raise Unsupported("The active constraints pull the same way, so their prices are not unique.")
    solutions = [nnls(own / lengths, -gradient) for gradient, own in zip(gradients, normals)]
    forces = np.array([force for force, _ in solutions])
    if solutions[0][1] > MOST_IMBALANCE * np.linalg.norm(gradients[0]):
        raise Unsupported(
            "The active constraints do not balance the gradient: the run has not converged, or something else holds it."
        )
    doubts = np.sqrt(np.square(forces[1:] - forces[0]).mean(axis=0))
    sure = doubts <= MOST_DOUBT * np.maximum(forces[0], NEGLIGIBLE * forces[0].max())
    return np.where(sure, forces[0] / lengths, np.nan)
