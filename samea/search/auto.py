"""The default strategy, as a pairing of parts. docs/auto.md explains them."""

from dataclasses import field, replace
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

from samea import surrogates
from samea.search.explore.evolution import EvolutionStrategy
from samea.search.explore.explorer import Explorer
from samea.search.explore.hopping import BasinHopping
from samea.search.explore.niches import Niches
from samea.search.explore.opening import Opening
from samea.search.explore.population import Population
from samea.search.explore.restarts import RandomRestarts
from samea.search.explore.sampling import GlobalSampling
from samea.search.fronts.breeding import Breeding
from samea.search.fronts.ends import Aim, AimedModel, End, Ends
from samea.search.fronts.frontier import Frontier
from samea.search.fronts.gain import GainForecast
from samea.search.fronts.pushing import Pushing
from samea.search.lineage import Lineage
from samea.search.local.bfgs import Bfgs
from samea.search.local.centre import BestEstimate, BestTrial
from samea.search.local.coordinate import CoordinateSearch
from samea.search.local.descent import Companion, Contender, Descent
from samea.search.local.discrete import DiscreteSearch
from samea.search.local.repeats import Repeats
from samea.search.local.trust_region import TrustRegion
from samea.search.modelling.forecast import Forecast
from samea.search.modelling.losses import LossModel, ValueModel
from samea.search.modelling.neighbors import Neighbors
from samea.search.modelling.outputs import FormulaModel, SquaresModel
from samea.search.modelling.rivals import Rivals
from samea.search.portfolio import Exploring, Leading, Member, Portfolio
from samea.search.protocol import Context, Start
from samea.search.race import Race
from samea.search.specs import Specs, label
from samea.search.tuning import Tuning
from samea.support.arrays import Array
from samea.surrogates.adapters import Regressors
from samea.surrogates.model import Model
from samea.surrogates.trend import TrendProcess

OWN_MODEL = "trend"


@dataclass(frozen=True, kw_only=True, config=ConfigDict(extra="forbid"))
class Auto:
    """The default strategy. Nothing here needs tuning: the switches are for measuring what each part is worth."""

    surrogates: Annotated[Specs, Field(min_length=1)] = (OWN_MODEL,)
    """One trust region each: a model's name, a scikit-learn regressor, or a list of those for an ensemble."""
    population: bool = True
    """False restarts from random points."""
    quasi_newton: bool = True
    one_gene: bool = True
    tuning: Tuning = field(default=Tuning(), repr=False)

    def check_several(self) -> None:
        """It takes several objectives."""

    def start(self, context: Context) -> Portfolio:
        if context.ledger.goal.several:
            return FrontParts(self, context).portfolio()
        parts = Parts(self, context)
        opening = Opening(context, self.tuning.opening)
        race = Race(context, parts.descent, parts.niches, self.tuning.race)
        exploring = [Exploring(race, explorer) for explorer in parts.explorers()]
        return Portfolio(context, opening, race, [Leading(race, self.tuning.portfolio.polish), *exploring])


class Parts:
    """Makes the parts that suit one run's problem."""

    def __init__(self, settings: Auto, context: Context) -> None:
        self.settings = settings
        self.tuning = settings.tuning
        self.context = context
        self.ledger = context.ledger
        self.niches = Niches(self.ledger.archive, self.tuning.niches)
        self.coordinate_searches: list[CoordinateSearch] = []
        self.failed_surrogates: set[str] = set()

    def explorers(self) -> list[Explorer]:
        context, niches, tuning = self.context, self.niches, self.tuning
        sampling = GlobalSampling(context, niches, tuning.noisy_sampling if self.ledger.noisy else tuning.sampling)
        if not self.settings.population:
            return [sampling, RandomRestarts(context, niches, tuning.portfolio.polish, tuning.population.spread)]
        return [
            sampling,
            EvolutionStrategy(context, niches, self.forecast(), tuning.evolution),
            Population(context, niches, self.forecast(), tuning.population),
            BasinHopping(context, tuning.hopping),
        ]

    def descent(self, lineage: Lineage, start: Start) -> Descent:
        tuning = self.tuning
        regions = [self.trust_region(lineage, start, spec) for spec in self.settings.surrogates]
        # Differences and parabolas need exact values, and a model of outputs already knows more than they would tell.
        variables = 0 if self.ledger.noisy or self.ledger.goal.modelled else self.ledger.space.continuous.sum()
        hurry = variables >= tuning.bfgs.least_variables
        rivals = []
        if self.settings.one_gene and variables and not any(search.spent for search in self.coordinate_searches):
            search = CoordinateSearch(lineage, tuning.coordinate)
            self.coordinate_searches.append(search)
            hurry |= search.was_under_way
            due = 0 if hurry else tuning.coordinate.earliest
            rivals.append(Contender(search, tuning.coordinate.first_turn * variables, due, stepwise=False))
        if self.settings.quasi_newton and variables >= tuning.bfgs.least_variables:
            bfgs = Bfgs(lineage, regions[0], tuning.bfgs)
            rivals.append(Contender(bfgs, tuning.bfgs.first_turn * variables**2, stepwise=False))
        first_turn = 1 if hurry else tuning.descent.first_turn * lineage.dimension
        contenders = [Contender(region, first_turn) for region in regions] + rivals
        return Descent(lineage, contenders, self.companions(lineage), tuning.descent)

    def companions(self, lineage: Lineage) -> list[Companion]:
        companions: list[Companion] = []
        if not self.ledger.space.continuous.all():
            companions.append(DiscreteSearch(lineage, self.forecast(), self.tuning.discrete))
        if self.ledger.noisy:
            companions.append(Repeats(lineage, self.tuning.repeats))
        return companions

    def trust_region(self, lineage: Lineage, start: Start, spec: surrogates.Spec) -> TrustRegion:
        archive = self.ledger.archive
        rows = np.union1d(start.rows, archive.nearest(start.individual.point, 1))
        neighbors = Neighbors(archive, rows, self.tuning.neighbors)
        centre_rule = BestEstimate(lineage, self.tuning.noise) if self.ledger.noisy else BestTrial(lineage)
        return TrustRegion(lineage, self.forecast(spec), neighbors, centre_rule, start.spread, self.tuning.region)

    def forecast(self, spec: "surrogates.Spec | None" = None) -> Forecast:
        """By default on the first surrogate."""
        goal, tuning = self.ledger.goal, self.tuning
        loss: LossModel = ValueModel(self.model(self.settings.surrogates[0] if spec is None else spec))
        if goal.modelled:
            kind = SquaresModel if goal.is_least_squares else FormulaModel
            loss = Rivals(
                kind(goal, tuning.noisy_outputs if self.ledger.noisy else tuning.outputs), loss, tuning.rivals
            )
        return Forecast(self.ledger, loss)

    def model(self, spec: surrogates.Spec) -> Model:
        if spec != OWN_MODEL:
            return Regressors(partial(surrogates.build, spec, self.context.seed()), label(spec), self.failed_surrogates)
        trend = self.tuning.trend
        if self.ledger.noisy:
            trend = replace(trend, first_noise=self.tuning.noise.first_weight)
        return TrendProcess(trend)


class AimedParts(Parts):
    """Those of a descent on a weighted sum of several objectives. Trials from all over the front inform its models."""

    def __init__(self, settings: Auto, context: Context, aim: Aim) -> None:
        super().__init__(replace(settings, one_gene=False, quasi_newton=False), context)
        self.aim = aim

    def forecast(self, spec: "surrogates.Spec | None" = None) -> Forecast:
        model = self.model(self.settings.surrogates[0] if spec is None else spec)
        return Forecast(self.ledger, AimedModel(model, self.aim))


class FrontParts:
    """Makes the portfolio for several objectives."""

    def __init__(self, settings: Auto, context: Context) -> None:
        self.settings = settings
        self.tuning = settings.tuning
        self.context = context
        self.frontier = Frontier(context.ledger, self.tuning.frontier)

    def portfolio(self) -> Portfolio:
        context, frontier, tuning = self.context, self.frontier, self.tuning
        ends = [self.end(weights) for weights in np.eye(frontier.objectives).clip(tuning.ends.others)]
        members: list[Member] = [*ends]
        for spec in self.settings.surrogates:
            members.append(Pushing(context, frontier, self.forecast(spec), tuning.pushing))
        if self.settings.population:
            members.append(Breeding(context, frontier, self.forecast(self.settings.surrogates[0]), tuning.breeding))
        return Portfolio(context, Opening(context, tuning.front_opening), Ends(frontier, ends), members)

    def end(self, weights: Array) -> End:
        share = self.tuning.ends.share / len(weights)
        aim = Aim(self.frontier, weights)
        return End(self.context, aim, AimedParts(self.settings, self.context, aim).descent, share)

    def forecast(self, spec: surrogates.Spec) -> GainForecast:
        parts = Parts(self.settings, self.context)
        models = [parts.model(spec) for _ in range(self.frontier.objectives)]
        return GainForecast(self.frontier, models, self.tuning.gain)
