import logging
import math
import runpy
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import sleep

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samea

B = [(-1, 1)] * 2
SMALL = {"name": "sama-pr", "population": 4}


def q(x):
    return math.nan if x[0] < -0.6 else float(np.sum((x - 0.3) ** 2))


def story(result):
    return [(trial.id, list(trial.x), trial.value, trial.error, trial.origin) for trial in result.history]


def stop_at(count):
    def callback(result):
        if result.nfev >= count:
            raise StopIteration

    return callback


class Counted:
    def __init__(self):
        self.calls = 0

    def __call__(self, x):
        self.calls += 1
        return q(x)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


@pytest.fixture
def run(path):
    return partial(samea.optimize, bounds=B, strategy=SMALL, seed=1, max_evals=30, journal=path)


@pytest.mark.parametrize(
    "strategy", ["auto", "ga", {"name": "ma", "population": 4}, {"name": "sama-gp", "population": 4}]
)
def test_a_resumed_run_equals_an_unbroken_one(run, path, strategy):
    run, f = partial(run, strategy=strategy, max_evals=70, x0=[[0, 0], [0.5, 0.5]], known=([[1, 1]], [0.98])), Counted()
    run(f, callback=stop_at(1))
    run(f, callback=stop_at(35), seed=None)
    resumed = run(f, seed=None)
    assert story(resumed) == story(run(q, journal=None)) == story(samea.load(path))
    assert (f.calls, resumed.seed) == (70 + 2, 1)  # One check call for each resume.


def test_a_finished_run_is_left_alone_or_extended(run, path, caplog):
    first = run(f := Counted())
    assert story(run(f)) == story(run(f, max_evals=5)) == story(first)
    assert "reusing 30 trials" in caplog.text
    assert story(run(f, max_evals=60)) == story(run(q, max_evals=60, journal=None, strategy=SMALL | {"warmup": 7}))
    assert f.calls == 60 + 3


@pytest.mark.parametrize("change", [{"strategy": "auto"}, {"seed": 2}, {"bounds": [(-2, 2)] * 2}, {}])
def test_a_search_that_cannot_be_replayed_goes_on_from_the_trials(run, change, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "samea")
    first = run(f := Counted())
    with monkeypatch.context() as patch:
        if not change:
            patch.setattr("samea.run.optimize.REPLAY_SECONDS", -1)
        second = run(f, max_evals=40, **change)
    third = run(f, max_evals=50, **change)
    assert story(third)[:40] == story(second)
    assert story(second)[:30] == story(first)
    assert f.calls - 2 == len({tuple(trial.x) for trial in third.history}) == 50
    assert caplog.text.count("starts afresh") == 1


def test_trials_outside_narrower_bounds_are_kept_but_never_the_best(run, path):
    first = run(q)
    narrow = run(q, bounds=[(0.5, 1), (-1, 1)], max_evals=40)
    assert story(narrow)[:30] == story(first)
    assert all(trial.x[0] >= 0.5 for trial in [*narrow.history[30:], narrow.best, samea.load(path).best])
    assert run(q, max_evals=40).fun == first.fun < narrow.fun


def test_an_open_trial_outside_new_bounds_is_not_run_but_can_be_told(run, path):
    with samea.Optimizer(B, x0=[-0.5, 0], journal=path) as optimizer:
        optimizer.ask()
    assert all(trial.x[0] >= 0 for trial in run(q, bounds=[(0, 1)] * 2, max_evals=3).history)
    with samea.Optimizer([(0, 1)] * 2, journal=path) as optimizer:
        optimizer.tell(0, -5)
    assert (samea.load(path).nfev, samea.load(path).fun > 0) == (4, True)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path = tmp_path_factory.mktemp("cut") / "run.jsonl"
    options = {"bounds": B, "strategy": SMALL, "seed": 1, "max_evals": 12, "journal": path}
    return partial(samea.optimize, **options), story(samea.optimize(Counted(), **options)), path, path.read_bytes()


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(share=st.floats(0, 1), line_end=st.sampled_from([None, None, 0, 1]))
def test_a_journal_cut_at_any_byte_resumes(whole, share, line_end):
    run, expected, path, content = whole
    cut = round(share * len(content))
    cut = cut if line_end is None else content.index(b"\n", min(cut, len(content) - 1)) + line_end
    path.write_bytes(content[:cut])
    kept = sum(b'"tell"' in line and line.endswith(b"}") for line in content[:cut].split(b"\n"))
    assert story(run(f := Counted())) == expected == story(samea.load(path))
    assert f.calls == 12 - kept + (kept > 0)


def test_a_batch_run_resumes_exactly_from_any_line(run, path):

    def uneven(x):
        sleep(abs(x[1]) / 200)
        return q(x)

    with ThreadPoolExecutor(4) as threads:
        run = partial(run, uneven, workers=threads, batch=4, max_evals=16)
        expected, lines = story(run()), path.read_bytes().splitlines(keepends=True)
        for cut in [number + 1 for number, line in enumerate(lines) if b'"tell"' in line]:
            path.write_bytes(b"".join(lines[:cut]))
            assert story(run()) == expected == story(samea.load(path))


class Licensed:
    def __init__(self, calls):
        self.left = calls

    def __call__(self, x):
        self.left -= 1
        if self.left < 0:
            raise ConnectionError("no licence")
        return float(np.sum(x**2))


@pytest.mark.parametrize("working", [0, 10])
@pytest.mark.parametrize("on_error", ["record", "raise"])
def test_the_failures_that_stopped_a_run_are_void_on_resume(run, path, working, on_error):
    with pytest.raises((samea.EvaluationFailed, ConnectionError), match="no licence") as caught:
        run(Licensed(working), max_evals=60, on_error=on_error)
    assert samea.load(path).nfev == caught.value.result.nfev >= working
    resumed = run(f := Licensed(60), max_evals=60)
    assert f.left == working - (working > 0)  # The check call.
    assert (resumed.nfev, sum(trial.failed for trial in resumed.history)) == (60, 0)
    assert story(samea.load(path)) == story(resumed)


def test_a_budget_spent_wholly_on_failures_is_given_back(run):
    assert not run(Licensed(0), max_evals=5).success
    assert run(Licensed(5), max_evals=5).success


def test_failures_before_an_early_stop_are_not_repeated(run):
    run(Licensed(0), callback=stop_at(2))
    assert sum(trial.failed for trial in run(Licensed(30)).history) == 2


def test_a_mended_function_does_not_inherit_the_failures(run):
    run(lambda x: 1 / 0, callback=stop_at(3))
    assert not any(trial.failed for trial in run(lambda x: 1.0).history)


def test_a_script_may_be_tidied_and_given_a_larger_budget(tmp_path):
    def execute(source):
        (script := tmp_path / "script.py").write_text(f"import samea\n{source}")
        return runpy.run_path(script, {"options": {"strategy": "ga", "journal": tmp_path / "run.jsonl"}})["result"].nfev

    assert execute("result = samea.optimize(lambda x: x[0] + 1, [(0, 1)], max_evals=3, **options)") == 3
    assert execute("\nresult = samea.optimize(lambda x: (x[0]+1), [(0, 1)], max_evals=5, **options)  # more") == 5
    with pytest.raises(samea.JournalError, match="its source"):
        execute("result = samea.optimize(lambda x: x[0] + 2, [(0, 1)], max_evals=9, **options)")
