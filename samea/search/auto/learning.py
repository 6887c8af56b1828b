"""Meta-Lamarckian learning: an individual's local searches compete for its evaluations.

The leader works until it is done, or until another's turn is due. That one takes the lead if it gains faster,
and otherwise waits twice as long for its next turn.
"""

import math
from collections.abc import Sequence

import numpy as np

from samea.search.auto.lineage import Lineage, LocalSearch
from samea.search.protocol import Search
from samea.trial import Trial

# Lengths are in proposals a variable: the trust region's first turn, any later turn, and the first wait.
OPENING = 4.0
TURN = 3.0
WAIT = 25.0
RETRY = 5.0
# An individual is given up when it would need more than so many turns like its last to beat the best of the others.
HOPE = 10.0
# Or when it comes this near to a better optimum, as a share of the cube's diagonal.
SAME_BASIN = 0.02


class Learning:
    def __init__(self, lineage: Lineage, searches: Sequence[tuple[LocalSearch, float]], optima: list[Trial]) -> None:
        """Each search comes with the length of its first turn. The first is the trust region."""
        self.lineage, self.optima = lineage, optima
        self.active = self.region = searches[0][0]
        self.first_turns = dict(searches)
        self.due = dict.fromkeys(self.first_turns, 0.0)
        self.waits = dict.fromkeys(self.first_turns, WAIT * lineage.dimension)
        self.left_at: dict[LocalSearch, float] = {}
        self.turn_length = TURN * lineage.dimension + 8

    def run(self) -> Search[None]:
        leader: LocalSearch | None = self.region
        while leader and not self.hopeless():
            pace = yield from self.turn(leader)
            for rival in self.due:
                if rival is not leader and self.clock >= self.due[rival] and self.has_work(rival):
                    leader = yield from self.contest(leader, rival, pace)
            if leader.done:
                leader = next(filter(self.has_work, self.due), None)

    def contest(self, leader: LocalSearch, rival: LocalSearch, pace: float) -> Search[LocalSearch]:
        start, newcomer = self.clock, rival in self.first_turns
        rival_pace = yield from self.turn(rival)
        winner, loser = (rival, leader) if not rival.done and (newcomer or rival_pace > pace) else (leader, rival)
        if rival.done and self.clock - start < self.lineage.dimension:  # It declined, at little cost.
            self.first_turns[rival] = self.first_turn
            self.due[rival] = self.clock + RETRY * (self.clock - start) + self.clock / 2
        else:
            self.due[loser] = self.clock + self.waits[loser]
            self.waits[loser] *= 2
        return winner

    def turn(self, search: LocalSearch) -> Search[float]:
        """Let a search work for a turn, and return its gain for each proposal."""
        if search is not self.active or search.done:
            search.resume()
        self.active, start, before = search, self.clock, self.lineage.best.loss
        self.first_turn = self.first_turns.pop(search, self.turn_length)
        while self.clock - start < self.first_turn and not search.done and not self.hopeless():
            yield from search.step()
        self.left_at[search] = self.lineage.best.loss
        return (before - self.lineage.best.loss) / max(1, self.clock - start)

    @property
    def clock(self) -> int:
        return len(self.lineage.losses)

    def has_work(self, search: LocalSearch) -> bool:
        """Whether it stopped short of its end, or another has since gained something worth following up."""
        loss = self.lineage.best.loss
        if search is not self.region and self.clock < self.due[search]:
            return False
        return not search.done or loss < self.left_at.get(search, math.inf) - 1e-9 * abs(loss)

    def hopeless(self) -> bool:
        best, rank = self.lineage.best, self.lineage.archive.rank
        better = [optimum for optimum in self.optima if rank(optimum) <= rank(best)]
        if not better:
            return False
        distance = np.linalg.norm([optimum.point - best.point for optimum in better], axis=1).min()
        gap = best.loss - min(better, key=rank).loss
        return distance < SAME_BASIN * math.sqrt(len(best.point)) or HOPE * self.lineage.gain(self.turn_length) < gap
