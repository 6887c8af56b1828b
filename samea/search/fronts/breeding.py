"""The population under several objectives: parents by dominance, and offspring that the models screen."""

from dataclasses import dataclass

import numpy as np

from samea.search.explore.explorer import OFFSPRING, Standing
from samea.search.explore.genetic import Breeder, by_dominance, operator
from samea.search.fronts.frontier import Frontier, Plan
from samea.search.fronts.gain import GainForecast
from samea.search.modelling.neighbors import NeighborTuning
from samea.search.portfolio import Member
from samea.search.protocol import Context, Proposal, Search
from samea.surrogates.metric import Metric
from samea.trials.trial import Trial


@dataclass(frozen=True)
class BreedingTuning:
    share: float = 0.7
    mixed_share: float = 1.0
    """Added to its share if all variables are discrete, and in proportion if some are."""
    size: int = 20
    crossover_rate: float = 0.9
    mutation_rate: float = 0.2
    screened: int = 100
    reach: float = 0.1
    """The subproblem's region round the best of so many offspring, as a share of the cube's diagonal."""
    neighbors: NeighborTuning = NeighborTuning(per_variable=20, affordable=120)


class Breeding(Member):
    def __init__(self, context: Context, frontier: Frontier, forecast: GainForecast, tuning: BreedingTuning) -> None:
        self.archive = context.ledger.archive
        self.rng = context.rng
        self.dimension = context.ledger.space.dimension
        self.usual_share = tuning.share + tuning.mixed_share * context.discrete_share
        self.frontier = frontier
        self.forecast = forecast
        self.tuning = tuning
        mutate = operator("mutation", "uniform", indpb=max(tuning.mutation_rate, 1 / max(self.dimension, 1)))
        select = operator("selection", "tournament")
        self.breeder = Breeder(select, operator("crossover", "uniform"), mutate, tuning.crossover_rate, context.seed())
        self.parents: list[Trial] = []
        self.seen = 0

    def share(self, standing: Standing) -> float:
        return self.usual_share * self.frontier.merit(self)

    def step(self) -> Search[None]:
        self._select()
        points = self.breeder.offspring([parent.point for parent in self.parents], self.tuning.screened)
        centre = self.parents[self.rng.integers(len(self.parents))].point
        rows = self.archive.nearest(centre, self.tuning.neighbors.count(self.dimension))
        self.forecast.fit(centre, Metric.euclidean(self.dimension), rows)
        new = points[[not self.frontier.ledger.find(point) for point in points]]
        plan = self.forecast.plan(new, self.tuning.reach * np.sqrt(self.dimension)) if len(new) else None
        plan = plan or Plan(self.rng.random(self.dimension))
        yield from self.frontier.evaluate(self, Proposal(plan.point, OFFSPRING), plan.hoped)

    def spare(self) -> Search[object]:
        return self.step()

    def _select(self) -> None:
        newcomers = self.archive.trials[self.seen :]
        self.seen = len(self.archive)
        self.parents = by_dominance([*self.parents, *newcomers], self.archive.order, self.tuning.size)
