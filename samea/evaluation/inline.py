"""The function, called in this very process."""

from collections.abc import Iterator

from samea.evaluation.call import Call
from samea.trials.trial import Report, Trial


class InlineWorker:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._trial: Trial | None = None
        self._report: Report | None = None

    @property
    def idle(self) -> int:
        return int(self._trial is None)

    @property
    def busy(self) -> int:
        return int(self._trial is not None)

    def start(self, trial: Trial) -> None:
        self._trial = trial
        self._report = None

    def wait(self) -> None:
        if self._trial:
            self._report = self._call(self._trial.x, self._trial.id)

    def collect(self) -> Iterator[tuple[Trial, Report]]:
        if self._trial and self._report:
            trial = self._trial
            self._trial = None
            yield trial, self._report

    def drain(self) -> Iterator[tuple[Trial, Report]]:
        return self.collect()

    def close(self) -> None:
        """Nothing runs in the background."""
