import numpy as np
import pytest
from scipy.optimize import rosen

import samea

MINIMA = np.array([[3, 2], [-2.805, 3.131], [-3.779, -3.283], [3.584, -1.848]])


def himmelblau(x):
    return (x[0] ** 2 + x[1] - 11) ** 2 + (x[0] + x[1] ** 2 - 7) ** 2


def test_each_basin_that_a_search_settled_in_is_listed_once(run):
    optimizer = samea.Optimizer([(-5, 5)] * 2)
    for minimum in MINIMA:
        for trial in run(himmelblau, np.column_stack([minimum - 1.2, minimum + 1]), 30).history:
            optimizer.add(trial.x, trial.value)
    result = optimizer.result()
    alternatives = samea.explain(result).alternatives
    found = np.vstack([result.x, alternatives[["x[0]", "x[1]"]]])
    assert np.array(sorted(found.tolist())) == pytest.approx(np.array(sorted(MINIMA.tolist())), abs=0.02)
    assert alternatives["value"].tolist() == sorted(result.history[number].value for number in alternatives.index)


def test_the_alternatives_of_one_run_are_minima(run):
    alternatives = samea.explain(run(himmelblau, [(-5, 5)] * 2, 300)).alternatives
    distances = np.linalg.norm(alternatives[["x[0]", "x[1]"]].to_numpy()[:, None] - MINIMA, axis=2)
    assert len(set(distances.argmin(axis=1))) == len(alternatives) > 0
    assert distances.min(axis=1).max() < 1


@pytest.mark.parametrize("function", [rosen, lambda x: 1e4 * (x[0] - x[1]) ** 2 + x @ x + x[2]])
def test_one_valley_has_no_alternative(run, function):
    explanation = samea.explain(run(function, [(-2, 2)] * 3, 250))
    assert explanation.alternatives.empty
    assert "no other basin" in str(explanation)


def test_a_descent_that_was_left_in_a_narrow_valley_is_no_basin():
    rng = np.random.default_rng(0)
    optimizer = samea.Optimizer([(-2, 2)] * 3)
    left = np.minimum(rng.normal([2, 2, -0.5], 0.1, (8, 3)), 2)
    for x in [[0, 0, -0.5], [2, 2, -0.5], *left, *rng.uniform(-2, 2, (60, 3))]:
        optimizer.add(x, 1e4 * (x[0] - x[1]) ** 2 + np.dot(x, x) + x[2])
    assert samea.explain(optimizer.result()).alternatives.empty


def test_the_best_of_each_other_option_is_an_alternative(run):
    bounds = {"value": (0, 1), "kind": samea.Choice([0, 1, 2])}
    result = run(lambda x: (x["value"] - 0.3) ** 2 + x["kind"], bounds, 60)
    alternatives = samea.explain(result).alternatives
    assert list(alternatives) == ["value", "x.value", "kind"]
    assert alternatives["value"].tolist() == result.to_frame().groupby("kind")["value"].min()[1:].tolist()


def test_a_tight_crowd_shows_a_basin_where_a_quadratic_would_need_more_trials():
    rng = np.random.default_rng(0)
    optimizer = samea.Optimizer([(-2, 2)] * 12)
    for side in (-1, 1):
        for x in side + 10 ** rng.uniform(-5, -0.8, (60, 1)) * rng.normal(size=(60, 12)):
            optimizer.add(x, np.square(x**2 - 1).sum() + (x[0] > 0))
    assert samea.explain(optimizer.result()).alternatives["value"].tolist() == pytest.approx([1], abs=1e-3)
