"""The trust-region search of `auto`: SLSQP on a local model, in an ellipsoid whose shape is learnt.

A trust region that evaluates only its own steps collapses: they line up, the model goes blind across them and the
radius shrinks. So it also takes samples, at a `spread` that follows the distance that the centre lately travelled.
"""

import logging
from collections import deque

import numpy as np

from samea.search.auto.lineage import Lineage
from samea.search.auto.metric import Metric
from samea.search.auto.model import LocalModel
from samea.search.auto.neighbors import Neighbors
from samea.search.hazard import fence
from samea.search.protocol import Search
from samea.search.subproblem import Ellipsoid, solve
from samea.search.trust_region import gain_ratio
from samea.support.arrays import Array
from samea.trials.trial import Trial

logger = logging.getLogger("samea")

# Past this many variables, samples grow in proportion: each tells less, and each fit costs more.
MANY = 20
# A sample is the best of so many candidates, this share of them along one variable, by mean less deviations.
CANDIDATES = 16
ALONG_AXES = 0.7
DEVIATIONS = 2.0
# The spread tends to this share of the distance travelled in the last d steps, by at most e ** (rate / d) a step.
TRAVEL = 0.7
SPREAD_RATE = 1.5
# The radius stays between these multiples of the spread.
LEAST_RADIUS = 0.3
MOST_RADIUS = 10.0
SHRINK = 0.5
# The subproblem need not be solved more finely than the model is right.
TOLERANCE = 1e-3
# A step and a sample keep these shares of their length away from where the function fails.
STEP_CAUTION = 0.1
SAMPLE_CAUTION = 0.2
# A shorter step, in radii, teaches nothing.
LEAST_STEP = 1e-5
# A smaller gain, as a share of the loss, is rounding.
NEGLIGIBLE = 1e-11
# The search is done at this spread;
LEAST_SPREAD = 1e-10
# or under this one, when so many steps in a row promise a negligible gain;
NARROW, FRUITLESS = 1e-2, 3
# or under this one, when so many proposals a variable have made one, and the samples are close to the best.
TINY, STALL = 1e-4, 6
# Fits before the first step, to tune the model to data that it has not seen.
FIRST_FITS = 3
# So many samples by idle workers teach as much as a step does. The region adapts that much faster, up to a limit.
SPARES_PER_STEP, MOST_PACE = 3, 4


class Region:
    samples_after_success, samples_after_failure = 0.25, 2.0
    """Samples owed after a step that kept its promise, and after one that did not."""
    spare_share = 0.3
    """How far from the step idle workers sample, in spreads."""

    def __init__(self, lineage: Lineage, neighbors: Neighbors, spread: float) -> None:
        self.lineage, self.neighbors, self.dimension = lineage, neighbors, lineage.dimension
        self.metric, self.model = Metric.round(self.dimension), LocalModel()
        self.radius = self.spread = spread
        self.path: deque[Array] = deque(maxlen=self.dimension + 1)
        self.owed, self.began, self.done, self.fits = 0.0, 0, False, FIRST_FITS
        self.fence: tuple[Array, float] | None = None
        self.target, self.fruitless, self.spares = lineage.best.point, 0, 0

    @property
    def centre(self) -> Trial:
        return self.lineage.best

    def resume(self) -> None:
        centre = self.lineage.best.point
        near = self.lineage.archive.points[self.neighbors.nearest(centre, self.metric)[: 2 * self.dimension + 1]]
        crowding = float(self.metric.lengths(near[-1] - centre))
        self.radius = self.spread = max(min(self.spread, crowding), 100 * LEAST_SPREAD)
        self.began, self.done, self.fits = len(self.lineage.losses), False, FIRST_FITS
        self.path.clear()

    def step(self) -> Search[None]:
        try:
            yield from self.work()
        except np.linalg.LinAlgError:
            logger.debug("A model could not be fitted.", exc_info=True)
            self.done = True

    def work(self) -> Search[None]:
        """What a step does. A subclass may add moves of other kinds."""
        return self.advance()

    def advance(self) -> Search[None]:
        self.fit()
        rho, length = yield from self.descend()
        self.radius *= max(1, 2 * length) if rho > 0.75 else 1 if rho > 0.25 else SHRINK
        samples = self.samples_after_success if rho > 0.25 else self.samples_after_failure
        self.owed += samples * max(1, self.dimension / MANY)
        yield [self.sample(self.centre.point) for _ in range(int(self.owed))]
        self.fits, self.spares = min(1 + self.spares // SPARES_PER_STEP, MOST_PACE), 0
        for _ in range(self.fits):
            self.follow()

    def spare(self) -> Search[None]:
        self.spares += 1
        if self.model.fitted:
            yield from self.sample(self.target, self.spare_share)
        else:
            yield from self.lineage.evaluate(self.target + self.spread * self.directions()[-1], "sample")

    def fit(self) -> None:
        archive, centre = self.lineage.archive, self.lineage.best.point
        for _ in range(self.fits):
            rows = self.neighbors.nearest(centre, self.metric)
            self.model.fit(centre, self.metric, archive.points[rows], archive.losses[rows])
            hessian = self.model.hessian()
            self.curvature = hessian.trace() / self.dimension / self.model.unit**2
            self.metric = self.metric.adapted(hessian, self.model.pull)
        self.fence = fence(archive, centre, self.metric.inverse, rows)

    def descend(self) -> Search[tuple[float, float]]:
        """Evaluate the model's minimum in the region; return the gain ratio and the step's length in radii."""
        centre, warp = self.lineage.best, self.model.warp
        region = Ellipsoid(centre.point, self.metric.axes * self.radius, self.fence)
        step = solve(self.model, centre.point, region, TOLERANCE, self.curvature * self.radius**2)
        promise = max(step.gain * warp.typical, abs(warp.undone(step.predicted) - centre.loss))
        negligible = step.length < 0.9 and promise < NEGLIGIBLE * abs(centre.loss)
        self.fruitless = self.fruitless + 1 if negligible and self.spread < NARROW else 0
        if not (step.gain > 0 and step.length > LEAST_STEP):
            return -np.inf, 0.0
        self.target = self.behind_fence(step.point, STEP_CAUTION * step.length * self.radius).clip(0, 1)
        trial = yield from self.lineage.evaluate(self.target, "trust-region", warp.undone(step.predicted))
        return gain_ratio(float(warp(centre.loss) - warp(trial.loss)), step.gain), min(step.length, 1)

    def sample(self, middle: Array, share: float = 1.0) -> Search[None]:
        """Evaluate the candidate at this share of the spread that the model is most hopeful of."""
        self.owed = max(self.owed - 1, -self.samples_after_failure)
        distance = share * self.spread
        points = self.behind_fence(middle + distance * self.directions(), SAMPLE_CAUTION * distance).clip(0, 1)
        means, deviations = self.model.predict(points)
        hopes = means - DEVIATIONS * deviations
        best = hopes.argmin()
        yield from self.lineage.evaluate(points[best], "sample", self.model.warp.undone(means[best]))

    def behind_fence(self, points: Array, margin: float) -> Array:
        """Points that are past the fence, or within a margin of it, moved back."""
        if not self.fence:
            return points
        normal, limit = self.fence
        across = self.metric.axes.T @ normal
        back = self.metric.axes @ across / (across @ across)
        safe = limit - margin * np.linalg.norm(across)
        return points - np.maximum(points @ normal - safe, 0)[..., None] * back

    def directions(self) -> Array:
        """Random offsets of length 1 in the metric."""
        rng, straight = self.lineage.rng, int(ALONG_AXES * CANDIDATES)
        z = rng.standard_normal((CANDIDATES, self.dimension))
        z[:straight] = z[:straight, :1] * self.metric.inverse.T[rng.integers(self.dimension, size=straight)]
        return z / np.sqrt((z * z).sum(axis=1))[:, None] @ self.metric.axes.T

    def follow(self) -> None:
        """Adapt the spread to the path, and see whether the search has ended."""
        best = self.lineage.best
        self.path.append(best.point)
        shortfall = float(np.log(TRAVEL * self.metric.lengths(self.path[0] - best.point) / self.spread))
        self.spread *= np.exp(SPREAD_RATE / min(self.dimension, MANY) * min(max(shortfall, -1), 1))
        self.radius = min(max(self.radius, LEAST_RADIUS * self.spread), MOST_RADIUS * self.spread)
        window = STALL * (self.dimension + 2)
        worked = len(self.lineage.losses) - self.began > window
        close = self.spread < TINY and self.model.warp.typical < abs(best.loss)
        stalled = worked and close and self.lineage.gain(window) <= NEGLIGIBLE * abs(best.loss)
        self.done = stalled or self.fruitless >= FRUITLESS or self.spread < LEAST_SPREAD
