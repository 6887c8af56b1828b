"""Weighted sums of models."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from samea.support.arrays import Array
from samea.surrogates.base import ROUNDING, Surrogate, option, standardise

FOLDS = 5


class Ensemble(Surrogate):
    """A weighted sum of `members`: names, regressors or lists of them.

    `weighting` is "mean" (Lim et al., section 4.2) or "error" (inverse to the cross-validated squared error).
    """

    def __init__(
        self, members: Sequence[Any] = ("gp", "pr"), weighting: str = "mean", random_state: int | None = None
    ) -> None:
        self.members = members
        self.weighting = weighting
        self.random_state = random_state

    def learn(self, X: Array, y: Array) -> Self:
        if not hasattr(self, "members_"):
            self.members_ = self._build_members()
        self.weights_ = self._weigh(X, y).tolist()
        for member in self.members_:
            member.learn(X, y)
        return self

    def _weigh(self, X: Array, y: Array) -> Array:
        return option("weighting", self.weighting, {"mean": equal_weights, "error": error_weights})(self.members_, X, y)

    def _build_members(self) -> list[Surrogate]:
        from samea.surrogates.catalogue import build  # the catalogue names ensembles too

        if isinstance(self.members, str) or not self.members:
            raise ValueError(f"An ensemble needs a list of one or more members, not {self.members!r}.")
        return [build(member, self.random_state) for member in self.members]

    def estimate(self, X: Array) -> Array:
        return np.dot(self.weights_, [member.estimate(X) for member in self.members_])

    def value_and_gradient(self, x: Array) -> tuple[float, Array]:
        total, slope = 0.0, np.zeros(len(x))
        for weight, member in zip(self.weights_, self.members_):
            if weight:
                value, gradient = member.value_and_gradient(x)
                total += weight * value
                slope += weight * gradient
        return total, slope


def equal_weights(members: list[Surrogate], X: Array, y: Array) -> Array:
    return np.full(len(members), 1 / len(members))


def error_weights(members: list[Surrogate], X: Array, y: Array) -> Array:
    t = standardise(y)[0]
    errors = np.array([np.mean((cross_predict(member, X, t) - t) ** 2) for member in members])
    precisions = 1 / (errors + ROUNDING)
    return precisions / precisions.sum()


def cross_predict(model: Surrogate, X: Array, y: Array) -> Array:
    """Each value as predicted without its fold. Folds interleave, since neighbours come sorted by distance."""
    folds = np.arange(len(y)) % FOLDS
    predictions = y.copy()  # a lone point cannot be held out
    for fold in np.unique(folds) if len(y) > 1 else ():
        held = folds == fold
        predictions[held] = model.learn(X[~held], y[~held]).estimate(X[held])
    return predictions
