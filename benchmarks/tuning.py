"""scikit-learn models to tune, each judged on held-out rows of a data set that comes with scikit-learn."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sklearn import datasets, decomposition, ensemble, model_selection, pipeline, preprocessing, svm

from samea import Choice, Integer, Real
from samea.problem.variables import Variable
from samea.support.arrays import Array

SCALERS = {
    "standard": preprocessing.StandardScaler,
    "range": preprocessing.MinMaxScaler,
    "length": preprocessing.Normalizer,
}


class Tuning(NamedTuple):
    function: Callable[[dict[str, Any]], float]
    variables: dict[str, Variable]


@cache
def _split(name: str) -> list[Array]:
    features, targets = getattr(datasets, f"load_{name}")(return_X_y=True)
    return model_selection.train_test_split(features, targets, train_size=150, test_size=290, random_state=0)


def _regression_error(model: Any) -> float:
    """The RMS error on Efron et al.'s (2004) diabetes data."""
    train, test, targets, truth = _split("diabetes")
    return float(np.sqrt(np.mean((model.fit(train, targets).predict(test) - truth) ** 2)))


def support_vectors(x: dict[str, Any]) -> float:
    settings = {name: value for name, value in x.items() if name != "scaler"}
    return _regression_error(pipeline.make_pipeline(SCALERS[x["scaler"]](), svm.SVR(max_iter=5000, **settings)))


def boosting(x: dict[str, Any]) -> float:
    return _regression_error(ensemble.GradientBoostingRegressor(random_state=0, **x))


def digits(x: dict[str, Any]) -> float:
    """The share of Alpaydin and Kaynak's handwritten digits that is misread."""
    train, test, labels, truth = _split("digits")
    classifier = svm.SVC(C=x["C"], gamma=x["gamma"], kernel=x["kernel"], degree=x["degree"], coef0=1, max_iter=5000)
    model = pipeline.make_pipeline(SCALERS[x["scaler"]](), decomposition.PCA(x["components"]), classifier)
    return float(np.mean(model.fit(train, labels).predict(test) != truth))


KERNEL_MACHINE: dict[str, Variable] = {
    "scaler": Choice(SCALERS),
    "kernel": Choice(["rbf", "poly", "sigmoid"]),
    "C": Real(1e-2, 1e4, log=True),
    "gamma": Real(1e-4, 10, log=True),
    "degree": Integer(2, 5),
}
MODELS = {
    "svr": Tuning(support_vectors, KERNEL_MACHINE | {"epsilon": Real(0.1, 100, log=True)}),
    "digits": Tuning(digits, KERNEL_MACHINE | {"components": Integer(2, 60, log=True)}),
    "boosting": Tuning(
        boosting,
        {
            "n_estimators": Integer(3, 30, log=True),
            "learning_rate": Real(0.01, 1, log=True),
            "max_depth": Integer(1, 6),
            "min_samples_leaf": Integer(1, 50, log=True),
            "subsample": Real(0.3, 1),
            "max_features": Choice(["sqrt", 0.6, None]),
        },
    ),
}
