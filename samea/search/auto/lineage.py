"""One individual as it learns: the best trial that its local searches, which all start from it, have found."""

from typing import Protocol

import numpy as np

from samea.search.protocol import Context, Proposal, Search
from samea.support.arrays import Array
from samea.trials.trial import Trial

# The origin of finite-difference points, which lie too close together to be of use to a model.
PROBE = "probe"


class Lineage:
    def __init__(self, context: Context, start: Trial) -> None:
        self.context, self.archive, self.rng = context, context.ledger.archive, context.rng
        self.dimension = len(start.point)
        self.best = start
        self.losses: list[float] = []  # The best loss after each proposal; its length is the lineage's clock.

    def evaluate(self, point: Array, origin: str, predicted: float | None = None) -> Search[Trial]:
        trial = yield Proposal(point, origin, predicted)
        if origin != PROBE and self.archive.rank(trial) < self.archive.rank(self.best):
            self.best = trial
        self.losses.append(self.best.loss)
        return trial

    def gain(self, proposals: float) -> float:
        """How far the best loss fell over the last so many proposals; infinite if there have been fewer."""
        return self.losses[-1 - int(proposals)] - self.losses[-1] if len(self.losses) > proposals else np.inf


class LocalSearch(Protocol):
    done: bool
    """It can do no more from where it stands."""

    def resume(self) -> None:
        """Get ready to go on from the lineage's best, which another search may have moved."""

    def step(self) -> Search[None]: ...

    def spare(self) -> Search[object]:
        """One more useful point while the step waits."""
