"""The population: the best trial of each niche, whose offspring a model screens before any is paid for."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from samea.search.auto.metric import Metric
from samea.search.auto.model import LocalModel
from samea.search.auto.neighbors import capacity, cleared, usable
from samea.search.genetic import Breeder, operator
from samea.search.limits import Limits
from samea.search.protocol import Context, Proposal, Search
from samea.support.arrays import Array
from samea.trials.archive import Indices
from samea.trials.trial import Trial

SIZE = 10
# As shares of the cube's diagonal: how far apart parents are, and how far apart the points of the wide model.
NICHE = 0.1
GRAIN = 0.02
# The niche round an optimum is closed, and grows by this factor whenever a search ends in it again.
WIDENING = 1.5
# Mutation is far above the paper's, because the local searches do the fine work.
CROSSOVER_RATE = 0.9
MUTATION_RATE = 0.3
# The least and greatest distance of a mutant from the best, as shares of the diagonal; it is drawn on a log scale.
MUTANT_DISTANCES = (0.005, 0.07)
# Offspring that are paid for in a generation, for each variable.
BROOD = 2.0
# Each is the best of so many, by the model's mean less so many deviations.
SCREENED = 20
DEVIATIONS = 2.0


class Population:
    def __init__(self, context: Context) -> None:
        self.archive, self.rng, self.dimension = context.ledger.archive, context.rng, context.ledger.space.dimension
        self.ledger, self.diagonal = context.ledger, math.sqrt(self.dimension)
        mutate = operator("mutation", "uniform", indpb=max(MUTATION_RATE, 1 / self.dimension))
        select, mate = operator("selection", "rank"), operator("crossover", "uniform")
        self.breeder = Breeder(select, mate, mutate, CROSSOVER_RATE, context.seed())
        self.model, self.metric = LocalModel(), Metric.round(self.dimension)
        self.rows: Indices = np.empty(0, dtype=np.intp)
        self.seen = 0
        self.optima, self.radii = np.empty((0, self.dimension)), np.empty(0)

    def landmarks(self) -> Indices:
        """The rows of the best trials that lie a grain apart, best first."""
        rows = np.concatenate([self.rows, usable(self.archive, self.seen)])
        ranked = np.array(sorted(rows, key=lambda row: self.archive.rank(self.archive.trials[row])), dtype=np.intp)
        self.rows = cleared(self.archive, ranked, GRAIN * self.diagonal, 2 * capacity(self.dimension))
        self.seen = len(self.archive)
        return self.rows

    def avoid(self, optimum: Trial) -> None:
        """Close the niche where a local search ended. One that is entered again was drawn too small."""
        inside = np.linalg.norm(self.optima - optimum.point, axis=1) < np.minimum(self.radii, NICHE * self.diagonal)
        self.radii[inside] *= WIDENING
        if not inside.any():
            self.optima = np.vstack([self.optima, optimum.point])
            self.radii = np.append(self.radii, NICHE * self.diagonal)

    def clearance(self, points: Array) -> Array:
        """The distance from the nearest closed niche's centre, in its radii."""
        return (cdist(points, self.optima) / self.radii).min(axis=1, initial=np.inf)

    def outside(self) -> Indices:
        """The landmarks that will not draw a new local search back into a closed niche."""
        rows = self.landmarks()
        return rows[self.clearance(self.archive.points[rows]) > 1]

    def mutant(self, parent: Trial) -> Search[tuple[Trial, float]]:
        """Evaluate a point near the parent, and return it with its distance."""
        distance = self.diagonal * math.exp(self.rng.uniform(*np.log(MUTANT_DISTANCES)))
        direction = self.rng.standard_normal(self.dimension)
        point = parent.point + distance * direction / np.linalg.norm(direction)
        return (yield Proposal(point.clip(0, 1), "offspring")), distance

    def generation(self) -> Search[Trial]:
        """Evaluate a brood, and return the best of it."""
        self.parents = self.archive.points[cleared(self.archive, self.landmarks(), NICHE * self.diagonal, SIZE)]
        brood = yield [self.child() for _ in range(max(2, int(BROOD * self.dimension)))]
        return min(brood, key=self.archive.rank)

    def child(self) -> Search[Trial]:
        points = self.breeder.offspring(list(self.parents), SCREENED)
        crowded = self.clearance(points) < 1
        points[crowded] = self.rng.random(points[crowded].shape)
        clearance = self.clearance(points)
        points = points[clearance >= min(1, clearance.max())]
        try:
            self.fit(self.parents[0])
        except np.linalg.LinAlgError:
            return (yield Proposal(points[0], "offspring"))
        means, deviations = self.model.predict(points)
        best = np.lexsort([means - DEVIATIONS * deviations, self.limits.excess(points)])[0]
        return (yield Proposal(points[best], "offspring", self.model.warp.undone(means[best])))

    def fit(self, centre: Array) -> None:
        rows = np.concatenate([self.rows[: capacity(self.dimension)], usable(self.archive, self.seen)])
        rows = self.archive.nearest(centre, len(rows), rows)
        self.model.fit(centre, self.metric, self.archive.points[rows], self.archive.losses[rows])
        self.limits = Limits(self.ledger, centre, rows)
