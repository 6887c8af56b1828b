"""An ensemble that follows, along a run, which of its members rank new points best."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from samea.support.arrays import Array
from samea.surrogates.ensemble import Ensemble, cross_predict
from samea.surrogates.metrics import ranking_preservation

# Members are judged on this many of the latest forecasts: 1,225 pairs or more. Scoring costs about as much as a
# fit, so it waits until half of them are new.
WINDOW = 50
# Added to each share of misordered pairs, so that a perfect record does not divide by zero.
LEAST_DISORDER = 1e-3


class RankedEnsemble(Ensemble):
    """Uses the member with the best ranking preservation, or without `pick` weights each by 1 / (1 - that)².

    The first fit scores by cross-validation. Each later `learn` first has the members forecast the points that are
    new to them and inside their last data's box, so that scoring needs no further fits.
    """

    record_: Array

    def __init__(
        self, members: Sequence[Any] = ("gp", "pr", "rbf"), pick: bool = True, random_state: int | None = None
    ) -> None:
        self.members = members
        self.pick = pick
        self.random_state = random_state

    def _weigh(self, X: Array, y: Array) -> Array:
        if getattr(self, "dimension_", None) != X.shape[1]:
            self.scores_ = np.ones(len(self.members_))
            self._score(np.column_stack([y, *(cross_predict(member, X, y) for member in self.members_)]))
        else:
            self._forecast(X, y)
        self.dimension_, self.box_ = X.shape[1], (X.min(axis=0), X.max(axis=0))
        self.seen_ = {x.tobytes() for x in X}
        return self._weights()

    def _weights(self) -> Array:
        if self.pick:
            return np.eye(len(self.scores_))[self.scores_.argmax()]
        merits = (1 - self.scores_ + LEAST_DISORDER) ** -2
        return merits / merits.sum()

    def _forecast(self, X: Array, y: Array) -> None:
        low, high = self.box_
        new = ((low <= X) & (high >= X)).all(axis=1) & [x.tobytes() not in self.seen_ for x in X]
        if new.any():
            rows = np.column_stack([y[new], *(member.estimate(X[new]) for member in self.members_)])
            self.record_ = np.vstack([self.record_, rows])
        if len(self.record_) >= WINDOW:
            self._score(self.record_)

    def _score(self, record: Array) -> None:
        """Judge the members on rows of a true value and each one's forecast of it."""
        if len(record) > 1:
            true, *forecasts = record.T
            self.scores_ = np.array([ranking_preservation(true, forecast) for forecast in forecasts])
        self.record_ = record[-WINDOW // 2 :]
