"""Descents to the ends of the front. Each is a descent as under one objective, on a weighted sum of the objectives.

They also find the first feasible trial, and the optimum of objectives that agree.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from samea.search.explore.explorer import Standing
from samea.search.fronts.frontier import FARTHEST, Frontier
from samea.search.lineage import Lineage, can_lead
from samea.search.local.descent import Descent
from samea.search.modelling.losses import ValueModel
from samea.search.modelling.neighbors import usable
from samea.search.portfolio import Member
from samea.search.protocol import Context, Proposal, Search, Start, random_point
from samea.support.arrays import Array
from samea.surrogates.model import Model, Neighborhood
from samea.trials.archive import Archive, Indices
from samea.trials.trial import Trial


@dataclass(frozen=True)
class EndTuning:
    share: float = 0.06
    """Of all ends together."""
    others: float = 0.02
    """The weight of each other objective, so that an end does not pay any price for the last digit of its own."""


class Aim:
    """A weighted sum of the scaled losses. It follows the front's scale only when told to, so that a step sees one."""

    def __init__(self, frontier: Frontier, weights: Array) -> None:
        self.frontier = frontier
        self.weights = weights
        self.rescale()

    def rescale(self) -> None:
        self._origin = self.frontier.ideal - self.frontier.span
        self._span = self.frontier.span

    def losses(self, objectives: Array) -> Array:
        return ((objectives - self._origin) / self._span).clip(-FARTHEST, FARTHEST) @ self.weights

    def view(self, trial: Trial) -> Trial:
        """A copy with this sum as its loss."""
        return trial if trial.failed else replace(trial, loss=float(self.losses(np.array(trial.losses))))


class AimedModel(ValueModel):
    def __init__(self, model: Model, aim: Aim) -> None:
        super().__init__(model)
        self.aim = aim

    def update(self, archive: Archive, near: Neighborhood, rows: Indices) -> None:
        self.fit(near, self.aim.losses(archive.objectives[rows]))


class AimedLineage(Lineage):
    """Its local searches see every trial as the aim does."""

    def __init__(self, context: Context, start: Trial, aim: Aim) -> None:
        super().__init__(context, aim.view(start))
        self.aim = aim

    def evaluate(self, proposal: Proposal, adopt: bool = True) -> Search[Trial]:
        trial = self.aim.view((yield from self.aim.frontier.evaluate(self.aim, proposal._replace(predicted=None))))
        self._note(trial, adopt and not self.ledger.noisy)
        return trial

    def catch_up(self) -> None:
        """With the front's scale, and with what other members have found."""
        self.aim.rescale()
        if self.ledger.noisy:  # The centre rule chooses afresh at every step.
            return
        self.best.loss = self.aim.view(self.best).loss
        front = self.aim.frontier.front
        members = [front.trials[self.aim.losses(front.losses).argmin()]] if front.trials else []
        rivals = [self.aim.view(trial) for trial in members if can_lead(self.ledger, trial)]
        best = min([self.best, *rivals], key=self.archive.rank)
        self.move(best, self.archive.rank(best))


class End(Member):
    """A descent that has converged gives way to one from a random point."""

    def __init__(
        self, context: Context, aim: Aim, descend: Callable[[AimedLineage, Start], Descent], share: float
    ) -> None:
        self.context = context
        self.aim = aim
        self.descend = descend
        self.usual_share = share
        self.restarted = False

    def begin(self, start: Start) -> None:
        self.spread = start.spread
        self.lineage = AimedLineage(self.context, start.individual, self.aim)
        self._catch_up()
        self.descent = self.descend(self.lineage, start)

    def share(self, standing: Standing) -> float:
        frontier = self.aim.frontier
        return self.usual_share * frontier.merit(self.aim) if frontier.front.trials else 1.0

    def step(self) -> Search[None]:
        if self.descent.done:
            yield from self._restart()
        else:
            self._catch_up()
            yield from self.descent.step()

    def spare(self) -> Search[object]:
        return self.descent.spare()

    def _catch_up(self) -> None:
        if not self.restarted:
            self.lineage.catch_up()

    def _restart(self) -> Search[None]:
        trial = yield from random_point(self.context)
        if can_lead(self.context.ledger, trial):
            self.restarted = True
            self.aim.rescale()
            self.begin(Start(trial, usable(self.context.ledger.archive), self.spread))


class Ends:
    """What the portfolio has in place of the race."""

    def __init__(self, frontier: Frontier, ends: list[End]) -> None:
        self.frontier = frontier
        self.ends = ends

    def begin(self, start: Start) -> None:
        self.frontier.update()
        for end in self.ends:
            end.begin(start)

    def standing(self) -> Standing:
        self.frontier.update()
        return Standing(struggling=False, stalled=False)
