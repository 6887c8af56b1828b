import math

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, NonlinearConstraint, minimize

import samea

STRATEGIES = ["auto", "ga", "ma", "sama-rbf"]
SQUARE = [(-1, 1)] * 2


def q(x):
    return float(np.sum((np.asarray(x, dtype=float) - 0.3) ** 2))


def seen(result):
    return np.array([trial.x for trial in result.history])


def at_least(g):
    return {"type": "ineq", "fun": g}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_shares_sum_to_one_at_every_call(strategy):
    shares = LinearConstraint(np.ones(5), 1, 1)
    result = samea.optimize(q, [(0, 1)] * 5, constraints=shares, strategy=strategy, max_evals=70, seed=0)
    assert result.nfev == 70
    assert np.abs(seen(result).sum(axis=1) - 1).max() < 1e-8


@pytest.mark.parametrize(
    "disc",
    [
        NonlinearConstraint(lambda x: x @ x, -np.inf, 0.01),
        [NonlinearConstraint(lambda x: [1e-12 * (x @ x), 1e12 * x[0]], [0, -np.inf], [1e-14, 1e12])],
        {"type": "ineq", "fun": lambda x, square: square - x @ x, "args": (0.01,)},
    ],
)
def test_an_inequality_is_never_broken_in_any_form_or_unit(disc):
    result = samea.optimize(q, SQUARE, constraints=disc, max_evals=60, seed=0)
    assert max(x @ x for x in seen(result)) <= 0.01
    assert result.x == pytest.approx([0.1 / 2**0.5] * 2, abs=0.01)


def test_redundant_and_curved_equalities_hold_together():
    limits = [LinearConstraint([[1, 1, 1], [2, 2, 2]], [1, 2], [1, 2]), {"type": "eq", "fun": lambda x: x @ x - 1}]
    points = seen(samea.optimize(q, [(-1, 1)] * 3, constraints=limits, strategy="ga", max_evals=30, seed=0))
    assert len(points) == 30
    assert np.abs([points.sum(axis=1) - 1, (points**2).sum(axis=1) - 1]).max() < 1e-8


def test_a_constraint_is_never_called_outside_the_bounds():
    roots = at_least(lambda x: 0.3 - math.sqrt(x[0]) - math.sqrt(1 - x[1]))
    result = samea.optimize(q, [(0, 1)] * 2, constraints=roots, max_evals=40, seed=0)
    assert result.nfev == 40
    assert all(roots["fun"](x) >= 0 for x in seen(result))


def test_a_constraint_gets_x_as_the_function_does():
    bounds = {"ribs": samea.Integer(1, 20), "gauge": (0.1, 5), "alloy": samea.Choice([("steel", 8), ("al", 3), None])}

    def mass(x):
        assert type(x["ribs"]) is int
        return x["ribs"] * x["gauge"] * (x["alloy"] or ("", 100))[1]

    limits = [NonlinearConstraint(mass, 30, 30), LinearConstraint([1, 1, 0], ub=12)]
    result = samea.optimize(lambda x: x["gauge"], bounds, constraints=limits, max_evals=30, seed=0)
    assert [mass(trial.x) for trial in result.history] == pytest.approx([30] * result.nfev, abs=1e-6)
    assert all(trial.x["ribs"] + trial.x["gauge"] <= 12 for trial in result.history)


@pytest.mark.parametrize(("count", "total", "designs"), [(3, 2, 6), (6, 1, 6)])
def test_a_finite_space_ends_when_every_allowed_design_is_tried(count, total, designs):
    limit = LinearConstraint(np.ones(count), total, total)
    result = samea.optimize(q, [samea.Integer(0, 9)] * count, constraints=limit, max_evals=50, seed=0)
    assert result.nfev - 1 == len({tuple(x) for x in seen(result)}) == designs  # One repeat looks for noise.
    assert "exhausted" in result.message


def test_x0_is_moved_only_if_it_breaks_a_constraint():
    below = LinearConstraint([1, 1], ub=0)
    points = seen(samea.optimize(q, SQUARE, x0=[[-0.3, 0.1], [0.5, 0.1]], constraints=below, max_evals=2))
    assert points[0].tolist() == [-0.3, 0.1]
    assert points[1] == pytest.approx([0.2, -0.2])


def test_x0_shows_the_way_into_a_speck_with_no_slope():
    speck = at_least(lambda x: 1.0 if np.abs(x - 0.5).max() < 1e-3 else -1.0)
    result = samea.optimize(q, SQUARE, x0=[0.5, 0.5], constraints=speck, max_evals=5, seed=0)
    assert result.nfev == 5
    assert np.abs(seen(result) - 0.5).max() < 1e-3


@pytest.mark.parametrize(
    ("constraints", "words"),
    [
        (LinearConstraint([1, 1], lb=3), r"No point .* breaks constraints\[0\] by 1\."),
        ([at_least(lambda x: x[0] - 0.5), at_least(lambda x: -x[0])], "No point"),
        (at_least(lambda x: math.nan), "No point"),
        (at_least(lambda x: x[0] > 0), "must give numbers"),
        (at_least(lambda x: None), "must give numbers"),
        (lambda x: x[0], "must be SciPy's"),
        ({"type": "ineqq", "fun": q}, "Did you mean 'ineq'"),
        (LinearConstraint([1, 1, 1], ub=1), "3 columns for the 2 variables"),
        (NonlinearConstraint(q, 1, 0), "no number lies between"),
        (NonlinearConstraint(q, [0, 0], 1), "gives 1 numbers"),
    ],
)
def test_bad_constraints_are_refused_before_any_call(constraints, words):
    with pytest.raises(ValueError, match=words):
        samea.optimize(pytest.fail, SQUARE, constraints=constraints)


def test_known_points_that_break_a_constraint_are_never_the_answer(caplog):
    known = ([[0.3, 0.3], [-0.5, 0]], [0, 0.73])
    result = samea.optimize(q, SQUARE, known=known, constraints=LinearConstraint([1, 0], ub=0), max_evals=3, seed=0)
    assert result.x[0] <= 0
    assert "breaks the constraints" in caplog.text


def test_a_new_constraint_bars_a_journals_trials_and_its_open_ones(tmp_path):
    path = tmp_path / "run.jsonl"
    with samea.Optimizer(SQUARE, x0=[[0.3, 0.3], [0.4, 0.4]], journal=path, seed=0) as optimizer:
        optimizer.tell(optimizer.ask(2)[0], 0.0)
    result = samea.optimize(q, SQUARE, constraints=LinearConstraint([1, 0], ub=0), journal=path, max_evals=10)
    assert (seen(result)[1:, 0] <= 0).all()
    assert result.x[0] <= 0
    assert samea.load(path).fun == result.fun


def test_scipy_passes_its_constraints_on():
    limit = {"type": "eq", "fun": lambda x: x[0] + x[1]}
    result = minimize(q, [1, 1], method=samea.scipy_method, bounds=SQUARE, constraints=limit, options={"maxiter": 9})
    assert np.abs(seen(result).sum(axis=1)).max() < 1e-8
