"""Moves between the levels of discrete variables, which a trust region stops making as it shrinks.

They have a model of their own, which sees a crowd of trials at the same levels as one, and so stays wide.
"""

import math
from dataclasses import dataclass

import numpy as np

from samea.search.lineage import Lineage
from samea.search.modelling.forecast import Forecast
from samea.search.modelling.neighbors import NeighborTuning, usable
from samea.search.protocol import Proposal, Search
from samea.support.arrays import Array
from samea.surrogates.metric import Metric, MetricTuning
from samea.trials.archive import Indices


@dataclass(frozen=True)
class DiscreteTuning:
    grain: float = 0.03
    """Trials at the same levels are one crowd if their continuous variables are this close."""
    choice_distance: float = 0.3
    """At first, two options of a choice lie as far apart as this share of a number's range."""
    candidates: int = 100
    lengths: tuple[float, float] = (0.03, 0.3)
    after_one: float = 0.3
    """Besides every move of one level: so many random moves, of these lengths, this share after one such move."""
    boldness: float = 1.5
    patience: float = 3.0
    """The levels stand when so many hops per gene have missed."""
    noisy_rows: int = 120
    """Under noise every trial of a crowd tells something, and the model gets up to so many more."""
    first_fits: int = 3
    neighbors: NeighborTuning = NeighborTuning()
    metric: MetricTuning = MetricTuning()


class DiscreteSearch:
    def __init__(self, lineage: Lineage, forecast: Forecast, tuning: DiscreteTuning) -> None:
        self.lineage = lineage
        self.forecast = forecast
        self.tuning = tuning
        self.space = lineage.ledger.space
        self.discrete = ~self.space.continuous
        stretch = np.where(self.space.ordered, 1, 1 / tuning.choice_distance)
        self.metric = Metric(np.diag(stretch), np.diag(1 / stretch))
        self.start = lineage.best.point
        self.misses = 0.0

    @property
    def done(self) -> bool:
        patience = self.tuning.patience * self.discrete.sum()
        return not self._has_other_levels(self.lineage.best.point) and self.misses >= patience

    def step(self) -> Search[None]:
        centre = self.lineage.best.point
        self.misses = 1 if self._has_other_levels(centre) else self.misses + 1
        self.start = centre
        self._fit()
        if proposal := self._proposal():
            yield from self.lineage.evaluate(proposal)
        else:
            self.misses = math.inf

    def spare(self) -> Search[None]:
        if self.forecast.fitted and (proposal := self._proposal()):
            yield from self.lineage.evaluate(proposal)

    def _has_other_levels(self, point: Array) -> bool:
        """Than the point that the last hop started from."""
        return bool((point != self.start)[self.discrete].any())

    def _fit(self) -> None:
        rows, loss = self._rows(), self.forecast.loss
        for _ in range(1 if self.forecast.fitted else self.tuning.first_fits):
            self.forecast.fit(self.start, self.metric, rows)
            self.metric = self.metric.adapted(loss.hessian(), loss.evidence_gradient(), self.tuning.metric)

    def _rows(self) -> Indices:
        """The nearest trials, one of each crowd."""
        archive = self.lineage.archive
        rows = usable(archive)
        rows = rows[self.metric.lengths(archive.points[rows] - self.start).argsort(kind="stable")]
        offsets = archive.points[rows] - self.start
        cells = np.where(self.discrete, offsets, np.round(offsets / self.tuning.grain) + 0.0)
        _, first, crowd = np.unique(cells, axis=0, return_index=True, return_inverse=True)
        first = np.sort(first)[: self.tuning.neighbors.count(len(self.start))]
        if self.lineage.ledger.noisy:
            more = np.setdiff1d(np.flatnonzero(np.isin(crowd, crowd[first])), first)
            first = np.union1d(first, self.lineage.rng.permutation(more)[: self.tuning.noisy_rows])
        return rows[first]

    def _proposal(self) -> Proposal | None:
        rng, count = self.lineage.rng, self.tuning.candidates
        adjacent = np.array(list(self.space.neighbors(self.start)))
        lengths = np.geomspace(*self.tuning.lengths, num=count)[:, None]
        offsets = lengths * rng.standard_normal((count, len(self.start)))
        offsets[::2] = offsets[::2] @ self.metric.axes.T
        starts = np.where(rng.random((count, 1)) < self.tuning.after_one, rng.choice(adjacent, count), self.start)
        farther = filter(self._has_other_levels, map(self.space.snap, starts + offsets * self.space.ordered))
        return self.forecast.screen(np.array([*adjacent, *farther]), self.tuning.boldness, "hop")
