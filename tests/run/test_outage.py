"""A fault of the surroundings is never learnt as a property of the design."""

import errno
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import samea

FULL = OSError(errno.ENOSPC, "No space left on device")
VAGUE = RuntimeError("exit code 3")


class Simulator:
    """It fails everywhere during the calls in `out`."""

    def __init__(self, out=(), error=VAGUE):
        self.out = out
        self.error = error
        self.calls = 0
        self.lost = []
        self.lock = threading.Lock()

    def __call__(self, x):
        with self.lock:
            self.calls += 1
            if self.calls - 1 in self.out:
                self.lost.append(tuple(x))
                raise self.error
        return float(np.sum((x - 0.3) ** 2 + (x - 0.3) ** 4))


@pytest.fixture
def run(tmp_path):
    return partial(samea.optimize, bounds=[(-1, 1)] * 2, max_evals=40, seed=0, journal=tmp_path / "run.jsonl")


def places(result):
    return {tuple(trial.x) for trial in result.history}


@pytest.mark.parametrize(
    ("out", "error"),
    [
        (range(10, 30), VAGUE),
        (range(10, 30), FULL),
        (range(20), VAGUE),
        (range(20, 40), VAGUE),
        (range(36, 44), VAGUE),
        (range(15, 18), VAGUE),
        (range(2), FULL),
        (range(10, 11), FULL),
        ([*range(10, 16), *range(25, 33)], VAGUE),
    ],
)
@pytest.mark.parametrize(("threads", "batch"), [(0, None), (0, 4), (3, None)])
def test_an_outage_that_ends_costs_no_trial(run, tmp_path, out, error, threads, batch):
    with ThreadPoolExecutor(3) as pool:
        result = run(f := Simulator(out, error), workers=pool if threads else 1, batch=batch)
    assert (result.nfev, [trial.id for trial in result.history if trial.failed]) == (40, [])
    assert set(f.lost) <= places(result) == places(samea.load(tmp_path / "run.jsonl"))


def test_an_outage_that_lasts_stops_the_run_and_its_points_stay_open(run):
    with pytest.raises(samea.EvaluationFailed, match=r"(?s)No space left.*not charged") as caught:
        run(f := Simulator(range(20, 1000), FULL))
    assert (caught.value.result.nfev, f.calls) == (20, 45)
    resumed = run(Simulator())
    assert (resumed.nfev, any(trial.failed for trial in resumed.history)) == (40, False)
    assert set(f.lost) <= places(resumed)


@pytest.mark.parametrize("error", [VAGUE, ConnectionError("the solver's connection broke")])
def test_a_region_that_fails_is_learnt_within_the_budget(run, error):
    calls = []

    def f(x):
        calls.append(x)
        if x[0] > 0.5:
            raise error
        return float(np.sum(x**2))

    x0 = [[-0.05 * step, 0.1] for step in range(12)] + [[0.6 + 0.05 * step, 0] for step in range(6)]
    result = run(f, x0=x0)
    assert len(calls) == result.nfev == 40
    assert sum(trial.origin == "check" for trial in result.history) <= 4
    assert all(trial.failed == (trial.x[0] > 0.5) for trial in result.history)


def test_a_suspect_streak_at_which_the_run_is_stopped_is_not_learnt(run):
    def stop(result):
        if result.nfev == 23:
            raise StopIteration

    assert sum(trial.failed for trial in run(Simulator(range(20, 99)), callback=stop).history) == 3
    assert not any(trial.failed for trial in run(Simulator()).history)


def test_failures_on_both_sides_of_a_slow_trial_are_one_outage(run):
    over = threading.Event()

    class Uneven(Simulator):
        def __call__(self, x):
            if x[0] == 0.5:
                assert over.wait(timeout=5)
                return 1.0
            if self.calls >= 20:
                over.set()
            return super().__call__(x)

    x0 = [[-0.05 * step, 0.1] for step in range(18)]
    x0.insert(12, [0.5, 0])
    with ThreadPoolExecutor(2) as threads:
        result = run(Uneven(range(10, 20)), x0=x0, workers=threads)
    assert (result.nfev, any(trial.failed for trial in result.history)) == (40, False)
