"""The loss as a formula on a model of the outputs, which are smoother than the number made from them.

scores   what the model is fitted to: the outputs less the nearest trial's, scaled, and compressed if there are many
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from samea.problem.goal import Goal
from samea.support.arrays import Array
from samea.surrogates.model import Neighborhood
from samea.surrogates.splines import Blend, Splines
from samea.surrogates.warp import Warp
from samea.trials.archive import Archive, Indices

# The step, in the neighbourhood's units, over which a formula is differenced.
DIFFERENCE = 1e-7
# Principal components under this share of the largest variance are rounding.
LEAST_VARIANCE = 1e-14
# Stands, on the model's scale, for a loss where the formula has none.
HIGHEST = 1e12


@dataclass(frozen=True)
class OutputTuning:
    per_variable: float = 4
    least: int = 12
    """How many of the neighbours are fitted."""
    blends: tuple[Blend, ...] = (Blend(3, 3),)
    fade: float = 1e-6
    """A trial at distance r is trusted less, by a variance of `fade` r ** 6."""
    steep: float = 3.0
    steepest: float = 1e3
    """So is one whose outputs blew up: past `steep` times the typical slope. Past `steepest` they are capped."""


NOISY = OutputTuning(per_variable=20, blends=(Blend(3, 3), Blend(3, 3, 1e-2), Blend(1, 1, 1), Blend(0.1, 0.1, 100)))


class OutputModel(ABC):
    on_outputs = True

    def __init__(self, goal: Goal, tuning: OutputTuning) -> None:
        self.goal = goal
        self.tuning = tuning
        self.model = Splines(tuning.blends)

    def update(self, archive: Archive, near: Neighborhood, rows: Indices) -> None:
        self.warp = Warp.linear(archive.losses[rows], near.inner)
        rows = rows[: max(int(self.tuning.per_variable * len(near.centre)), self.tuning.least)]
        self.near = Neighborhood(near.points[: len(rows)], near.centre, near.metric)
        outputs = self._modelled(archive.outputs[rows])
        self.base = outputs[0]
        changes = np.nan_to_num(outputs - self.base, posinf=0, neginf=0)
        distances = np.sqrt(np.vecdot(self.near.Z, self.near.Z))
        inner = np.flatnonzero(distances > 0)[: near.inner]
        self.scales = self._scales(changes[inner] / distances[inner, None]) if len(inner) else 1.0
        scores = self._tamed(changes / self.scales, distances)
        self.basis = _principal_axes(scores) if scores.shape[1] > len(scores) else None
        self.model.fit(self.near, scores if self.basis is None else scores @ self.basis.T)

    def value(self, point: Array) -> float:
        return self._losses(self.model.linearize(point)[0][None], point[None])[0]

    def predict(self, points: Array) -> tuple[Array, Array]:
        """A deviation is the scores', over their typical slope: the loss's typical slope is 1 on this scale."""
        scores, deviations = self.model.predict(points)
        return self._losses(scores, points), np.linalg.norm(deviations, axis=1) / self.slope

    def evidence_gradient(self) -> Array:
        return self.model.evidence_gradient()

    def noise(self) -> float:
        return float(np.linalg.norm(self.model.noise()) / self.slope)

    def _tamed(self, scores: Array, distances: Array) -> Array:
        """The scores with blow-ups capped. Those and the far trials get their nuggets."""
        tuning = self.tuning
        slopes = np.sqrt(np.vecdot(scores, scores)) / np.where(distances > 0, distances, np.inf)
        self.slope = _median(slopes[slopes > 0][: self.near.inner])
        steepness = slopes / self.slope
        excess = (steepness - tuning.steep).clip(0, tuning.steepest)
        self.near.nuggets = tuning.fade * distances**6 + (excess * distances) ** 2
        return scores / np.maximum(steepness / tuning.steepest, 1)[:, None]

    def _outputs(self, scores: Array) -> Array:
        return self.base + self.scales * (scores if self.basis is None else scores @ self.basis)

    def _losses(self, scores: Array, points: Array) -> Array:
        losses = self._formula(self._outputs(scores), points)
        return np.fmin((losses - self.warp.lowest) / self.warp.typical, HIGHEST)

    def _modelled(self, outputs: Array) -> Array:
        return outputs

    @abstractmethod
    def _scales(self, slopes: Array) -> Array | float:
        """The outputs' units, from their slopes towards the nearest trials."""

    @abstractmethod
    def _formula(self, outputs: Array, points: Array) -> Array: ...


class SquaresModel(OutputModel):
    """It models the residuals, so the derivatives of their sum of squares have a closed form."""

    smooth = True

    def __call__(self, point: Array) -> tuple[float, Array]:
        scores, jacobian = self.model.linearize(point)
        residuals = self._outputs(scores)
        by_scores = 2 * self.scales * (residuals if self.basis is None else self.basis @ residuals)
        loss = float(residuals @ residuals)
        return (loss - self.warp.lowest) / self.warp.typical, by_scores @ jacobian / self.warp.typical

    def hessian(self) -> Array:
        """Gauss and Newton's."""
        jacobian = self.scales * self.model.linearize(self.near.centre)[1] @ self.near.from_z
        return 2 * jacobian.T @ jacobian / self.warp.typical

    def _modelled(self, outputs: Array) -> Array:
        return self.goal.residuals(outputs)

    def _scales(self, slopes: Array) -> float:
        return _median(np.sqrt(np.vecdot(slopes, slopes)))

    def _formula(self, outputs: Array, points: Array) -> Array:
        return np.vecdot(outputs, outputs)


class FormulaModel(OutputModel):
    """The user's formula may have kinks, and is known only by its values."""

    smooth = False

    def __call__(self, point: Array) -> tuple[float, Array]:
        scores, jacobian = self.model.linearize(point)
        step = max(DIFFERENCE * self.near.unit, 1e-13)
        steps = np.where(point < 0.5, step, -step)
        points = np.vstack([point, point + np.diag(steps)])
        losses = self._losses(np.vstack([scores, scores + (jacobian * steps).T]), points)
        return losses[0], (losses[1:] - losses[0]) / steps

    def hessian(self) -> Array:
        return np.zeros_like(self.near.to_z)

    def _scales(self, slopes: Array) -> Array:
        sizes = np.sort(np.abs(slopes), axis=0)
        typical = sizes[2 * len(sizes) // 3]
        return np.where(typical > 0, typical, np.where(sizes[-1] > 0, sizes[-1], 1e-300))

    def _formula(self, outputs: Array, points: Array) -> Array:
        return self.goal.losses(outputs, points)


def _median(sizes: Array) -> float:
    """Of those that are not zero."""
    sizes = np.sort(sizes[sizes > 0])
    return float(sizes[len(sizes) // 2]) if len(sizes) else 1.0


def _principal_axes(scores: Array) -> Array:
    """Orthonormal rows that span the scores. Each trial counts alike, since the nearest changes are the smallest."""
    directions = scores / (np.sqrt(np.vecdot(scores, scores))[:, None] + 1e-300)
    variances, mixtures = np.linalg.eigh(directions @ directions.T)
    kept = variances >= LEAST_VARIANCE * variances[-1]
    return (mixtures[:, kept] / np.sqrt(variances[kept] + 1e-300)).T @ directions
