"""Reports failed trials, and stops a run in which the function itself seems broken."""

import itertools
import logging
import math
from collections.abc import Iterable, Iterator

from samea.errors import EvaluationFailed
from samea.support import options
from samea.trials.ledger import Ledger
from samea.trials.trial import CHECK, Report, Trial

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
        self._first_suspect = math.inf
        self.verdict: Exception | None = None
        """The error that ends the run, once the trials that are running have finished."""

    @property
    def patience(self) -> int:
        """How many calls in a row may fail, where no failures are expected."""
        return self._limit or STREAK

    def log(self, trial: Trial, report: Report, error: str) -> None:
        """The first failure of each kind is a warning with its traceback."""
        cause = error.partition(":")[0]
        if new := cause not in self._causes and len(self._causes) < WARNINGS and not self._raising:
            self._causes.add(cause)
        level, exception = (logging.WARNING, report.exception) if new else (logging.INFO, None)
        logger.log(level, "Trial %d failed at x = %s: %s", trial.id, trial.x, error, exc_info=exception)

    def judge(self, ledger: Ledger, trial: Trial, report: Report) -> None:
        if self._raising:
            self._first_suspect = trial.id
            raise report.exception or EvaluationFailed(f"Trial {trial.id} failed at x = {trial.x}: {trial.error}")
        numbers = streak(ledger, trial)
        limit = self._limit or _unlikely(ledger.failures - len(numbers), ledger.spent - len(numbers))
        if numbers and len(numbers) >= limit and not self.verdict:
            self._first_suspect = min(numbers)
            self.verdict = _broken(len(numbers), trial, report)

    def suspects(self, ledger: Ledger, spent: bool) -> list[Trial]:
        """The failures that may be the function's fault and not their points', so that a resume should void them."""
        hopeless = spent and ledger.failures == ledger.spent
        failures = (trial for trial in ledger.history if trial.failed and trial.charged)
        return [trial for trial in failures if hopeless or trial.id >= self._first_suspect]


def streak(ledger: Ledger, trial: Trial, across_open: bool = False) -> list[int]:
    """The ids of the unbroken failures around one. Not in the order of ending: quick failures overtake successes."""

    def asked(numbers: Iterable[int]) -> Iterator[Trial]:
        trials = filter(None, map(ledger.trials.get, numbers))
        searched = (other for other in trials if other.charged and other.origin != CHECK)
        return (other for other in searched if other.told or not across_open)

    before = asked(range(trial.id, -1, -1))
    after = asked(range(trial.id + 1, ledger.next_id))
    return [other.id for side in (before, after) for other in itertools.takewhile(lambda own: own.failed, side)]


def _broken(length: int, last: Trial, report: Report) -> EvaluationFailed:
    error = EvaluationFailed(
        f"{length} trials in a row failed, the last with {last.error}\nIf the function is at fault, mend it and run "
        "again: a journal does not charge for these trials. If it does fail in most of the box, narrow the bounds, "
        "give a working point as x0, or raise max_failures."
    )
    error.__cause__ = report.exception
    return error


def _unlikely(failures: int, trials: int) -> float:
    """The length of a streak that the failure rate so far does not explain."""
    rate = failures / (trials + 1)
    return STREAK / -math.log2(max(rate, 0.5))
