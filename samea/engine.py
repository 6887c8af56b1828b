"""Joins the search to the book of a run, for `Optimizer` and `optimize` alike."""

import time
from collections import deque
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from samea.problem.form import Verdict
from samea.problem.space import Space
from samea.result import Result
from samea.storage.opening import Opening
from samea.storage.opening import Settings as Settings
from samea.trials.ledger import Ledger
from samea.trials.scatter import looks_lucky
from samea.trials.trial import CHECK, X0, Report, Trial

if TYPE_CHECKING:
    from samea.search.protocol import Strategy
    from samea.search.scheduler import Scheduler

OPEN_END = "The run can go on."
EVALUATIONS_PER_VARIABLE = 100
# More open trials than any cluster can run: such a request is a slip, and would fill the memory.
MAX_AT_ONCE = 100_000
# A smaller budget has no trial to spare for a repeat.
LEAST_BUDGET_TO_REPEAT = 4


class Engine:
    def __init__(self, space: Space, settings: Settings) -> None:
        opening = Opening(space, settings)
        self.settings = settings
        self.max_evals = opening.max_evals
        self.budget = self.max_evals or max(1, EVALUATIONS_PER_VARIABLE * space.free)
        self.exhausted = False
        self._scheduler: Scheduler | None = None
        self._first = deque(opening.first)
        self._may_repeat = space.free > 0 and self.budget >= LEAST_BUDGET_TO_REPEAT
        with opening.book() as self.book:
            self.journal = self.book.journal
            self.seed = opening.seed
            self._blank_ledger = opening.blank_ledger
            self.newly_known = set(self.book.learn(opening.known))
            if not (self.journal and self.journal.searches):
                self._start_search()
            self.book.save()

    @property
    def ledger(self) -> Ledger:
        return self.book.ledger

    @cached_property
    def strategy(self) -> "Strategy":
        from samea.search.strategies import resolve  # With scikit-learn, this takes longer than all else in a tell.

        return resolve(self.settings.strategy)

    @property
    def same_definition(self) -> bool:
        """Whether the journal's last process gave today's definition of the function."""
        return bool(self.journal and self.journal.same_definition)

    @property
    def pending(self) -> list[Trial]:
        return [trial for trial in self.ledger.pending.values() if trial.id not in self.book.held]

    def propose(self, count: int) -> list[Trial]:
        """Open so many trials, whatever the budget, unless the space runs out."""
        if count > MAX_AT_ONCE:
            raise ValueError(f"ask for at most {MAX_AT_ONCE:,} points at a time, not {count:,}")
        began = time.perf_counter()
        first = self.ledger.next_id
        trials: list[Trial] = []
        try:
            while len(trials) < count and (trial := self._next()):
                trials.append(trial)
        except BaseException:
            self.book.listener = None  # A generator that has raised is dead, so the next ask starts a new search.
            raise
        finally:
            self.ledger.own_seconds += time.perf_counter() - began
            self.book.asked(filter(None, map(self.ledger.pending.get, range(first, self.ledger.next_id))))
        return trials

    def repeat(self, trial: Trial) -> Trial:
        """Open a trial at the design of another, without the search's knowledge."""
        assert trial.design is not None
        repeat = self.ledger.open(trial.design, CHECK)
        self.book.asked([repeat])
        return repeat

    def record(self, trial: Trial, report: Report, hold: bool = False) -> Verdict:
        """Put a result on disk and pass it to the search; with `hold`, only at the next `release`."""
        began = time.perf_counter()
        try:
            return self.book.record(trial, report, hold)
        finally:
            self.ledger.own_seconds += time.perf_counter() - began

    def release(self) -> None:
        held = bool(self.book.held)
        self.book.release()
        if held and self.journal and self.journal.replayable:  # An earlier process may have told part of the batch.
            self.book.ledger = self.journal.fill(self._blank_ledger())

    def result(self, message: str) -> Result:
        return Result.of(self.ledger, self.seed, message)

    def close(self, message: str = OPEN_END, suspects: Iterable[Trial] = ()) -> None:
        if self.journal:
            self.journal.close(message, suspects)

    def _next(self) -> Trial | None:
        scheduler = self._scheduler if self._scheduler and self.book.listener else self._start_search()
        while self._first:
            if not self.ledger.holds(design := self._first.popleft()):
                return self.ledger.open(design, X0)
        trial = self._noise_check(exhausted=False) or scheduler.ask() or self._noise_check(exhausted=True)
        self.exhausted = trial is None
        return trial

    def _noise_check(self, exhausted: bool) -> Trial | None:
        """The one repeat, as a rule of the best trial, that a run may spend on noticing noise."""
        best = self.ledger.best
        if not (self._may_repeat and best and best.design and self._doubts(best, exhausted)):
            return None
        if self.ledger.goal.several:
            best = self._off_the_front() or (best if exhausted else None)
        if not (best and best.design):
            return None
        self._may_repeat = False
        cancelled = [trial for trial in self.ledger.withdrawn.values() if trial.report is None]
        if any(trial.origin == CHECK for trial in [*self.ledger.trials.values(), *cancelled]):
            return None
        return self.ledger.open(best.design, CHECK)

    def _off_the_front(self) -> Trial | None:
        """The latest such trial, since a member's repeat would tie with it."""
        members = set(self.ledger.front.trials)
        others = (trial for trial in reversed(self.ledger.archive.trials) if trial not in members)
        return next((trial for trial in others if trial.design and trial.charged and not trial.failed), None)

    def _doubts(self, best: Trial, exhausted: bool) -> bool:
        """Without a continuous variable, trials never come close enough to give a sign of noise."""
        space = self.ledger.space
        if self.ledger.noisy:
            return False
        if space.continuous.any() and self.ledger.goal.several:  # Nor do those along a front.
            return self.ledger.asked >= 6 * space.free + 4
        if space.continuous.any():
            return looks_lucky(self.ledger.archive, best)
        return exhausted or self.ledger.asked >= min(2 * space.free + 4, self.budget - 1)

    def _start_search(self) -> "Scheduler":
        """Replay the journal's search, or else start a new one from the trials so far."""
        scheduler = None
        if self.journal:
            scheduler = self.journal.replay(self._blank_ledger(), self._search, self.settings.replay_seconds)
        if scheduler is None:
            scheduler = self._search(self.ledger, self.budget, self.book.searches)
            self.book.searching(self.strategy, self.budget)
        self._scheduler = scheduler
        self.book.ledger = scheduler.ledger
        self.book.listener = scheduler.tell
        return scheduler

    def _search(self, ledger: Ledger, budget: int, stream: int) -> "Scheduler":
        """Each search of a run has its own `stream` of random numbers, so that a new one does not retrace the last."""
        from samea.search.protocol import Context
        from samea.search.scheduler import Scheduler

        return Scheduler(self.strategy, Context(ledger, np.random.default_rng([self.seed, stream]), budget))
