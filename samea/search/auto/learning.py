"""Meta-Lamarckian learning: an individual's local searches compete for its evaluations.

The leader works until it is done, or until another's turn is due. That one takes the lead if it gains faster,
and otherwise waits twice as long for its next turn.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from samea.search.auto.lineage import Lineage, LocalSearch
from samea.search.protocol import Search
from samea.trials.trial import Trial

# In proposals a variable: a turn, and the first wait after a lost contest.
TURN = 3.0
WAIT = 25.0
# A search that declined its turn is asked again after so many times what that cost, plus half the time so far.
RETRY = 5.0
# An individual is given up when it would need more than so many turns like its last to beat the best of the others.
HOPE = 6.0
# Or when it comes this near to a better optimum, as a share of the spread that it started with.
SAME_BASIN = 0.03
# A smaller gain, as a share of the loss, is no reason to call a finished search back.
NEGLIGIBLE = 1e-9


@dataclass
class Entrant:
    """A local search and its standing. Times are on the lineage's clock."""

    search: LocalSearch
    first_turn: float
    proven: bool = False
    """It has had its first turn."""
    due: float = 0.0
    defeats: int = 0
    left_at: float = math.inf
    """The best loss at the end of its last turn."""


class Learning:
    def __init__(self, lineage: Lineage, entrants: Sequence[Entrant], optima: Sequence[Trial], spread: float) -> None:
        """The first entrant is the trust region, which takes over whenever the leader is done."""
        self.lineage, self.entrants, self.optima, self.spread = lineage, entrants, optima, spread
        self.active = entrants[0].search
        self.turn_length = TURN * lineage.dimension + 8

    @property
    def clock(self) -> int:
        return len(self.lineage.losses)

    def run(self) -> Search[None]:
        leader: Entrant | None = self.entrants[0]
        while leader and not self.hopeless():
            pace = yield from self.turn(leader)
            for rival in self.entrants:
                if rival is not leader and self.clock >= rival.due and self.has_work(rival):
                    leader = yield from self.contest(leader, rival, pace)
            if leader.search.done:
                leader = next(filter(self.has_work, self.entrants), None)

    def contest(self, leader: Entrant, rival: Entrant, pace: float) -> Search[Entrant]:
        """Give the rival a turn, and return who leads after it. A newcomer gets the benefit of the doubt."""
        start, newcomer = self.clock, not rival.proven
        rival_pace = yield from self.turn(rival)
        if rival.search.done and self.clock - start < self.lineage.dimension:
            rival.proven, rival.due = not newcomer, self.clock + RETRY * (self.clock - start) + self.clock / 2
            return leader
        wins = not rival.search.done and (newcomer or rival_pace > pace)
        winner, loser = (rival, leader) if wins else (leader, rival)
        loser.due = self.clock + WAIT * self.lineage.dimension * 2**loser.defeats
        loser.defeats += 1
        return winner

    def turn(self, entrant: Entrant) -> Search[float]:
        """Let a search work for a turn, and return its gain for each proposal."""
        search, start, before = entrant.search, self.clock, self.lineage.best.loss
        if search is not self.active or search.done:
            search.resume()
        self.active, end = search, start + (self.turn_length if entrant.proven else entrant.first_turn)
        while self.clock < end and not search.done and not self.hopeless():
            yield from search.step()
        entrant.proven, entrant.left_at = True, self.lineage.best.loss
        return (before - entrant.left_at) / max(1, self.clock - start)

    def has_work(self, entrant: Entrant) -> bool:
        """Whether it stopped short of its end, or another has since gained something worth following up."""
        if entrant is not self.entrants[0] and self.clock < entrant.due:
            return False
        loss = self.lineage.best.loss
        return not entrant.search.done or loss < entrant.left_at - NEGLIGIBLE * abs(loss)

    def hopeless(self) -> bool:
        best, rank = self.lineage.best, self.lineage.archive.rank
        better = [optimum for optimum in self.optima if rank(optimum) <= rank(best)]
        if not better:
            return False
        distance = np.linalg.norm([optimum.point - best.point for optimum in better], axis=1).min()
        gap = best.loss - min(better, key=rank).loss
        return distance < SAME_BASIN * self.spread or HOPE * self.lineage.gain(self.turn_length) < gap
