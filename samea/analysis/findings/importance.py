"""Each variable's share of the variation: Sobol's total indices of a model, scaled to add up to 1."""

import numpy as np
import pandas as pd
from scipy import stats

from samea.analysis.findings import Unsupported
from samea.analysis.models.landscape import Landscape, Surface
from samea.problem.space import Space
from samea.problem.variables import Choice, Variable
from samea.support.arrays import Array

# "Near" is within this share of each range, or one step if that is more.
NEAR = 0.05
# A model's typical error may be this share of the standard deviation that it predicts.
MOST_DOUBT = 0.15
# Over the box, where held-out trials vouch for it too.
MOST_TESTED_DOUBT = 0.5
LEAST_R2 = 0.85
PROBES = 256
# The indices take (variables + 2) predictions for each draw.
PREDICTIONS = 40_000
MOST_DRAWS = 4096


def over_the_box(landscape: Landscape) -> pd.Series:
    space = landscape.sample.space
    overall = landscape.overall
    if overall is None or overall.verdict is None:
        raise Unsupported("Too few trials lie across the box.")
    if overall.verdict.quality["r2"] < LEAST_R2:
        raise Unsupported(f"The model explains less than {LEAST_R2:.0%} of the variation in held-out trials.")
    box = Box(space, np.zeros(space.dimension), np.ones(space.dimension))
    if not overall.verdict.calibration * _doubt(overall.model, box) <= MOST_TESTED_DOUBT:
        raise Unsupported("The trials leave too much of the box unknown.")
    return _shares(overall, box)


def near_the_answer(landscape: Landscape) -> pd.Series:
    """Choices take all their options."""
    sample = landscape.sample
    reach = np.maximum(NEAR, 1.5 * sample.space.cells)
    box = Box(sample.space, np.maximum(sample.centre - reach, 0), np.minimum(sample.centre + reach, 1))
    doubts = [_doubt(surface, box) for surface in landscape.surfaces]
    if min(doubts, default=np.inf) > MOST_DOUBT:
        raise Unsupported("The trials do not show how the value varies round the answer.")
    return _shares(landscape.surfaces[int(np.argmin(doubts))], box)


class Box:
    """A part of the unit cube."""

    def __init__(self, space: Space, low: Array, high: Array) -> None:
        self.space = space
        self.free = [index for index, variable in enumerate(space.variables) if variable.width]
        self._low = low
        self._high = high
        self.probes = self.points(stats.qmc.Sobol(len(self.free), rng=0).random(PROBES).T)

    def points(self, shares: Array) -> Array:
        """The designs at these shares of the way through each free variable, which has a row."""
        return np.hstack([self._genes(index, own) for index, own in zip(self.free, shares)])

    def _genes(self, index: int, shares: Array) -> Array:
        variable: Variable = self.space.variables[index]
        if isinstance(variable, Choice):
            options = np.array([variable.encode(level) for level in variable.levels()])
            return options[(shares * len(options)).astype(int)]
        own = self.space.genes[index]
        genes = self._low[own] + shares[:, None] * (self._high - self._low)[own]
        if variable.step is None:
            return genes
        distinct, places = np.unique(genes, return_inverse=True)
        return np.array([variable.encode(variable.decode([gene])) for gene in distinct])[places.ravel()]


def _shares(surface: Surface, box: Box) -> pd.Series:
    indices = _total_indices(surface, box) if len(box.free) > 1 else np.ones(1)
    shares = pd.Series(0.0, index=box.space.names)
    shares.iloc[box.free] = indices / indices.sum()
    return shares


def _doubt(surface: Surface, box: Box) -> float:
    doubt = surface.deviation(box.probes).mean() / surface.mean(box.probes).std()
    return float(doubt) if np.isfinite(doubt) else np.inf


def _total_indices(surface: Surface, box: Box) -> Array:
    count = len(box.free)
    draws = min(MOST_DRAWS, 2 ** int(np.log2(PREDICTIONS / (count + 2))))
    indices = stats.sobol_indices(
        func=lambda shares: surface.mean(box.points(shares))[None], n=draws, dists=[stats.uniform()] * count, rng=0
    )
    return indices.total_order
