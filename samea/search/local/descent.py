"""One individual's descent, in which local searches compete for evaluations: meta-Lamarckian learning.

The leader works until it is done, or until another's turn is due. That one takes the lead if it gains faster,
and otherwise waits twice as long for its next turn. A descent can pause after any step.
"""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from samea.search.lineage import Lineage, Rank, is_gain, progress
from samea.search.protocol import Search

logger = logging.getLogger("samea")


@dataclass(frozen=True)
class DescentTuning:
    first_turn: float = 4.0
    """A trust region's, in proposals per variable."""
    turn: float = 3.0
    least_turn: int = 8
    """A turn has so many proposals per variable, and so many more."""
    wait: float = 25.0
    """The first wait after a lost contest, in proposals per variable."""
    retry: float = 5.0
    """A search that declined its turn is asked again after so many times what that cost, plus half the time so far."""
    negligible: float = 1e-9
    """A smaller gain, as a share of the loss, is no reason to call a finished search back."""


class LocalSearch(Protocol):
    done: bool
    """It can do no more from where it stands."""

    def resume(self) -> None:
        """Get ready to go on from the lineage's best, which another search may have moved."""

    def step(self) -> Search[None]: ...

    def spare(self) -> Search[object]:
        """One more useful point while the step waits."""


class Companion(Protocol):
    """A search that does not compete: it takes a step after each of the others', since it looks where they cannot."""

    @property
    def done(self) -> bool: ...

    def step(self) -> Search[None]: ...

    def spare(self) -> Search[object]: ...


@dataclass(eq=False)
class Contender:
    """A local search and its standing. Times are on the lineage's clock."""

    search: LocalSearch
    first_turn: float
    due: float = 0.0
    stepwise: bool = True
    """Each of its proposals hopes to gain. Others gather many before they move."""
    proven: bool = False
    """It has had its first turn."""
    defeats: int = 0
    pace: float = 0.0
    """The gain for each proposal in its last turn."""
    left_at: Rank = (math.inf, math.inf)
    """The lineage's rank after its last step."""


class Descent:
    """The first contender takes over whenever the leader is done."""

    def __init__(
        self, lineage: Lineage, contenders: Sequence[Contender], companions: Sequence[Companion], tuning: DescentTuning
    ) -> None:
        self.lineage = lineage
        self.contenders = contenders
        self.companions = list(companions)
        self.tuning = tuning
        self.turn_length = tuning.turn * lineage.dimension + tuning.least_turn
        self.leader = contenders[0]
        self.active = contenders[0]
        self.leader.left_at = lineage.rank
        self._begin_turn(self.leader)

    @property
    def done(self) -> bool:
        return not any(map(self._has_work, self.contenders)) and all(each.done for each in self.companions)

    @property
    def is_stepwise(self) -> bool:
        return self.active.stepwise

    def step(self) -> Search[None]:
        if self.active.search.done or self.lineage.clock >= self.turn_end:
            self._end_turn()
        elif self.lineage.rank != self.active.left_at:
            self.active.search.resume()
        if not self.active.search.done and not (yield from _survives(self.active.search.step())):
            self.active.search.done = True
        self.active.left_at = self.lineage.rank
        for companion in tuple(self.companions):
            if not companion.done and not (yield from _survives(companion.step())):
                self.companions.remove(companion)

    def spare(self) -> Search[None]:
        """Where every sample rounds to a known design, a companion's point is still of use."""
        clock = self.lineage.clock
        for search in (self.active.search, *self.companions):
            if self.lineage.clock == clock:
                yield from search.spare()

    def _begin_turn(self, contender: Contender) -> None:
        if contender.search.done or self.lineage.rank != contender.left_at:
            contender.search.resume()
        self.active = contender
        self.turn_start = self.lineage.clock
        self.turn_end = self.turn_start + (self.turn_length if contender.proven else contender.first_turn)
        self.rank_at_start = self.lineage.rank

    def _end_turn(self) -> None:
        active, length = self.active, self.lineage.clock - self.turn_start
        active.pace = progress(self.rank_at_start, self.lineage.rank) / max(1, length)
        if active is self.leader:
            active.proven = True
        else:
            self._judge(active, length)
        willing = list(filter(self._has_work, self.contenders))
        if not willing:
            return
        rivals = [each for each in willing if each not in (self.leader, active) and self.lineage.clock >= each.due]
        if self.leader.search.done and not rivals:
            self.leader = willing[0]
        self._begin_turn(rivals[0] if rivals else self.leader)

    def _judge(self, rival: Contender, length: int) -> None:
        """Settle who leads after a rival's turn. A newcomer gets the benefit of the doubt."""
        clock = self.lineage.clock
        if rival.search.done and length < self.lineage.dimension:
            rival.due = clock + self.tuning.retry * length + clock / 2
            return
        wins = not rival.search.done and (not rival.proven or rival.pace > self.leader.pace)
        rival.proven = True
        loser = self.leader if wins else rival
        loser.due = clock + self.tuning.wait * self.lineage.dimension * 2**loser.defeats
        loser.defeats += 1
        if wins:
            self.leader = rival

    def _has_work(self, contender: Contender) -> bool:
        """Whether it stopped short of its end, or another has since gained something worth following up."""
        if contender not in (self.contenders[0], self.leader, self.active) and self.lineage.clock < contender.due:
            return False
        if not contender.search.done:
            return True
        return is_gain(contender.left_at, self.lineage.rank, self.tuning.negligible)


def _survives(step: Search[None]) -> Search[bool]:
    """Take a step, and return whether its models could be fitted."""
    try:
        yield from step
    except np.linalg.LinAlgError:
        logger.debug("A model could not be fitted.", exc_info=True)
        return False
    return True
