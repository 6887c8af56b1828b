import numpy as np
import pytest

import samea


@pytest.mark.parametrize("sign", [1, -1])
def test_each_end_costs_a_hundredth_of_the_gain(run, sign):
    def function(x):
        return sign * (np.exp(2 * x[0]) - 2 * x[0] + 30 * np.log(x[1]) ** 2 + 1e-3 * x[2] ** 2)

    result = run(function, [(-1, 2), samea.Real(0.5, 3, log=True), (-1, 1)], 100, maximize=sign < 0)
    explanation = samea.explain(result)
    assert explanation.gain == pytest.approx(abs(np.median([trial.value for trial in result.history[:10]]) - sign))
    for index in (0, 1):
        for end in explanation.tolerance.iloc[index]:
            moved = np.where(np.arange(3) == index, end, result.x)
            assert sign * (function(moved) - result.fun) == pytest.approx(explanation.gain / 100, rel=0.15)


def test_a_variable_without_effect_can_go_to_its_bounds(told):
    points = [[0.5, 0.5], *np.random.default_rng(0).random((60, 2))]
    result = told([(x - 0.5) ** 2 for x, _ in points], [(0, 1)] * 2, x0=points)
    assert samea.explain(result).tolerance.iloc[1].tolist() == [0, 1]


def test_the_ends_of_an_integer_are_whole(run):
    explanation = samea.explain(run(lambda x: (x[0] - 40) ** 2 + 50 * x[1] ** 2, [samea.Integer(0, 99), (-9, 8)], 80))
    steps = int(np.sqrt(explanation.gain / 100))
    assert explanation.tolerance.iloc[0].tolist() == [40 - steps, 40 + steps]


def test_an_active_constraint_is_one_end(beam):
    explanation = samea.explain(beam)
    assert explanation.tolerance.loc["depth", "low"] * beam.x["width"] == pytest.approx(2, abs=1e-4)
    assert explanation.tolerance.loc["depth", "high"] - beam.x["depth"] == pytest.approx(
        explanation.gain / 100, rel=0.1
    )


def test_round_a_kink_an_end_is_right_or_withheld(run):
    weights = np.array([5, 2, 1, 0.2])
    result = run(lambda x: float(np.abs(x - 0.3) @ weights), [(-1, 1)] * 4, 150)
    explanation = samea.explain(result)
    costs = (explanation.tolerance - 0.3).abs().mul(weights, axis="index") / (explanation.gain / 100)
    assert not ((costs - 1).abs() > 0.4).any(axis=None)
    assert costs.isna().any(axis=None) == ("tolerance" in explanation.withheld)
