"""Reports failed trials, and stops a run in which the function itself seems broken."""

import itertools
import logging
import math
from collections.abc import Iterable

from samea import options
from samea.errors import EvaluationFailed
from samea.ledger import Ledger
from samea.trial import Report, Trial

logger = logging.getLogger("samea")

# With half the box failing, a streak this long has one chance in thirty million.
STREAK = 25
# Causes past so many are logged at INFO, so that a region that fails does not flood the screen.
WARNINGS = 3


class Failures:
    def __init__(self, on_error: str, max_failures: int | None) -> None:
        self._raising = options.one_of("on_error", on_error, ["record", "raise"]) == "raise"
        self._limit = None if max_failures is None else options.whole("max_failures", max_failures, least=1)
        self._causes: set[str] = set()

    def judge(self, ledger: Ledger, trial: Trial, report: Report) -> Exception | None:
        """Log a failed trial. Return the error that should end the run, if it should end."""
        if self._raising:
            return report.exception or EvaluationFailed(f"Trial {trial.id} failed at x = {trial.x}: {trial.error}")
        self._log(trial, report)
        length = len(streak(ledger, trial))
        if length < (self._limit or _unlikely(ledger.failures - length, ledger.spent - length)):
            return None
        error = EvaluationFailed(
            f"{length} trials in a row failed, the last with {trial.error}\nIf the function is at fault, mend it and "
            "run again: a journal does not charge for these trials. If it does fail in most of the box, narrow the "
            "bounds, give a working point as x0, or raise max_failures."
        )
        error.__cause__ = report.exception
        return error

    def _log(self, trial: Trial, report: Report) -> None:
        """The first failure of each kind is a warning with its traceback."""
        cause = str(trial.error).partition(":")[0]
        if new := cause not in self._causes and len(self._causes) < WARNINGS:
            self._causes.add(cause)
        level, exception = (logging.WARNING, report.exception) if new else (logging.INFO, None)
        logger.log(level, "Trial %d failed at x = %s: %s", trial.id, trial.x, trial.error, exc_info=exception)


def streak(ledger: Ledger, trial: Trial) -> list[Trial]:
    """The unbroken failures around one, in the order of asking: among workers, quick failures overtake successes."""

    def failing(numbers: Iterable[int]) -> list[Trial]:
        neighbours = map(ledger.trials.get, numbers)
        return list(filter(None, itertools.takewhile(lambda other: other and other.failed, neighbours)))

    return failing(range(trial.id, -1, -1)) + failing(itertools.count(trial.id + 1))


def _unlikely(failures: int, trials: int) -> float:
    """The length of a streak that the failure rate so far does not explain."""
    rate = failures / (trials + 1)
    return STREAK / -math.log2(max(rate, 0.5))
