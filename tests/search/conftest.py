import numpy as np
import pytest

from samea.problem.space import Space
from samea.search.protocol import Context
from samea.trials.ledger import Ledger
from samea.trials.trial import Report


class Bench:
    """Runs one search by hand on the unit cube, with an archive that starts with `points`."""

    def __init__(self, function, points, noisy=False):
        self.function, self.ledger = function, Ledger(Space([(0, 1)] * len(points[0])), False, noisy)
        self.context = Context(self.ledger, np.random.default_rng(0), 1000)
        self.trials = [self.evaluate(np.array(point, dtype=float)) for point in points]
        self.proposals = []

    def evaluate(self, point):
        if not self.ledger.noisy and (known := self.ledger.find(point)):
            return known
        trial = self.ledger.open(self.ledger.design_at(point), "test")
        self.ledger.close(trial, Report.of(self.function(trial.x)))
        return trial

    def run(self, job):
        if isinstance(job, list):
            return [self.run(each) for each in job]
        if isinstance(job, tuple):
            self.proposals.append(job)
            return self.evaluate(job.point)
        answer = None
        try:
            while True:
                answer = self.run(job.send(answer))
        except StopIteration as end:
            return end.value


@pytest.fixture
def bench():
    return Bench
