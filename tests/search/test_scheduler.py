import itertools

import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from samea import Integer
from samea.problem.space import Space
from samea.search.protocol import Context, Proposal
from samea.search.scheduler import Scheduler
from samea.trials.ledger import Ledger
from samea.trials.trial import Report


def at(place, origin="main"):
    return Proposal(np.array([place]), origin)


class Scripted:
    """A strategy whose main search is `script`, and then proposes one point for ever."""

    def __init__(self, script, bounds=((0, 1),)):
        self.script, self.ledger = script, Ledger(Space(bounds), False)
        self.spares = itertools.count(1)
        self.scheduler = Scheduler(self, Context(self.ledger, np.random.default_rng(0), 100))

    def start(self, context):
        return self

    def run(self):
        yield from self.script()
        while True:
            yield at(0.5)

    def spare(self):
        yield at(next(self.spares) / 1000, "spare")

    def tell(self, trial):
        self.ledger.close(trial, Report(float(trial.x[0])))
        self.scheduler.tell(trial)


def test_side_by_side_results_come_back_in_order_however_they_end():
    seen = []

    def two_steps():
        first = yield at(0.2)
        return (yield at(first.value + 0.5))

    def script():
        seen.append((yield []))
        seen.append([trial.value for trial in (yield [at(0.1), two_steps(), at(0.3)])])

    run = Scripted(script)
    for trial in reversed([run.scheduler.ask() for _ in range(3)]):
        run.tell(trial)
    run.tell(run.scheduler.ask())
    run.scheduler.ask()
    assert seen == [[], [0.1, 0.7, 0.3]]


def test_known_and_open_points_are_free_and_idle_workers_get_spare_ones():
    seen = []

    def script():
        seen.extend((yield [at(0.25), at(0.25)]))
        seen.append((yield at(0.25)))

    run = Scripted(script)
    first, second = run.scheduler.ask(), run.scheduler.ask()
    run.tell(first)
    assert (second.origin, run.scheduler.ask().x[0]) == ("spare", 0.5)
    assert seen == [first] * 3


def test_a_point_that_is_not_finite_is_refused_unpaid():
    seen = []

    def script():
        seen.append((yield at(np.nan)))

    run = Scripted(script)
    assert (run.scheduler.ask().id, seen[0].failed) == (0, True)


def test_a_spinning_search_is_given_new_points_until_none_is_left():
    run = Scripted(list, [Integer(0, 4)])
    while trial := run.scheduler.ask():
        run.tell(trial)
    assert sorted(trial.x[0] for trial in run.ledger.history) == [0, 1, 2, 3, 4]


def test_the_search_has_one_thread_and_the_function_keeps_its_own():
    def threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    def script():
        seen.append(threads())
        yield at(0.1)

    seen = []
    with threadpool_limits(2):
        outside = threads()
        Scripted(script).scheduler.ask()
        assert (seen, threads()) == ([{1}], outside)
