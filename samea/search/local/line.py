"""A line search by parabolas. It is nearly exact, because a gradient costs far more than a point."""

from dataclasses import dataclass

import numpy as np

from samea.search.lineage import Lineage
from samea.search.modelling.parabolas import parabolas
from samea.search.protocol import Proposal, Search
from samea.support.arrays import Array
from samea.trials.trial import Trial


@dataclass(frozen=True)
class LineTuning:
    most_trials: int = 10
    refinements: int = 3
    """Trials after the first gain."""
    close: float = 0.1
    """The search ends when its next trial would be within this share of the best length from an earlier one."""
    growth: float = 5.0
    retreat: tuple[float, float] = (0.05, 0.5)
    """After a loss, the next trial is between these shares of the shortest."""


class LineSearch:
    """Along `start + length * move`, where the loss at first has this slope."""

    def __init__(self, lineage: Lineage, start: Trial, move: Array, slope: float, tuning: LineTuning) -> None:
        self.lineage = lineage
        self.start = start
        self.move = move
        self.slope = slope
        self.tuning = tuning
        self.losses = {0.0: start.loss}
        self.wall = np.min(np.where(move > 0, 1 - start.point, -start.point) / move, where=move != 0, initial=np.inf)
        self.blocked = False
        """A constraint has kept it from a lower loss."""

    def search(self, first: float) -> Search[None]:
        self.latest = first
        gains = 0
        for _ in range(self.tuning.most_trials):
            yield from self._visit(self.latest)
            gains += min(self.losses.values()) < self.start.loss
            length = self._next_length()
            if self.blocked or gains > self.tuning.refinements or not length > 0:
                return
            self.latest = length

    def spare(self) -> Search[None]:
        factor = self.tuning.growth ** self.lineage.rng.uniform(-1.5, 1)
        yield from self._visit(min(self.latest * factor, self.wall))

    def _visit(self, length: float) -> Search[None]:
        point = self.start.point + length * self.move
        trial = yield from self.lineage.evaluate(Proposal(point, "quasi-newton"))
        self.losses[length] = trial.loss
        repaired = not np.allclose(trial.point, point.clip(0, 1))
        self.blocked |= repaired or (not trial.feasible and trial.loss < self.lineage.loss)

    def _next_length(self) -> float:
        """0 if there is no more to gain."""
        lengths, losses = np.array(sorted(self.losses.items())).T
        best = int(losses.argmin())
        vertex = self._vertex(lengths, losses, best)
        if best == 0:
            return np.clip(vertex, *np.multiply(self.tuning.retreat, lengths[1]))
        length = min(vertex, self.tuning.growth * lengths[best], max(self.wall, lengths[best]))
        return length if np.abs(lengths - length).min() >= self.tuning.close * lengths[best] else 0.0

    def _vertex(self, lengths: Array, losses: Array, best: int) -> float:
        """That of the parabola round the best trial; infinite if it opens downwards."""
        if best == 0 or len(lengths) == 2:
            bend = losses[1] - losses[0] - self.slope * lengths[1]
            return -self.slope * lengths[1] ** 2 / (2 * bend) if bend > 0 else np.inf
        vertices, bends = parabolas(lengths, losses)
        middle = min(best, len(bends)) - 1
        return vertices[middle] if bends[middle] > 0 else np.inf
