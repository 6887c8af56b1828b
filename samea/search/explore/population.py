"""The population: the best trial of each niche, whose offspring a model screens before any is paid for."""

from dataclasses import dataclass

import numpy as np

from samea.search.explore.explorer import OFFSPRING, Standing
from samea.search.explore.genetic import Breeder, operator
from samea.search.explore.niches import Niches
from samea.search.lineage import Lineage
from samea.search.modelling.forecast import Forecast
from samea.search.modelling.neighbors import NeighborTuning, select_spaced
from samea.search.protocol import Context, Proposal, Search, Start
from samea.support.arrays import Array
from samea.surrogates.metric import Metric
from samea.trials.trial import Trial


@dataclass(frozen=True)
class PopulationTuning:
    share: float = 1.5
    size: int = 10
    crossover_rate: float = 0.9
    mutation_rate: float = 0.3
    """Far above the paper's, because the local searches do the fine work."""
    brood: float = 1.0
    """Offspring that are paid for in a generation, per variable."""
    screened: int = 20
    boldness: float = 2.0
    """Each is the best of so many, by the model's mean less so many deviations."""
    spread: float = 0.15
    """The first spread of a descent from the best of the brood, as a share of the cube's diagonal."""
    neighbors: NeighborTuning = NeighborTuning()


class Population:
    parents: Array
    """This generation's, best first."""

    def __init__(self, context: Context, niches: Niches, forecast: Forecast, tuning: PopulationTuning) -> None:
        self.archive = context.ledger.archive
        self.rng = context.rng
        self.dimension = context.ledger.space.dimension
        self.niches = niches
        self.forecast = forecast
        self.tuning = tuning
        mutate = operator("mutation", "uniform", indpb=max(tuning.mutation_rate, 1 / max(self.dimension, 1)))
        select, mate = operator("selection", "rank"), operator("crossover", "uniform")
        self.breeder = Breeder(select, mate, mutate, tuning.crossover_rate, context.seed())

    def share(self, standing: Standing) -> float:
        return self.tuning.share * standing.stalled

    def step(self, leader: Lineage) -> Search[Start | None]:
        """Evaluate a brood, and start from the best of it."""
        landmarks = self.niches.landmarks()
        self.parents = self.archive.points[select_spaced(self.archive, landmarks, self.niches.radius, self.tuning.size)]
        rows = landmarks[: self.tuning.neighbors.count(self.dimension)]
        best = self.parents[0]
        self.forecast.fit(best, Metric.euclidean(self.dimension), self.archive.nearest(best, len(rows), rows))
        count = max(2, int(self.tuning.brood * self.dimension))
        brood = yield [self._child() for _ in range(count)]
        spread = self.tuning.spread * np.sqrt(self.dimension)
        return Start(min(brood, key=self.archive.rank), self.niches.outside(), spread)

    def spare(self, leader: Lineage) -> Search[object]:
        return self._child()

    def _child(self) -> Search[Trial]:
        points = self._candidates()
        return (yield self.forecast.screen(points, self.tuning.boldness, OFFSPRING) or Proposal(points[0], OFFSPRING))

    def _candidates(self) -> Array:
        """Offspring outside the closed niches, or as far out as any."""
        points = self.breeder.offspring(list(self.parents), self.tuning.screened)
        crowded = self.niches.clearance(points) < 1
        points[crowded] = self.rng.random(points[crowded].shape)
        clearance = self.niches.clearance(points)
        return points[clearance >= min(1, clearance.max())]
