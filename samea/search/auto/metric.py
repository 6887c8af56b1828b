"""A sense of distance, learnt so that the function looks equally curved in every direction."""

from dataclasses import dataclass

import numpy as np

from samea.support.arrays import Array

# Each fit removes this share of the log of the model's ill-conditioning. Faster is noisier.
HESSIAN_RATE = 0.1
# Past this many variables a fit knows less of the Hessian, and the rate falls in proportion.
WELL_KNOWN = 10
# The step along the gradient of the model's evidence, and the most that it may stretch a direction, as a log.
EVIDENCE_RATE = 0.35
EVIDENCE_LIMIT = 0.15
# One fit may call a direction at most e to this power stiffer or softer than the mean.
CURVATURE_LIMIT = 3.0
# Past this ratio of the longest axis to the shortest, rounding errors take over.
MAX_ELONGATION = 1e6


@dataclass(frozen=True)
class Metric:
    """`offset = axes @ z` and `z = inverse @ offset`, where z has Euclidean lengths. The determinant is 1."""

    axes: Array
    inverse: Array

    @classmethod
    def round(cls, dimension: int) -> "Metric":
        return cls(np.eye(dimension), np.eye(dimension))

    def lengths(self, offsets: Array) -> Array:
        z = offsets @ self.inverse.T
        return np.sqrt(np.einsum("...i,...i->...", z, z))

    def adapted(self, hessian: Array, pull: Array) -> "Metric":
        """Shorter where the model is curved, and where shorter would make its data more likely. Both are in z."""
        curvature, directions = np.linalg.eigh(hessian)
        curvature = np.abs(curvature)
        logs = np.log(curvature + 1e-2 * np.sort(curvature)[len(curvature) // 2] + 1e-12 * curvature.max() + 1e-300)
        rate = HESSIAN_RATE * min(1, WELL_KNOWN / len(logs))
        axes = self.axes @ _squeeze(directions, rate * logs, rate * CURVATURE_LIMIT)
        strength, directions = np.linalg.eigh(pull)
        axes = axes @ _squeeze(directions, EVIDENCE_RATE * strength, EVIDENCE_LIMIT)
        inverse: Array = np.linalg.inv(axes).astype(float, copy=False)
        sound = np.linalg.norm(axes) * np.linalg.norm(inverse) < MAX_ELONGATION * len(axes)
        return Metric(axes, inverse) if sound else self


def _squeeze(directions: Array, logs: Array, limit: float) -> Array:
    """The map of unit determinant that shortens each direction by its log, less their mean, within the limit."""
    logs = (logs - logs.sum() / len(logs)).clip(-limit, limit)
    return (directions * np.exp(logs.sum() / len(logs) - logs)) @ directions.T
