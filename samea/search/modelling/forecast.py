"""What the surrogates expect of a point, and the one way in which searches pick among candidates."""

import itertools
from collections.abc import Iterable

import numpy as np

from samea.problem.repair import repaired
from samea.search.modelling.constraints import ConstraintModel
from samea.search.modelling.losses import LossModel
from samea.search.protocol import Proposal
from samea.support.arrays import Array
from samea.surrogates.metric import Metric
from samea.surrogates.model import Neighborhood
from samea.trials.archive import Indices
from samea.trials.ledger import Ledger

# Rounding and repairing take long, so only the best so many candidates get them.
SHORTLIST = 16


class Forecast:
    """The models of the loss and of the constraints, on the same trials."""

    constraint_model = ConstraintModel

    def __init__(self, ledger: Ledger, loss: LossModel) -> None:
        self.ledger = ledger
        self.loss = loss
        self.fitted = False

    def fit(self, centre: Array, metric: Metric, rows: Indices) -> None:
        """The rows come nearest first."""
        self.fitted = False
        self.rows = rows
        self.near = Neighborhood(self.ledger.archive.points[rows], centre, metric)
        self.loss.update(self.ledger.archive, self.near, rows)
        self.constraints = self.constraint_model(self.ledger, self.near, rows)
        self.fitted = True

    def rank(self, points: Array, boldness: float) -> tuple[Indices, Array]:
        """The points' order and their means. Feasible ones come first, by the mean less `boldness` deviations."""
        means, deviations = self.loss.predict(points)
        lower_bounds = means - boldness * deviations
        return np.lexsort([lower_bounds, self.constraints.violations(points)]), means

    def screen(self, points: Array, boldness: float, origin: str) -> Proposal | None:
        """The best candidate by `rank`, once rounded and repaired; or None if none would tell anything new."""
        if self.ledger.constraints or not self.ledger.space.continuous.all():
            if len(points) > SHORTLIST:
                points = points[self.rank(points, boldness)[0]]
            points = snap_and_repair(self.ledger, points)
        if not len(points):
            return None
        order, means = self.rank(points, boldness)
        return Proposal(points[order[0]], origin, self.loss.warp.invert(means[order[0]]))


def snap_and_repair(ledger: Ledger, points: Iterable[Array]) -> Array:
    """Where the first few new points would really be evaluated."""

    def is_new(point: Array | None) -> bool:
        return point is not None and (ledger.noisy or not ledger.find(point))

    shortlist = itertools.islice(filter(is_new, points), SHORTLIST)
    allowed = [repaired(ledger.constraints, point) if ledger.constraints else point for point in shortlist]
    return np.array([ledger.space.snap(point) for point in allowed if point is not None and is_new(point)])
