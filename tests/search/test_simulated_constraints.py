"""Constraints that come back from the function, in an `Outcome`."""

import numpy as np
import pytest
from scipy.optimize import LinearConstraint

import samea

SQUARE = [(-1, 1)] * 2
PAPERS = {name: {"name": name, "population": 6} for name in ("ma", "sama-rbf", "msama-gppr+pr")}


def in_a_disc(unit=1.0):
    """The centre of the box is infeasible, and so is 99% of it. The optimum is 1, at (0.54, 0.42)."""
    return lambda x: samea.Outcome(
        (3 * x[0] + 4 * x[1]) / 3.3, [unit * (np.sum((x - [0.6, 0.5]) ** 2) - 0.01), (x[0] - 0.9) / unit]
    )


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_auto_finds_the_optimum_from_an_infeasible_start_in_any_units(unit):
    result = samea.optimize(in_a_disc(unit), SQUARE, max_evals=35, seed=0)
    assert not result.history[0].feasible
    assert (result.success, result.maxcv) == (True, 0)
    assert result.fun == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize("name", PAPERS)
def test_the_papers_local_searches_follow_the_constraints(name, unit):
    budget = 300 if name == "ma" else 100
    result = samea.optimize(in_a_disc(unit), SQUARE, strategy=PAPERS[name], max_evals=budget, seed=1)
    assert result.feasible
    assert result.fun == pytest.approx(1, abs=0.02)


def test_the_ga_breeds_towards_feasible_points():
    def f(x):
        return samea.Outcome(x[0], [0.5 - x[0]])

    result = samea.optimize(f, [(-1, 1)] * 6, strategy="ga", max_evals=300, seed=0)
    assert np.mean([trial.feasible for trial in result.history[-50:]]) > 0.6
    assert 0.5 <= result.fun < 0.6


@pytest.mark.parametrize("strategy", ["auto", PAPERS["ma"], PAPERS["sama-rbf"]])
def test_if_nothing_is_feasible_the_answer_is_the_least_violating(strategy):
    def f(x):
        return samea.Outcome(x.sum(), [1 + np.sum((x - 0.3) ** 2)])

    result = samea.optimize(f, SQUARE, strategy=strategy, max_evals=60, seed=0)
    assert (result.success, result.feasible, result.nfev) == (False, False, 60)
    assert result.maxcv == min(trial.maxcv for trial in result.history) == pytest.approx(1, abs=0.02)
    assert "No trial met the constraints" in result.message


def test_a_vertex_of_many_constraints_is_found_when_maximising():
    def f(x):
        return samea.Outcome(x.sum(), np.exp(x) - np.linspace(1.2, 2.5, 6))

    result = samea.optimize(f, [(-2, 2)] * 6, maximize=True, max_evals=60, seed=0)
    assert result.feasible
    assert result.x == pytest.approx(np.log(np.linspace(1.2, 2.5, 6)), abs=1e-3)


@pytest.mark.parametrize(
    "odd",
    [lambda x: 0.0, lambda x: -1.0, lambda x: max(0, x[1] - 0.7), lambda x: 1e20 if x[1] > 0.7 else -1.0],
    ids=["zero", "constant", "clipped", "penalty"],
)
def test_a_constraint_without_a_slope_does_not_spoil_the_others(odd):
    def f(x):
        outcome = in_a_disc()(x)
        return samea.Outcome(outcome.value, [*outcome.constraints, odd(x)])

    assert samea.optimize(f, SQUARE, max_evals=50, seed=0).fun == pytest.approx(1, abs=1e-3)


def test_simulated_and_cheap_constraints_hold_together():
    def f(x):
        return samea.Outcome(x @ [1, 2, 3], [x[0] ** 2 - 0.25, x[1] - 0.3])

    result = samea.optimize(f, [(0, 1)] * 3, constraints=LinearConstraint(np.ones(3), 1, 1), max_evals=40, seed=0)
    assert max(abs(trial.x.sum() - 1) for trial in result.history) < 1e-8
    assert result.feasible
    assert result.x == pytest.approx([0.5, 0.3, 0.2], abs=1e-4)
