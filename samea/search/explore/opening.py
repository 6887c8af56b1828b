"""The first evaluations: the centre of the cube, then a survey along each variable or a Latin hypercube."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats.qmc import LatinHypercube

from samea.search.explore.explorer import choices
from samea.search.lineage import Lineage, can_lead
from samea.search.modelling.neighbors import usable
from samea.search.modelling.parabolas import parabolas
from samea.search.protocol import Context, Proposal, Search, Start, random_point
from samea.support.arrays import Array
from samea.trials.trial import Trial

ORIGIN = "initial"


@dataclass(frozen=True)
class OpeningTuning:
    arm: float = 0.22
    jitter: float = 0.2
    """How far the survey's points lie from the best so far, and by what share that varies."""
    most_discrete: float = 0.25
    """With a greater share of discrete variables, or with noise, a Latin hypercube replaces the survey."""
    hypercube: float = 1.5
    inset: float = 0.15
    """Its points per variable, and how far they keep from the bounds."""
    spread: float = 0.1
    """The first descent's first spread, as a share of the cube's diagonal."""


class Opening:
    """It is skipped if the archive holds enough for a model."""

    def __init__(self, context: Context, tuning: OpeningTuning) -> None:
        self.context = context
        self.ledger = context.ledger
        self.archive = context.ledger.archive
        self.dimension = context.ledger.space.dimension
        self.tuning = tuning

    def run(self) -> Search[Start]:
        # Outputs need only their slopes, since the formula supplies the curvature.
        arms = 1 if self.ledger.goal.modelled else 2
        spread = self.tuning.spread * np.sqrt(self.dimension)
        if self.ledger.noisy or self.context.discrete_share > self.tuning.most_discrete:
            yield from self._hypercube()
        elif len(usable(self.archive)) <= arms * self.dimension:
            yield Proposal(np.full(self.dimension, 0.5), ORIGIN)
            yield from self._survey(Lineage(self.context, (yield from self._best())), arms)
        best = yield from self._best()
        rows = usable(self.archive)
        distances = np.sort(cdist([best.point], self.archive.points[rows])[0])
        if len(rows) > 4 * self.dimension + 4:  # An earlier search may have closed in already.
            spread = min(spread, distances[2 * self.dimension]) or spread
        return Start(best, rows, spread)

    def _best(self) -> Search[Trial]:
        """The best trial that a search can stand on, after a visit to the best measurement if that is none."""
        while self.archive.failures == len(self.archive):
            yield from random_point(self.context)
        best = min(self.archive.trials, key=self.archive.rank)
        if not can_lead(self.ledger, best):
            yield Proposal(best.point.clip(0, 1), ORIGIN)
        while not (trials := [trial for trial in self.archive.trials if can_lead(self.ledger, trial)]):
            yield from random_point(self.context)
        return min(trials, key=self.archive.rank)

    def _hypercube(self) -> Search[None]:
        count = round(self.tuning.hypercube * self.ledger.space.free) + 1 - len(usable(self.archive))
        if count > 0:
            points = LatinHypercube(self.dimension, rng=self.context.seed()).random(count - 1)
            points = 0.5 + (1 - 2 * self.tuning.inset) * (points - 0.5)
            points = np.vstack([np.full(self.dimension, 0.5), points])
            self._deal_options(points)
            yield [Proposal(point, ORIGIN) for point in points]

    def _deal_options(self, points: Array) -> None:
        """Give the options of each choice equally many points, as a hypercube in their genes would not."""
        for genes, options in choices(self.ledger.space):
            turns = np.append(0, 1 + self.context.rng.permutation(len(points) - 1))
            points[:, genes] = options[turns % len(options)]

    def _survey(self, lineage: Lineage, arms: int) -> Search[None]:
        """Improve the lineage one variable at a time, then try the vertices of all the parabolas together."""
        lines = yield [self._line(lineage, gene, arms) for gene in range(self.dimension)]
        places = np.array([[trial.point[gene] for trial in line] for gene, line in enumerate(lines)])
        losses = np.array([[trial.loss for trial in line] for line in lines])
        if arms == 2 and np.isfinite(losses).all():
            vertices, bends = parabolas(places.T, losses.T)
            lowest = places[np.arange(self.dimension), losses.argmin(axis=1)]
            yield from lineage.evaluate(Proposal(np.where(bends[0] > 0, vertices[0], lowest), ORIGIN))

    def _line(self, lineage: Lineage, gene: int, arms: int) -> Search[list[Trial]]:
        """The best so far, and trials that differ from it in one gene."""
        base, rng, jitter = lineage.best, self.context.rng, self.tuning.jitter
        arm = max(self.tuning.arm, 0.7 * self.ledger.space.cells[gene])  # Far enough to round to another level.
        offsets = arm * rng.uniform(1 - jitter, 1 + jitter, 2) * rng.permutation([-1, 1])
        offsets[np.abs(base.point[gene] + offsets - 0.5) > 0.5] *= -2
        points = base.point + np.outer(offsets[:arms], np.arange(self.dimension) == gene)
        trials = yield [lineage.evaluate(Proposal(point.clip(0, 1), ORIGIN)) for point in points]
        return [base, *trials]
