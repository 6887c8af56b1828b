"""The descents of a run: the one that leads, and the rules by which a challenger overtakes it or is given up."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from samea.search.explore.explorer import OFFSPRING, Standing
from samea.search.explore.niches import Niches
from samea.search.lineage import Lineage, can_lead, is_gain
from samea.search.local.descent import Descent
from samea.search.protocol import Context, Start


@dataclass(frozen=True)
class RaceTuning:
    window: float = 1.3
    """The leader is judged by its latest proposals: so many turns of them."""
    struggling: float = 0.15
    """It struggles if a smaller share of those improved on it."""
    success: float = 0.26
    travel: float = 1e-2
    gain: float = 5e-2
    """It has stalled if under these shares: of successes, of the cube's diagonal, and of the run's whole descent."""
    backoff: float = 1.4
    """The window grows by this factor whenever a leader that had stalled gets going again."""
    trickle: float = 1e-3
    """Successes do not count once a formula on outputs gains less than this share of itself."""
    hope: float = 6.0
    """A challenger is given up when it would need more than so many turns like its last to catch up,"""
    same_basin: float = 0.03
    """or when it comes this near to a better optimum, as a share of the spread that it started with."""
    negligible: float = 1e-6
    """It takes the lead when it is better by this share of the loss."""


class Race:
    leader: Descent
    typical_loss: float
    """That of the first trials, from which the run's whole descent is measured."""

    def __init__(
        self, context: Context, descend: Callable[[Lineage, Start], Descent], niches: Niches, tuning: RaceTuning
    ) -> None:
        self.context = context
        self.ledger = context.ledger
        self.archive = context.ledger.archive
        self.descend = descend
        self.niches = niches
        self.tuning = tuning
        self.diagonal = math.sqrt(self.ledger.space.dimension)
        self.earlier = [trial for trial in self.archive.trials if can_lead(self.ledger, trial)]
        self.optima: list[Lineage] = []
        self.leader_has_niche = False
        self.stalled = False
        self.false_alarms = 0

    @property
    def is_overtaken(self) -> bool:
        """Whether the evolution strategy, which starts no descent until it has contracted, has passed the leader."""
        best = self.ledger.best
        return best is not None and best.origin == OFFSPRING and self.archive.rank(best) < self.leader.lineage.rank

    def begin(self, start: Start) -> None:
        """The first leader inherits the trials of earlier searches, so that a new search knows if they had stalled."""
        lineage = Lineage(self.context, self.earlier[0] if self.earlier else start.individual)
        lineage.inherit(self.earlier)
        lineage.move(start.individual, self.archive.rank(start.individual))
        self.leader = self.descend(lineage, start)
        self.typical_loss = float(np.median(self.archive.losses[start.rows[: 2 * lineage.dimension + 1]]))

    def enter(self, start: Start | None) -> Descent | None:
        if start is None or not can_lead(self.ledger, start.individual):
            return None
        return self.descend(Lineage(self.context, start.individual), start)

    def standing(self) -> Standing:
        """The leader's. When it first stalls, its niche is closed."""
        standing = Standing(struggling=True, stalled=True) if self.leader.done else self._judge_leader()
        if standing.stalled and not self.leader_has_niche:
            self.niches.close(self.leader.lineage.best.point)
            self.leader_has_niche = True
        self.false_alarms += self.stalled and not standing.stalled
        self.stalled = standing.stalled
        return standing

    def is_over(self, challenger: Descent, start: Start) -> bool:
        """Whether a challenger has taken the lead, or is given up."""
        own, leader = challenger.lineage, self.leader.lineage
        if is_gain(leader.rank, own.rank, self.tuning.negligible):
            self.optima.append(leader)
            self.leader = challenger
            self.leader_has_niche = False
            self.stalled = False
            self.false_alarms = 0
            return True
        if not (challenger.done or self._is_hopeless(challenger, start)):
            return False
        if start.spread >= self.niches.radius:  # A narrower descent has shown nothing about a whole niche.
            self.optima.append(own)
            self.niches.close(own.best.point)
        return True

    def _judge_leader(self) -> Standing:
        """Few gains mean nothing under noise, outside the constraints, or in a search that plans far ahead."""
        tuning, lineage = self.tuning, self.leader.lineage
        if self.ledger.noisy or not lineage.feasible or not self.leader.is_stepwise:
            return Standing(struggling=False, stalled=False)
        window = tuning.window * self.leader.turn_length * tuning.backoff**self.false_alarms
        success = lineage.success_rate(window)
        gain = lineage.gain(window)
        if self.ledger.goal.modelled and gain < tuning.trickle * abs(lineage.loss):
            success = 0.0
        still = lineage.travel(window) < tuning.travel * self.diagonal
        flat = gain < tuning.gain * (self.typical_loss - lineage.loss)
        return Standing(struggling=success < tuning.struggling, stalled=success < tuning.success and still and flat)

    def _is_hopeless(self, challenger: Descent, start: Start) -> bool:
        own, leader = challenger.lineage, self.leader.lineage
        better = [optimum.best.point for optimum in [leader, *self.optima] if optimum.rank <= own.rank]
        distances = np.linalg.norm(np.reshape(better, (-1, own.dimension)) - own.best.point, axis=1)
        if distances.min(initial=np.inf) < self.tuning.same_basin * start.spread:
            return True
        violation, loss = np.subtract(own.rank, leader.rank)
        return self.tuning.hope * own.gain(challenger.turn_length) < (loss if own.feasible else violation)
