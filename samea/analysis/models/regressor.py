"""The model that users get."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from samea.analysis.models.overall import Chosen, best_overall
from samea.problem.space import Space
from samea.support.arrays import Array


class Model(RegressorMixin, BaseEstimator):
    """A Gaussian process of the value, in the user's units. `bounds` and `maximize` are as in `optimize`.

    `X` is a table with a column for each variable, or a list of points as the function gets them.
    """

    def __init__(self, bounds: Any, maximize: bool = False) -> None:
        self.bounds = bounds
        self.maximize = maximize

    def fit(self, X: Any, y: Any) -> Self:
        points = self._points(X)
        values = column_or_1d(y, dtype=float)
        if len(values) != len(points) or not np.isfinite(values).all():
            raise ValueError(f"y must have a finite number for each of the {len(points)} points")
        order = np.argsort(self._sign * values)
        return self.adopt(best_overall(points[order], self._sign * values[order]))

    def adopt(self, overall: Chosen) -> Self:
        self.overall_ = overall
        self.n_features_in_ = len(Space(self.bounds).names)
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The values, and with `return_std` also their standard deviations."""
        check_is_fitted(self)
        points = self._points(X)
        values = self._sign * self.overall_.mean(points)
        return (values, self.overall_.deviation(points)) if return_std else values

    @property
    def _sign(self) -> float:
        return -1.0 if self.maximize else 1.0

    def _points(self, X: Any) -> Array:
        space = Space(self.bounds)
        if isinstance(X, pd.DataFrame):
            named = space.named or set(space.names) <= set(X.columns)
            X = (X[space.names] if named else X).to_numpy(dtype=object)
        rows = [X] if isinstance(X, Mapping) else list(X)
        if not rows or not all(map(np.iterable, rows)):
            raise ValueError("X must be a table or a list of points, such as [result.x]")
        return np.array([space.encode(space.measured(x)) for x in rows])
