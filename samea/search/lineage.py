"""One individual as it learns: the best trial that its local searches, which all start from it, have found."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from samea.search.protocol import Context, Proposal, Search
from samea.trials.ledger import Ledger
from samea.trials.trial import Trial

# The violation and the loss, which sort as trials do.
Rank = tuple[float, float]


class Moment(NamedTuple):
    """The lineage after one proposal."""

    best: Trial
    rank: Rank
    improvements: int


class Lineage:
    """Under noise a low draw is no gain, so only a model's choice moves `best`, through `move`."""

    def __init__(self, context: Context, start: Trial) -> None:
        self.ledger = context.ledger
        self.archive = context.ledger.archive
        self.rng = context.rng
        self.dimension = len(start.point)
        self.best = start
        self.rank: Rank = self.archive.rank(start)
        self._improvements = 0
        self._past: list[Moment] = []

    @property
    def clock(self) -> int:
        """How many proposals it has made."""
        return len(self._past)

    @property
    def loss(self) -> float:
        return self.rank[1]

    @property
    def feasible(self) -> bool:
        return self.rank[0] == 0

    def move(self, trial: Trial, rank: Rank) -> None:
        self.best = trial
        self.rank = rank

    def evaluate(self, proposal: Proposal, adopt: bool = True) -> Search[Trial]:
        """The trial at a proposal, which becomes `best` if it is better and may be adopted."""
        trial = yield proposal
        self._note(trial, adopt and not self.ledger.noisy)
        return trial

    def inherit(self, trials: Iterable[Trial]) -> None:
        """Take over trials that an earlier search made, and so what they show of its progress."""
        for trial in trials:
            self._note(trial, adopt=True)

    # Each of these looks back over so many proposals, and is infinite or true if there have been fewer.

    def gain(self, proposals: float) -> float:
        then = self._before(proposals)
        return progress(then.rank, self.rank) if then else math.inf

    def has_gained(self, proposals: float, negligible: float) -> bool:
        then = self._before(proposals)
        return then is None or is_gain(then.rank, self.rank, negligible)

    def travel(self, proposals: float) -> float:
        then = self._before(proposals)
        return math.dist(then.best.point, self.best.point) if then else math.inf

    def success_rate(self, proposals: float) -> float:
        then = self._before(proposals)
        return (self._improvements - then.improvements) / int(proposals) if then else math.inf

    def _before(self, proposals: float) -> Moment | None:
        return self._past[-1 - int(proposals)] if self.clock > proposals else None

    def _note(self, trial: Trial, adopt: bool) -> None:
        rank = self.archive.rank(trial)
        if adopt and rank < self.archive.rank(self.best) and can_lead(self.ledger, trial):
            self.move(trial, rank)
            self._improvements += 1
        self._past.append(Moment(self.best, self.rank, self._improvements))


def can_lead(ledger: Ledger, trial: Trial) -> bool:
    """Whether a search may stand on a trial. A measurement beyond a bound or a cheap constraint is only data."""
    if trial.failed:
        return False
    if trial.design is not None:
        return True
    return ledger.constraints is None and bool(((trial.point >= 0) & (trial.point <= 1)).all())


def is_gain(before: Rank, after: Rank, negligible: float) -> bool:
    """Whether the progress exceeds this share of what is being lowered."""
    return after < before and progress(before, after) > negligible * (after[0] or abs(after[1]))


def progress(before: Rank, after: Rank) -> float:
    """The fall in the violation while there is one, and then in the loss. Becoming feasible beats any other gain."""
    if after[0] > 0:
        return before[0] - after[0]
    return math.inf if before[0] > 0 else before[1] - after[1]
