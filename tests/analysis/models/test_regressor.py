import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.inspection import partial_dependence
from sklearn.metrics import r2_score

import samea

BOUNDS = {"span": (8, 14), "rate": samea.Real(1e-3, 10, log=True), "kind": samea.Choice(["flat", "curved"])}
RNG = np.random.default_rng(0)
FRESH = pd.DataFrame(
    {
        "kind": RNG.choice(["flat", "curved"], 200),
        "span": RNG.uniform(8, 14, 200),
        "rate": 10 ** RNG.uniform(-3, 1, 200),
    }
)


def lift(x):
    return 1e6 * (20 - (x["span"] - 11) ** 2 + 3 * np.sin(np.log10(x["rate"])) + 2 * (x["kind"] == "curved"))


@pytest.fixture(scope="module")
def explanation(run):
    return samea.explain(run(lift, BOUNDS, 120, maximize=True))


def test_it_predicts_new_points_in_the_users_units_within_its_deviations(explanation):
    values, deviations = explanation.model.predict(FRESH, return_std=True)
    assert explanation.model.score(FRESH, lift(FRESH)) > 0.95
    assert np.mean(np.abs(values - lift(FRESH)) <= 2 * deviations) > 0.75
    assert np.median(deviations) < 0.2 * lift(FRESH).std()
    assert explanation.model.predict([explanation.result.x]) == pytest.approx(explanation.result.fun, rel=1e-3)


def test_it_works_with_scikit_learns_tools(explanation):
    model = pickle.loads(pickle.dumps(explanation.model))
    dependence = partial_dependence(model, FRESH, ["span"], grid_resolution=5)
    assert np.ptp(dependence["average"][0] / 1e6 + (dependence["grid_values"][0] - 11) ** 2) < 0.5
    assert clone(model).fit(FRESH[:60], lift(FRESH[:60])).score(FRESH[60:], lift(FRESH[60:])) > 0.99


@pytest.mark.parametrize(("X", "cause"), [([[9, 1, "bent"]], "kind"), ([9, 1], "list of points"), ([[9]], "3 values")])
def test_a_bad_point_is_refused_with_the_cause(explanation, X, cause):
    with pytest.raises(ValueError, match=cause):
        explanation.model.predict(X)


@pytest.mark.parametrize("ripple", [0, 3])
def test_the_crowd_round_the_answer_does_not_flatter_the_quality(run, ripple):
    def function(x):
        return np.square(x - 0.3).sum(axis=-1) + ripple * np.cos(30 * x).sum(axis=-1)

    explanation = samea.explain(run(function, [(-1, 1)] * 3, 150))
    fresh = np.random.default_rng(1).uniform(-1, 1, (500, 3))
    scores = [explanation.quality["r2"], r2_score(function(fresh), explanation.model.predict(fresh))]
    assert max(scores) < 0.5 if ripple else min(scores) > 0.99
