"""What shapes the trust region: the Hessian, in the directions that constraints and levels leave the search."""

import numpy as np
from scipy.linalg import null_space

from samea.search.local.constrained import DEPENDENT
from samea.search.modelling.forecast import Forecast
from samea.support.arrays import Array
from samea.surrogates.metric import Metric, log_curvatures


def floored(hessian: Array, metric: Metric, share: float) -> Array:
    """A Hessian by z, with this share of its trace added to every direction of the cube."""
    if not share:
        return hessian
    trace = np.sum(metric.inverse * (hessian @ metric.inverse))
    return hessian + share * (trace or 1.0) * metric.axes.T @ metric.axes


def blocked_directions(forecast: Forecast, spread: float) -> Array:
    """Rows by z: the normals of the equalities, and the genes whose levels are too far apart for this spread."""
    near, constraints = forecast.near, forecast.constraints
    reach = spread * np.sqrt(np.vecdot(near.metric.axes, near.metric.axes))
    normals = near.metric.axes[reach < forecast.ledger.space.cells / 2]
    if constraints.equal.any():
        normals = np.vstack([normals, constraints(near.centre)[1][constraints.equal] @ near.metric.axes])
    return normals


def along_tangents(blocked: Array, hessian: Array, evidence_gradient: Array) -> tuple[Array, Array]:
    """Both as they are along the free directions, and average across them, where the data say nothing."""
    if not len(blocked):
        return hessian, evidence_gradient
    tangents = null_space(blocked / (np.linalg.norm(blocked, axis=1, keepdims=True) + 1e-300), DEPENDENT)
    onto = tangents @ tangents.T
    across = np.eye(len(onto)) - onto
    if not tangents.size:
        return across, across
    curvature = np.exp(log_curvatures(np.linalg.eigvalsh(tangents.T @ hessian @ tangents)).mean())
    strength = np.trace(onto @ evidence_gradient) / tangents.shape[1]
    return onto @ hessian @ onto + curvature * across, onto @ evidence_gradient @ onto + strength * across
