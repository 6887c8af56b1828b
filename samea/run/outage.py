"""Tells an outage, such as a full disk or a lost licence, from a region in which the function fails.

When failures are too many for chance, or name the surroundings, two points are tried again. If one that worked now
fails, an outage is going on. If one that failed now works, there was one. Either way the failures are struck out.
"""

import logging
import re

from samea.engine import Engine
from samea.errors import EvaluationFailed
from samea.run.failures import streak
from samea.trials.trial import CHECK, Report, Trial

logger = logging.getLogger("samea")

# A streak is suspect if it is this long, and the failure rate before it gives it less than this chance.
SHORTEST = 3
CHANCE = 1e-3
SURROUNDINGS = re.compile(
    r"no space left|dis[kc] (is )?full|dis[kc] quota|licen[sc]|flexlm|connection|unreachable|stale file|"
    r"too many open files|read-only file system|input/output error|temporarily unavailable",
    re.IGNORECASE,
)
# Between tries during an outage, wait as long as the call took when it worked, but no more seconds than this.
LONGEST_PAUSE = 60.0
MOST_TRIES = 100


class Outage:
    """The run stops once an outage has failed `patience` calls."""

    def __init__(self, engine: Engine, patience: int) -> None:
        self.verdict: Exception | None = None
        self._engine = engine
        self._patience = min(patience, MOST_TRIES)
        self._suspect: int | None = None
        self._wanted: Trial | None = None
        self._probe: tuple[int, Trial] | None = None
        self._explained: set[int] = set()
        self._trusts_messages = True
        self._calls_lost = 0
        self._reopened: list[int] = []
        self._take_up_streak()

    @property
    def going_on(self) -> bool:
        return self._calls_lost > 0

    @property
    def pause(self) -> float:
        """The seconds to wait before the next probe."""
        return min(self._wanted.seconds or 0.0, LONGEST_PAUSE) if self.going_on and self._wanted else 0.0

    def probe(self) -> Trial | None:
        """A repeat, if one is wanted. It is charged only if it shows that there was no outage."""
        if self._wanted is None or self.verdict:
            return None
        repeat = self._engine.repeat(self._wanted)
        self._probe = repeat.id, self._wanted
        self._wanted = None
        return repeat

    def take_reopened(self) -> list[Trial]:
        """Once the outage is over, the trials to run again."""
        if self.going_on:
            return []
        numbers = self._reopened
        self._reopened = []
        return list(filter(None, map(self._engine.ledger.pending.get, numbers)))

    def hear(self, trial: Trial, report: Report) -> None:
        if self._probe and trial.id == self._probe[0]:
            original = self._probe[1]
            self._probe = None
            if original.failed:
                self._after_failed_point(trial, original)
            else:
                self._after_good_point(trial, report)
        elif trial.failed and self.going_on:
            self._strike([trial])
        elif trial.failed and self._suspect is None and self._is_suspect(trial):
            self._raise_suspicion(trial)
        elif not trial.failed and self._suspect is not None and not (self._wanted or self._probe):
            self._ask_for_failed_point()  # Nothing had worked before, and now something does.

    def _take_up_streak(self) -> None:
        """An earlier process may have ended in a streak before it could find the cause."""
        ledger = self._engine.ledger
        searched = [trial for trial in ledger.history if trial.charged and trial.origin != CHECK]
        last = max(searched, key=lambda trial: trial.id, default=None)
        if not (last and last.failed and self._is_suspect(last)):
            return
        later = [trial for trial in [*ledger.history, *ledger.withdrawn.values()] if trial.id > last.id]
        explained = any(trial.origin == CHECK and trial.report and trial.report.error for trial in later)
        if not explained and len(searched) >= SHORTEST:
            self._raise_suspicion(last)

    def _raise_suspicion(self, failure: Trial) -> None:
        self._suspect = failure.id
        self._wanted = self._good_point()

    def _is_suspect(self, trial: Trial) -> bool:
        ledger = self._engine.ledger
        length = len(set(streak(ledger, trial)) - self._explained)
        if length and self._trusts_messages and SURROUNDINGS.search(trial.error or ""):
            return True
        rate = (ledger.failures - length + 1) / (ledger.spent - length + 2)
        return length >= SHORTEST and rate**length < CHANCE

    def _good_point(self) -> Trial | None:
        history = reversed(self._engine.ledger.history)
        return next((trial for trial in history if trial.charged and trial.design and not trial.failed), None)

    def _failures(self) -> list[Trial]:
        ledger = self._engine.ledger
        suspect = ledger.trials.get(-1 if self._suspect is None else self._suspect)
        numbers = sorted(set(streak(ledger, suspect, across_open=True)) - self._explained) if suspect else []
        return [ledger.trials[number] for number in numbers if ledger.trials[number].design]

    def _ask_for_failed_point(self) -> None:
        failures = self._failures()
        self._wanted = failures[len(failures) // 2] if failures else None
        self._suspect = self._suspect if failures else None

    def _after_good_point(self, probe: Trial, report: Report) -> None:
        if probe.failed:
            self._during_outage(probe, report)
        elif self.going_on:
            logger.warning("The outage is over.")
            self._engine.book.withdraw([probe])
            self._calls_lost = 0
            self._suspect = None
        else:
            self._keep_if_affordable(probe)
            self._ask_for_failed_point()

    def _during_outage(self, probe: Trial, report: Report) -> None:
        cause = probe.error
        if not self.going_on:
            logger.warning("A point that worked now fails too, so this is an outage and is not charged: %s", cause)
        self._strike(self._failures())
        self._engine.book.withdraw([probe])
        self._calls_lost += 1
        self._wanted = self._good_point()
        if self._calls_lost >= self._patience:
            self.verdict = EvaluationFailed(
                f"{self._calls_lost} calls in a row failed, the last with {cause}\nA point that worked fails too, so "
                "the fault is not the designs'. Mend it and run again: these trials are open, and not charged."
            )
            self.verdict.__cause__ = report.exception

    def _after_failed_point(self, probe: Trial, original: Trial) -> None:
        failures = self._failures()
        if probe.failed:
            self._explained.update(trial.id for trial in failures)
            self._trusts_messages &= not SURROUNDINGS.search(probe.error or "")
            self._keep_if_affordable(probe)
        else:
            logger.warning("A point that failed now works, so %d failures were an outage's.", len(failures))
            self._strike([trial for trial in failures if trial.id != original.id])
            self._engine.book.withdraw([self._engine.ledger.trials[original.id]])
            self._calls_lost = 0
        self._suspect = None

    def _strike(self, failures: list[Trial]) -> None:
        self._calls_lost += len(failures)
        self._reopened += [trial.id for trial in failures]
        self._engine.book.reopen(failures, "outage")

    def _keep_if_affordable(self, probe: Trial) -> None:
        if self._engine.ledger.asked > self._engine.budget:
            self._engine.book.withdraw([probe])
