import logging
import math
import re
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import samea

B = [(-1, 1)] * 2
run = partial(samea.optimize, bounds=B, strategy="ga", seed=0, max_evals=60)


def q(x):
    return float(np.sum((x - 0.3) ** 2))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_evals": 0}, "max_evals must be a whole number"),
        ({"max_evals": 2.5}, "max_evals"),
        ({"seed": -1}, "seed"),
        ({"strategy": "sama-rfb"}, "Did you mean 'sama-rbf'"),
        ({"maximize": "yes"}, "maximize"),
        ({"target": math.nan}, "target"),
        ({"max_time": 0}, "max_time"),
        ({"callback": 3}, "callback"),
        ({"on_error": "rise"}, "Did you mean 'raise'"),
        ({"max_failures": 0}, "max_failures"),
        ({"progress": "on"}, "progress"),
        ({"workers": -1}, "workers"),
        ({"workers": "4"}, "workers"),
        ({"workers": 10**6}, "Dask"),
        ({"timeout": 0}, "timeout"),
        ({"batch": True}, "batch"),
        ({"journal": 7}, "journal"),
        ({"keep_trials": "yes"}, "keep_trials"),
        ({"known": 7}, "known"),
    ],
)
def test_bad_input_is_refused_before_any_call_or_record(options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        run(lambda x: pytest.fail("called"), **{"journal": tmp_path / "run.jsonl", **options})
    assert not any(path.read_bytes() for path in tmp_path.iterdir())


def test_the_default_budget_counts_free_variables():
    result = run(q, bounds=[(0, 1), (2, 2)], max_evals=None)
    assert (result.nfev, result.success) == (100, True)
    assert "raise max_evals" in result.message


def test_the_drawn_seed_repeats_the_run():
    first = run(q, seed=None)
    assert run(q, seed=first.seed).fun == first.fun != run(q, seed=first.seed + 1).fun


@pytest.mark.parametrize("args", [(5,), 5])
def test_args_reach_the_function(args):
    assert run(lambda x, offset: offset, args=args).fun == 5


@pytest.mark.parametrize("sign", [1, -1])
def test_the_target_stops_at_the_first_value_that_good(sign):
    result = run(lambda x: sign * q(x), target=sign * 0.1, maximize=sign < 0)
    *before, last = (sign * trial.value for trial in result.history)
    assert min(before) > 0.1 >= last == sign * result.fun
    assert "target" in result.message


def test_an_infeasible_value_does_not_reach_the_target():
    assert run(lambda x: samea.Outcome(0, [1]), target=1).nfev == 60


def test_max_time_lets_the_running_trial_finish():
    result = run(lambda x: time.sleep(0.6) or 1, max_time=0.5)
    assert result.nfev == 1
    assert "max_time" in result.message


def test_the_callback_sees_each_trial_and_can_stop():
    seen = []

    def callback(result):
        seen.append(result)
        if result.nfev == 3:
            raise StopIteration

    assert "callback" in run(q, callback=callback).message
    assert [len(result.history) for result in seen] == [1, 2, 3]


def test_an_error_in_the_callback_passes_through_with_the_result():
    with pytest.raises(ZeroDivisionError) as caught:
        run(q, callback=lambda result: 1 / (3 - result.nfev))
    assert caught.value.result.nfev == 3


def test_other_base_exceptions_pass_through():
    def leave(x):
        raise SystemExit(3)

    with pytest.raises(SystemExit, match="3"):
        run(leave)


def test_on_error_raise_gives_the_function_s_own_exception():
    with pytest.raises(ZeroDivisionError) as caught:
        run(lambda x: 1 / int(x[0]), x0=[[1, 0], [0, 0]], on_error="raise")
    assert caught.value.result.fun == 1
    with pytest.raises(samea.EvaluationFailed, match="the value is nan"):
        run(lambda x: math.nan, on_error="raise")


def test_only_the_first_failure_of_a_kind_is_a_warning_with_its_traceback(caplog):
    caplog.set_level(logging.INFO, "samea")
    result = run(lambda x: 1 / 0 if x[0] < 0 else q(x))
    failures = [record for record in caplog.records if "failed at" in record.message]
    assert len(failures) == sum(trial.failed for trial in result.history) > 1
    assert [bool(record.exc_info) for record in failures if record.levelname == "WARNING"] == [True]


def test_a_short_run_with_no_success_says_so():
    result = run(lambda x: None, max_evals=5)
    assert (result.success, result.x, result.fun) == (False, None, None)


@pytest.mark.parametrize(("limit", "charged"), [(None, 10), (3, 13)])
def test_a_streak_in_mid_run_stops_it(limit, charged):
    values = iter(range(10))
    with pytest.raises(samea.EvaluationFailed, match="in a row failed, the last with StopIteration") as caught:
        run(lambda x: next(values), max_failures=limit)
    assert (caught.value.result.nfev, caught.value.result.fun) == (charged, 0)


def test_a_function_that_mostly_fails_is_allowed_longer_streaks():
    outcomes = iter(([None] * 9 + [1.0]) * 3 + [None] * 30)
    assert run(lambda x: next(outcomes)).nfev == 60


def test_quick_failures_that_overtake_slow_successes_are_no_streak():
    with ThreadPoolExecutor(64) as threads:
        result = run(lambda x: None if x[0] < 0 else time.sleep(0.3) or 1, workers=threads, max_evals=64, seed=2)
    assert sum(trial.failed for trial in result.history) > 25
    assert result.success


def test_the_progress_bar_shows_best_failures_and_time_left(capsys):
    run(lambda x: None if x[0] == 1 else 2.5, x0=[1, 1], progress=True)
    assert re.search(r"60/60 .*00:00 left, best 2.5, 1 failed", capsys.readouterr().err)


def test_there_is_no_bar_without_a_terminal(capsys):
    run(q)
    assert capsys.readouterr() == ("", "")


def test_too_many_constraints_are_refused_at_the_first_call():
    with pytest.raises(samea.BadReturn, match="at most 10,000") as caught:
        samea.optimize(lambda x: samea.Outcome(1, [0] * 10_001), [(0, 1)])
    assert caught.value.result.nfev == 0


@pytest.mark.parametrize("batch", [None, 2])
def test_a_misspelt_question_costs_none_of_the_running_trials(tmp_path, batch):
    path = tmp_path / "run.jsonl"

    def solve(x):
        while x[0] and b'"unfit"' not in path.read_bytes():
            time.sleep(0.05)
        time.sleep(0.3 * x[0])
        return {"mass": 1 + x[0]}

    with pytest.raises(samea.BadQuestion, match="mas"):
        run(solve, objective="mas", x0=[[0, 0], [1, 0]], workers=2, batch=batch, journal=path)
    assert [trial.value for trial in samea.load(path, objective="mass").history] == [1, 2]
