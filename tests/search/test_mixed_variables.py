"""Searches among integers, steps and choices."""

import math

import numpy as np
import pytest

import samea

STRATEGIES = ["auto", *({"name": name, "population": 6} for name in ("ga", "ma", "sama-rbf"))]
ALLOYS = [{"cost": 2}, {"cost": 0}, {"cost": 1}]
BOUNDS = {
    "skin": samea.Real(1e-6, 1, log=True),
    "gap": samea.Real(0, 2, step=0.1),
    "ribs": samea.Integer(4, 20),
    "rivets": samea.Integer(1, 10_000, log=True),
    "alloy": samea.Choice(ALLOYS),
}


def wing(x):
    numbers = [math.log10(x["skin"] / 1e-4), 3 * (x["gap"] - 0.3), (x["ribs"] - 17) / 3, math.log(x["rivets"] / 7)]
    return np.sum(np.square(numbers)) + x["alloy"]["cost"]


def test_auto_finds_the_exact_levels():
    x = samea.optimize(wing, BOUNDS, max_evals=100, seed=0).x
    assert x == {"skin": pytest.approx(1e-4, rel=0.05), "gap": 0.3, "ribs": 17, "rivets": 7, "alloy": ALLOYS[1]}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_call_gets_plain_values_and_a_new_design(strategy):
    calls = []
    samea.optimize(lambda x: calls.append(x) or wing(x), BOUNDS, strategy=strategy, max_evals=60, seed=0)
    assert len(set(map(repr, calls))) == len(calls) == 60
    for x in calls:
        assert [type(value) for value in x.values()] == [float, float, int, int, dict]
        assert x["gap"] == round(x["gap"], 1)
        assert any(x["alloy"] is alloy for alloy in ALLOYS)


@pytest.mark.parametrize("batch", [1, 5])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_ask_runs_dry_after_every_design_even_if_some_fail_or_are_infeasible(strategy, batch):
    bounds = [samea.Integer(0, 3), samea.Real(0, 1, step=0.5), samea.Choice(["a", "b", "c"])]
    optimizer = samea.Optimizer(bounds, strategy=strategy, seed=0)
    while trials := optimizer.ask(batch):
        for trial in trials:
            count, share, letter = trial.x
            optimizer.tell(trial, None if letter == "a" else samea.Outcome(count + share + ord(letter), [1 - count]))
    result = optimizer.result()
    assert len({tuple(trial.x) for trial in result.history}) == result.nfev - 1 == 36  # One is repeated.
    assert list(result.x) == [1, 0, "b"]
    assert optimizer.exhausted


def test_a_choice_is_changed_even_when_the_numbers_must_move_with_it():
    def f(x):
        middle, floor = {"a": (0.5, 1.0), "b": (0.1, 2.0), "c": (0.85, 0.0), "d": (0.3, 1.5)}[x["kind"]]
        return floor + 20 * (x["u"] - middle) ** 2 + 20 * (x["v"] - middle) ** 2

    bounds = {"kind": samea.Choice(list("abcd")), "u": (0, 1), "v": (0, 1)}
    assert sum(samea.optimize(f, bounds, max_evals=150, seed=seed, target=0.1).fun < 0.1 for seed in range(8)) >= 4


def test_a_plateau_that_hides_a_better_option_is_left():
    def f(x):
        return min(1.0, 8 * (x["u"] - 0.8) ** 2 + 8 * (x["v"] - 0.2) ** 2 + (x["kind"] != "c"))

    bounds = {"kind": samea.Choice(list("abc")), "u": (0, 1), "v": (0, 1)}
    result = samea.optimize(f, bounds, max_evals=60, seed=0)
    assert result.fun < 0.01
