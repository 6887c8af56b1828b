"""The front as the search sees it: its members, its scale, the room beyond it, and who has lately moved it.

scaled   a loss less the front's best in that objective, over the front's span
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from samea.search.fronts.boxes import Boxes
from samea.search.protocol import Proposal, Search
from samea.support.arrays import Array
from samea.trials.ledger import Ledger
from samea.trials.noisy_front import Estimates
from samea.trials.pareto import Front
from samea.trials.trial import Trial

# Scaled losses stop here, so that a penalty does not overflow in a model.
FARTHEST = 1e30


@dataclass(frozen=True)
class FrontierTuning:
    reference: float = 2.0
    """The hypervolume's reference point, scaled. A near one would make the ends creep."""
    least_span: float = 0.1
    recent: int = 50
    """A span is at least this share of the height of so many recent trials, for a front that is still one point."""
    most_boxes: int = 400
    beyond: float = 0.1
    """Only so many boxes are kept: the largest, when measured up to this far beyond the front's best."""
    growth: float = 1.15
    """The boxes, and under noise the estimates, are made afresh when the archive has grown by this factor."""
    memory: float = 0.8
    least_merit: float = 0.05
    """A member's merit is its running mean gain over the best member's, and at least this."""


class Plan(NamedTuple):
    point: Array
    promise: float = -np.inf
    """The log of the gain that is expected of it."""
    hoped: Array | None = None
    """The losses that other plans should count on while it is in flight."""


class Frontier:
    def __init__(self, ledger: Ledger, tuning: FrontierTuning) -> None:
        self.ledger = ledger
        self.archive = ledger.archive
        self.tuning = tuning
        self.objectives = len(ledger.goal.signs)
        self.front = Front(self.objectives)
        self.boxes = Boxes.everything(self.objectives)
        self.ideal = np.zeros(self.objectives)
        self.span = np.ones(self.objectives)
        self.expected: dict[object, Array] = {}
        """The losses that are counted on from proposals in flight."""
        self._gains: dict[Trial, float] = {}
        self._rates: dict[object, float] = {}
        self._seen = 0
        self._due = 0.0

    def update(self) -> None:
        """Take in the trials that have ended."""
        if self._seen == len(self.archive) or self.archive.failures == len(self.archive):
            return
        for trial in self.archive.trials[self._seen :]:
            if trial.feasible and trial.eligible and self.front.add(trial):
                self._gains[trial] = self._scaled(self.boxes).volumes(self.scaled(np.array(trial.losses))).sum()
                self.boxes = self._without(self.boxes, np.array(trial.losses))
        self._seen = len(self.archive)
        if self._seen >= self._due:
            self._due = self.tuning.growth * self._seen
            self._renew()
        self._rescale()

    def scaled(self, losses: Array) -> Array:
        return ((losses - self.ideal) / self.span).clip(-FARTHEST, FARTHEST)

    def room(self) -> Boxes:
        """What is left to gain once the proposals in flight have come in, scaled."""
        boxes = self.boxes
        for losses in self.expected.values():
            boxes = self._without(boxes, losses)
        return self._scaled(boxes)

    def evaluate(self, member: object, proposal: Proposal, expected: Array | None = None) -> Search[Trial]:
        """The trial at a member's proposal. The member gets the credit for what it gains."""
        ticket = object()
        if expected is not None:
            self.expected[ticket] = expected
        trial = yield proposal
        self.expected.pop(ticket, None)
        self.update()
        gain = self.gain(trial)
        memory = self.tuning.memory
        self._rates[member] = memory * self._rates.get(member, self.best_rate()) + (1 - memory) * gain
        return trial

    def gain(self, trial: Trial) -> float:
        """The hypervolume that a trial added when it came."""
        return self._gains.get(trial, 0.0)

    def merit(self, member: object) -> float:
        """From 0 to 1: how a member's recent gains compare with the best. One that has not been tried has 1."""
        best = self.best_rate()
        ratio = self._rates.get(member, best) / best if 0 < best < np.inf else 1.0
        return max(self.tuning.least_merit, ratio)

    def best_rate(self) -> float:
        return max(self._rates.values(), default=0.0)

    def _renew(self) -> None:
        """Beaten members have left the boxes in more pieces than need be."""
        if self.ledger.noisy and self.front.trials:
            self.front = self._estimated_front()
        self._rescale()
        self.boxes = Boxes.everything(self.objectives)
        for losses in self.front.losses[self.front.losses[:, 0].argsort()]:
            self.boxes = self._without(self.boxes, losses)

    def _estimated_front(self) -> Front:
        estimates = Estimates(self.archive)
        feasible = np.flatnonzero([trial.feasible and trial.eligible for trial in self.archive.trials])
        front = Front(self.objectives)
        for row in estimates.front(feasible):
            front.add(estimates.trial(row, self.ledger.goal.signs))
        return front

    def _rescale(self) -> None:
        recent = self.archive.objectives[np.flatnonzero(np.isfinite(self.archive.losses))[-self.tuning.recent :]]
        losses = self.front.losses if self.front.trials else recent
        self.ideal = losses.min(axis=0)
        heights = np.sort(np.abs(recent - self.ideal), axis=0)[len(recent) // 3]
        span = np.maximum(losses.max(axis=0) - self.ideal, self.tuning.least_span * heights)
        self.span = np.where(span > 0, span, self.span)

    def _scaled(self, boxes: Boxes) -> Boxes:
        return Boxes(*(np.minimum(self.scaled(corners), self.tuning.reference) for corners in boxes))

    def _without(self, boxes: Boxes, losses: Array) -> Boxes:
        boxes = boxes.without(losses)
        if len(boxes.lower) <= self.tuning.most_boxes:
            return boxes
        volumes = self._scaled(boxes).volumes(-self.tuning.beyond)
        return boxes.subset(volumes.argsort()[-self.tuning.most_boxes :])
