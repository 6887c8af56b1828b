"""The model of the whole box: whichever of a few kinds best predicts trials that it has not seen."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.model_selection import PredefinedSplit

from samea.analysis.models.expansion import LEAST_SPARE, Expansion
from samea.analysis.models.local import MOST_TRIALS, compressed, misfit_deviation
from samea.analysis.models.process import MOST_POINTS, likeliest
from samea.analysis.models.sample import MOST_APART, WELL_APART, Indices, spaced
from samea.support.arrays import Array
from samea.surrogates import ranking_preservation

FOLDS = 5
LEAST_TESTED = 8
# The held-out error is scaled up to this multiple of the distance at which it was measured.
MOST_REMOTE = 1.5
SCORES = ["r2", "rmse", "ranking", "coverage", "trials"]


class Overall(Protocol):
    """The loss at points of the unit cube. `scatter` is the `deviation` of a new evaluation, noise included."""

    def mean(self, points: Array) -> Array: ...

    def deviation(self, points: Array) -> Array: ...

    def scatter(self, points: Array) -> Array: ...


# Fits a model to some rows of the data.
Fitter = Callable[[Indices], Overall]
# The rows to train on and to test, for each fold.
Split = list[tuple[Indices, Indices]]


class Verdict(NamedTuple):
    """How a model did on held-out trials, which typically lay `gap` from the nearest that it knew."""

    quality: pd.Series
    calibration: float
    """The factor by which its deviations would have matched its errors."""
    gap: float


class Chosen:
    """A model with the `verdict` on it, unless too few trials lie apart for one.

    A kernel that is fitted to a crowd is too sure of the empty places. So the deviation is at least the held-out error,
    scaled by the square of the distance to the nearest trial.
    """

    def __init__(self, model: Overall, points: Array, verdict: Verdict | None = None) -> None:
        self.model = model
        self.verdict = verdict
        self._points = points

    def mean(self, points: Array) -> Array:
        return self.model.mean(points)

    def deviation(self, points: Array) -> Array:
        return self._widened(self.model.deviation(points), points)

    def scatter(self, points: Array) -> Array:
        return self._widened(self.model.scatter(points), points)

    def _widened(self, widths: Array, points: Array) -> Array:
        if self.verdict is None:
            return widths
        remoteness = np.minimum(cdist(points, self._points).min(axis=1) / self.verdict.gap, MOST_REMOTE)
        return np.maximum(max(self.verdict.calibration, 1) * widths, self.verdict.quality["rmse"] * remoteness**2)


class Extended:
    """An expansion about the first point, of the loss or of residuals whose squares add up to it.

    Unlike a stationary process, it learns the curvature from the crowd round the answer.
    """

    def __init__(self, points: Array, outputs: Array, squared: bool) -> None:
        self._centre = points[0]
        self._squared = squared
        self._expansion = Expansion(points[:MOST_TRIALS] - self._centre, outputs[:MOST_TRIALS])

    def mean(self, points: Array) -> Array:
        outputs = self._expansion.mean(points - self._centre)
        return np.square(outputs).sum(axis=1) if self._squared else outputs[:, 0]

    def deviation(self, points: Array) -> Array:
        return self._widths(points, 0.0)

    def scatter(self, points: Array) -> Array:
        return self._widths(points, self._expansion.noise)

    def _widths(self, points: Array, noise: float) -> Array:
        offsets = points - self._centre
        spread = np.hypot(self._expansion.spread(offsets), noise)
        if self._squared:
            return misfit_deviation(self._expansion, offsets, spread)
        return spread * np.linalg.norm(self._expansion.scatter)


def best_overall(points: Array, losses: Array, residuals: Callable[[Indices], Array] | None = None) -> Chosen:
    """The first point is the answer. `residuals` gives those of some rows, if the loss is the sum of their squares."""
    rows = spaced(points, MOST_POINTS)
    points = points[rows]
    losses = losses[rows]
    process = likeliest(points, losses)
    tested = spaced(points, MOST_APART, WELL_APART / 2)[1:]
    if len(tested) < LEAST_TESTED or not np.ptp(losses[tested]):
        return Chosen(process, points)
    split = _split(points, tested)
    verdict = _tested(lambda own: process.given(points[own], losses[own], retune=True), points, losses, split)
    if min(len(train) for train, _ in split) <= points.shape[1] + LEAST_SPARE:
        return Chosen(process, points, verdict)
    outputs = compressed(residuals(rows)) if residuals else losses[:, None]

    def extended(own: Indices) -> Overall:
        return Extended(points[own], outputs[own], squared=residuals is not None)

    rival = _tested(extended, points, losses, split)
    if rival.quality["rmse"] < verdict.quality["rmse"]:
        return Chosen(extended(np.arange(len(rows))), points, rival)
    return Chosen(process, points, verdict)


def _split(points: Array, tested: Indices) -> Split:
    """Each tested trial is held out with the crowd round it, which would give its value away. The answer's stays."""
    nearest = cdist(points, points[[0, *tested]]).argmin(axis=1)
    folds = np.where(nearest == 0, -1, nearest % FOLDS)
    return [(train, np.intersect1d(test, tested)) for train, test in PredefinedSplit(folds).split()]


def _tested(fit: Fitter, points: Array, losses: Array, split: Split) -> Verdict:
    models = [(fit(train), points[test]) for train, test in split]
    actual = np.concatenate([losses[test] for _, test in split])
    predicted = np.concatenate([model.mean(own) for model, own in models])
    scatter = np.concatenate([model.scatter(own) for model, own in models])
    errors = np.abs(actual - predicted) / np.maximum(scatter, np.finfo(float).tiny ** 0.25)
    scores = [score(actual, predicted) for score in (r2_score, root_mean_squared_error, ranking_preservation)]
    quality = pd.Series([*scores, np.mean(errors <= 2), len(actual)], index=SCORES, name="quality")
    gaps = np.concatenate([cdist(points[test], points[train]).min(axis=1) for train, test in split])
    return Verdict(quality, float(np.quantile(errors, 0.9) / stats.halfnorm.ppf(0.9)), float(np.median(gaps)))
