"""The memetic loop of `auto`: refine an individual, try mutants of the best, then breed the next in another basin."""

import math
from typing import Any

import numpy as np
from pydantic import ConfigDict
from pydantic.dataclasses import dataclass

from samea.search.auto.design import DesignRegion
from samea.search.auto.genes import OneGene
from samea.search.auto.learning import Entrant, Learning
from samea.search.auto.lineage import Lineage
from samea.search.auto.neighbors import Neighbors, thinned, usable
from samea.search.auto.newton import QuasiNewton
from samea.search.auto.noisy import NoisyRegion
from samea.search.auto.opening import survey
from samea.search.auto.population import Population
from samea.search.auto.region import Region
from samea.search.limits import constrained
from samea.search.protocol import Context, Proposal, Search
from samea.trials.archive import Indices
from samea.trials.trial import Trial

# The trust region's first spread, as a share of the cube's diagonal.
FIRST_SPREAD = 0.1
# The trust region's first turn, in proposals a variable.
REGION_TURN = 4.0
# That of BFGS, in gradients a variable: it pays late, once it has learnt the curvature.
NEWTON_TURN = 0.5
# That of the search along each variable, in proposals a variable. It must end, since what looks like a sum may not be.
ONE_GENE_TURN = 60.0
# With fewer variables than this, the trust region is quicker than BFGS even on smooth functions.
NEWTON_VARIABLES = 15
# Mutants of the best are tried until so many in a row gain less than this share of the loss.
MUTANTS, NEGLIGIBLE = 2, 1e-6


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
        rows, spread = usable(self.archive), FIRST_SPREAD * math.sqrt(self.dimension)
        while True:
            self.optima.append((yield from self.refine(individual, rows, spread)))
            population.avoid(self.optima[-1])
            if self.settings.population and self.is_plain():
                yield from self.descend_funnel(population)
            individual = yield from population.generation() if self.settings.population else self.stranger()
            while individual.failed:
                individual = yield from self.stranger()
            rows = population.outside()

    def descend_funnel(self, population: Population) -> Search[None]:
        """Refine mutants of the best optimum, which may be a ripple on a slope too fine for the population to see."""
        misses = 0
        while misses < MUTANTS:
            best, misses = min(self.optima, key=self.archive.rank), misses + 1
            mutant, distance = yield from population.mutant(best)
            if not mutant.failed:
                optimum = yield from self.refine(mutant, thinned(self.archive, best.point, distance), distance)
                if optimum.loss < best.loss - NEGLIGIBLE * abs(best.loss):
                    self.optima.append(optimum)
                    misses = 0

    def spare(self) -> Search[Any]:
        if self.learning:
            return (yield from self.learning.active.spare())
        return (yield from self.stranger())

    def founder(self) -> Search[Trial]:
        """The best of what the archive holds, after a survey round it unless it holds enough for a model."""
        if len(usable(self.archive)) <= 2 * self.dimension:
            yield Proposal(np.full(self.dimension, 0.5), "initial")
            while self.archive.failures == len(self.archive):
                yield from self.stranger()
            self.separable = yield from survey(Lineage(self.context, self.best()))
        return self.best()

    def stranger(self) -> Search[Trial]:
        return (yield Proposal(self.context.rng.random(self.dimension), "random"))

    def best(self) -> Trial:
        return min(self.archive.trials, key=self.archive.rank)

    def refine(self, individual: Trial, rows: Indices, spread: float) -> Search[Trial]:
        """The optimum that local searches reach from an individual, with models that start from these rows."""
        neighbors = Neighbors(self.archive, np.union1d(rows, self.archive.nearest(individual.point, 1)))
        lineage = Lineage(self.context, individual)
        self.learning = Learning(lineage, self.local_searches(lineage, neighbors, spread), self.optima, spread)
        yield from self.learning.run()
        self.learning = None
        return lineage.best

    def local_searches(self, lineage: Lineage, neighbors: Neighbors, spread: float) -> list[Entrant]:
        dimension = self.dimension
        if not self.is_plain():
            kind = NoisyRegion if self.context.ledger.noisy else DesignRegion
            return [Entrant(kind(lineage, neighbors, spread), math.inf)]
        region, many = Region(lineage, neighbors, spread), dimension >= NEWTON_VARIABLES
        entrants = [Entrant(region, 1 if many else REGION_TURN * dimension)]
        if self.settings.one_gene and self.separable and not self.optima:
            entrants.append(Entrant(OneGene(lineage), ONE_GENE_TURN * dimension))
        if self.settings.quasi_newton and many:
            entrants.append(Entrant(QuasiNewton(lineage, region), NEWTON_TURN * dimension**2))
        return entrants

    def is_plain(self) -> bool:
        """Whether finite differences can work: a continuous box, with exact values."""
        ledger = self.context.ledger
        return bool(ledger.space.continuous.all()) and not constrained(ledger) and not ledger.noisy
