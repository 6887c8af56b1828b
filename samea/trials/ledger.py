"""The book of a run: every trial that was asked for, and which design each one holds."""

from typing import Any

from samea.problem.constraints import Constraints
from samea.problem.form import Verdict
from samea.problem.goal import Goal
from samea.problem.question import Question
from samea.problem.space import Design, Space
from samea.support.arrays import Array
from samea.trials.archive import Archive
from samea.trials.trial import Report, Trial

# The origins of the trials that the user brings. Known ones are free of charge.
X0, KNOWN = "x0", "known"


class Ledger:
    """Opens and closes trials. Closed ones go into the history, in the order they end, and into the archive.

    A trial from a journal may lie outside today's space. It has no design, and counts only in the history and the cost.
    """

    def __init__(
        self,
        space: Space,
        maximize: bool,
        noisy: bool = False,
        constraints: Constraints | None = None,
        question: Question | None = None,
    ) -> None:
        self.space = space
        self.noisy = noisy
        self.constraints = constraints
        self.goal = Goal(space, question or Question(), maximize)
        self.sign = self.goal.sign
        self.archive = Archive(space.dimension)
        self.trials: dict[int, Trial] = {}
        self.history: list[Trial] = []
        self.pending: dict[int, Trial] = {}
        self.best: Trial | None = None
        self.next_id = self.improvements = self.spent = self.failures = 0
        self.own_seconds = 0.0
        self.barred: frozenset[int] = frozenset()  # The ids of a journal's trials that break today's cheap constraints.
        self._by_place: dict[Design | bytes, Trial] = {}
        self._last_point: bytes | None = None

    @property
    def asked(self) -> int:
        """How much of the budget is spent or promised."""
        return self.spent + len(self.pending)

    def find(self, point: Array) -> Trial | None:
        """The trial, open or closed, at which the function gets the same values as at this point."""
        # A trial's own point can decode to a design one rounding error from its own, so look for it first.
        return self._by_place.get(point.tobytes()) or self._by_place.get(self.design_at(point))

    def design_at(self, point: Array) -> Design:
        """The last answer is remembered, since a point is looked up just before it is opened."""
        if self._last_point != (key := point.tobytes()):
            self._last_point, self._last_design = key, self.space.decode(point)
        return self._last_design

    def allows(self, design: Design) -> bool:
        return self.constraints is None or self.constraints.hold(design)

    def holds(self, design: Design) -> bool:
        return design in self._by_place

    def open(self, design: Design, origin: str, predicted_loss: float | None = None) -> Trial:
        predicted = None if predicted_loss is None else self.sign * float(predicted_loss)
        point = self.space.encode(design)
        trial = self._numbered(Trial(self.next_id, self.space.x(design), origin, predicted, design=design, point=point))
        self.pending[trial.id] = self._by_place[design] = self._by_place[point.tobytes()] = trial
        return trial

    def open_outside(self, x: Any, origin: str) -> Trial:
        return self._numbered(Trial(self.next_id, x, origin))

    def judge(self, trial: Trial, report: Report) -> Verdict:
        """What today's question makes of a report, or a `BadReturn` or `BadQuestion` if the two do not fit."""
        if report.outputs is None:
            return Verdict(error=report.error)
        return self.goal.judge(report.outputs, report.constraints, trial.x, trial.origin == KNOWN, report.recorded)

    def close(self, trial: Trial, report: Report, verdict: Verdict | None = None) -> None:
        trial.finish(report, verdict or self.judge(trial, report), self.sign)
        self.history.append(trial)
        if trial.origin != KNOWN:
            self.spent += 1
            self.failures += trial.failed
        if self.pending.pop(trial.id, None):
            self._admit(trial)

    def _numbered(self, trial: Trial) -> Trial:
        self.next_id += 1
        self.trials[trial.id] = trial
        return trial

    def _admit(self, trial: Trial) -> None:
        outputs = None if trial.failed or trial.report is None else trial.report.outputs
        self.archive.add(trial, None if outputs is None else self.goal.modelled_outputs(outputs))
        if not trial.failed and (self.best is None or self.archive.rank(trial) < self.archive.rank(self.best)):
            self.best = trial
            self.improvements += 1
        if self.best and not self.best.feasible:  # The units of violation settle as the archive grows.
            self.best = self.archive.least_violating()
