import math

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from samea import Outcome
from samea.search.local.paper import SurrogateSearch, cap_outliers, growth
from samea.search.local.subproblem import gain_ratio
from samea.search.specs import label

LINE = [[0.46], [0.48], [0.5]]


def places(run):
    return [proposal.point[0] for proposal in run.proposals]


def refine(run, spec=None, neighbors=3, steps=3):
    """From the last of the first trials, by default on a straight line."""
    search = SurrogateSearch(run.context, spec or LinearRegression(), neighbors, steps)
    return run.run(search.refine(run.trials[-1]))


@pytest.mark.parametrize(
    ("actual", "predicted", "rho"),
    [(1, 4, 0.25), (-1, 2, -0.5), (1, 0, -math.inf), (-1, -1, -math.inf), (math.nan, 1, -math.inf)],
)
def test_equation_2(actual, predicted, rho):
    assert gain_ratio(actual, predicted) == rho


@pytest.mark.parametrize(
    ("rho", "length", "factor"),
    [(-math.inf, 1, 0.25), (0.25, 1, 0.25), (0.26, 1, 1), (0.75, 1, 1), (0.76, 1 - 1e-9, 2), (5, 0.99, 1)],
)
def test_equation_3(rho, length, factor):
    assert growth(rho, length) == factor


def test_the_region_starts_as_the_neighbours_box_and_doubles_while_the_model_is_right(bench):
    run = bench(lambda x: x[0], [[0.9], *LINE])
    end = refine(run)
    assert places(run) == pytest.approx([0.46, 0.46 - 0.04, 0.42 - 0.08])
    assert [proposal.predicted for proposal in run.proposals] == pytest.approx(places(run))
    assert end.value == pytest.approx(0.34)


@pytest.mark.parametrize("beyond", [1.0, None], ids=["worse", "failed"])
def test_equation_4_keeps_the_centre_after_a_bad_step_and_the_region_shrinks(bench, beyond):
    run = bench(lambda x: x[0] if x[0] > 0.425 else beyond, LINE)
    end = refine(run)
    # The first step is to a known point. The second overshoots, so the third has a quarter of its room.
    assert places(run)[:2] == pytest.approx([0.46, 0.42])
    assert abs(places(run)[2] - 0.46) == pytest.approx(0.01)
    assert end.value <= 0.46


def test_equation_4_moves_the_centre_on_any_gain_though_the_region_shrinks(bench):
    run = bench(lambda x: x[0] if x[0] > 0.45 else 0.459, LINE)
    refine(run)
    assert places(run) == pytest.approx([0.46, 0.42, 0.41])


def test_a_feasible_centre_does_not_move_to_an_infeasible_gain(bench):
    run = bench(lambda x: Outcome(x[0], [1 if x[0] < 0.45 else -1]), LINE)
    assert refine(run).feasible
    assert min(places(run)) < 0.45


def test_plain_sama_leaps_past_the_neighbours_to_the_models_minimum(bench):
    run = bench(lambda x: (x[0] - 0.1) ** 2, LINE)
    run.run(SurrogateSearch(run.context, "pr", 3, 3).leap(run.trials[-1]))
    assert places(run) == pytest.approx([0.1], abs=1e-5)


def test_a_model_that_promises_nothing_costs_nothing(bench):
    run = bench(lambda x: 1.0, LINE)
    assert refine(run, "pr") is run.trials[-1]
    assert run.ledger.spent == len(LINE)


def test_only_outliers_are_capped():
    assert cap_outliers(np.array([5.0, 6, 7, 8, 1e300])).tolist() == [5, 6, 7, 8, 3005]
    assert cap_outliers(np.array([2.0, 2])).tolist() == [2, 2]


def test_labels():
    assert label(("gp", "pr")) == label("gppr") == "gppr"
    assert label(LinearRegression()) == "LinearRegression"
