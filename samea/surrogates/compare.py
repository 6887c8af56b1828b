"""Which model suits this data?"""

from collections.abc import Mapping, Sequence
from time import perf_counter
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_X_y

from samea.support.arrays import Array
from samea.surrogates.base import Indices, Surrogate, count
from samea.surrogates.catalogue import Spec, build
from samea.surrogates.metrics import METRICS

if TYPE_CHECKING:
    import pandas as pd

USUAL_MODELS = (
    "trend",
    "gp",
    "kriging",
    "rbf",
    "rbf_cubic",
    "rbfn",
    "pr",
    "quadratic",
    "stepwise",
    "elm",
    "svr",
    "gppr",
)


def compare_surrogates(
    X: ArrayLike,
    y: ArrayLike,
    models: Sequence[Spec] | Mapping[str, Spec] = USUAL_MODELS,
    *,
    folds: int = 5,
    max_points: int = 500,
    seed: int = 0,
) -> "pd.DataFrame":
    """A row a model, best first by ranking preservation: its cross-validated scores and its seconds a fold.

    `models` holds whatever `build` takes, or maps labels to that. Of more than `max_points` points, a random sample
    is used. Scores are over the predictions of all folds together.
    """
    import pandas as pd

    built = {label: build(spec, seed) for label, spec in labelled(models).items()}
    points, values = sample(X, y, count("max_points", max_points), seed)
    assignment = assign_folds(points, count("folds", folds), seed)
    rows = {label: assess(model, points, values, assignment) for label, model in built.items()}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")
    table.attrs["points"] = len(values)
    return table.sort_values(["ranking_preservation", "r2"], ascending=False)


def labelled(models: Sequence[Spec] | Mapping[str, Spec]) -> Mapping[str, Spec]:
    if isinstance(models, str) or not isinstance(models, Sequence | Mapping) or not models:
        raise ValueError(f"models must be a list or a mapping of one or more surrogates, not {models!r}.")
    if isinstance(models, Mapping):
        return models
    return {" ".join(str(spec).split()): spec for spec in models}


def sample(X: ArrayLike, y: ArrayLike, size: int, seed: int) -> tuple[Array, Array]:
    points, values = check_X_y(X, y, dtype=np.float64, y_numeric=True)
    rows = np.sort(np.random.default_rng(seed).permutation(len(values))[:size])
    points, values = points[rows], values[rows].astype(np.float64)
    if values.min() == values.max():
        raise ValueError(f"Every y is {values[0]}, so there is nothing to tell models apart by.")
    return points, values


def assign_folds(X: Array, folds: int, seed: int) -> Indices:
    """Each row's fold. Copies of a point share one, or an interpolant would be scored on points that it has seen."""
    distinct, which = np.unique(X, axis=0, return_inverse=True)
    if not 2 <= folds <= len(distinct):
        raise ValueError(f"folds must be from 2 to the number of distinct points ({len(distinct)}), not {folds}.")
    return np.random.default_rng(seed).permutation(len(distinct))[which.ravel()] % folds


def assess(model: Surrogate, X: Array, y: Array, assignment: Indices) -> dict[str, float]:
    predictions, seconds = np.empty(len(y)), []
    for fold in np.unique(assignment):
        held = assignment == fold
        start = perf_counter()
        model.fit(X[~held], y[~held])
        fitted = perf_counter()
        predictions[held] = model.predict(X[held])
        seconds.append((fitted - start, perf_counter() - fitted))
    times = dict(zip(("fit_seconds", "predict_seconds"), np.median(seconds, axis=0)))
    return {name: metric(y, predictions) for name, metric in METRICS.items()} | times
