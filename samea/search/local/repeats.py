"""Repeats under noise: of the start, which tells noise from ruggedness, and now and then of the luckiest trial."""

from dataclasses import dataclass

from samea.search.lineage import Lineage
from samea.search.protocol import Proposal, Search
from samea.trials.scatter import draws


@dataclass(frozen=True)
class RepeatTuning:
    first: int = 30
    growth: float = 1.3
    """The luckiest trial is repeated after `first` trials, and whenever their number has grown by this factor."""


class Repeats:
    def __init__(self, lineage: Lineage, tuning: RepeatTuning) -> None:
        self.lineage = lineage
        self.archive = lineage.archive
        self.tuning = tuning
        self.due = 0.0

    @property
    def done(self) -> bool:
        return len(self.archive) < self.due

    def step(self) -> Search[None]:
        """A repeat of the best design that was drawn once shows whether that was luck or a narrow dip."""
        once = [trials[0] for trials in draws(self.archive) if len(trials) == 1]
        luckiest = min(once, key=self.archive.rank, default=self.lineage.best)
        self.due = max(self.tuning.first, self.tuning.growth * len(self.archive))
        yield from self.lineage.evaluate(Proposal(luckiest.point, "repeat"))

    def spare(self) -> Search[None]:
        yield from self.lineage.evaluate(Proposal(self.lineage.best.point, "repeat"))
