"""A sense of distance, learnt so that the function looks equally curved in every direction."""

from dataclasses import dataclass

import numpy as np

from samea.support.arrays import Array

# Past this ratio of the longest axis to the shortest, rounding errors take over.
MAX_ELONGATION = 1e6


@dataclass(frozen=True)
class MetricTuning:
    hessian_rate: float = 0.1
    """Each fit removes this share of the log of the model's ill-conditioning. Faster is noisier."""
    well_known: int = 10
    """Past this many variables a fit knows less of the Hessian, and that rate falls in proportion."""
    curvature_limit: float = 3.0
    """One fit may call a direction at most e to this power stiffer or softer than the mean."""
    evidence_rate: float = 0.35
    """The step along the gradient of the model's evidence."""
    evidence_limit: float = 0.15
    """The most that this step may stretch a direction, as a log."""


@dataclass(frozen=True)
class Metric:
    """`offset = axes @ z` and `z = inverse @ offset`, where z has Euclidean lengths. Adapting keeps the determinant."""

    axes: Array
    inverse: Array

    @classmethod
    def euclidean(cls, dimension: int) -> "Metric":
        return cls(np.eye(dimension), np.eye(dimension))

    def lengths(self, offsets: Array) -> Array:
        z = offsets @ self.inverse.T
        return np.sqrt(np.vecdot(z, z))

    def adapted(self, hessian: Array, evidence_gradient: Array, tuning: MetricTuning) -> "Metric":
        """Shorter where the model is curved, and where shorter would make its data more likely. Both are by z."""
        eigenvalues, directions = np.linalg.eigh(hessian)
        rate = tuning.hessian_rate * min(1, tuning.well_known / len(hessian))
        axes = self.axes @ _squeeze(directions, rate * log_curvatures(eigenvalues), rate * tuning.curvature_limit)
        strengths, directions = np.linalg.eigh(evidence_gradient)
        axes = axes @ _squeeze(directions, tuning.evidence_rate * strengths, tuning.evidence_limit)
        inverse: Array = np.linalg.inv(axes).astype(float, copy=False)
        sound = np.linalg.norm(axes) * np.linalg.norm(inverse) < MAX_ELONGATION * len(axes)
        return Metric(axes, inverse) if sound else self


def log_curvatures(eigenvalues: Array) -> Array:
    """With a floor, since a flat direction is known only to be much flatter than the rest."""
    sizes = np.abs(eigenvalues)
    floor = 1e-2 * np.sort(sizes)[len(sizes) // 2] + 1e-12 * sizes.max() + 1e-300
    return np.log(sizes + floor)


def _squeeze(directions: Array, logs: Array, limit: float) -> Array:
    """The map of unit determinant that shortens each direction by its log, less their mean, within the limit."""
    logs = (logs - logs.sum() / len(logs)).clip(-limit, limit)
    return (directions * np.exp(logs.sum() / len(logs) - logs)) @ directions.T
