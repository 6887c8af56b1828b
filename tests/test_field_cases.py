"""Kinds of fault that users of other optimisers have reported. The right outcome holds for every strategy."""

import math
import os
import random
import signal
import time
import traceback
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import samea

B = [(-1, 1)] * 2
# A small population, so that the local searches get their turn within a small budget.
STRATEGIES = {name: {"name": name, "population": 10} for name in ("ga", "ma", "sama-rbf", "msama-gppr+pr")}
STRATEGIES["auto"] = "auto"


def q(x):
    return float(np.sum((x - 0.3) ** 2))


class Spy:
    def __init__(self, f):
        self.f, self.calls = f, []

    def __call__(self, x):
        self.calls.append(x.copy())
        return self.f(x)


@pytest.fixture(params=STRATEGIES)
def name(request):
    return request.param


@pytest.fixture
def run(name):
    return partial(samea.optimize, strategy=STRATEGIES[name], seed=1, max_evals=80)


@pytest.fixture
def near(name):
    """How near to the optimum of a bowl a short run must get. The plain GA has no local search."""
    return 0.5 if name == "ga" else 0.05


def places(result):
    return [tuple(trial.x) for trial in result.history]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("variable", [samea.Real(0.3, 0.9), samea.Real(1e-5, 0.1, log=True)])
def test_every_call_is_inside_the_bounds(run, variable, sign):
    run(f := Spy(lambda x: sign * x[0]), [variable], max_evals=40)
    assert all(variable.low <= x[0] <= variable.high for x in f.calls)


def test_no_difference_steps_outside(run):
    result = run(lambda x: math.sqrt(x[0]) + math.sqrt(1 - x[1]), [(0, 1)] * 2, on_error="raise")
    assert result.nfev == 80


@pytest.mark.parametrize(
    ("bounds", "x0", "message"),
    [
        ([(0, 1), (1, 0)], None, r"x\[1\].*above the upper"),
        ({"span": (0, math.inf)}, None, "span.*finite"),
        ([(0, math.nan)], None, r"x\[0\].*finite"),
        ([], None, "empty"),
        (B, [0, 2], r"x0.*x\[1\]"),
        (B, [0, 0, 0], r"x0.*expected 2 values"),
    ],
)
def test_bad_bounds_are_refused_before_any_call(run, bounds, x0, message):
    with pytest.raises(ValueError, match=message):
        run(f := Spy(q), bounds, x0=x0)
    assert not f.calls


def test_fixed_variables_and_a_lone_one(run, near):
    assert {x[1] for x in places(run(q, [(-1, 1), (2, 2)], max_evals=30))} == {2}
    assert places(run(q, [(2, 2)] * 2)) == [(2, 2)]
    assert run(q, [(-1, 1)], max_evals=40).x == pytest.approx([0.3], abs=near)


def test_the_ranges_do_not_matter(run, near):
    result = run(lambda x: q(x / [1e-9, 1e9]), [(0, 1e-9), (0, 1e9)])
    assert result.x / [1e-9, 1e9] == pytest.approx([0.3, 0.3], abs=near)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_the_scale_of_the_values_does_not_matter(run, near, scale):
    assert run(lambda x: scale * q(x), B).x == pytest.approx([0.3, 0.3], abs=near)


@pytest.mark.parametrize("f", [lambda x: 1e300 if max(x) < 0 else q(x), lambda x: math.exp(50 * q(x))])
def test_huge_values_neither_overflow_nor_change(run, near, f):
    result = run(f, B, max_evals=150, x0=[-1, -1])
    assert result.x == pytest.approx([0.3, 0.3], abs=2 * near)
    assert [trial.value for trial in result.history] == [f(trial.x) for trial in result.history]


@pytest.mark.parametrize("failure", [lambda: math.nan, lambda: -math.inf, lambda: None, lambda: 1 / 0])
def test_a_failing_region_is_avoided(run, near, failure):
    result = run(lambda x: failure() if x[0] < 0 else q(x), B, x0=[-0.5, 0], max_evals=100)
    assert [trial.failed for trial in result.history] == [trial.x[0] < 0 for trial in result.history]
    assert sum(trial.failed for trial in result.history) < 25
    assert result.x == pytest.approx([0.3, 0.3], abs=near)


def test_a_function_that_always_raises_stops_early_with_its_traceback(run):
    def broken(x):
        return undefined  # noqa: F821

    with pytest.raises(samea.EvaluationFailed) as caught:
        run(broken, B, max_evals=1000)
    assert "return undefined" in "".join(traceback.format_exception(caught.value))
    assert caught.value.result.nfev == 25


@pytest.mark.parametrize(("f", "bounds"), [(lambda x: 1, B), (lambda x: min(q(x), 0.05), B), (sum, [(0, 1)])])
def test_flat_functions_give_no_warning_and_no_repeat(run, f, bounds, caplog):
    with warnings.catch_warnings(action="error"):
        result = run(f, bounds)
    assert len(set(places(result))) == 80
    assert not caplog.records


def test_a_converged_run_goes_on(run):
    assert len(set(places(run(q, B, max_evals=600)))) == 600


def test_known_data_may_contradict_itself(run):
    assert run(q, B, known=([[0.3, 0.2], [0.3, 0.2], [0, 0]], [0.01, 0.5, 0.18]), max_evals=40).nfev == 40


@pytest.mark.parametrize("budget", [1, 5, 37])
@pytest.mark.parametrize("workers", [1, 4])
def test_the_budget_is_exact(run, budget, workers):
    with ThreadPoolExecutor(workers) as threads:
        result = run(f := Spy(q), [(-1, 1)] * 10, max_evals=budget, workers=threads if workers > 1 else 1)
    assert len(f.calls) == result.nfev == len(result.history) == budget


def test_runs_repeat_whatever_happens_to_the_global_random_numbers(run):
    def seeding(x):
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        return q(x)

    def nesting(x):
        run(q, B, max_evals=2)
        return q(x)

    short = partial(run, bounds=B, max_evals=40)
    states = random.getstate(), repr(np.random.get_state())  # noqa: NPY002
    expected = places(short(q))
    assert (random.getstate(), repr(np.random.get_state())) == states  # noqa: NPY002
    with ThreadPoolExecutor(2) as threads:
        assert [places(result) for result in threads.map(short, [q, seeding])] == [expected, expected]
    assert places(short(nesting)) == expected


def test_the_function_may_change_and_keep_its_argument(run):
    kept = []

    def vandal(x):
        value = q(x)
        kept.append(x)
        for old in kept:
            old[:] = 99
        return value

    assert places(run(vandal, B, max_evals=40)) == places(run(q, B, max_evals=40))


@pytest.mark.parametrize(("returned", "shown"), [(np.array([1.0, 2.0]), r"1\., 2\."), ("1.0", "'1.0'"), (1j, "1j")])
def test_a_bad_return_is_an_error_on_that_call(run, returned, shown):
    with pytest.raises(samea.BadReturn, match=shown) as caught:
        run(f := Spy(lambda x: returned if len(f.calls) == 3 else 1.0), B)
    assert (len(f.calls), caught.value.result.nfev) == (3, 2)


@pytest.mark.parametrize("name", ["auto", "sama-rbf"])
def test_a_hang_and_a_death_each_fail_one_trial(run):
    def f(x):
        if max(x) < -0.95:
            time.sleep(600)
        if min(x) > 0.95:
            os._exit(1)
        return sum((x - 0.3) ** 2)

    result = run(f, B, x0=[[-1, -1], [1, 1]], workers=2, timeout=1, max_evals=30)
    assert [trial.failed for trial in result.history] == [max(x) < -0.95 or min(x) > 0.95 for x in places(result)]
    assert (result.success, result.nfev) == (True, 30)


def test_ctrl_c_keeps_the_finished_trials(run):
    def impatient(x):
        if len(f.calls) == 20:
            raise KeyboardInterrupt
        return q(x)

    with pytest.raises(samea.Interrupted) as caught:
        run(f := Spy(impatient), B)
    assert (caught.value.result.nfev, caught.value.signal) == (19, signal.SIGINT)


def test_no_known_point_is_paid_for_again_but_the_best_is_checked(run):
    first = run(q, B, max_evals=40)
    second = run(f := Spy(q), B, max_evals=40, known=first)
    assert len(f.calls) - 1 == second.nfev == 40
    assert set(map(tuple, f.calls)) & set(places(first)) == {tuple(first.x)}


def test_a_finite_space_runs_out(run):
    result = run(f := Spy(q), [samea.Integer(0, 2)] * 2, max_evals=50)
    assert set(map(tuple, f.calls)) == {(one, other) for one in range(3) for other in range(3)}
    assert len(f.calls) == result.nfev == 9 + 1  # One repeat looks for noise.
    assert "exhausted" in result.message


def test_the_function_gets_the_very_objects(run):
    options = [(8, 8), (16,), None, "off"]
    run(f := Spy(lambda x: x[1] + len(str(x[0]))), [samea.Choice(options), (0, 1)], max_evals=30)
    assert all(any(x[0] is option for option in options) for x in f.calls)
    assert len(f.calls) == 30
