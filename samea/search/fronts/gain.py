"""The loss under several objectives: minus the log of the hypervolume that a point is expected to add.

It is a formula on a model of each objective, so the usual screening and the usual subproblem work on it.
"""

from dataclasses import dataclass

import numpy as np

from samea.search.fronts.frontier import Frontier, Plan
from samea.search.fronts.limits import WarpedConstraints
from samea.search.local.step import best_step
from samea.search.local.subproblem import Ellipsoid
from samea.search.modelling.forecast import Forecast
from samea.search.modelling.hazard import fence
from samea.support.arrays import Array
from samea.surrogates.metric import Metric
from samea.surrogates.model import Model, Neighborhood
from samea.surrogates.warp import SHAPES, Warp, Warped
from samea.trials.archive import Archive, Indices

# Keeps the log of no gain finite, and a model that is sure of itself smooth.
LEAST_GAIN = 1e-250
LEAST_DEVIATION = 1e-9
# So many candidates stand by, in case the step rounds to a known design.
RUNNERS_UP = 8
# Along a front an objective spans orders of magnitude, so it has stronger warps to choose from than near one optimum.
WIDE_SHAPES = (*SHAPES, (1e-6, 0.01), (0.25, 0.01), (0.5, 0.01), (-1, 1), (-1, 3), (1e-6, 0.3), (1e-6, 3))


@dataclass(frozen=True)
class GainTuning:
    doubt: float = 0.5
    """A factor on the models' deviations."""
    caution: float = 1.0
    """A step aims so many standard errors inside each simulated constraint."""


class ObjectiveModel:
    """One objective, fitted under the warp that suits it and answering without it."""

    def __init__(self, model: Model) -> None:
        self.model = Warped(model, WIDE_SHAPES)

    def fit(self, near: Neighborhood, losses: Array) -> None:
        self.model.fit(near, losses)

    def predict(self, points: Array) -> tuple[Array, Array]:
        """The deviation is that towards lower losses, since only those gain."""
        means, deviations = self.model.predict(points)
        middle, low = self.model.warp.unwarp(np.array([means, means - deviations]))[0]
        return middle, middle - low

    def linearize(self, point: Array) -> tuple[Array, Array]:
        mean, gradient = self.model(point)
        loss, slope = self.model.warp.unwarp(np.array(mean))
        return loss, slope * gradient


class GainModel:
    """A `LossModel`. Its gradient holds the deviations at those of the point where it was last anchored."""

    warp = Warp(0.0, 1.0)
    on_outputs = True
    smooth = True

    def __init__(self, frontier: Frontier, models: list[ObjectiveModel], doubt: float) -> None:
        self.frontier = frontier
        self.models = models
        self.doubt = doubt

    def update(self, archive: Archive, near: Neighborhood, rows: Indices) -> None:
        self.near = near
        self.room = self.frontier.room()
        for model, losses in zip(self.models, self.frontier.scaled(archive.objectives[rows]).T):
            model.fit(near, losses)

    def objectives(self, points: Array) -> tuple[Array, Array]:
        """The scaled means and deviations, (points, objectives) each."""
        means, deviations = np.transpose([model.predict(points) for model in self.models], (1, 2, 0))
        return means, self.doubt * deviations + LEAST_DEVIATION

    def predict(self, points: Array) -> tuple[Array, Array]:
        gains = self.room.expected_gains(*self.objectives(points))
        return -np.log(np.fmax(gains, LEAST_GAIN)), np.zeros(len(points))

    def anchor(self, point: Array) -> None:
        self.deviations = self.objectives(point[None])[1][0]

    def __call__(self, point: Array) -> tuple[float, Array]:
        means, jacobian = map(np.array, zip(*(model.linearize(point) for model in self.models)))
        gain, slopes = self.room.gain_and_slopes(means, self.deviations)
        gain += LEAST_GAIN
        return -np.log(gain), -slopes @ jacobian / gain

    def value(self, point: Array) -> float:
        return self(point)[0]

    def hessian(self) -> Array:
        return np.zeros_like(self.near.to_z)

    def evidence_gradient(self) -> Array:
        return np.zeros_like(self.near.to_z)

    def noise(self) -> float:
        return 0.0


class GainForecast(Forecast):
    """A trial that breaks a constraint adds nothing to the front, so a gain counts by its chance of feasibility."""

    loss: GainModel
    constraints: WarpedConstraints
    constraint_model = WarpedConstraints

    def __init__(self, frontier: Frontier, models: list[Model], tuning: GainTuning) -> None:
        objectives = [ObjectiveModel(model) for model in models]
        super().__init__(frontier.ledger, GainModel(frontier, objectives, tuning.doubt))
        self.tuning = tuning

    def fit(self, centre: Array, metric: Metric, rows: Indices) -> None:
        super().fit(centre, metric, rows)
        self.constraints.caution = self.tuning.caution

    def rank(self, points: Array, boldness: float) -> tuple[Indices, Array]:
        losses = self.loss.predict(points)[0] - self.constraints.log_chances(points)
        return losses.argsort(kind="stable"), losses

    def plan(self, candidates: Array, radius: float) -> Plan | None:
        """The best of the candidates and of the steps from the first; or None if none would tell anything new."""
        points = candidates[self.rank(candidates, 0)[0]]
        proposal = self.screen(np.vstack([*self._steps(points[0], radius), points[:RUNNERS_UP]]), 0, "")
        if proposal is None:
            return None
        means, deviations = self.loss.objectives(proposal.point[None])
        frontier = self.loss.frontier
        hoped = frontier.ideal + frontier.span * (means - deviations)[0]
        return Plan(proposal.point, -self.rank(proposal.point[None], 0)[1][0], hoped)

    def _steps(self, start: Array, radius: float) -> list[Array]:
        """The models' best point round a start, which can follow active constraints, and the point halfway."""
        start = self.ledger.space.snap(start)
        metric = self.near.metric
        barrier = fence(self.ledger.archive, self.near.centre, metric.inverse, self.rows)
        self.loss.anchor(start)
        step = best_step(self, Ellipsoid(start, radius * metric.axes, barrier), self.loss.hessian()).point
        return [step, (start + step) / 2]
