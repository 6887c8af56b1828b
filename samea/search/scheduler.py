"""Advances searches when a point is wanted, answers what is known for free and tracks the points in flight."""

import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from samea.problem.repair import repaired
from samea.problem.space import MAX_ENUMERATED
from samea.search.modelling.hazard import likely_to_fail
from samea.search.protocol import Context, Proposal, Search, Strategy
from samea.search.threads import OneThread
from samea.support.arrays import Array
from samea.trials.trial import Trial

# After this many proposals in a row that cost nothing, the search is spinning: pay for a random new point.
PATIENCE = 300
# A repair takes so long that it counts as this many.
REPAIR_COST = 10
# So many random draws without a new design mean that none is left.
DRAWS = 100_000
# The same, for draws that each need a repair.
REPAIRED_DRAWS = 500
# Many points project on the same corner of the constraints, but for errors of this size.
SAME_CORNER = 1e-9

Reply = Callable[[Any], None]


class Scheduler:
    """Serial, batch and asynchronous runs differ only in how many of its trials are open at once."""

    def __init__(self, strategy: Strategy, context: Context) -> None:
        self.context, self.ledger = context, context.ledger
        self.algorithm = strategy.start(context)
        self._ready: deque[Callable[[], Trial | None]] = deque()
        self._waiting: defaultdict[int, list[Reply]] = defaultdict(list)
        self._one_thread = OneThread()
        self._free_answers = 0
        self._schedule(self.algorithm.run(), _ignore)

    def ask(self) -> Trial | None:
        """Open a trial at a new design, or return None if the space has none left."""
        if (self.ledger.full and not self.ledger.noisy) or not self.ledger.space.free:
            return self._anything_new()
        # Small matrices are slower on many threads, and searches judge their own overflows.
        with self._one_thread, np.errstate(all="ignore"):
            self._free_answers = 0
            while self._free_answers < PATIENCE:
                if not self._ready:
                    self._free_answers += 1
                    self._schedule(self.algorithm.spare(), _ignore)
                if trial := self._ready.popleft()():
                    return trial
        return self._anything_new()

    def tell(self, trial: Trial) -> None:
        """Pass a closed trial to the searches that wait for it."""
        for reply in self._waiting.pop(trial.id, []):
            reply(trial)

    def _schedule(self, job: Proposal | Search[Any], reply: Reply) -> None:
        """The newest job goes first, so that a local search ends before the next begins."""
        if isinstance(job, Generator):
            self._resume(job, reply, None)
        else:
            self._ready.appendleft(partial(self._place, job, reply))

    def _resume(self, search: Search[Any], reply: Reply, answer: Any) -> None:
        self._ready.appendleft(partial(self._advance, search, reply, answer))

    def _advance(self, search: Search[Any], reply: Reply, answer: Any) -> None:
        try:
            request = search.throw(answer) if isinstance(answer, np.linalg.LinAlgError) else search.send(answer)
        except StopIteration as end:
            return reply(end.value)
        except np.linalg.LinAlgError as error:
            return reply(error)
        resume = partial(self._resume, search, reply)
        return self._fork(request, resume) if isinstance(request, list) else self._schedule(request, resume)

    def _fork(self, jobs: list[Any], reply: Reply) -> None:
        results: dict[int, Any] = {}

        def collect(index: int, result: Any) -> None:
            results[index] = result
            if len(results) == len(jobs):
                errors = (result for result in results.values() if isinstance(result, np.linalg.LinAlgError))
                reply(next(errors, [results[index] for index in range(len(jobs))]))

        for index in reversed(range(len(jobs))):
            self._schedule(jobs[index], partial(collect, index))
        if not jobs:
            self._free_answers += 1
            reply([])

    def _place(self, proposal: Proposal, reply: Reply) -> Trial | None:
        """Open a trial for a proposal, unless it can be answered without one."""
        self._free_answers += 1
        if not np.isfinite(proposal.point).all() or (point := self._allowed(proposal.point)) is None:
            reply(_refused(proposal))
        elif (known := self.ledger.find(point)) and not self._worth_repeating(known, proposal):
            self._answer(known, reply)
        elif not known and likely_to_fail(self.ledger.archive, point):
            reply(_refused(proposal))
        else:
            design = (known and known.design) or self.ledger.design_at(point)
            trial = self.ledger.open(design, proposal.origin, proposal.predicted)
            self._answer(trial, reply)
            return trial
        return None

    def _worth_repeating(self, trial: Trial, proposal: Proposal) -> bool:
        """Not for an opening, or each new search would begin at the same point."""
        return self.ledger.noisy and not trial.failed and proposal.origin != "initial"

    def _allowed(self, point: Array) -> Array | None:
        """The point, or a near one, that meets the cheap constraints."""
        if self.ledger.constraints is None or self.ledger.find(point):
            return point
        if (moved := repaired(self.ledger.constraints, point)) is None or moved is point:
            return moved
        self._free_answers += REPAIR_COST
        others = np.vstack([self.ledger.archive.points, *(trial.point for trial in self.ledger.pending.values())])
        return next(iter(others[np.abs(others - moved).max(axis=1) < SAME_CORNER]), moved)

    def _answer(self, trial: Trial, reply: Reply) -> None:
        if trial.id in self.ledger.pending:
            self._waiting[trial.id].append(reply)
        else:
            reply(trial)

    def _anything_new(self) -> Trial | None:
        for point in self._draws():
            if not self.ledger.find(point) and self.ledger.allows(design := self.ledger.design_at(point)):
                return self.ledger.open(design, "random")
        return self._anything_again() if self.ledger.noisy else None

    def _anything_again(self) -> Trial | None:
        trials = [self.ledger.best] if self.ledger.best else self.ledger.pending.values()
        return next((self.ledger.open(trial.design, "repeat") for trial in trials if trial.design), None)

    def _draws(self) -> Iterator[Array]:
        if self.ledger.constraints is None or self.ledger.space.size <= MAX_ENUMERATED:
            return itertools.islice(self._scan, DRAWS)
        draws = map(self._drawn_in, itertools.islice(self._scan, REPAIRED_DRAWS))
        return (point for point in map(self._allowed, draws) if point is not None)

    def _drawn_in(self, point: Array) -> Array:
        """Every other draw moves towards a trial, in case the constraints leave only a speck of the box."""
        trials, rng = self.ledger.archive.trials or list(self.ledger.pending.values()), self.context.rng
        if not trials or rng.random() < 0.5:
            return point
        anchor = trials[rng.integers(len(trials))].point
        return anchor + (point - anchor) * 10 ** rng.uniform(-6, 0)

    @cached_property
    def _scan(self) -> Iterator[Array]:
        return self.ledger.space.scan(self.context.rng)


def _refused(proposal: Proposal) -> Trial:
    point = np.nan_to_num(proposal.point).clip(0, 1)
    return Trial(-1, point, proposal.origin, error="refused", point=point)


def _ignore(result: Any) -> None:
    """Nobody waits for the outermost searches."""
