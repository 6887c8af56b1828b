"""The engine, for those who own the loop: ask for points, and tell what they gave."""

import math
import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Self

from samea.engine import OPEN_END, Engine, Settings
from samea.errors import JournalError
from samea.problem.space import Design, Space
from samea.result import Result
from samea.support import options
from samea.trials.ledger import Ledger
from samea.trials.trial import KNOWN, Report, Trial


class Optimizer:
    """The arguments are those of `optimize`. Without `max_evals`, it hands out points for as long as it is asked.

    With a journal, it holds the journal's lock until `close` or the end of a `with` block, and waits `lock_timeout`
    seconds to get it. The recorded search is replayed at the first `ask`, so a process that only tells is quick.
    `definition` is JSON data by name that says what is being measured; it may not change under a journal.
    """

    def __init__(
        self,
        bounds: Any,
        *,
        objective: Any = None,
        subject_to: Any = None,
        strategy: Any = "auto",
        seed: int | None = None,
        max_evals: int | None = None,
        x0: Any = None,
        known: Any = None,
        assume: Mapping[str, Any] | None = None,
        constraints: Any = None,
        maximize: bool | Sequence[bool] = False,
        noisy: bool = False,
        journal: str | os.PathLike[str] | None = None,
        keep_trials: bool = False,
        lock_timeout: float = 0,
        definition: dict[str, Any] | None = None,
    ) -> None:
        settings = Settings(
            objective=objective,
            subject_to=subject_to,
            strategy=strategy,
            seed=seed,
            max_evals=max_evals,
            x0=x0,
            known=known,
            assume=assume,
            constraints=constraints,
            maximize=maximize,
            noisy=noisy,
            journal=journal,
            keep_trials=keep_trials,
            lock_timeout=lock_timeout,
            definition=definition,
        )
        self._engine = Engine(Space(bounds), settings)
        self._book = self._engine.book

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def ledger(self) -> Ledger:
        return self._book.ledger

    @property
    def seed(self) -> int:
        return self._engine.seed

    @property
    def exhausted(self) -> bool:
        """Whether the last `ask` found no new design."""
        return self._engine.exhausted

    @property
    def pending(self) -> list[Trial]:
        """The trials that were asked for and not yet told, by this process or an earlier one."""
        return self._engine.pending

    def ask(self, n: int = 1) -> list[Trial]:
        """`n` new trials; fewer only if the budget or the space runs out."""
        self._check_open()
        if self._book.drafting:
            raise RuntimeError("ask after the transaction has ended")
        limit = self._engine.max_evals
        room = math.inf if limit is None else limit - self.ledger.asked
        trials = self._engine.propose(int(min(options.whole("n", n, least=0), room)))
        self._book.save()
        return trials

    def tell(
        self, trial: Trial | int, outcome: Any, *, x: Any = None, replace: bool = False, seconds: float | None = None
    ) -> Trial:
        """Record what a trial gave, as the function would return it; for a failure, None, NaN or the exception.

        `x` is the point that was really reached; of named variables, those that differ are enough. Telling the same
        again is harmless. Telling something else is a ValueError, unless it is to `replace` the earlier word.
        """
        self._check_open()
        own = self._own(trial)
        report = _report(outcome, seconds)
        reached = self._reached(own, x)
        replace = options.flag("replace", replace)
        if own.id in self.ledger.withdrawn and not replace:
            raise ValueError(f"trial {own.id} was withdrawn: to take it back, tell it with replace=True")
        same = own.told and reached is None and own.report and own.report.measured == report.measured
        if own.told and not same and not replace:
            raise ValueError(f"trial {own.id} was already told, with another result: {own}. Correct it by replace=True")
        if not same or (replace and report.info is not None):
            self._book.record(own, report, reached=reached)
        self._book.save()
        return own

    def add(self, x: Any, outcome: Any, *, seconds: float | None = None) -> Trial:
        """Enter a measurement that nobody asked for. It is free of charge, and need be no valid design."""
        self._check_open()
        return self._book.add(self._measured(x), _report(outcome, seconds))

    def withdraw(self, trial: Trial | int) -> None:
        """Cancel an open trial, or strike out a closed one. It then costs nothing, and its point is free again."""
        self._check_open()
        own = self._own(trial)
        self._book.withdraw([] if own.id in self.ledger.withdrawn else [own])

    def transaction(self) -> AbstractContextManager[None]:
        """What is told, added and withdrawn in this block is written at its end; or if it raises, not at all."""
        self._check_open()
        return self._book.transaction()

    def result(self) -> Result:
        return self._engine.result(OPEN_END)

    def close(self) -> None:
        """Free the journal. Open trials stay open in it."""
        self._engine.close()

    def _own(self, trial: Trial | int) -> Trial:
        number = trial.id if isinstance(trial, Trial) else options.whole("a trial's id", trial, least=0)
        own = self.ledger.trials.get(number) or self.ledger.withdrawn.get(number)
        if own is None:
            raise ValueError(f"trial {number} was never asked for")
        if own.origin == KNOWN:
            raise ValueError(f"trial {number} was never asked for: it is a known point, so change it in `known`")
        if isinstance(trial, Trial) and own.design and trial.design and not _same_request(own, trial):
            raise ValueError(f"{trial} is of another run: here, trial {number} is at x = {own.x}")
        return own

    def _reached(self, trial: Trial, x: Any) -> Design | None:
        """The levels of `x`, unless they are the trial's own."""
        if x is None:
            return None
        levels = self._measured(trial.x | dict(x) if isinstance(x, Mapping) and self.ledger.space.named else x)
        return None if levels == trial.levels else levels

    def _measured(self, x: Any) -> Design:
        try:
            return self.ledger.space.measured(x)
        except (TypeError, ValueError) as error:
            raise ValueError(f"x: {error}") from None

    def _check_open(self) -> None:
        journal = self._book.journal
        if journal and journal.closed:
            raise JournalError(f"This Optimizer has closed its journal {journal.path}: make a new one to go on.")


def _report(outcome: Any, seconds: float | None) -> Report:
    return Report.of(outcome, None if seconds is None else options.seconds("seconds", seconds))


def _same_request(one: Trial, other: Trial) -> bool:
    """A variable may have joined since one of them was made."""
    first, second = (trial.asked or trial.levels or () for trial in (one, other))
    return first == second or len(first) != len(second)
