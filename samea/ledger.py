"""The book of a run: every trial that was asked for, and which design each one holds."""

from samea.archive import Archive
from samea.arrays import Array
from samea.errors import BadReturn
from samea.space import Design, Space
from samea.trial import Report, Trial


class Ledger:
    """Opens and closes trials. Closed ones go into the history, in the order they end, and into the archive."""

    def __init__(self, space: Space, maximize: bool) -> None:
        self.space = space
        self.sign = -1.0 if maximize else 1.0
        self.archive = Archive(space.dimension)
        self.trials: dict[int, Trial] = {}
        self.history: list[Trial] = []
        self.pending: dict[int, Trial] = {}
        self.best: Trial | None = None
        self.improvements = self.spent = self.failures = 0
        self._by_place: dict[Design | bytes, Trial] = {}

    @property
    def asked(self) -> int:
        """How much of the budget is spent or promised."""
        return self.spent + len(self.pending)

    def find(self, point: Array) -> Trial | None:
        """The trial, open or closed, at which the function gets the same values as at this point."""
        # A trial's own point can decode to a design one rounding error from its own, so look for it first.
        return self._by_place.get(point.tobytes()) or self._by_place.get(self.space.decode(point))

    def holds(self, design: Design) -> bool:
        return design in self._by_place

    def open(self, design: Design, origin: str, predicted_loss: float | None = None) -> Trial:
        predicted = None if predicted_loss is None else self.sign * float(predicted_loss)
        number = len(self.history) + len(self.pending)
        trial = Trial(number, self.space.x(design), origin, predicted, point=self.space.encode(design))
        self.trials[trial.id] = self.pending[trial.id] = trial
        self._by_place[design] = self._by_place[trial.point.tobytes()] = trial
        return trial

    def check(self, report: Report) -> None:
        if report.error is None and self.best and len(report.constraints) != len(self.best.constraints):
            raise BadReturn(
                f"got {len(report.constraints)} constraints, where earlier trials have {len(self.best.constraints)}"
            )

    def close(self, trial: Trial, report: Report) -> None:
        self.check(report)
        trial.finish(report, self.sign)
        self.history.append(self.pending.pop(trial.id))
        self.archive.add(trial)
        self.spent += 1
        self.failures += trial.failed
        if not trial.failed and (self.best is None or (trial.maxcv, trial.loss) < (self.best.maxcv, self.best.loss)):
            self.best = trial
            self.improvements += 1
