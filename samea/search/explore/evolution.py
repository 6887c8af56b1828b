"""An evolution strategy (DEAP's CMA-ES) whose offspring a model ranks, for funnels too rugged for a trust region.

Only the few most hopeful of each generation are paid for. Recombination averages over the ripples, and the step size
falls slowly. When it has become small, a descent takes over.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from samea.search.explore.explorer import OFFSPRING, Standing
from samea.search.explore.genetic import Distribution
from samea.search.explore.niches import Niches
from samea.search.lineage import Lineage
from samea.search.modelling.forecast import Forecast
from samea.search.modelling.neighbors import Neighbors, NeighborTuning
from samea.search.protocol import Context, Proposal, Search, Start
from samea.support.arrays import Array
from samea.surrogates.metric import Metric
from samea.trials.trial import Trial


@dataclass(frozen=True)
class EvolutionTuning:
    share: float = 3.0
    first_step: float = 0.2
    last_step: float = 0.005
    decay: float = 0.97
    """Each generation leaves this share of the step size that CMA-ES asks for."""
    offspring: int = 80
    paid: float = 0.4
    """So many per variable are evaluated in a generation,"""
    boldness: float = 2.0
    """chosen by the model's mean less so many deviations."""
    lifetime: float = 40.0
    """The most evaluations per variable in one run of it."""
    neighbors: NeighborTuning = NeighborTuning(per_variable=15)


class EvolutionStrategy:
    """Its first run starts at the leader, and later ones anywhere."""

    def __init__(self, context: Context, niches: Niches, forecast: Forecast, tuning: EvolutionTuning) -> None:
        self.archive = context.ledger.archive
        self.rng = context.rng
        self.dimension = context.ledger.space.dimension
        self.niches = niches
        self.forecast = forecast
        self.tuning = tuning
        self.trials: list[Trial] = []
        self.unpaid: deque[Array] = deque()
        self.runs = 0
        self.running = False
        # With a model of outputs, descents cost so little that restarts beat it.
        self.wanted = not context.ledger.goal.modelled

    def share(self, standing: Standing) -> float:
        return self.tuning.share if standing.stalled and self.wanted else 0.0

    def step(self, leader: Lineage) -> Search[Start | None]:
        tuning = self.tuning
        if not self.running:
            self._restart(leader)
        first_row = len(self.archive)
        points = self.distribution.sample(self.rng)
        self._fit()
        self.unpaid = deque(points[self.forecast.rank(points, tuning.boldness)[0]])
        yield [self.spare(leader) for _ in range(max(1, round(tuning.paid * self.dimension)))]
        self.neighbors.admit(first_row)
        self._fit()
        self.distribution.update(points[self.forecast.rank(points, 0)[0]], tuning.decay)
        if self.distribution.step > tuning.last_step and len(self.trials) < tuning.lifetime * self.dimension:
            return None
        latest = self.trials[-3 * self.dimension :]
        self.running = False
        spread = self.distribution.step * np.sqrt(self.dimension)
        return Start(min(latest, key=self.archive.rank), self.neighbors.rows, spread)

    def spare(self, leader: Lineage) -> Search[None]:
        """Evaluate the most hopeful offspring that has not been."""
        if self.unpaid:
            trial = yield Proposal(self.unpaid.popleft(), OFFSPRING)
            self.trials.append(trial)

    def _restart(self, leader: Lineage) -> None:
        mean = self.rng.uniform(0.1, 0.9, self.dimension) if self.runs else leader.best.point
        self.distribution = Distribution(mean, self.tuning.first_step, self.tuning.offspring)
        self.neighbors = Neighbors(self.archive, self.niches.landmarks(), self.tuning.neighbors)
        self.trials = []
        self.runs += 1
        self.running = True

    def _fit(self) -> None:
        """On the landmarks and its own trials only: a descent's crowd would draw the model's eye to one ripple."""
        mean, axes = self.distribution.mean, self.distribution.axes
        metric = Metric(axes, np.linalg.inv(axes).astype(float))
        self.forecast.fit(mean, metric, self.neighbors.nearest(mean, metric, self.neighbors.count))
