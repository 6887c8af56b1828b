"""The local search of SAMA-TRF: equations 1 to 4 of Lim et al. (2007), on a model of the nearest points."""

import logging
import math
from typing import Any, NamedTuple

import numpy as np

from samea import surrogates
from samea.search.local.constrained import ConstrainedSubproblem
from samea.search.local.subproblem import Box, gain_ratio, minimum
from samea.search.modelling.constraints import ConstraintModel, constrained
from samea.search.protocol import Context, Proposal, Search
from samea.search.specs import label
from samea.support.arrays import Array
from samea.surrogates.metric import Metric
from samea.surrogates.model import Neighborhood
from samea.trials.archive import Indices
from samea.trials.trial import Trial

logger = logging.getLogger("samea")

# A step this near its full length is on the boundary.
BOUNDARY = 1 - 1e-6
# Values over this many times the median height above the best are penalties or blow-ups, not shape.
OUTLIER = 1e3


class Step(NamedTuple):
    point: Array
    predicted: float
    gain: float
    """The model's value at the centre less `predicted`, its value at `point`."""
    length: float
    """In units of the region: 1 is on its boundary."""


def growth(rho: float, length: float) -> float:
    """Equation 3: the factor on the radius."""
    if rho > 0.75:
        return 2.0 if length >= BOUNDARY else 1.0
    return 1.0 if rho > 0.25 else 0.25


def cap_outliers(losses: Array) -> Array:
    """Losses with the outliers capped, so that they do not flatten the model everywhere else."""
    heights = np.sort(losses - losses.min())
    heights = heights[heights > 0]
    return np.minimum(losses, losses.min() + OUTLIER * heights[len(heights) // 2]) if len(heights) else losses


class SurrogateSearch:
    def __init__(self, context: Context, spec: Any, neighbors: int, steps: int) -> None:
        self.ledger = context.ledger
        self.archive = context.ledger.archive
        self.neighbors = neighbors
        self.steps = steps
        self.surrogate = surrogates.build(spec, context.seed())
        self.origin = label(spec)
        self._warned = False

    def refine(self, centre: Trial) -> Search[Trial]:
        region = None
        for _ in range(self.steps):
            near = self.archive.nearest(centre.point, self.neighbors)
            region = region or _bounding_box(self.archive.points[near])
            step = self.propose(centre, region, near)  # eq. 1
            trial = yield Proposal(step.point, self.origin, step.predicted)
            rho = gain_ratio(self.gain(centre, trial), step.gain)  # eq. 2
            if rho > 0:  # eq. 4
                centre = trial
            region = Box(centre.point, region.radius * growth(rho, step.length))  # eq. 3
        return centre

    def leap(self, centre: Trial) -> Search[Trial]:
        """Plain SAMA: the model's minimum, with no trust region."""
        half = np.full_like(centre.point, 0.5)
        step = self.propose(centre, Box(half, half), self.archive.nearest(centre.point, self.neighbors))
        return (yield Proposal(step.point, self.origin, step.predicted))

    def gain(self, centre: Trial, trial: Trial) -> float:
        """From an infeasible centre, the fall in the violation; else the fall in the loss, if the trial is feasible."""
        before, after = self.archive.violation(centre), self.archive.violation(trial)
        if before > 0:
            return before - after
        return -math.inf if after > 0 else centre.loss - trial.loss

    def propose(self, centre: Trial, region: Box, near: Indices) -> Step:
        """The model's best point in the region, or the centre if the model fails or promises nothing."""
        stay = Step(centre.point, centre.loss, 0.0, 0.0)
        try:
            self.surrogate.learn(self.archive.points[near], cap_outliers(self.archive.losses[near]))
            step = self.solve(centre, region, near)
        except Exception:  # The model may be anybody's, and no fault of its may end the run.
            level = logging.DEBUG if self._warned else logging.WARNING
            self._warned = True
            logger.log(level, "The surrogate %s failed; such steps are skipped.", self.origin, exc_info=True)
            return stay
        return step if step.gain > 0 else stay

    def solve(self, centre: Trial, region: Box, near: Indices) -> Step:
        model = self.surrogate.value_and_gradient
        if constrained(self.ledger):
            neighborhood = Neighborhood(self.archive.points[near], centre.point, Metric.euclidean(len(centre.point)))
            constraints = ConstraintModel(self.ledger, neighborhood, near)
            point = ConstrainedSubproblem(model, constraints, centre.point, region).solve().point
        else:
            point = minimum(model, centre.point, region)
        predicted = model(point)[0]
        gain = model(centre.point)[0] - predicted
        if not centre.feasible:
            gain = self.archive.violation(centre) - self.archive.excess(constraints.simulated(point)[0])
        return Step(point, predicted, gain, region.length(point))


def _bounding_box(points: Array) -> Box:
    low, high = points.min(axis=0), points.max(axis=0)
    return Box((low + high) / 2, (high - low) / 2)
