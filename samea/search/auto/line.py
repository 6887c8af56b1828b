"""A line search by parabolas. It is nearly exact, because a gradient costs far more than a point."""

import numpy as np

from samea.search.auto.lineage import Lineage
from samea.search.protocol import Search
from samea.support.arrays import Array
from samea.trials.trial import Trial

MOST_TRIALS = 10
# Trials after the first gain.
REFINEMENTS = 3
# The search ends when its next trial would be within this share of the best length from an earlier one.
CLOSE = 0.1
GROWTH = 5.0
# After a loss, the next trial is between these shares of the shortest.
RETREAT = (0.05, 0.5)


def parabolas(places: Array, values: Array) -> tuple[Array, Array]:
    """For each three neighbours in order: the vertex of the parabola through them, and half its second derivative."""
    slopes = (values[1:] - values[:-1]) / (places[1:] - places[:-1])
    bends = (slopes[1:] - slopes[:-1]) / (places[2:] - places[:-2])
    return (places[:-2] + places[1:-1]) / 2 - slopes[:-1] / (2 * bends), bends


class Line:
    """The points `start + length * move`, along which the loss at first has this slope."""

    def __init__(self, lineage: Lineage, start: Trial, move: Array, slope: float, first: float) -> None:
        self.lineage, self.start, self.move, self.slope, self.latest = lineage, start, move, slope, first
        self.losses = {0.0: start.loss}
        self.wall = np.min(np.where(move > 0, 1 - start.point, -start.point) / move, where=move != 0, initial=np.inf)

    def search(self) -> Search[None]:
        gains = 0
        for _ in range(MOST_TRIALS):
            yield from self.visit(self.latest)
            gains += min(self.losses.values()) < self.start.loss
            if gains > REFINEMENTS or not (length := self.next_length()) > 0:
                return
            self.latest = length

    def spare(self) -> Search[None]:
        yield from self.visit(min(self.latest * GROWTH ** self.lineage.rng.uniform(-1.5, 1), self.wall))

    def visit(self, length: float) -> Search[None]:
        trial = yield from self.lineage.evaluate(self.start.point + length * self.move, "quasi-newton")
        self.losses[length] = trial.loss

    def next_length(self) -> float:
        """0 if there is no more to gain."""
        lengths, losses = np.array(sorted(self.losses.items())).T
        best = int(losses.argmin())
        if best == 0 or len(lengths) == 2:
            bend = losses[1] - losses[0] - self.slope * lengths[1]
            vertex = -self.slope * lengths[1] ** 2 / (2 * bend) if bend > 0 else np.inf
        else:
            vertices, bends = parabolas(lengths, losses)
            middle = min(best, len(bends)) - 1
            vertex = vertices[middle] if bends[middle] > 0 else np.inf
        if best == 0:
            return np.clip(vertex, *np.multiply(RETREAT, lengths[1]))
        length = min(vertex, GROWTH * lengths[best], max(self.wall, lengths[best]))
        return length if np.abs(lengths - length).min() >= CLOSE * lengths[best] else 0.0
