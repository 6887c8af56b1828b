"""The trust region under noise. The model chooses the centre, and samples stay wide enough to show a rise."""

import numpy as np

from samea.search.auto.design import DesignRegion
from samea.search.auto.lineage import Lineage
from samea.search.auto.model import NOISE
from samea.search.auto.neighbors import Neighbors, capacity
from samea.search.auto.region import LEAST_RADIUS
from samea.search.auto.scout import NoisyScout
from samea.search.protocol import Search
from samea.trials.answer import draws
from samea.trials.trial import Trial

# The spread tends to where the function differs from the centre's value by so many deviations of the noise, by at
# most e ** (rate / d) a step, up to this share of the cube's diagonal.
RISE, RISE_RATE, WIDEST = 2.0, 0.5, 0.25
# The model also gets every point within so many spreads, up to so many in all.
WITHIN, MOST_POINTS = 2.0, 200
# The centre is the trial with the lowest mean plus so many deviations.
CAUTION = 0.5
# The noise's first weight in the model. One repeat of the start then tells noise from ruggedness.
FIRST_NOISE = 0.03
# The search has settled when noise has held its spread up for so many steps a variable.
PATIENCE = 40
# Scouts are sent while noise exceeds this share of the run's descent. A wide model misses finer detail than that.
LOUD = 0.02
# The luckiest trial is repeated after so many trials, and again whenever their number has grown by this factor.
FIRST_AUDIT, AUDIT_GROWTH = 30, 1.3


class NoisyRegion(DesignRegion):
    widening, fastest_fall = 2.0, 0.9
    samples_after_success = 0.5
    scouting = NoisyScout

    def __init__(self, lineage: Lineage, neighbors: Neighbors, spread: float) -> None:
        super().__init__(lineage, neighbors, spread)
        self.chosen, self.repeated, self.held_up = lineage.best, False, 0
        self.model.next_weights[NOISE] = FIRST_NOISE
        self.audit_due = max(FIRST_AUDIT, AUDIT_GROWTH * len(self.archive))

    @property
    def centre(self) -> Trial:
        return self.chosen

    def advance(self) -> Search[None]:
        if not self.repeated:
            self.repeated = True
            yield from self.lineage.evaluate(self.chosen.point, "repeat")
        if len(self.archive) >= self.audit_due:
            self.audit_due = AUDIT_GROWTH * len(self.archive)
            yield from self.lineage.evaluate(self.luckiest().point, "repeat")
        yield from super().advance()

    def luckiest(self) -> Trial:
        """The best of the designs that were drawn once. Its repeat shows whether it was luck or a narrow dip."""
        once = [trials[0] for trials in draws(self.archive) if len(trials) == 1]
        return min(once, key=self.archive.rank, default=self.chosen)

    def fit(self) -> None:
        crowd = np.sum(self.metric.lengths(self.archive.points - self.chosen.point) < WITHIN * self.spread)
        usual = capacity(self.dimension)
        self.neighbors.count = max(usual, min(usual + int(crowd), MOST_POINTS))
        super().fit()
        points = self.archive.points[self.rows]
        means, deviations = self.model.predict(points)
        violations = np.array([self.archive.violation(self.archive.trials[row]) for row in self.rows])
        self.chosen = self.archive.trials[self.rows[np.lexsort([means + CAUTION * deviations, violations])[0]]]

    def level(self) -> float:
        return self.model(self.chosen.point)[0]

    def noise(self) -> float:
        """Its deviation, on the model's scale."""
        return float(np.sqrt(self.model.variance * self.model.weights[NOISE]))

    def needs_scouts(self) -> bool:
        return super().needs_scouts() and self.is_loud()

    def is_loud(self) -> bool:
        first = self.archive.losses[np.isfinite(self.archive.losses)][: 2 * self.dimension + 1]
        level, undone = self.level(), self.model.warp.undone
        noise, descent = undone(level + self.noise()) - undone(level), np.median(first) - undone(level)
        return bool(noise > LOUD * descent)

    def follow(self) -> None:
        self.lineage.best, least = self.chosen, self.least_spread()
        super().follow()
        self.held_up += least > self.spread or self.settled
        self.spread = min(max(self.spread, least), WIDEST * np.sqrt(self.dimension))
        self.radius = max(self.radius, LEAST_RADIUS * self.spread)
        self.settled = self.held_up > PATIENCE * self.dimension

    def least_spread(self) -> float:
        means = self.model.predict((self.chosen.point + self.spread * self.directions()).clip(0, 1))[0]
        rise = np.abs(means - self.level()).mean()
        return self.spread * np.exp(RISE_RATE / self.dimension * np.fmin(np.log(RISE * self.noise() / rise), 1))
