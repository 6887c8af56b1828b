"""What every model offers: scikit-learn's interface, and a quick way past its validation for the search."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from numbers import Integral
from typing import Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, check_scalar, validate_data

from samea.support.arrays import Array
from samea.support.spelling import unknown

Indices = NDArray[np.intp]
Option = TypeVar("Option")

# A spread this small a share of the values' size is rounding, which scaling would blow up into a signal.
ROUNDING = 4 * np.finfo(float).eps
SMALLEST = np.finfo(float).tiny
# A matrix of all pairs of this many points takes 800 MB, and a fit holds several.
MOST_PAIRED_POINTS = 10_000


class Surrogate(RegressorMixin, BaseEstimator, ABC):
    """A regressor with a gradient. `learn`, `estimate` and `value_and_gradient` trust their input."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Check the data and learn it from scratch."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        points, values = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        return self.learn(points, values.astype(np.float64))

    def predict(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return self.estimate(validate_data(self, X, dtype=np.float64, reset=False))

    @abstractmethod
    def learn(self, X: Array, y: Array) -> Self:
        """Fit finite float arrays. Unlike `fit`, this may start from what the last call found."""

    @abstractmethod
    def value_and_gradient(self, x: Array) -> tuple[float, Array]:
        """The prediction at one point, and its gradient."""

    def estimate(self, X: Array) -> Array:
        """`predict` for a finite float array."""
        return np.array([self.value_and_gradient(x)[0] for x in X])


class ScaledSurrogate(Surrogate):
    """A model that sees points `Z` in [-1, 1] and values `t` of mean 0 and variance 1, whatever the data's units.

    A variable that is constant in the data is always 0 in `Z`, so it has no effect on any prediction.
    """

    def learn(self, X: Array, y: Array) -> Self:
        self.n_features_in_ = X.shape[1]
        self.middle_, self.zoom_ = unit_box(X)
        t, self.offset_, self.spread_ = standardise(y)
        self._learn((X - self.middle_) * self.zoom_, t)
        return self

    def estimate(self, X: Array) -> Array:
        return self.offset_ + self.spread_ * self._estimate((X - self.middle_) * self.zoom_)

    def value_and_gradient(self, x: Array) -> tuple[float, Array]:
        value, gradient = self._value_and_gradient((x - self.middle_) * self.zoom_)
        return self.offset_ + self.spread_ * float(value), gradient * self.zoom_ * self.spread_

    @abstractmethod
    def _learn(self, Z: Array, t: Array) -> None: ...

    @abstractmethod
    def _estimate(self, Z: Array) -> Array: ...

    @abstractmethod
    def _value_and_gradient(self, z: Array) -> tuple[float, Array]: ...


def unit_box(X: Array) -> tuple[Array, Array]:
    """The `middle` and `zoom` with which `(X - middle) * zoom` fills [-1, 1]. A constant column's zoom is 0."""
    low, high = X.min(axis=0) / 2, X.max(axis=0) / 2
    middle, radius = high + low, high - low
    varies = radius > ROUNDING * np.abs(middle) + SMALLEST
    return middle, varies / np.maximum(radius, SMALLEST)


def standardise(y: Array) -> tuple[Array, float, float]:
    """Standard scores, the mean and the standard deviation, without overflow for values up to 1e308."""
    peak = float(np.abs(y).max()) or 1.0
    shares = y / peak
    mean = float(shares.sum()) / len(y)
    shares -= mean
    deviation = float(shares.dot(shares) / len(y)) ** 0.5
    return shares / (deviation or 1.0), mean * peak, deviation * peak


def check_pairs_fit(Z: Array) -> None:
    if len(Z) > MOST_PAIRED_POINTS:
        raise ValueError(
            f"This model compares all pairs of points and takes at most {MOST_PAIRED_POINTS:,}, not {len(Z):,}. "
            "Fit a sample, or local models with NearestRegions."
        )


def option(kind: str, name: str, options: Mapping[str, Option]) -> Option:
    if name not in options:
        raise unknown(kind, name, options)
    return options[name]


def count(name: str, value: int) -> int:
    """A setting that must be a positive whole number."""
    return int(check_scalar(value, name, Integral, min_val=1))
