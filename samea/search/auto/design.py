"""The trust region on a real design problem: one with constraints, integers or choices.

Its centre is the best trial in the archive's one ordering, so once feasible it stays so. A step that ends just outside
is not lost: it corrects the surrogates where it matters, and a merit function keeps the radius from shrinking for it.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import null_space

from samea.search.auto.hops import Hops, landed
from samea.search.auto.lineage import Lineage
from samea.search.auto.neighbors import Neighbors
from samea.search.auto.region import FRUITLESS, LEAST_RADIUS, LEAST_STEP, NARROW, NEGLIGIBLE, Region
from samea.search.auto.scout import Scout
from samea.search.hazard import fence
from samea.search.limited import Subproblem, rounded
from samea.search.limits import DEPENDENT, Limits
from samea.search.protocol import Search
from samea.search.subproblem import Ellipsoid
from samea.search.trust_region import gain_ratio
from samea.support.arrays import Array

# A sample is the candidate with the lowest mean less so many deviations.
DEVIATIONS = 3.0
# In the merit, a breach costs twice its multiplier, plus this share of the objective's slope over its distance.
PRICE = 0.3
# The longest radius, in spreads. Constraints pin a step down, so long ones are safe.
MOST_RADIUS = 30.0
# After a gain by a hop or a scout, the continuous variables are searched again from this spread.
REVIVED_SPREAD = 0.05


class DesignRegion(Region):
    widening = 1.5
    """The first spread, over that in a plain box."""
    fastest_fall = 0.75
    """The least that one step leaves of the spread. A centre held by constraints or levels travels little."""
    samples_after_success, samples_after_failure = 0.0, 1.0
    spare_share = 1.0
    scouting: type[Scout] = Scout

    def __init__(self, lineage: Lineage, neighbors: Neighbors, spread: float) -> None:
        super().__init__(lineage, neighbors, self.widening * spread)
        self.ledger, self.archive, self.space = lineage.context.ledger, lineage.archive, lineage.context.ledger.space
        self.hops = None if self.space.continuous.all() else Hops(lineage)
        self.scout = self.scouting(lineage)
        self.path.append(lineage.best.point)
        self.fruitless, self.settled = 0, False

    def resume(self) -> None:
        super().resume()
        self.fruitless, self.settled = 0, False

    def work(self) -> Search[None]:
        if not self.settled:
            yield from self.advance()
        if self.hops and not self.hops.done and (yield from self.hops.step()):
            self.revive()
        if self.needs_scouts() and (yield from self.scout.step()):
            self.revive()
        self.done = self.settled and (not self.hops or self.hops.done)

    def needs_scouts(self) -> bool:
        return self.scout.active

    def revive(self) -> None:
        self.radius = self.spread = max(self.spread, REVIVED_SPREAD)
        self.fruitless, self.settled = 0, False

    def fit(self) -> None:
        centre = self.centre.point
        self.rows = rows = self.neighbors.nearest(centre, self.metric)
        for _ in range(self.fits):
            self.model.fit(centre, self.metric, self.archive.points[rows], self.archive.losses[rows])
        self.fence = fence(self.archive, centre, self.metric.inverse, rows)
        self.limits = Limits(self.ledger, centre, rows, self.metric.inverse)

    def descend(self) -> Search[tuple[float, float]]:
        centre, warp = self.centre, self.model.warp
        region = Ellipsoid(centre.point, self.metric.axes * self.radius, self.fence)
        problem = Subproblem(self.model, self.limits, centre.point, region)
        point, _, prices = rounded(problem, self.space)
        self.adapt(prices)

        def merit(value: float, constraints: Sequence[float] | Array) -> float:
            excess, lengths = np.maximum(constraints, 0), problem.lengths[: len(constraints)]
            if not centre.feasible:
                return float(np.linalg.norm(excess / lengths))
            return value + (2 * prices[: len(excess)] + PRICE * problem.size / lengths) @ excess

        value, length = self.model(point)[0], region.length(point)
        promised = merit(problem.base, centre.constraints) - merit(value, self.limits.simulated(point)[0])
        negligible = promised * warp.typical <= NEGLIGIBLE * abs(centre.loss) if centre.feasible else promised <= 0
        self.fruitless = self.fruitless + 1 if negligible and self.spread < NARROW else 0
        if not (promised > 0 and (length > LEAST_STEP or not centre.feasible)):
            return -np.inf, 0.0
        self.target, before = point, merit(self.level(), centre.constraints)
        trial = yield from self.lineage.evaluate(point, "trust-region", warp.undone(value))
        gain = -np.inf if trial.failed else before - merit(float(warp(trial.loss)), trial.constraints)
        return gain_ratio(gain, promised), min(length, 1)

    def level(self) -> float:
        """The centre's loss, on the model's scale."""
        return float(self.model.warp(self.centre.loss))

    def adapt(self, prices: Array) -> None:
        """Shape the region by the Lagrangian, in the directions in which the search can move at its present scale."""
        from_z = self.metric.axes * self.model.unit
        hessian, pull = self.model.hessian() + from_z.T @ self.limits.hessian(prices) @ from_z, self.model.pull
        rounded_off = self.spread * np.linalg.norm(self.metric.axes, axis=1) < self.space.cells / 2
        normals = np.vstack([self.limits(self.centre.point)[1][self.limits.equal] @ from_z, from_z[rounded_off]])
        tangents = null_space(normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-300), DEPENDENT)
        if tangents.size:
            self.metric = self.metric.adapted(*_along(tangents, hessian, pull))

    def sample(self, middle: Array, share: float = 1.0) -> Search[None]:
        self.owed = max(self.owed - 1, -self.samples_after_failure)
        points = landed(self.ledger, middle + share * self.spread * self.directions())
        if not len(points):
            self.fruitless += 1
            return
        means, deviations = self.model.predict(points)
        fenced_off = points @ self.fence[0] > self.fence[1] if self.fence else np.zeros(len(points))
        best = np.lexsort([means - DEVIATIONS * deviations, fenced_off])[0]
        yield from self.lineage.evaluate(points[best], "sample", self.model.warp.undone(means[best]))

    def spare(self) -> Search[None]:
        """Where every sample rounds to a known design, a hop is still of use."""
        clock = len(self.lineage.losses)
        yield from super().spare()
        if len(self.lineage.losses) == clock:
            proposal = self.hops and self.hops.proposal()
            yield from self.lineage.evaluate(*proposal or (self.lineage.rng.random(self.dimension), "random"))

    def follow(self) -> None:
        spread, radius = self.spread, self.radius
        super().follow()
        self.spread = max(self.spread, self.fastest_fall * spread)
        self.radius = min(max(radius, LEAST_RADIUS * self.spread), MOST_RADIUS * self.spread)
        self.settled = self.done or self.fruitless >= FRUITLESS


def _along(tangents: Array, hessian: Array, pull: Array) -> tuple[Array, Array]:
    """Both as they are along the tangents, and average across them, where the data say nothing."""
    onto = tangents @ tangents.T
    across = np.eye(len(onto)) - onto
    curvatures = np.abs(np.linalg.eigvalsh(tangents.T @ hessian @ tangents))
    typical = np.exp(np.log(curvatures + 1e-2 * np.median(curvatures) + 1e-300).mean())
    mean_pull = np.trace(onto @ pull) / len(curvatures)
    return onto @ hessian @ onto + typical * across, onto @ pull @ onto + mean_pull * across
