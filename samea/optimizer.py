"""The engine, for those who own the loop: ask for points, and tell what they gave."""

import logging
import secrets
from collections import deque
from typing import Any

import numpy as np

from samea import options, strategies
from samea.ledger import Ledger
from samea.result import Result
from samea.search.protocol import Context
from samea.search.scheduler import Scheduler
from samea.space import Space
from samea.trial import Report, Trial

logger = logging.getLogger("samea")

EVALUATIONS_PER_VARIABLE = 100


class Optimizer:
    """The arguments are those of `optimize`. Without `max_evals`, it hands out points for as long as it is asked."""

    def __init__(
        self,
        bounds: Any,
        *,
        strategy: Any = "auto",
        seed: int | None = None,
        max_evals: int | None = None,
        x0: Any = None,
        maximize: bool = False,
    ) -> None:
        space = Space(bounds)
        self.ledger = Ledger(space, options.flag("maximize", maximize))
        self.seed = secrets.randbits(32) if seed is None else options.whole("seed", seed, least=0)
        self.max_evals = None if max_evals is None else options.whole("max_evals", max_evals, least=1)
        self.budget = self.max_evals or max(1, EVALUATIONS_PER_VARIABLE * space.free)
        self.exhausted = False
        try:
            self._first = deque([] if x0 is None else space.designs(x0))
        except (TypeError, ValueError) as error:
            raise ValueError(f"x0: {error}") from None
        context = Context(self.ledger, np.random.default_rng(self.seed), self.budget)
        self._scheduler = Scheduler(strategies.resolve(strategy), context)

    @property
    def pending(self) -> list[Trial]:
        """The trials that were asked for and not yet told."""
        return list(self.ledger.pending.values())

    def ask(self, n: int = 1) -> list[Trial]:
        """`n` new trials; fewer only if the budget or the space runs out."""
        wanted = options.whole("n", n, least=0)
        if self.max_evals is not None:
            wanted = min(wanted, self.max_evals - self.ledger.asked)
        trials: list[Trial] = []
        while len(trials) < wanted and (trial := self.next_trial()):
            trials.append(trial)
        return trials

    def tell(self, trial: Trial | int, outcome: Any, *, seconds: float | None = None) -> Trial:
        """Record what a trial gave: a number or an `Outcome`; for a failure, None, NaN or the exception."""
        number = trial.id if isinstance(trial, Trial) else trial
        if number not in self.ledger.pending:
            told = any(old.id == number for old in self.ledger.history)
            raise ValueError(f"trial {number!r} was {'already told' if told else 'never asked for'}")
        trial = self.ledger.pending[number]
        self.record(trial, Report.of(outcome, seconds))
        return trial

    def record(self, trial: Trial, report: Report) -> None:
        self.ledger.close(trial, report)
        self._scheduler.tell(trial)

    def result(self, message: str = "The run can go on.") -> Result:
        return Result.of(self.ledger, self.seed, message)

    def next_trial(self) -> Trial | None:
        """Open one trial, whatever the budget; or return None if the space has none left."""
        while self._first:
            if not self.ledger.holds(design := self._first.popleft()):
                return self.ledger.open(design, "x0")
        trial = self._scheduler.ask()
        self.exhausted = trial is None
        return trial
