"""A trust region round each member of the front, whose step adds as much hypervolume as it can.

A gain only shrinks as the front fills in, so what a region last promised bounds what it can promise now. The regions
take their turns by that, and only the most promising are modelled again: Minoux's (1978) lazy greedy rule.
"""

from dataclasses import dataclass

import numpy as np

from samea.search.explore.explorer import Standing
from samea.search.fronts.frontier import Frontier
from samea.search.fronts.gain import GainForecast
from samea.search.local.step import best_step
from samea.search.local.subproblem import Ellipsoid
from samea.search.modelling.hazard import fence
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
    first_radius: float = 0.2
    most_radius: float = 0.5
    """As shares of the cube's diagonal."""
    widening: float = 1.5
    narrowing: float = 0.6
    """The factors on the radius after a step that joins the front, and after one that does not."""
    looks: int = 3
    """The most regions that are modelled for one step."""
    candidates: int = 50
    shortest: float = 0.1
    """So many random candidates, from this share of the radius up to all of it."""
    partners: int = 4
    crosses: int = 20
    """And so many on the lines to the nearest other members."""
    reach: float = 1.0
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
        region, start = self._most_promising()
        proposal = self.forecast.screen(self._refined(region, start), 0, ORIGIN)
        if proposal is None:
            region.promise = -np.inf
            yield from self.frontier.evaluate(self, Proposal(self.rng.random(self.space.dimension), "random"))
            return
        expected = self.forecast.expected_losses(proposal.point)
        trial = yield from self.frontier.evaluate(self, proposal._replace(predicted=None), expected)
        self._resize(region, trial)

    def spare(self) -> Search[object]:
        return self.step()

    def _most_promising(self) -> tuple[Region, Array]:
        """A region with its candidates, best first. The forecast is left fitted round it."""
        regions = self._regions()
        for _ in range(self.tuning.looks):
            region = max(regions, key=lambda own: own.promise)
            points = self._look(region)
            if all(region.promise >= other.promise for other in regions):
                break
        return region, points

    def _regions(self) -> list[Region]:
        """One for each member, the newest first."""
        radius = self.tuning.first_radius * self.diagonal
        members = reversed(self.frontier.front.trials)
        self.regions = {trial.id: self.regions.get(trial.id) or Region(trial, radius) for trial in members}
        return list(self.regions.values())

    def _look(self, region: Region) -> Array:
        centre = region.centre.point
        rows = self.archive.nearest(centre, self.tuning.neighbors.count(len(centre)))
        self.forecast.fit(centre, self.metric, rows)
        points = np.vstack([self._mutants(region), self._crosses(centre), *self._hops(centre)]).clip(0, 1)
        order, losses = self.forecast.rank(points, 0)
        region.promise = -losses[order[0]]
        return points[order]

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

    def _refined(self, region: Region, points: Array) -> Array:
        """The best candidates, and the models' best point round the first, which can follow active constraints."""
        forecast = self.forecast
        start = self.space.snap(points[0])
        barrier = fence(self.archive, region.centre.point, self.metric.inverse, forecast.rows)
        forecast.loss.anchor(start)
        within = Ellipsoid(start, self.tuning.reach * region.radius * self.metric.axes, barrier)
        step = best_step(forecast, within, forecast.loss.hessian()).point
        return np.vstack([step, (start + step) / 2, points[:8]])

    def _resize(self, region: Region, trial: Trial) -> None:
        tuning = self.tuning
        if any(member.id == trial.id for member in self.frontier.front.trials):
            region.radius = min(tuning.widening * region.radius, tuning.most_radius * self.diagonal)
            self.regions.setdefault(trial.id, Region(trial, region.radius))
        else:
            region.radius *= tuning.narrowing
