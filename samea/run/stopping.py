"""The reasons to end a run before its budget is spent, each with its message."""

import math
import time
from collections.abc import Callable
from typing import Any

from samea.engine import OPEN_END, Engine
from samea.result import Result
from samea.run.interim import Interim
from samea.support import options
from samea.trials.ledger import Ledger
from samea.trials.noise import CERTAINTY


class Stopping:
    def __init__(self, target: float | None, max_time: float | None, callback: Callable[[Result], Any] | None) -> None:
        self._target = None if target is None else options.number("target", target)
        self._max_time = math.inf if max_time is None else options.number("max_time", max_time, above=0)
        self._callback = None if callback is None else options.function("callback", callback)
        self._deadline = time.monotonic() + self._max_time
        self._called_off = False
        self._interim = Interim()

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def call_back(self, engine: Engine) -> None:
        if self._callback and not self._called_off:
            try:
                self._callback(Result.of(engine.ledger, engine.seed, OPEN_END, self._interim))
            except StopIteration:
                self._called_off = True

    def reason(self, engine: Engine) -> str | None:
        """Why no more trials should start, if none should."""
        if self._target is not None and self._reached(engine.ledger, engine.ledger.sign * self._target):
            return f"The target of {self._target:g} is reached."
        if self._called_off:
            return "The callback stopped the run."
        if self.seconds_left <= 0:
            return f"The time limit of {self._max_time:g} s is reached; raise max_time to search further."
        return None

    def message(self, engine: Engine) -> str:
        """Why a run that has ended did so."""
        ledger = engine.ledger
        if reason := self.reason(engine):
            return reason
        if engine.exhausted and ledger.constraints:
            return "The space is exhausted: no untried design was found that meets the constraints."
        if engine.exhausted or (ledger.full and not ledger.noisy):
            return "The space is exhausted: every design in it has been tried; widen the bounds to search further."
        return f"The budget of {engine.budget} evaluations is spent; raise max_evals to search further."

    def _reached(self, ledger: Ledger, loss: float) -> bool:
        """Under noise a lucky draw is not enough: the estimate must be this good, by a margin of standard errors."""
        if not (ledger.best and ledger.best.feasible and ledger.best.loss <= loss and (best := self._interim(ledger))):
            return False
        return not best.maxcv and best.loss + CERTAINTY * (best.stderr or 0) <= loss
