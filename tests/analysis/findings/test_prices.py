import numpy as np
import pytest

import samea
from samea import Outcome


def test_each_limit_has_its_name_margin_and_price(beam):
    table = samea.explain(beam).constraints
    assert table[["side", "limit", "active"]].to_dict("index") == {
        "stress": {"side": "max", "limit": 3, "active": True},
        "height": {"side": "min", "limit": 0.5, "active": False},
    }
    assert table[["value", "margin"]].to_numpy() == pytest.approx(np.array([[3, 0], [2, 1.5]]), abs=0.02)
    assert table["price"].tolist() == pytest.approx([2 / 3, 0], rel=0.03)


def test_two_active_constraints_beside_a_bound_when_maximising(run):
    def profit(x):
        return Outcome(3 * x[0] + 2 * x[1] + x[2], [x[0] + x[1] + x[2] / 4 - 4.25, 1e6 * (x[0] ** 2 - 9)])

    table = samea.explain(run(profit, [(0, 5), (0, 5), (0, 1)], 70, maximize=True)).constraints
    assert table["price"].tolist() == pytest.approx([2, 1e-6 / 6], rel=0.03)


def test_the_same_constraint_twice_has_no_one_price(run):
    explanation = samea.explain(run(lambda x: Outcome(x @ x, [1 - x.sum(), 2 - 2 * x.sum()]), [(-1, 2)] * 3, 60))
    assert explanation.constraints["price"].isna().all()
    assert "not unique" in explanation.withheld["constraints"]


def test_a_point_that_is_no_optimum_has_no_price(told):
    points = [[0.5, 0.5], *(0.5 + 0.3 * np.random.default_rng(0).random((30, 2)))]
    explanation = samea.explain(told([Outcome(x + y, [0.5 - x]) for x, y in points], [(0, 1)] * 2, x0=points))
    assert explanation.constraints["price"].isna().all()
    assert "not converged" in explanation.withheld["constraints"]


def test_a_broken_constraint_is_marked_and_has_no_price(told):
    explanation = samea.explain(told([Outcome(1, [3]), Outcome(2, [0.5])]))
    assert explanation.constraints["margin"].tolist() == [-0.5]
    assert "BROKEN" in str(explanation)
    assert "not feasible" in explanation.withheld["constraints"]
