from functools import cached_property

import numpy as np
import pytest

from samea.problem.constraints import Constraints
from samea.problem.question import Question
from samea.problem.space import Space
from samea.search.auto import Auto, Parts
from samea.search.lineage import Lineage
from samea.search.modelling.neighbors import usable
from samea.search.protocol import Context, Start
from samea.surrogates.metric import Metric
from samea.trials.ledger import Ledger
from samea.trials.trial import Report


class Bench:
    """Runs one search by hand, by default on the unit cube, with an archive that starts with `points`."""

    def __init__(self, function, points, noisy=False, *, bounds=None, objective=None, constraints=None, seed=0):
        space = Space(bounds or [(0, 1)] * len(points[0]))
        cheap = Constraints(constraints, space) if constraints else None
        self.function = function
        self.ledger = Ledger(space, False, noisy, cheap, Question.of(objective, None))
        self.archive = self.ledger.archive
        self.context = Context(self.ledger, np.random.default_rng(seed), 1000)
        self.trials = [self.evaluate(np.array(point, dtype=float)) for point in points]
        self.proposals = []

    @cached_property
    def parts(self):
        """Makes the parts of `auto` as a run does."""
        return Parts(Auto(), self.context)

    def lineage(self, trial=None):
        return Lineage(self.context, trial or self.ledger.best)

    def start(self, trial=None, spread=0.1):
        return Start(trial or self.ledger.best, usable(self.archive), spread)

    def trust_region(self, trial=None, spread=0.1):
        return self.parts.trust_region(self.lineage(trial), self.start(trial, spread), "trend")

    def fitted(self, forecast, centre, metric=None):
        """The forecast, fitted to all trials."""
        metric = metric or Metric.euclidean(len(centre))
        forecast.fit(centre, metric, self.archive.nearest(centre, len(self.archive)))
        return forecast

    def evaluate(self, point):
        if not self.ledger.noisy and (known := self.ledger.find(point)):
            return known
        trial = self.ledger.open(self.ledger.design_at(point), "test")
        self.ledger.close(trial, Report.of(self.function(trial.x)))
        return trial

    @np.errstate(all="ignore")  # As the scheduler does.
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
