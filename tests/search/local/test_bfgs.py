import numpy as np
import pytest
from scipy.optimize import BFGS, minimize

from samea.search.local.bfgs import Bfgs, BfgsTuning, _newton_move, _updated
from samea.search.local.line import LineSearch, LineTuning

ROTATION = np.linalg.qr(np.random.default_rng(0).standard_normal((4, 4)))[0]
HESSIAN = ROTATION @ np.diag([1, 10, 100, 1000]) @ ROTATION.T
BOTTOM = np.array([0.6, 0.4, 0.55, 0.3])
MOVE = np.array([0.1, -0.2, 0.05, 0.3])


def valley(x):
    return (x - BOTTOM) @ HESSIAN @ (x - BOTTOM) / 2


def test_the_update_is_scipys():
    theirs = BFGS(init_scale=3.0)
    theirs.initialize(4, "hess")
    theirs.update(MOVE, HESSIAN @ MOVE)
    assert _updated(3 * np.eye(4), MOVE, HESSIAN @ MOVE) == pytest.approx(theirs.get_matrix())


def test_where_the_function_curves_down_the_update_lowers_the_curvature_and_keeps_it_positive():
    updated = _updated(HESSIAN, MOVE, -3 * MOVE)
    assert np.linalg.eigvalsh(updated).min() > 0
    assert MOVE @ updated @ MOVE < MOVE @ HESSIAN @ MOVE / 2


@pytest.mark.parametrize("shift", [0, 0.7], ids=["inside", "at a bound"])
def test_a_move_goes_to_the_quadratics_minimum_in_the_cube(shift):
    point = np.full(4, 0.5)
    expected = minimize(lambda x: valley(x - shift), point, bounds=[(0, 1)] * 4, method="SLSQP", tol=1e-14).x
    move = _newton_move(HESSIAN, HESSIAN @ (point - shift - BOTTOM), point)
    assert point + move == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("first", [0.3, 1.6, 4.0])
def test_a_line_search_finds_the_bottom_of_a_parabola_in_a_few_trials(bench, first):
    run = bench(valley, [BOTTOM - MOVE / 10])
    lineage = run.lineage()
    run.run(LineSearch(lineage, lineage.best, MOVE / 10, -2 * lineage.loss, LineTuning()).search(first))
    assert lineage.best.point == pytest.approx(BOTTOM)
    assert len(run.proposals) <= 3


def test_a_quadratic_takes_a_few_gradients_per_variable(bench):
    run = bench(valley, [np.full(4, 0.5)])
    region = run.trust_region()
    search = Bfgs(region.lineage, region, BfgsTuning())
    for _ in range(12):
        run.run(search.step())
    assert region.lineage.loss < 1e-9
