"""Expansions about one trial over neighbourhoods of every size, since the best size depends on the question."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr
from scipy.spatial.distance import cdist

from samea.analysis.models.expansion import LEAST_SPARE, Expansion
from samea.analysis.models.sample import Indices, Sample, spaced
from samea.support.arrays import Array

RADII = (1e-3, 1e-2, 0.04, 0.12, 0.3, 0.7, np.inf)
# A fit costs the cube of its trials. It gets half as many again as a quadratic has terms, within these limits.
ENOUGH_TRIALS = 120
MOST_TRIALS = 330
# An expansion says nothing beyond this multiple of the distance to its farthest trial.
REACH = 1.2
# It is too sure of places without trials, so its error counts double at this distance from the nearest.
REMOTE = 0.07


def neighborhoods(sample: Sample, row: int = 0, radii: tuple[float, ...] = RADII) -> Iterator[Indices]:
    """Ever wider sets of the trials that have this one's options, each thinned and with this one first."""
    rows = sample.with_options_of(row)
    points = sample.points[rows][:, sample.space.ordered]
    dimension = points.shape[1]
    distances = np.linalg.norm(points - points[0], axis=1)
    most = int(np.clip(0.75 * (dimension + 1) * (dimension + 2), ENOUGH_TRIALS, MOST_TRIALS))
    earlier = dimension + LEAST_SPARE
    for radius in radii:
        inside = np.flatnonzero(distances <= radius)
        if len(inside) <= earlier or not distances[inside].any():
            continue
        earlier = len(inside)
        kept = inside if len(inside) <= most else inside[spaced(points[inside], most)]
        if len(kept) > dimension + LEAST_SPARE:
            yield rows[kept]


class Local:
    """An expansion of some `outputs` of the trials in `rows`, which takes points of the whole cube."""

    def __init__(self, sample: Sample, rows: Indices, outputs: Array) -> None:
        self._centre = sample.points[rows[0]]
        self._ordered = sample.space.ordered
        self._points = sample.points[rows]
        self.expansion = Expansion(self.offsets(self._points), outputs)
        # Where values are exact, what it takes for noise is detail that it misses.
        self._roughness = self.expansion.noise if sample.result.stderr is None else 0.0

    def offsets(self, points: Array) -> Array:
        return (points - self._centre)[:, self._ordered]

    def mean(self, points: Array) -> Array:
        return self.expansion.mean(self.offsets(points))

    def spread(self, points: Array) -> Array:
        """Infinite where it does not reach."""
        offsets = self.offsets(points)
        reached = np.linalg.norm(offsets, axis=1) <= REACH * self.expansion.radius
        reached &= (points == self._centre)[:, ~self._ordered].all(axis=1)
        spreads = np.full(len(points), np.inf)
        gaps = cdist(points[reached], self._points).min(axis=1)
        spread = np.hypot(self.expansion.spread(offsets[reached]), self._roughness)
        spreads[reached] = spread * (1 + (gaps / REMOTE) ** 2)
        return spreads

    def deviation(self, points: Array) -> Array:
        return np.outer(self.spread(points), np.linalg.norm(self.expansion.scatter, axis=0))


@dataclass
class LocalLoss:
    """The loss, where it is a local model's one output."""

    local: Local

    def mean(self, points: Array) -> Array:
        return self.local.mean(points)[:, 0]

    def deviation(self, points: Array) -> Array:
        return self.local.deviation(points)[:, 0]


@dataclass
class LocalMisfit:
    """The loss, where it is the sum of the squares of a local model's outputs."""

    local: Local

    def mean(self, points: Array) -> Array:
        return np.square(self.local.mean(points)).sum(axis=1)

    def deviation(self, points: Array) -> Array:
        return misfit_deviation(self.local.expansion, self.local.offsets(points), self.local.spread(points))


def misfit_deviation(expansion: Expansion, offsets: Array, spread: Array) -> Array:
    """For residuals r with errors e, the sum of squares is off by 2 r.e + e.e."""
    along = np.linalg.norm(expansion.mean(offsets) @ expansion.scatter.T, axis=1)
    return spread * (2 * along + spread * np.square(expansion.scatter).sum())


def locals_of(sample: Sample, sets: list[Indices], outputs: Callable[[Indices], Array]) -> list[Local]:
    return [Local(sample, rows, outputs(rows)) for rows in sets]


def compressed(outputs: Array) -> Array:
    """The same rows in a basis of their own span, which keeps all lengths and angles in fewer columns."""
    if outputs.shape[1] <= len(outputs):
        return outputs
    return qr(outputs.T, mode="r")[0][: len(outputs)].T
