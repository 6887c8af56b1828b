"""The engine, for those who own the loop: ask for points, and tell what they gave."""

import math
import os
import secrets
import time
from collections import Counter, deque
from collections.abc import Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from samea.errors import JournalError
from samea.problem import repair
from samea.problem.constraints import Constraints
from samea.problem.question import Question
from samea.problem.space import Design, Space
from samea.result import Result
from samea.storage import known as known_points
from samea.storage.journal.writer import Journal
from samea.support import options
from samea.trials.ledger import KNOWN, X0, Ledger
from samea.trials.trial import Report, Trial

if TYPE_CHECKING:
    from samea.search.protocol import Strategy
    from samea.search.scheduler import Scheduler

EVALUATIONS_PER_VARIABLE = 100
# More open trials than any cluster can run: such a request is a slip, and would fill the memory.
MAX_AT_ONCE = 100_000
OPEN_END = "The run can go on."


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
        constraints: Any = None,
        maximize: bool = False,
        noisy: bool = False,
        journal: str | os.PathLike[str] | None = None,
        keep_trials: bool = False,
        lock_timeout: float = 0,
        definition: dict[str, Any] | None = None,
    ) -> None:
        space = Space(bounds)
        maximize, noisy = options.flag("maximize", maximize), options.flag("noisy", noisy)
        question = Question.of(objective, subject_to)
        self._blank_ledger = partial(Ledger, space, maximize, noisy, Constraints.of(constraints, space), question)
        self.ledger = self._blank_ledger()
        self.seed = secrets.randbits(32) if seed is None else options.whole("seed", seed, least=0)
        self.max_evals = None if max_evals is None else options.whole("max_evals", max_evals, least=1)
        self.budget = self.max_evals or max(1, EVALUATIONS_PER_VARIABLE * space.free)
        self.exhausted = False
        self.journal: Journal | None = None
        self._given_strategy, self._first = strategy, deque(_starting_designs(space, x0))
        self._scheduler: Scheduler | None = None
        self._held: dict[int, Report] = {}
        evaluations = [] if known is None else known_points.read(known, space)
        if self.ledger.constraints:
            evaluations = self._constrain(self.ledger.constraints, evaluations)
        if journal is not None and objective is not None:
            raise ValueError("a journal cannot hold outputs yet")
        if journal is not None:
            self.journal = Journal(options.path("journal", journal), space, _patience(lock_timeout))
            self.seed = self.journal.seed if seed is None and self.journal.seed is not None else self.seed
        self._begin(evaluations, definition, keep_trials)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @cached_property
    def strategy(self) -> "Strategy":
        from samea.search.strategies import resolve  # With scikit-learn, this takes longer than all else in a tell.

        return resolve(self._given_strategy)

    @property
    def pending(self) -> list[Trial]:
        """The trials that were asked for and not yet told, by this process or an earlier one."""
        return [trial for trial in self.ledger.pending.values() if trial.id not in self._held]

    def ask(self, n: int = 1) -> list[Trial]:
        """`n` new trials; fewer only if the budget or the space runs out."""
        self._check_open()
        room = math.inf if self.max_evals is None else self.max_evals - self.ledger.asked
        trials = self.propose(int(min(options.whole("n", n, least=0), room)))
        self._save()
        return trials

    def tell(self, trial: Trial | int, outcome: Any, *, seconds: float | None = None) -> Trial:
        """Record what a trial gave: a number or an `Outcome`; for a failure, None, NaN or the exception.

        Telling the same again is harmless. Telling something else is a ValueError.
        """
        self._check_open()
        own = self._own(trial)
        report = Report.of(outcome, None if seconds is None else options.seconds("seconds", seconds))
        if not own.told:
            self.record(own, report)
        elif own.report and own.report.measured != report.measured:
            raise ValueError(f"trial {own.id} was already told, with another result: {own}")
        self._save()
        return own

    def result(self, message: str = OPEN_END) -> Result:
        return Result.of(self.ledger, self.seed, message)

    def close(self, message: str = OPEN_END, suspects: Iterable[Trial] = ()) -> None:
        """Free the journal. Open trials stay open in it, and `suspects` are void when it is next resumed."""
        if self.journal:
            self.journal.close(message, suspects)

    # The steps below are shared with the loop of `optimize`.

    def propose(self, count: int) -> list[Trial]:
        """Open so many trials, whatever the budget, unless the space runs out."""
        if count > MAX_AT_ONCE:
            raise ValueError(f"ask for at most {MAX_AT_ONCE:,} points at a time, not {count:,}")
        began, first, trials = time.perf_counter(), self.ledger.next_id, list[Trial]()
        try:
            while len(trials) < count and (trial := self._next()):
                trials.append(trial)
        except BaseException:
            self._scheduler = None  # A generator that has raised is dead, so the next ask starts a new search.
            raise
        finally:
            self.ledger.own_seconds += time.perf_counter() - began
            self._journal_asks(first)
        return trials

    def record(self, trial: Trial, report: Report, hold: bool = False) -> None:
        """Put a result on disk and pass it to the search; with `hold`, only at the next `release`."""
        began = time.perf_counter()
        self.ledger.judge(trial, report)
        self._held[trial.id] = report
        try:
            if self.journal:
                self.journal.told(trial, report, batch=hold)
                self.journal.save()
        finally:  # Even if the disk is full, the result so far has this value.
            if not hold:
                self._close(trial.id)
            self.ledger.own_seconds += time.perf_counter() - began

    def release(self) -> None:
        """Pass on the held results in the order of asking, which does not depend on how long each took."""
        numbers = sorted(self._held)
        for number in numbers:
            self._close(number)
        if numbers and self.journal and self.journal.replayable:  # An earlier process may have told part of the batch.
            self.ledger = self.journal.fill(self._blank_ledger())

    def _close(self, number: int) -> None:
        trial = self.ledger.trials[number]
        self.ledger.close(trial, self._held.pop(number))
        if self._scheduler:
            self._scheduler.tell(trial)

    def _next(self) -> Trial | None:
        scheduler = self._scheduler or self._start_search()
        while self._first:
            if not self.ledger.holds(design := self._first.popleft()):
                return self.ledger.open(design, X0)
        trial = scheduler.ask()
        self.exhausted = trial is None
        return trial

    def _constrain(self, constraints: Constraints, known: list[tuple[Design, Report]]) -> list[tuple[Design, Report]]:
        """Move the starting points inside the constraints, and return the known evaluations that are."""
        allowed = known_points.allowed(known, constraints)
        if not allowed and not any(map(constraints.hold, self._first)):
            repair.check_possible(constraints)
        self._first = deque(repair.starting_design(constraints, design) for design in self._first)
        return allowed

    def _begin(self, known: list[tuple[Design, Report]], definition: Any, keep_trials: bool) -> None:
        try:
            if self.journal:
                self.journal.resume(self.ledger, self.seed, definition, options.flag("keep_trials", keep_trials))
            self._learn(known)
            if not (self.journal and self.journal.searches):
                self._start_search()
            self._save()
        except BaseException:
            if self.journal:
                self.journal.abandon()
            raise

    def _learn(self, known: list[tuple[Design, Report]]) -> None:
        """Enter the known evaluations, but for those that the journal has already."""
        entered = Counter((old.design, old.report and old.report.measured) for old in self.ledger.history if known)
        for design, report in known:
            entered[key := (design, report.measured)] -= 1
            if entered[key] < 0:
                self.ledger.close(trial := self.ledger.open(design, KNOWN), report)
                if self.journal:
                    self.journal.knew(trial, report)

    def _start_search(self) -> "Scheduler":
        """Replay the journal's search, or else start a new one from the trials so far."""
        scheduler = self.journal.replay(self._blank_ledger(), self._search) if self.journal else None
        if scheduler is None:
            scheduler = self._search(self.ledger, self.budget, self.journal.searches if self.journal else 0)
            if self.journal:
                self.journal.searching(self.strategy, self.budget)
        self._scheduler, self.ledger = scheduler, scheduler.ledger
        return scheduler

    def _search(self, ledger: Ledger, budget: int, stream: int) -> "Scheduler":
        """Each search of a run has its own `stream` of random numbers, so that a new one does not retrace the last."""
        from samea.search.protocol import Context
        from samea.search.scheduler import Scheduler

        return Scheduler(self.strategy, Context(ledger, np.random.default_rng([self.seed, stream]), budget))

    def _own(self, trial: Trial | int) -> Trial:
        number = trial.id if isinstance(trial, Trial) else options.whole("a trial's id", trial, least=0)
        own = self.ledger.trials.get(number)
        if own is None or own.origin == KNOWN:
            raise ValueError(f"trial {number} was never asked for")
        if isinstance(trial, Trial) and own.design and trial.design and own.design != trial.design:
            raise ValueError(f"{trial} is of another run: here, trial {number} is at x = {own.x}")
        return own

    def _journal_asks(self, first: int) -> None:
        if self.journal:
            for trial in filter(None, map(self.ledger.pending.get, range(first, self.ledger.next_id))):
                self.journal.asked(trial, self.ledger.own_seconds)
            self.journal.save(durably=False)

    def _save(self) -> None:
        if self.journal:
            self.journal.save()

    def _check_open(self) -> None:
        if self.journal and self.journal.closed:
            raise JournalError(f"This Optimizer has closed its journal {self.journal.path}: make a new one to go on.")


def _starting_designs(space: Space, x0: Any) -> list[Design]:
    try:
        return [] if x0 is None else [space.rounded(design) for design in space.designs(x0)]
    except (TypeError, ValueError) as error:
        raise ValueError(f"x0: {error}") from None


def _patience(lock_timeout: float) -> float:
    return -1 if lock_timeout == math.inf else options.seconds("lock_timeout", lock_timeout)
