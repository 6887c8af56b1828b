"""scikit-learn models to tune, each judged on held-out rows of a data set that comes with scikit-learn."""

from functools import cache
from typing import Any

import numpy as np
from sklearn import (
    datasets,
    decomposition,
    ensemble,
    kernel_ridge,
    model_selection,
    neighbors,
    pipeline,
    preprocessing,
    svm,
)

from benchmarks.problems.campaigns.campaign import Campaign
from benchmarks.problems.variables import Settings
from samea import Choice, Integer, Real
from samea.support.arrays import Array

BUDGET = 80
SCALERS = {
    "standard": preprocessing.StandardScaler,
    "range": preprocessing.MinMaxScaler,
    "length": preprocessing.Normalizer,
}


@cache
def _split(name: str) -> list[Array]:
    features, targets = getattr(datasets, f"load_{name}")(return_X_y=True)
    return model_selection.train_test_split(features, targets, train_size=150, test_size=290, random_state=0)


def _regression_error(model: Any) -> float:
    """The RMS error on Efron et al.'s (2004) diabetes data."""
    train, test, targets, truth = _split("diabetes")
    return float(np.sqrt(np.mean((model.fit(train, targets).predict(test) - truth) ** 2)))


def support_vectors(x: Settings) -> float:
    settings = {name: value for name, value in x.items() if name != "scaler"}
    return _regression_error(pipeline.make_pipeline(SCALERS[x["scaler"]](), svm.SVR(max_iter=5000, **settings)))


def ridge(x: Settings) -> float:
    model = kernel_ridge.KernelRidge(x["alpha"], kernel=x["kernel"], gamma=x["gamma"], degree=x["degree"])
    return _regression_error(pipeline.make_pipeline(SCALERS[x["scaler"]](), model))


def nearest_neighbours(x: Settings) -> float:
    projection = decomposition.PCA(x["components"], whiten=x["whiten"])
    model = neighbors.KNeighborsRegressor(x["neighbours"], weights=x["weights"], p=x["norm"])
    return _regression_error(pipeline.make_pipeline(SCALERS[x["scaler"]](), projection, model))


def boosting(x: Settings) -> float:
    return _regression_error(ensemble.GradientBoostingRegressor(random_state=0, **x))


def digits(x: Settings) -> float:
    """The share of Alpaydin and Kaynak's handwritten digits that is misread."""
    train, test, labels, truth = _split("digits")
    classifier = svm.SVC(C=x["C"], gamma=x["gamma"], kernel=x["kernel"], degree=x["degree"], coef0=1, max_iter=5000)
    model = pipeline.make_pipeline(SCALERS[x["scaler"]](), decomposition.PCA(x["components"]), classifier)
    return float(np.mean(model.fit(train, labels).predict(test) != truth))


KERNEL_MACHINE = {
    "scaler": Choice(SCALERS),
    "kernel": Choice(["rbf", "poly", "sigmoid"]),
    "C": Real(1e-2, 1e4, log=True),
    "gamma": Real(1e-4, 10, log=True),
    "degree": Integer(2, 5),
}
SVR = Campaign(support_vectors, KERNEL_MACHINE | {"epsilon": Real(0.1, 100, log=True)}, BUDGET)
DIGITS = Campaign(digits, KERNEL_MACHINE | {"components": Integer(2, 60, log=True)}, BUDGET)
RIDGE = Campaign(
    ridge,
    {
        "scaler": Choice(SCALERS),
        "kernel": Choice(["rbf", "poly", "laplacian"]),
        "alpha": Real(1e-5, 100, log=True),
        "gamma": Real(1e-4, 10, log=True),
        "degree": Integer(2, 4),
    },
    BUDGET,
)
NEIGHBOURS = Campaign(
    nearest_neighbours,
    {
        "scaler": Choice(SCALERS),
        "components": Integer(1, 10),
        "whiten": Choice([False, True]),
        "neighbours": Integer(1, 100, log=True),
        "weights": Choice(["uniform", "distance"]),
        "norm": Real(1, 4),
    },
    BUDGET,
)
BOOSTING = Campaign(
    boosting,
    {
        "n_estimators": Integer(3, 30, log=True),
        "learning_rate": Real(0.01, 1, log=True),
        "max_depth": Integer(1, 6),
        "min_samples_leaf": Integer(1, 50, log=True),
        "subsample": Real(0.3, 1),
        "max_features": Choice(["sqrt", 0.6, None]),
    },
    BUDGET,
)
