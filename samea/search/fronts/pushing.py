"""A trust region round each member of the front, whose step adds as much hypervolume as it can.

Gains shrink as the front fills in, so the regions take their turns by what each last promised, new ones first. The
first plan that is good enough is taken: the best of many would mostly be the one whose models err most.
"""

from dataclasses import dataclass

import numpy as np

from samea.search.explore.explorer import Standing
from samea.search.fronts.frontier import Frontier, Plan
from samea.search.fronts.gain import GainForecast
from samea.search.modelling.neighbors import NeighborTuning
from samea.search.portfolio import Member
from samea.search.protocol import Context, Proposal, Search
from samea.support.arrays import Array
from samea.surrogates.metric import Metric
from samea.trials.archive import smallest
from samea.trials.trial import Trial

ORIGIN = "front"


@dataclass(frozen=True)
class PushingTuning:
    share: float = 1.0
    first_radius: float = 0.1
    most_radius: float = 0.5
    """As shares of the cube's diagonal."""
    widening: float = 1.5
    narrowing: float = 0.6
    """The factors on the radius after a step that gains, and after one that does not."""
    looks: int = 3
    enough: float = 0.25
    """Up to so many regions are modelled for a step, until one promises this share of the recent gains."""
    candidates: int = 50
    shortest: float = 0.1
    """So many random candidates, from this share of the radius up to all of it."""
    partners: int = 4
    crosses: int = 20
    """And so many on the lines to the nearest other members."""
    reach: float = 0.8
    """The subproblem's region round the best candidate, in radii."""
    neighbors: NeighborTuning = NeighborTuning(affordable=120)


@dataclass
class Region:
    centre: Trial
    radius: float
    promise: float = np.inf
    """The log of the gain that was last expected of it."""


class Pushing(Member):
    def __init__(self, context: Context, frontier: Frontier, forecast: GainForecast, tuning: PushingTuning) -> None:
        self.archive = context.ledger.archive
        self.space = context.ledger.space
        self.rng = context.rng
        self.frontier = frontier
        self.forecast = forecast
        self.tuning = tuning
        self.metric = Metric.euclidean(self.space.dimension)
        self.diagonal = np.sqrt(self.space.dimension)
        self.regions: dict[int, Region] = {}

    def share(self, standing: Standing) -> float:
        return self.tuning.share * self.frontier.merit(self) if self.frontier.front.trials else 0.0

    def step(self) -> Search[None]:
        region, plan = self._most_promising()
        trial = yield from self.frontier.evaluate(self, Proposal(plan.point, ORIGIN), plan.hoped)
        self._resize(region, trial)

    def spare(self) -> Search[object]:
        return self.step()

    def _most_promising(self) -> tuple[Region, Plan]:
        plans: list[tuple[Region, Plan]] = []
        for region in sorted(self._regions(), key=lambda own: -own.promise)[: self.tuning.looks]:
            plans.append((region, self._look(region)))
            if np.exp(region.promise) >= self.tuning.enough * self.frontier.best_rate():
                break
        return max(plans, key=lambda pair: pair[1].promise)

    def _regions(self) -> list[Region]:
        """One for each member, the newest first."""
        radius = self.tuning.first_radius * self.diagonal
        members = reversed(self.frontier.front.trials)
        self.regions = {trial.id: self.regions.get(trial.id) or Region(trial, radius) for trial in members}
        return list(self.regions.values())

    def _look(self, region: Region) -> Plan:
        centre = region.centre.point
        rows = self.archive.nearest(centre, self.tuning.neighbors.count(len(centre)))
        self.forecast.fit(centre, self.metric, rows)
        points = np.vstack([self._mutants(region), self._crosses(centre), *self._hops(centre)]).clip(0, 1)
        plan = self.forecast.plan(points, self.tuning.reach * region.radius) or Plan(self.rng.random(len(centre)))
        region.promise = plan.promise
        return plan

    def _mutants(self, region: Region) -> Array:
        """Each moves a random share of the variables, since the others may have to stay at their bounds."""
        count = self.tuning.candidates
        moved = self.rng.random((count, self.space.dimension))
        moved = moved <= np.maximum(self.rng.random((count, 1)), moved.min(axis=1, keepdims=True))
        directions = self.rng.standard_normal(moved.shape) * moved
        lengths = region.radius * np.geomspace(self.tuning.shortest, 1, count) / self.metric.lengths(directions)
        return region.centre.point + lengths[:, None] * directions * self.space.ordered

    def _crosses(self, centre: Array) -> Array:
        """Into the gaps beside a member, and a little past it."""
        offsets = np.array([region.centre.point for region in self.regions.values()]) - centre
        losses = self.frontier.scaled(self.frontier.front.losses[::-1])
        own = losses[self.metric.lengths(offsets).argmin()]
        partners = smallest(np.abs(losses - own).sum(axis=1), self.tuning.partners + 1)
        shares = self.rng.uniform(-0.5, 0.8, (self.tuning.crosses, 1))
        return centre + shares * offsets[self.rng.choice(partners, len(shares))] * self.space.ordered

    def _hops(self, centre: Array) -> list[Array]:
        hops = list(self.space.neighbors(centre))
        return [hops[place] for place in self.rng.permutation(len(hops))[: self.tuning.crosses]]

    def _resize(self, region: Region, trial: Trial) -> None:
        tuning = self.tuning
        if self.frontier.gain(trial) > 0:
            region.radius = min(tuning.widening * region.radius, tuning.most_radius * self.diagonal)
        else:
            region.radius *= tuning.narrowing
        self.regions.setdefault(trial.id, Region(trial, region.radius))
