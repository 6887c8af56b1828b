"""The memetic loop of `auto`: refine an individual, then breed the next in another basin."""

import math
from typing import Any

import numpy as np
from pydantic import ConfigDict
from pydantic.dataclasses import dataclass

from samea.search.auto.design import DesignRegion
from samea.search.auto.genes import OneGene
from samea.search.auto.learning import Learning
from samea.search.auto.lineage import Lineage, LocalSearch
from samea.search.auto.neighbors import Neighbors, usable
from samea.search.auto.newton import QuasiNewton
from samea.search.auto.noisy import NoisyRegion
from samea.search.auto.opening import survey
from samea.search.auto.population import Population
from samea.search.auto.region import Region
from samea.search.protocol import Context, Proposal, Search
from samea.trial import Trial

# The trust region's first spread, as a share of the cube's diagonal.
FIRST_SPREAD = 0.1
LATER_SPREAD = 0.1
# First turns, in proposals a variable. BFGS pays late, once it has learnt the curvature.
REGION_TURN = 4.0
REGION_MOST = 1
ONE_GENE_TURN = 1e9
NEWTON_TURN = 0.5
# With fewer variables than this, the trust region is quicker than BFGS even on smooth functions.
NEWTON_VARIABLES = 15
SHAKE = 0.0


@dataclass(frozen=True, kw_only=True, config=ConfigDict(extra="forbid"))
class Auto:
    """The default strategy. Nothing here needs tuning: the switches are for measuring what each part is worth."""

    population: bool = True
    """False restarts from random points."""
    quasi_newton: bool = True
    one_gene: bool = True

    def start(self, context: Context) -> "AutoAlgorithm":
        return AutoAlgorithm(self, context)


class AutoAlgorithm:
    def __init__(self, settings: Auto, context: Context) -> None:
        self.settings, self.context, self.archive = settings, context, context.ledger.archive
        self.dimension = context.ledger.space.dimension
        self.learning: Learning | None = None
        self.optima: list[Trial] = []
        self.separable = False

    def run(self) -> Search[None]:
        population = Population(self.context)
        individual = yield from self.founder()
        rows, spread = usable(self.archive), FIRST_SPREAD
        while True:
            optimum = yield from self.refine(individual, Neighbors(self.archive, rows), spread)
            population.avoid(optimum)
            individual = yield from population.generation() if self.settings.population else self.stranger()
            while individual.failed:
                individual = yield from self.stranger()
            rows, spread = np.union1d(population.outside(), [self.archive.trials.index(individual)]), LATER_SPREAD

    def spare(self) -> Search[Any]:
        if self.learning:
            return (yield from self.learning.active.spare())
        return (yield from self.stranger())

    def founder(self) -> Search[Trial]:
        """The best of what the archive holds, after a survey round it unless it holds enough for a model."""
        if len(usable(self.archive)) <= 2 * self.dimension:
            yield Proposal(0.5 + SHAKE * self.context.rng.uniform(-1, 1, self.dimension), "initial")
            while self.archive.failures == len(self.archive):
                yield from self.stranger()
            self.separable = yield from survey(Lineage(self.context, self.best()))
        return self.best()

    def stranger(self) -> Search[Trial]:
        return (yield Proposal(self.context.rng.random(self.dimension), "random"))

    def best(self) -> Trial:
        return min(self.archive.trials, key=self.archive.rank)

    def refine(self, individual: Trial, neighbors: Neighbors, spread: float) -> Search[Trial]:
        lineage, dimension = Lineage(self.context, individual), self.dimension
        kind = Region if self.is_plain() else NoisyRegion if self.context.ledger.noisy else DesignRegion
        region = kind(lineage, neighbors, spread * math.sqrt(dimension))
        searches: list[tuple[LocalSearch, float]] = [
            (region, REGION_TURN * dimension if dimension < NEWTON_VARIABLES else REGION_MOST)
        ]
        if self.settings.one_gene and self.separable and not self.optima and self.is_plain():
            searches.append((OneGene(lineage), ONE_GENE_TURN * dimension))
        if self.settings.quasi_newton and dimension >= NEWTON_VARIABLES and self.is_plain():
            searches.append((QuasiNewton(lineage, region), NEWTON_TURN * dimension**2))
        self.learning = Learning(lineage, searches, self.optima)
        yield from self.learning.run()
        self.learning = None
        self.optima.append(lineage.best)
        return lineage.best

    def is_plain(self) -> bool:
        """Whether finite differences can work: a continuous box, with exact values."""
        ledger = self.context.ledger
        constrained = ledger.constraints is not None or self.archive.constraints.size > 0
        return bool(ledger.space.continuous.all()) and not constrained and not ledger.noisy
