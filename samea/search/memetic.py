"""The memetic algorithm of Lim et al. (2007), figure 1, and its settings."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass

from samea.problem.space import Design
from samea.search.explore.genetic import Breeder, Operator, operator
from samea.search.local.exact import ExactSearch
from samea.search.local.paper import SurrogateSearch
from samea.search.nsga import Nsga2
from samea.search.protocol import Algorithm, Context, Proposal, Search
from samea.search.specs import Specs
from samea.support.arrays import Array
from samea.trials.trial import Trial

logger = logging.getLogger("samea")

Probability = Annotated[float, Field(ge=0, le=1)]
LocalSearch = Callable[[Trial], Search[Trial]]

NEIGHBORS_PER_VARIABLE = 10
# Enough for a mutation rate of 0.01 to change a lone gene nearly always.
MUTATION_TRIES = 500
NSGA2_OPERATORS = {"selection": "tournament", "crossover": "simulated-binary", "mutation": "polynomial"}
SURROGATE_SETTINGS = ("trust_region", "trust_steps", "neighbors")


@dataclass(frozen=True, kw_only=True, config=ConfigDict(extra="forbid"))
class Memetic:
    """The settings of the paper's algorithms. The defaults are the paper's, and with no local search the simple GA."""

    surrogates: Specs = ()
    """One local search each: a model's name, a scikit-learn regressor, or a list of those for an ensemble."""
    trust_region: bool = True
    """False takes a single step to the model's minimum over the whole box: figure 1's plain SAMA."""
    trust_steps: PositiveInt = 3
    neighbors: Annotated[int, Field(ge=2)] | None = None
    """How many of the nearest points a model is fitted to; by default ten a variable."""
    exact_iterations: NonNegativeInt = 0
    """Above 0 adds a local search of so many SLSQP iterations on the exact function: figure 1's MA."""
    warmup: NonNegativeInt = 500
    """Evaluations of plain GA before the first local search; at most a quarter of the budget."""
    population: Annotated[int, Field(ge=2)] = 50
    elites: NonNegativeInt = 1
    selection: str | Operator = "rank"
    crossover: str | Operator = "uniform"
    crossover_rate: Probability = 0.9
    mutation: str | Operator = "uniform"
    mutation_rate: Probability = 0.01
    """For each gene, with a mutation given by name. An operator of your own keeps its own rate."""

    def __post_init__(self) -> None:
        if self.elites >= self.population:
            raise ValueError(f"elites must be fewer than the population of {self.population}, not {self.elites}")
        for name in SURROGATE_SETTINGS:
            if not self.surrogates and getattr(self, name) != getattr(Memetic, name):
                raise ValueError(f'{name} has no effect without a model: add one, as in surrogates=["pr"]')
        self.breeder(seed=0)

    def breeder(self, seed: int) -> Breeder:
        return Breeder(
            operator("selection", self.selection),
            operator("crossover", self.crossover),
            operator("mutation", self.mutation, indpb=self.mutation_rate),
            self.crossover_rate,
            seed,
        )

    def local_searches(self, context: Context) -> list[LocalSearch]:
        neighbors = self.neighbors or NEIGHBORS_PER_VARIABLE * context.ledger.space.dimension
        on_models = [SurrogateSearch(context, spec, neighbors, self.trust_steps) for spec in self.surrogates]
        searches: list[LocalSearch] = [search.refine if self.trust_region else search.leap for search in on_models]
        if self.exact_iterations:
            searches.append(ExactSearch(context, self.exact_iterations).refine)
        return searches

    def check_several(self) -> None:
        if self.surrogates or self.exact_iterations:
            raise ValueError(
                "The local searches of the paper's strategies (ma, sama, esama and msama) take one objective, "
                "and this run has several. Use the strategy 'auto' or 'ga'."
            )

    def start(self, context: Context) -> Algorithm:
        if context.ledger.goal.several:
            self.check_several()
        if context.ledger.noisy and (self.surrogates or self.exact_iterations):
            raise ValueError(
                "The local searches of the paper's strategies (ma, sama, esama and msama) trust every value, "
                "so they do not support noisy=True. Use the strategy 'auto' or 'ga'."
            )
        if context.ledger.space.free and any(map(callable, (self.selection, self.crossover, self.mutation))):
            self._rehearse(context.ledger.space.dimension)
        if context.ledger.goal.several:
            return Nsga2(context, self._as_nsga2(context).breeder(context.seed()), self.population)
        return MemeticAlgorithm(self, context)

    def _as_nsga2(self, context: Context) -> "Memetic":
        """With NSGA-II's operators in place of those that were left at the paper's."""
        usual: dict[str, Any] = NSGA2_OPERATORS | {"mutation_rate": 1 / max(context.ledger.space.dimension, 1)}
        return replace(self, **{name: usual[name] for name in usual if getattr(self, name) == getattr(Memetic, name)})

    def _rehearse(self, dimension: int) -> None:
        """Try the user's operators now: their first real use comes after a generation has been paid for."""
        parents = list(np.random.default_rng(0).random((self.population, dimension)))
        try:
            first, second = (self.breeder(seed=0).offspring(parents, self.population) for _ in range(2))
            if first.shape[1:] != (dimension,):
                raise ValueError(f"the children came as an array of shape {first.shape}")
        except Exception as error:
            raise ValueError(f"strategy: the operators fail on individuals of length {dimension}: {error}") from error
        if not np.array_equal(first, second):
            logger.warning(
                "An operator draws random numbers that the seed does not control, so this run cannot be repeated. "
                "Give DEAP's operators their arguments with functools.partial, not inside a function of your own."
            )


class MemeticAlgorithm:
    def __init__(self, settings: Memetic, context: Context) -> None:
        self.settings, self.rng, self.ledger = settings, context.rng, context.ledger
        self.archive, self.dimension = context.ledger.archive, context.ledger.space.dimension
        self.breeder = settings.breeder(context.seed())
        self.local_searches = settings.local_searches(context)
        self.warmup = min(settings.warmup, context.budget // 4)
        self.parents: list[Array] = []

    def run(self) -> Search[None]:
        generation = self.first_generation()
        while True:
            population = yield generation
            if self.local_searches and len(self.archive) >= self.warmup:
                population = yield from self.learn(population)
            generation = self.breed(population)

    def spare(self) -> Search[Trial]:
        if not self.parents:
            return (yield self.random_point())
        return (yield Proposal(self.novel(self.breeder.offspring(self.parents, 1)[0]), "offspring"))

    def first_generation(self) -> list[Proposal]:
        known = sorted(self.archive.trials, key=self.archive.rank)[: self.settings.population]
        founders = [Proposal(trial.point, "initial") for trial in known if not trial.failed]
        return founders + [self.random_point() for _ in range(self.settings.population - len(founders))]

    def random_point(self) -> Proposal:
        return Proposal(self.rng.random(self.dimension), "initial")

    def learn(self, population: list[Trial]) -> Search[list[Trial]]:
        """Lamarckian learning: each non-duplicated individual gives way to the best result of its local searches."""
        by_design: dict[Design | None, Trial] = {}  # Under noise, duplicates are trials of their own.
        for trial in self.ranked(population):
            by_design.setdefault(trial.levels, trial)
        distinct = [trial for trial in by_design.values() if not trial.failed]
        results = yield [self.improve(trial) for trial in distinct]
        improved = dict(zip(distinct, results))
        return [improved.pop(trial, trial) for trial in population]

    def improve(self, individual: Trial) -> Search[Trial]:
        results = yield [search(individual) for search in self.local_searches]
        return min(individual, *results, key=self.archive.rank)

    def breed(self, population: list[Trial]) -> list[Proposal]:
        self.parents = [trial.point for trial in self.ranked(population) if not trial.failed]
        if not self.parents:
            return self.first_generation()
        elites = self.parents[: self.settings.elites]
        children = list(self.breeder.offspring(self.parents, self.settings.population - len(elites)))
        if all(map(self.ledger.find, children)):  # Duplicates are free, so a converged population would spin.
            children[-1] = self.novel(children[-1])
        return [Proposal(point, "offspring") for point in elites + children]

    def novel(self, point: Array) -> Array:
        for _ in range(MUTATION_TRIES):
            if not self.ledger.find(point):
                break
            point = self.breeder.mutant(point)
        return point

    def ranked(self, population: list[Trial]) -> list[Trial]:
        return sorted(population, key=self.archive.rank)
