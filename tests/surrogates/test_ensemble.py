import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression

from samea.surrogates import Ensemble, RankedEnsemble, build

X, FRESH = np.random.default_rng(0).uniform(-1, 1, (2, 300, 2))
BOWL, WAVES = ((X - 0.3) ** 2).sum(axis=1), np.sin(4 * X[:, 0]) * np.cos(3 * X[:, 1])


def test_a_list_is_the_mean_of_its_members():
    members = ["rbf", "pr", LinearRegression()]
    each = [build(member).fit(X, WAVES).predict(FRESH) for member in members]
    assert build(members).fit(X, WAVES).predict(FRESH) == pytest.approx(np.mean(each, axis=0))


@pytest.mark.parametrize("ensemble", [Ensemble(["rbf", "pr"], "error"), RankedEnsemble(["rbf", "pr"], pick=False)])
def test_weights_come_from_held_out_points(ensemble):
    assert ensemble.fit(X, BOWL).weights_[1] > 0.9
    assert ensemble.fit(X, WAVES).weights_[0] > 0.9


def test_ranked_weights_follow_a_run_with_one_fit_a_step():
    class Counted(DummyRegressor):
        fits = 0

        def fit(self, X, y):
            Counted.fits += 1
            return super().fit(X, y)

    model = RankedEnsemble(["rbf", "pr", Counted()]).learn(X[:60], WAVES[:60])
    assert model.weights_ == [1, 0, 0]
    Counted.fits = 0
    for start in range(1, 121):
        model.learn(X[start : start + 60], BOWL[start : start + 60])
    assert model.weights_ == [0, 1, 0]
    assert Counted.fits == 120


@pytest.mark.parametrize(
    ("ensemble", "message"),
    [(Ensemble([]), "one or more"), (Ensemble("gp"), "a list"), (Ensemble(weighting="errors"), "mean 'error'")],
)
def test_bad_settings(ensemble, message):
    with pytest.raises(ValueError, match=message):
        ensemble.fit(X, BOWL)
