"""Moves between the levels of discrete variables, which a trust region stops making as it shrinks.

They have a model of their own, which sees a crowd of trials at the same levels as one, and so stays wide.
"""

import itertools
import math
from collections.abc import Iterable

import numpy as np

from samea.problem.repair import repaired
from samea.search.auto.lineage import Lineage
from samea.search.auto.metric import Metric
from samea.search.auto.model import LocalModel
from samea.search.auto.neighbors import capacity
from samea.search.limits import Limits
from samea.search.protocol import Proposal, Search
from samea.support.arrays import Array
from samea.trials.archive import Indices
from samea.trials.ledger import Ledger

# Trials at the same levels are one crowd if their continuous variables are this close.
GRAIN = 0.03
# At first, two options of a choice lie as far apart as this share of a number's range.
CHOICE_DISTANCE = 0.3
# Besides every move of one level: so many random moves, of lengths in this range, this share after one such move.
CANDIDATES, LENGTHS, AFTER_ONE = 100, (0.03, 0.3), 0.3
# A hop is the candidate with the lowest mean less so many deviations, among a shortlist that is rounded and repaired.
DEVIATIONS, SHORTLIST = 1.5, 16
# The levels stand when so many hops a gene have missed.
PATIENCE = 3.0
# Under noise every trial of a crowd tells something, and the model gets up to so many more.
NOISY_ROWS = 120
FIRST_FITS = 3


def landed(ledger: Ledger, points: Iterable[Array]) -> Array:
    """Where these would be evaluated, once rounded and repaired, less those that would tell nothing new."""
    moved = [repaired(ledger.constraints, point) if ledger.constraints else point for point in points]
    snapped = [ledger.space.snap(point) for point in moved if point is not None]
    return np.array([point for point in snapped if ledger.noisy or not ledger.find(point)])


class Hops:
    def __init__(self, lineage: Lineage) -> None:
        self.lineage, self.ledger, self.archive = lineage, lineage.context.ledger, lineage.archive
        self.space, self.rng, self.discrete = self.ledger.space, lineage.rng, ~self.ledger.space.continuous
        stretch = np.where(self.space.ordered, 1, 1 / CHOICE_DISTANCE)
        self.model, self.metric = LocalModel(), Metric(np.diag(stretch), np.diag(1 / stretch))
        self.misses, self.fitted, self.start = 0.0, False, lineage.best.point

    @property
    def done(self) -> bool:
        return not self.elsewhere(self.lineage.best.point) and self.misses >= PATIENCE * self.discrete.sum()

    def elsewhere(self, point: Array) -> bool:
        """Whether a point has other levels than those that the last hop started from."""
        return bool((point != self.start)[self.discrete].any())

    def step(self) -> Search[bool]:
        """Evaluate one hop, and return whether it gained."""
        centre = self.lineage.best
        self.misses = 1 if self.elsewhere(centre.point) else self.misses + 1
        self.start = centre.point
        self.fit()
        if proposal := self.proposal():
            yield from self.lineage.evaluate(*proposal)
        else:
            self.misses = math.inf
        return self.lineage.best is not centre

    def proposal(self) -> Proposal | None:
        if not self.fitted:
            return None
        new = (point for point in self.ranked(self.candidates()) if self.ledger.noisy or not self.ledger.find(point))
        if not len(shortlist := landed(self.ledger, itertools.islice(new, SHORTLIST))):
            return None
        point = self.ranked(shortlist)[0]
        return Proposal(point, "hop", self.model.warp.undone(self.model(point)[0]))

    def fit(self) -> None:
        rows = self.rows()
        for _ in range(1 if self.fitted else FIRST_FITS):
            self.model.fit(self.start, self.metric, self.archive.points[rows], self.archive.losses[rows])
            self.metric = self.metric.adapted(self.model.hessian(), self.model.pull)
        self.fitted, self.limits = True, Limits(self.ledger, self.start, rows)

    def ranked(self, points: Array) -> Array:
        means, deviations = self.model.predict(points)
        return points[np.lexsort([means - DEVIATIONS * deviations, self.limits.excess(points)])]

    def rows(self) -> Indices:
        """The nearest trials, one of each crowd."""
        rows = np.flatnonzero(np.isfinite(self.archive.losses))
        rows = rows[self.metric.lengths(self.archive.points[rows] - self.start).argsort(kind="stable")]
        offsets = self.archive.points[rows] - self.start
        crowds = np.where(self.discrete, offsets, np.round(offsets / GRAIN) + 0.0)
        _, first, crowd = np.unique(crowds, axis=0, return_index=True, return_inverse=True)
        first = np.sort(first)[: capacity(len(self.start))]
        if self.ledger.noisy:
            more = np.setdiff1d(np.flatnonzero(np.isin(crowd, crowd[first])), first)
            first = np.union1d(first, self.rng.permutation(more)[:NOISY_ROWS])
        return rows[first]

    def candidates(self) -> Array:
        near = np.array(list(self.space.neighbors(self.start)))
        lengths = np.geomspace(*LENGTHS, num=CANDIDATES)[:, None]
        offsets = lengths * self.rng.standard_normal((CANDIDATES, len(self.start)))
        offsets[::2] = offsets[::2] @ self.metric.axes.T
        starts = np.where(self.rng.random((CANDIDATES, 1)) < AFTER_ONE, self.rng.choice(near, CANDIDATES), self.start)
        far = map(self.space.snap, starts + offsets * self.space.ordered)
        return np.array([*near, *filter(self.elsewhere, far)])
