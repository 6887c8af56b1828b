import numpy as np
import pytest

import samea

WEIGHTS = np.array([10, 6, 3, 0])
CENTRE = np.array([0.2, 0.5, 0.8, 0.5])


def bowl(x):
    return float(WEIGHTS @ (x - CENTRE) ** 2)


def shares(variances):
    return pytest.approx(np.divide(variances, np.sum(variances)), abs=0.04)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_shares_of_a_bowl_differ_between_the_box_and_the_answer(run, sign):
    explanation = samea.explain(run(lambda x: sign * bowl(x), [(0, 1)] * 4, 120, maximize=sign < 0))
    assert explanation.importance.to_numpy() == shares(WEIGHTS**2 * (1 / 180 + (CENTRE - 0.5) ** 2 / 3))
    assert explanation.local_importance.to_numpy() == shares(WEIGHTS**2)


def test_choices_integers_and_log_scales_have_their_share_and_a_fixed_variable_none(run):
    costs = {"steel": 0, "oak": 1, "clay": 2}

    def cost(x):
        return costs[x["kind"]] + x["ribs"] / 2 + np.log10(x["rate"]) ** 2 / 2

    bounds = {"kind": samea.Choice(list(costs)), "ribs": samea.Integer(0, 4), "rate": samea.Real(0.01, 100, log=True)}
    importance = samea.explain(run(cost, bounds | {"fixed": (1, 1)}, 120)).importance
    assert importance.to_numpy() == shares([2 / 3, 1 / 2, 16 / 45, 0])


def test_a_variable_that_acts_only_with_another_counts(run):
    explanation = samea.explain(run(lambda x: x[0] * x[1] + x[2] ** 2, [(-1, 1)] * 3, 120))
    assert explanation.importance.to_numpy() == shares([1 / 9, 1 / 9, 4 / 45])


def test_a_function_that_the_trials_cannot_map_gets_no_shares(run):
    explanation = samea.explain(run(lambda x: float(np.sin(40 * x).prod()), [(0, 1)] * 4, 80))
    assert explanation.importance.isna().all()
    assert "Shares over the box are withheld" in str(explanation)


def test_a_variable_that_never_varied_is_not_taken_for_unimportant(told):
    points = np.column_stack([np.random.default_rng(0).random((60, 2)), np.full(60, 0.5)])
    explanation = samea.explain(told([float(x @ x) for x in points], [(0, 1)] * 3, x0=points))
    assert explanation.quality["r2"] > 0.99
    assert explanation.importance.isna().all()
    assert explanation.local_importance.isna().all()
    assert explanation.tolerance.loc["x[2]"].isna().all()
