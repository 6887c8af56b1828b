from functools import partial

import numpy as np
import pytest
from scipy import optimize
from scipy.optimize import Bounds, OptimizeWarning

import samea


def q(x, centre=0.3):
    return float(np.sum((x - centre) ** 2))


minimize = partial(optimize.minimize, x0=[0.9, 0.9], method=samea.scipy_method, bounds=[(-1, 1)] * 2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("bounds", [[(-1, 1)] * 2, Bounds(-1, 1), Bounds([-1, -1], 1)])
def test_it_minimises_from_x0_with_args(bounds):
    options = {"maxfev": 40, "seed": 0, "strategy": {"name": "sama-quadratic", "population": 10}}
    result = minimize(q, args=(-0.4,), bounds=bounds, options=options)
    assert (result.success, result.status, result.nfev) == (True, 0, 40)
    assert list(result.history[0].x) == [0.9, 0.9]
    assert result.x == pytest.approx([-0.4, -0.4], abs=0.02)


@pytest.mark.parametrize(
    "constraints",
    [
        optimize.LinearConstraint([1, 1], ub=0),
        [optimize.NonlinearConstraint(sum, -np.inf, 0)],
        {"type": "ineq", "fun": lambda x, limit: limit - sum(x), "args": (0,)},
    ],
)
def test_constraints_hold_at_every_call_even_from_an_infeasible_x0(constraints):
    result = minimize(q, constraints=constraints, options={"maxfev": 10})
    assert max(sum(trial.x) for trial in result.history) <= 0


def test_both_kinds_of_callback_work_and_can_stop_the_run():
    def stop(intermediate_result):
        if intermediate_result.nfev == 3:
            raise StopIteration

    points = []
    result = minimize(q, callback=lambda xk: points.append(xk), options={"maxiter": 4})
    assert len(points) == 4
    assert list(points[-1]) == list(result.x)
    assert minimize(q, callback=stop).nfev == 3


def test_what_it_cannot_use_is_named_and_a_gradient_does_no_harm():
    with pytest.warns(OptimizeWarning, match="jac, tol"):
        result = minimize(lambda x: (q(x), 2 * x), jac=True, tol=1e-3, options={"max_evals": 1})
    assert result.fun == q(result.x)


@pytest.mark.parametrize("bounds", [None, [(0, None)] * 2, Bounds(0, np.inf)])
def test_it_needs_finite_bounds(bounds):
    with pytest.raises(ValueError, match="finite"):
        minimize(q, bounds=bounds)


def test_a_start_outside_the_bounds_is_moved_to_them():
    with pytest.warns(OptimizeWarning, match="x0 is outside"):
        result = minimize(sum, x0=[9, 0.5], bounds=[(0, 1)] * 2, options={"maxfev": 1})
    assert list(result.x) == [1, 0.5]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {"maxiter": 5, "maxfev": 30},
        {"maxiter": 30, "maxfun": 5},
        {"max_evals": 30, "maxfev": np.int64(5)},
        {"maxiter": np.inf, "maxfev": 5.0},
        {"maxiter": None, "maxfev": 5.5},
    ],
)
def test_the_tightest_limit_holds(options):
    assert minimize(q, options=options).nfev == 5


def test_a_bad_limit_is_refused_by_the_name_that_it_was_given():
    with pytest.raises(ValueError, match="maxiter"):
        minimize(q, options={"maxiter": -1, "maxfev": 5})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["disp", "verbose", "iprint"])
@pytest.mark.parametrize("level", [2, 1, True, np.True_, 0, False, -1])
def test_any_level_of_verbosity_is_accepted(capsys, name, level):
    minimize(q, options={name: level, "maxfev": 2})
    assert ("2/2" in capsys.readouterr().err) == (level > 0)
