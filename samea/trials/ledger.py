"""The book of a run: every trial that was asked for, and which design each one holds."""

import copy
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from samea.problem.constraints import Constraints
from samea.problem.form import Verdict
from samea.problem.goal import Goal
from samea.problem.question import Directions, Question
from samea.problem.space import Design, Space
from samea.support.arrays import Array
from samea.trials.archive import Archive
from samea.trials.order import Order
from samea.trials.pareto import Front
from samea.trials.places import Breach, Places, breach, standing
from samea.trials.trial import CHECK, Report, Trial


class Ledger:
    """Opens and closes trials. Closed ones go into the history, in the order they end, and into the archive.

    A trial that the user brings may be no design of today's space: see `places.standing`. After a revision, which is a
    correction, a withdrawal or a reopening, the archive and the counts are stale until `refresh`.
    """

    def __init__(
        self,
        space: Space,
        maximize: Directions,
        noisy: bool = False,
        constraints: Constraints | None = None,
        question: Question | None = None,
    ) -> None:
        self.space = space
        self.noisy = noisy
        self.constraints = constraints
        self.goal = Goal(space, question or Question(), maximize)
        self.sign = self.goal.sign
        self.trials: dict[int, Trial] = {}
        self.history: list[Trial] = []
        self.withdrawn: dict[int, Trial] = {}
        self.barred: dict[int, Breach] = {}
        """The trials that break the cheap constraints. A journal's reader has this in place of the constraints."""
        self.next_id = 0
        self.own_seconds = 0.0
        self._clear()

    @property
    def asked(self) -> int:
        """How much of the budget is spent or promised."""
        return self.spent + len(self.pending)

    @property
    def full(self) -> bool:
        """Whether every design has a trial."""
        return len(self._places) >= self.space.size

    def find(self, point: Array) -> Trial | None:
        """The trial, open or closed, at which the function gets the same values as at this point."""
        return self._places.find(point)

    def design_at(self, point: Array) -> Design:
        return self._places.design_at(point)

    def allows(self, design: Design) -> bool:
        return self.constraints is None or self.constraints.hold(design)

    def holds(self, design: Design) -> bool:
        return design in self._places

    def open(self, design: Design, origin: str, predicted_loss: float | None = None) -> Trial:
        trial = self.open_outside(self.space.x(design), origin)
        trial.predicted = None if predicted_loss is None else self.sign * float(predicted_loss)
        trial.levels = trial.design = design
        trial.point = self.space.encode(design)
        trial.eligible = trial.informs = True
        self._expect(trial)
        return trial

    def bring(self, levels: Design, origin: str) -> Trial:
        """Open a trial at any levels of the variables."""
        trial = self.open_outside(None, origin)
        self._settle(trial, levels)
        self._expect(trial)
        return trial

    def open_outside(self, x: Any, origin: str) -> Trial:
        """Open a trial whose `x` has no levels in this space."""
        trial = self.trials[self.next_id] = Trial(self.next_id, x, origin)
        self.next_id += 1
        return trial

    def move(self, trial: Trial, levels: Design | None, x: Any = None) -> None:
        """The trial, which is about to be closed, was made at other levels than it was asked for."""
        self._places.release(trial)
        trial.asked = trial.asked or trial.levels
        self._settle(trial, levels, x)
        self._places.claim(trial)

    def judge(self, trial: Trial, report: Report, x: Any = None) -> Verdict:
        """What today's question makes of a report, or a `BadReturn` or `BadQuestion` if the two do not fit."""
        if report.outputs is None:
            return Verdict(error=report.error)
        x = trial.x if x is None else x
        return self.goal.judge(report.outputs, report.constraints, x, not trial.charged, report.recorded)

    def close(self, trial: Trial, report: Report, verdict: Verdict | None = None) -> None:
        """Close an open trial; or correct a closed one, which keeps its place in the history, or a withdrawn one."""
        verdict = verdict or self.judge(trial, report)
        correcting = trial.told
        trial.finish(report, verdict, self.goal.signs)
        if self.withdrawn.pop(trial.id, None):
            self.trials[trial.id] = trial
            self.stale = True
        self.pending.pop(trial.id, None)
        self.stale |= correcting
        if not correcting:
            self.history.append(trial)
        if not self.stale:
            self._count(trial)

    def reopen(self, trial: Trial) -> None:
        if trial.told:
            self.history.remove(trial)
        trial.finish(None, Verdict(), self.goal.signs)
        self.stale = True

    def withdraw(self, trial: Trial) -> None:
        """It keeps its report, by which the same result is recognised if it is handed in again."""
        report = trial.report
        self.reopen(trial)
        trial.report = report
        self.withdrawn[trial.id] = self.trials.pop(trial.id)

    def refresh(self) -> None:
        """Work out again all that follows from the trials."""
        if self.stale:
            self._clear()
            for trial in self.trials.values():
                self._expect(trial)
            for trial in self.history:
                self._count(trial)

    def checkpoint(self) -> Callable[[], None]:
        """A function that puts the ledger back as it is now."""
        parts = {name: copy.copy(getattr(self, name)) for name in KEPT}
        copies = [(trial, copy.copy(trial)) for trial in [*self.trials.values(), *self.withdrawn.values()]]

        def restore() -> None:
            vars(self).update(parts, stale=True)
            for trial, saved in copies:
                for field in fields(Trial):
                    setattr(trial, field.name, getattr(saved, field.name))
            self.refresh()

        return restore

    def _clear(self) -> None:
        self.archive = Archive(self.space.dimension)
        self.pending: dict[int, Trial] = {}
        self.best: Trial | None = None
        """Of several objectives, in the first."""
        self.front = Front(len(self.goal.signs))
        self.best_ineligible: Trial | None = None
        self.improvements = 0
        self.spent = 0
        self.failures = 0
        self.stale = False
        self._places = Places(self.space)

    def _settle(self, trial: Trial, levels: Design | None, x: Any = None) -> None:
        if self.constraints and levels is not None:
            self.barred.pop(trial.id, None)
            if broken := breach(self.constraints, levels):
                self.barred[trial.id] = broken
        standing(trial, self.space, levels, self.barred.get(trial.id), x)

    def _expect(self, trial: Trial) -> None:
        self._places.claim(trial)
        if trial.design and not trial.told:
            self.pending[trial.id] = trial

    def _count(self, trial: Trial) -> None:
        if trial.charged:
            self.spent += 1
            self.failures += trial.failed
        if trial.informs and not self._adds_nothing(trial):
            self._admit(trial)

    def _adds_nothing(self, trial: Trial) -> bool:
        """A repeat that fails, or gives the same again, says nothing new about its point."""
        if trial.origin != CHECK:
            return False
        first = self.find(trial.point) or trial
        return trial.failed or (
            first is not trial and (first.value, first.constraints) == (trial.value, trial.constraints)
        )

    def _admit(self, trial: Trial) -> None:
        outputs = None if trial.failed or trial.report is None else trial.report.outputs
        units = self.archive.order.units
        self.archive.add(trial, None if outputs is None else self.goal.modelled_outputs(outputs))
        order = self.archive.order
        if not trial.eligible and _beats(trial, self.best_ineligible, order):
            self.best_ineligible = trial
        if trial.eligible and _beats(trial, self.best, order):
            self.best = trial
            self.improvements += not (trial.losses and trial.feasible)
        if trial.losses and trial.eligible and trial.feasible:
            self.improvements += self.front.add(trial)
        if self.best and not self.best.feasible and order.units is not units:
            self.best = min((own for own in self.archive.trials if own.eligible), key=order)


def _beats(trial: Trial, other: Trial | None, order: Order) -> bool:
    return not trial.failed and (other is None or order(trial) < order(other))


# What a checkpoint copies. All else follows from these.
KEPT = ("trials", "history", "withdrawn", "barred", "next_id", "goal")
