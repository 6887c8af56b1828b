"""A model that breaks down never ends a run."""

import itertools

import numpy as np
import pytest

import samea
from samea.search.modelling.forecast import Forecast
from samea.search.protocol import Proposal
from samea.search.scheduler import Scheduler
from samea.surrogates.model import ModelFailed
from samea.surrogates.wide import WideProcess
from samea.trials.trial import Report


def bowl(x):
    return np.sum((np.asarray(x) - 0.3) ** 2)


class Forking:
    """A strategy with two searches side by side, of which the first breaks down."""

    def __init__(self):
        self.events = []

    def start(self, context):
        return self

    def run(self):
        try:
            yield [self._broken(), self._sound()]
        except ModelFailed:
            self.events.append("raised")
        yield Proposal(np.array([0.9]), "after")

    def _broken(self):
        yield Proposal(np.array([0.1]), "broken")
        raise ModelFailed

    def _sound(self):
        yield Proposal(np.array([0.2]), "sound")
        self.events.append("ended")


def test_an_error_in_a_forked_search_is_raised_at_the_fork_once_all_have_ended(bench):
    run, strategy = bench(bowl, [[0.5]]), Forking()
    scheduler = Scheduler(strategy, run.context)
    for origin in ("broken", "sound", "after"):
        trial = scheduler.ask()
        assert trial.origin == origin
        run.ledger.close(trial, Report(1.0))
        scheduler.tell(trial)
    assert strategy.events == ["ended", "raised"]


@pytest.mark.parametrize("batch", [1, 4])
@pytest.mark.parametrize("method", ["fit", "screen"])
def test_a_run_goes_on_when_models_break_down_now_and_then(monkeypatch, method, batch):
    sound = getattr(Forecast, method)
    calls = itertools.count(1)

    def unreliable(*arguments):
        if next(calls) % 7 == 0:
            raise ModelFailed
        return sound(*arguments)

    monkeypatch.setattr(Forecast, method, unreliable)
    optimizer = samea.Optimizer([(0, 1), (0, 1), samea.Integer(0, 5)], seed=1)
    for _ in range(80 // batch):
        for trial in optimizer.ask(batch):
            optimizer.tell(trial, bowl(trial.x))
    result = optimizer.result()
    assert next(calls) > 30
    assert sum(trial.origin == "random" for trial in result.history) < 30
    assert result.fun < 0.09 + 1e-2


def test_an_explorer_whose_model_breaks_down_gives_a_random_point(monkeypatch):
    def broken(model, outputs):
        raise ModelFailed

    monkeypatch.setattr(WideProcess, "observe", broken)
    result = samea.optimize(bowl, [(0, 1), samea.Integer(0, 5)], max_evals=60, seed=1)
    origins = {trial.origin for trial in result.history}
    assert "random" in origins
    assert "scout" not in origins
    assert result.fun == pytest.approx(0.09, abs=1e-3)
