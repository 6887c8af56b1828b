"""Advances searches when a point is wanted, answers what is known for free and tracks the points in flight."""

import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from samea.arrays import Array
from samea.search.hazard import doomed
from samea.search.protocol import Context, Proposal, Search, Strategy
from samea.search.threads import OneThread
from samea.trial import Trial

# After this many proposals in a row that cost nothing, the search is spinning: pay for a random new point.
PATIENCE = 300
# So many random draws without a new design mean that none is left.
DRAWS = 100_000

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
        if len(self.ledger.archive) + len(self.ledger.pending) >= self.ledger.space.size or not self.ledger.space.free:
            return self._anything_new()
        # Small matrices are slower on many threads, and searches judge their own overflows.
        with self._one_thread, np.errstate(all="ignore"):
            self._free_answers = 0
            while self._free_answers < PATIENCE:
                if not self._ready:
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
            request = search.send(answer)
        except StopIteration as end:
            return reply(end.value)
        resume = partial(self._resume, search, reply)
        return self._fork(request, resume) if isinstance(request, list) else self._schedule(request, resume)

    def _fork(self, jobs: list[Any], reply: Reply) -> None:
        results: dict[int, Any] = {}

        def collect(index: int, result: Any) -> None:
            results[index] = result
            if len(results) == len(jobs):
                reply([results[index] for index in range(len(jobs))])

        for index in reversed(range(len(jobs))):
            self._schedule(jobs[index], partial(collect, index))
        if not jobs:
            reply([])

    def _place(self, proposal: Proposal, reply: Reply) -> Trial | None:
        """Open a trial for a proposal, unless it can be answered without one."""
        self._free_answers += 1
        if not np.isfinite(proposal.point).all():
            reply(_refused(proposal))
        elif known := self.ledger.find(proposal.point):
            self._answer(known, reply)
        elif doomed(self.ledger.archive, proposal.point):
            reply(_refused(proposal))
        else:
            trial = self.ledger.open(self.ledger.design_at(proposal.point), proposal.origin, proposal.predicted)
            self._answer(trial, reply)
            return trial
        return None

    def _answer(self, trial: Trial, reply: Reply) -> None:
        if trial.id in self.ledger.pending:
            self._waiting[trial.id].append(reply)
        else:
            reply(trial)

    def _anything_new(self) -> Trial | None:
        for point in itertools.islice(self._scan, DRAWS):
            if not self.ledger.find(point):
                return self.ledger.open(self.ledger.space.decode(point), "random")
        return None

    @cached_property
    def _scan(self) -> Iterator[Array]:
        return self.ledger.space.scan(self.context.rng)


def _refused(proposal: Proposal) -> Trial:
    point = np.nan_to_num(proposal.point).clip(0, 1)
    return Trial(-1, point, proposal.origin, error="refused", point=point)


def _ignore(result: Any) -> None:
    """Nobody waits for the outermost searches."""
