"""The trust region under noise. The model chooses the centre, and samples stay wide enough to show a rise."""

import numpy as np

from samea.search.auto.design import DesignRegion
from samea.search.auto.lineage import Lineage
from samea.search.auto.model import NOISE
from samea.search.auto.neighbors import Neighbors, capacity
from samea.search.auto.region import LEAST_RADIUS
from samea.search.auto.scout import NoisyScout
from samea.search.protocol import Search
from samea.trial import Trial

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


class NoisyRegion(DesignRegion):
    widening, fastest_fall = 2.0, 0.9
    samples_after_success = 0.5
    scouting = NoisyScout

    def __init__(self, lineage: Lineage, neighbors: Neighbors, spread: float) -> None:
        super().__init__(lineage, neighbors, spread)
        self.chosen, self.repeated, self.held_up = lineage.best, False, 0
        self.model.next_weights[NOISE] = FIRST_NOISE

    @property
    def centre(self) -> Trial:
        return self.chosen

    def advance(self) -> Search[None]:
        if not self.repeated:
            self.repeated = True
            yield from self.lineage.evaluate(self.chosen.point, "repeat")
        yield from super().advance()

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

    def follow(self) -> None:
        self.lineage.best, least = self.chosen, self.least_spread()
        super().follow()
        self.held_up += least > self.spread or self.settled
        self.spread = min(max(self.spread, least), WIDEST * np.sqrt(self.dimension))
        self.radius = max(self.radius, LEAST_RADIUS * self.spread)
        self.settled = self.held_up > PATIENCE * self.dimension

    def least_spread(self) -> float:
        means = self.model.predict((self.chosen.point + self.spread * self.directions()).clip(0, 1))[0]
        rise, noise = np.abs(means - self.level()).mean(), np.sqrt(self.model.variance * self.model.weights[NOISE])
        return self.spread * np.exp(RISE_RATE / self.dimension * np.fmin(np.log(RISE * noise / rise), 1))
