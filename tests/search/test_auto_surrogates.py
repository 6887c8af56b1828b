"""`Auto(surrogates=...)`."""

import logging

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import samea
from samea.surrogates.base import ScaledSurrogate
from samea.surrogates.trend import TrendProcess

QUADRATIC = make_pipeline(PolynomialFeatures(2), LinearRegression())


class Broken(RegressorMixin, BaseEstimator):
    def __init__(self, fault="fit"):
        self.fault = fault

    def fit(self, X, y):
        if self.fault == "fit":
            raise RuntimeError("no licence")
        return self

    def predict(self, X):
        if self.fault == "predict":
            raise RuntimeError("no licence")
        return np.full(len(X), np.nan)


def bowl(x):
    return (x[0] - 0.3) ** 2 + 3 * (x[1] + x[0] - 1) ** 2


def solve(surrogates, max_evals=60, **options):
    strategy = samea.Auto(surrogates=surrogates)
    return samea.optimize(bowl, [(0, 1)] * 2, strategy=strategy, max_evals=max_evals, seed=1, **options)


@pytest.fixture
def fitted(monkeypatch):
    """The names of the classes of model that get fitted."""
    names = set()

    def watch(owner, method):
        original = getattr(owner, method)

        def watched(model, *arguments):
            names.add(type(model).__name__)
            return original(model, *arguments)

        monkeypatch.setattr(owner, method, watched)

    watch(ScaledSurrogate, "learn")
    watch(TrendProcess, "observe")
    return names


@pytest.mark.parametrize(
    ("surrogates", "classes"),
    [
        ("trend", {"TrendProcess"}),
        ("quadratic", {"PolynomialRegression"}),
        (QUADRATIC, {"Wrapped"}),
        ([["quadratic", "rbf_cubic"]], {"PolynomialRegression", "RadialBasis"}),
        (["rbf_cubic", "trend"], {"RadialBasis", "TrendProcess"}),
    ],
    ids=["its own", "a name", "a regressor", "an ensemble", "several"],
)
def test_the_search_runs_on_the_surrogates_that_it_is_given(fitted, surrogates, classes):
    assert solve(surrogates, max_evals=45).fun < 3e-3
    assert fitted == classes


@pytest.mark.parametrize("fault", ["fit", "predict", "nan"])
def test_a_regressor_that_fails_is_reported_once_and_the_run_goes_on(caplog, fault):
    with caplog.at_level(logging.WARNING, "samea"):
        result = solve(Broken(fault))
    assert len(result.history) == 60
    assert caplog.text.count("The surrogate Broken failed") == 1


def test_a_sound_surrogate_takes_over_from_one_that_fails():
    assert solve([Broken(), "trend"]).fun < 1e-6
