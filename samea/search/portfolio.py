"""One portfolio for the run: the leading descent and the explorers share the evaluations.

While the leader does well, it has them all. Once it stalls, it polishes its optimum in turns with the explorers, which
look for other basins. Turns go by deficit round robin: every evaluation credits each member by its share, and the one
with most credit goes next. An idle worker simply takes the next turn.
"""

import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from samea.search.explore.explorer import Explorer, Standing
from samea.search.explore.opening import Opening
from samea.search.local.descent import Descent
from samea.search.protocol import Context, Search, Start, random_point
from samea.search.race import Race
from samea.support.arrays import Array

logger = logging.getLogger("samea")


@dataclass(frozen=True)
class PortfolioTuning:
    polish: float = 4.0
    """The share of a leader that has stalled, beside the explorers'. Until then it has 1."""


class Member(ABC):
    busy = False
    """A step of its is under way."""

    @abstractmethod
    def share(self, standing: Standing) -> float: ...

    @abstractmethod
    def step(self) -> Search[None]: ...

    @abstractmethod
    def spare(self) -> Search[object]:
        """One more useful point while its step waits."""


class Leading(Member):
    """Whichever descent leads the race."""

    def __init__(self, race: Race, polish: float) -> None:
        self.race = race
        self.polish = polish

    def share(self, standing: Standing) -> float:
        if not standing.stalled:
            return 1.0
        return 0.0 if self.race.leader.done or self.race.is_overtaken else self.polish

    def step(self) -> Search[None]:
        return self.race.leader.step()

    def spare(self) -> Search[object]:
        return self.race.leader.spare()


class Exploring(Member):
    """An explorer, and in turn each descent that it starts."""

    def __init__(self, race: Race, explorer: Explorer) -> None:
        self.race = race
        self.explorer = explorer
        self.start: Start | None = None
        self.challenger: Descent | None = None

    def share(self, standing: Standing) -> float:
        return self.explorer.share(standing)

    def step(self) -> Search[None]:
        if self.start and self.challenger:
            yield from self.challenger.step()
            if self.race.is_over(self.challenger, self.start):
                self.challenger = None
        else:
            self.start = yield from self.explorer.step(self.race.leader.lineage)
            self.challenger = self.race.enter(self.start)

    def spare(self) -> Search[object]:
        return self.challenger.spare() if self.challenger else self.explorer.spare(self.race.leader.lineage)


class Referee(Protocol):
    """The race; or under several objectives, the front's ends."""

    def begin(self, start: Start) -> None: ...

    def standing(self) -> Standing: ...


class Portfolio:
    def __init__(self, context: Context, opening: Opening, race: Referee, members: Sequence[Member]) -> None:
        self.context = context
        self.opening = opening
        self.race = race
        self.members = members
        self.credit = np.empty(0)
        self.charged = 0

    def run(self) -> Search[None]:
        self.race.begin((yield from self.opening.run()))
        # Random, so that searches which each make one proposal do not all give it to the same member.
        self.credit = self.context.rng.random(len(self.members))
        while True:
            yield from self._turn()
            yield []  # So that the scheduler notices a search that only spins.

    def spare(self) -> Search[None]:
        if len(self.credit):
            yield from self._turn()
        else:
            yield from random_point(self.context)

    def _turn(self) -> Search[None]:
        standing = self.race.standing()
        shares = np.array([member.share(standing) for member in self.members])
        chosen = int(np.where(shares > 0, self.credit, -np.inf).argmax())
        change = shares / shares.sum() - (np.arange(len(shares)) == chosen)
        self._charge(change, 1)
        unpaid = self.context.ledger.next_id + 1 - self.charged
        try:
            yield from self._work(self.members[chosen])
        except np.linalg.LinAlgError:
            logger.debug("A model could not be fitted.", exc_info=True)
            yield from random_point(self.context)
        self._charge(change, max(self.context.ledger.next_id - self.charged - unpaid, 0))

    def _work(self, member: Member) -> Search[None]:
        if member.busy:
            yield from member.spare()
            return
        member.busy = True
        try:
            yield from member.step()
        finally:
            member.busy = False

    def _charge(self, change: Array, evaluations: int) -> None:
        """A turn pays for one evaluation as it begins. As it ends, it pays for those that no other turn has."""
        self.credit += evaluations * change
        self.charged += evaluations
