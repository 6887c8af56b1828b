"""The trust-region search of `auto`: SLSQP on a local model, in an ellipsoid whose shape is learnt.

A trust region that evaluates only its own steps collapses: they line up, the model goes blind across them and the
radius shrinks. So it also takes samples, at a `spread` that follows the distance that the centre lately travelled.
"""

from collections import deque

import numpy as np

from samea.search.lineage import Lineage
from samea.search.local.centre import BestTrial
from samea.search.local.region_tuning import Regime, RegionTuning
from samea.search.local.shape import along_tangents, blocked_directions, floored
from samea.search.local.step import Merit, best_step
from samea.search.local.subproblem import Ellipsoid, gain_ratio
from samea.search.modelling.forecast import Forecast
from samea.search.modelling.hazard import Fence, Gate, fence
from samea.search.modelling.neighbors import Neighbors
from samea.search.protocol import Proposal, Search
from samea.support.arrays import Array
from samea.surrogates.metric import Metric

# Steps with a lower gain ratio have failed, and those with a higher one may be longer.
POOR = 0.25
GOOD = 0.75


class TrustRegion:
    def __init__(
        self,
        lineage: Lineage,
        forecast: Forecast,
        neighbors: Neighbors,
        centre_rule: BestTrial,
        spread: float,
        tuning: RegionTuning,
    ) -> None:
        self.lineage = lineage
        self.forecast = forecast
        self.neighbors = neighbors
        self.centre_rule = centre_rule
        self.tuning = tuning
        self.dimension = lineage.dimension
        self.metric = Metric.euclidean(self.dimension)
        self.fence: Fence | None = None
        self.gate = Gate()
        self.multipliers = np.zeros(0)
        self.blocked = np.empty((0, self.dimension))
        self.samples_owed = 0.0
        self.spares = 0
        self.fits = tuning.first_fits
        self._begin(spread * self.regime.widening)
        if lineage.clock:  # It takes over from an earlier search, whose metric and last step it must make up for.
            self.fits = tuning.inherited_fits
            self.samples_owed = float(lineage.success_rate(1) == 0 and lineage.rng.random() < tuning.inherited_debt)

    @property
    def regime(self) -> Regime:
        if self.lineage.ledger.noisy:
            return self.tuning.noisy
        if self.forecast.loss.on_outputs:
            return self.tuning.outputs
        blocked = len(self.blocked) >= self.tuning.blocked_share * self.dimension
        pinned = blocked or self.multipliers.any() or not self.lineage.feasible
        return self.tuning.pinned if pinned else self.tuning.free

    def resume(self) -> None:
        """Go on at the scale at which trials surround the new centre."""
        centre = self.lineage.best.point
        self.neighbors.admit()
        rows = self.neighbors.nearest(centre, self.metric, self.neighbors.count)[: 2 * self.dimension + 1]
        crowding = float(self.metric.lengths(self.lineage.archive.points[rows[-1]] - centre))
        moved = float(self.metric.lengths(centre - self.path[-1])) if self.path else np.inf
        widest = max(self.spread, min(moved, self.tuning.revived_spread))
        self._begin(max(min(widest, crowding), 100 * self.tuning.least_spread))

    def step(self) -> Search[None]:
        for _ in range(self.fits):
            self._fit()
        yield from self._take_samples()
        rho, length = yield from self._try_step()
        self.radius *= radius_factor(rho, length, self.regime.shortest_failure)
        samples = self.regime.samples_after_success if rho > POOR else self.regime.samples_after_failure
        self.samples_owed += samples * max(1, self.dimension / self.tuning.many_variables)
        yield from self._take_samples()
        self.fits = min(1 + self.spares // self.tuning.spares_per_step, self.tuning.most_pace)
        self.spares = 0
        for _ in range(self.fits):
            self._follow_path()
        self.done = self.centre_rule.settled(self._has_converged())

    def spare(self) -> Search[None]:
        self.spares += 1
        if self.forecast.fitted:
            yield from self._sample(self.target, self.regime.spare_share * self.spread)
        else:
            yield from self.lineage.evaluate(Proposal(self.target + self.spread * self._directions()[-1], "sample"))

    def _begin(self, spread: float) -> None:
        self.spread = spread
        self.radius = spread
        self.target = self.lineage.best.point
        self.path: deque[Array] = deque(maxlen=self.dimension + 1)
        self.began = self.lineage.clock
        self.fits = self.tuning.first_fits
        self.fruitless = 0
        self.done = False

    def _fit(self) -> None:
        """Fit the models, and shape the region by the Hessian of the Lagrangian."""
        forecast, centre = self.forecast, self.lineage.best.point
        self.neighbors.admit()
        count = self.centre_rule.neighbors(self.neighbors.count, forecast, self.spread)
        forecast.fit(centre, self.metric, self.neighbors.nearest(centre, self.metric, count))
        self.hessian = forecast.loss.hessian()
        hessian = floored(self.hessian, self.metric, self.regime.least_curvature)
        if self.multipliers.any():
            hessian = hessian + forecast.constraints.hessian(self.multipliers)
        self.blocked = blocked_directions(forecast, self.spread)
        guides = along_tangents(self.blocked, hessian, forecast.loss.evidence_gradient())
        self.metric = self.metric.adapted(*guides, self.regime.metric)

    def _try_step(self) -> Search[tuple[float, float]]:
        """Evaluate the models' best point in the region; return the gain ratio and the step's length in radii."""
        forecast, tuning = self.forecast, self.tuning
        level, constraints = self.centre_rule.choose(forecast)
        centre, warp = self.lineage.best, forecast.loss.warp
        self.fence = self.gate.enforced(fence(self.lineage.archive, centre.point, self.metric.inverse, forecast.rows))
        region = Ellipsoid(centre.point, self.metric.axes * self.radius, self.fence)
        point, self.multipliers, _ = best_step(forecast, region, self.hessian)
        length = float(self.metric.lengths(point - centre.point)) / self.radius

        merit = Merit(forecast, region, self.multipliers, self.lineage.feasible)
        value = forecast.loss.value(point)
        promised = merit(forecast.loss.value(centre.point), constraints)
        promised -= merit(value, forecast.constraints.simulated(point)[0])
        self._count_fruitless(promised, warp.invert(value), length)
        if not (promised > 0 and (length > tuning.least_step or not self.lineage.feasible)):
            return -np.inf, 1.0

        self.target = self._behind_fence(point, tuning.step_caution * length * self.radius)
        trial = yield from self.lineage.evaluate(Proposal(self.target, "trust-region", warp.invert(value)))
        self.gate.learn(trial)
        if trial.failed:
            return -np.inf, 1.0
        gain = merit(level, constraints) - merit(float(warp(trial.loss)), trial.constraints)
        return gain_ratio(gain, promised), min(length, 1)

    def _take_samples(self) -> Search[None]:
        if self.samples_owed >= 1:
            yield [self._sample(self.lineage.best.point, self.spread) for _ in range(int(self.samples_owed))]

    def _sample(self, middle: Array, distance: float) -> Search[None]:
        """Evaluate the most hopeful of some random points at this distance."""
        self.samples_owed = max(self.samples_owed - 1, -self.regime.samples_after_failure)
        points = self._behind_fence(middle + distance * self._directions(), self.tuning.sample_caution * distance)
        if proposal := self.forecast.screen(points, self.regime.boldness, "sample"):
            yield from self.lineage.evaluate(proposal)
        else:
            self.fruitless += 1

    def _behind_fence(self, points: Array, margin: float) -> Array:
        return (self.fence.behind(points, margin, self.metric.axes) if self.fence else points).clip(0, 1)

    def _directions(self) -> Array:
        """Random offsets of length 1 in the metric, most of them along one variable."""
        rng, count = self.lineage.rng, self.tuning.candidates
        straight = int(self.tuning.along_axes * count)
        z = rng.standard_normal((count, self.dimension))
        z[:straight] = z[:straight, :1] * self.metric.inverse.T[rng.integers(self.dimension, size=straight)]
        return z / np.sqrt(np.vecdot(z, z))[:, None] @ self.metric.axes.T

    def _follow_path(self) -> None:
        """Move the spread towards a share of the distance travelled in the last d steps, and the radius with it."""
        tuning, regime = self.tuning, self.regime
        self.path.append(self.lineage.best.point)
        travelled = self.metric.lengths(self.path[0] - self.path[-1])
        shortfall = min(max(float(np.log(tuning.travel * travelled / self.spread)), -1), 1)
        factor = np.exp(regime.spread_rate / min(self.dimension, tuning.many_variables) * shortfall)
        wanted = self.spread * max(factor, regime.fastest_fall)
        self.spread = self.centre_rule.limit(wanted, self.forecast, lambda: self.spread * self._directions())
        self.radius = min(max(self.radius, regime.least_radius * self.spread), regime.most_radius * self.spread)

    def _count_fruitless(self, promised: float, predicted: float, length: float) -> None:
        """Count the steps in a row that end inside a narrow region and promise no more than rounding."""
        loss = self.lineage.loss
        if self.lineage.feasible:
            promise = max(promised * self.forecast.loss.warp.typical, abs(predicted - loss))
            negligible = length < 0.9 and promise <= self.tuning.negligible * abs(loss)
        else:
            negligible = promised <= 0
        self.fruitless = self.fruitless + 1 if negligible and self.spread < self.tuning.narrow else 0

    def _has_converged(self) -> bool:
        tuning, lineage = self.tuning, self.lineage
        if self.fruitless >= tuning.fruitless or self.spread < tuning.least_spread:
            return True
        window = tuning.stall * (self.dimension + 2)
        close = self.spread < tuning.tiny and self.forecast.loss.warp.typical < abs(lineage.loss)
        stalled = lineage.clock - self.began > window and not lineage.has_gained(window, tuning.negligible)
        return close and stalled


def radius_factor(rho: float, length: float, shortest_failure: float) -> float:
    """After a good step, make room for one twice as long. After a poor one, halve it. `length` is in radii."""
    if rho > GOOD:
        return max(1, 2 * length)
    return 1 if rho > POOR else max(length, shortest_failure) / 2
