"""Trials across the whole cube, between a young run's local steps: mutants of good trials, screened by a wide model.

Plateaus, choices and noise all hide from a local model where the better ground lies.
"""

import numpy as np

from samea.search.auto.lineage import Lineage
from samea.search.auto.neighbors import cleared
from samea.search.auto.wide import Outlook, WideModel
from samea.search.limits import constrained
from samea.search.protocol import Search
from samea.support.arrays import Array

# Scouting ends at this many trials, since a fit costs their cube.
MOST_TRIALS = 300
# So many trials are parents, and each choice of a mutant is drawn afresh with this chance.
PARENTS, REDRAW = 5, 0.4
# Without noise, a scout is the mutant with the lowest mean less so many deviations.
DEVIATIONS = 2.0
# Under noise, so many mutants contend for the optimum.
CONTENDERS = 50
# One noisy scout in so many goes to the model's minimum, since only a point that was evaluated can be the answer.
HARVEST = 5
# Where no draw would change the minimum, this weight on the mean decides.
TIE_BREAK = 1e-4
# The outcomes of a draw, in deviations, and their chances.
OUTCOMES = np.linspace(-2.6, 2.6, 7)
CHANCES = np.exp(-(OUTCOMES**2) / 2) / np.exp(-(OUTCOMES**2) / 2).sum()


class Scout:
    outlook = Outlook(theta=2.0, doubt=0.7, noise=0.01, power=-1.0, knee=1.0)
    party = 3
    """Scouts in a step."""
    lifetime = 20.0
    """The trials a variable after which scouting ends."""
    room = 0.25
    """The least distance between parents."""
    lengths = np.full(60, 0.2)
    """For each mutant, the deviation of its numbers from its parent's."""

    def __init__(self, lineage: Lineage) -> None:
        self.lineage, self.ledger, self.archive = lineage, lineage.context.ledger, lineage.archive
        self.space, self.rng = self.ledger.space, lineage.rng
        self.model, self.sent = WideModel(self.space, self.outlook), 0

    @property
    def active(self) -> bool:
        """The wide model knows nothing of constraints."""
        return len(self.archive) < min(self.lifetime * self.space.free, MOST_TRIALS) and not constrained(self.ledger)

    def step(self) -> Search[bool]:
        """Evaluate a party of scouts, and return whether they gained."""
        before = self.lineage.best
        yield [self.send() for _ in range(self.party)]
        return self.lineage.best is not before

    def send(self) -> Search[None]:
        self.model.fit(self.archive)
        points = self.mutants()
        means, covariance = self.model.predict(points)
        self.sent += 1
        best = self.choose(points, means, covariance)
        yield from self.lineage.evaluate(points[best], "scout", self.model.warp.undone(means[best]))

    def mutants(self) -> Array:
        parents = cleared(self.archive, self.model.smoothed.argsort(kind="stable"), self.room, PARENTS)
        starts = self.archive.points[self.rng.choice(parents, len(self.lengths))]
        widths = [variable.width for variable in self.space.variables]
        moved = starts + self.lengths[:, None] * self.rng.standard_normal(starts.shape)
        redrawn = np.repeat(self.rng.random((len(starts), len(widths))) < REDRAW, widths, axis=1)
        points = np.where(self.space.ordered, moved, np.where(redrawn, self.rng.random(starts.shape), starts))
        return points.clip(0, 1) if self.space.continuous.all() else np.array(list(map(self.space.snap, points)))

    def choose(self, points: Array, means: Array, covariance: Array) -> np.intp:
        known = np.array([self.ledger.find(point) is not None for point in points])
        return np.lexsort([_hopes(means, covariance), known])[0]


class NoisyScout(Scout):
    outlook = Outlook(theta=2.0, doubt=1.0, noise=0.1, power=1e-6, knee=3.0)
    party, lifetime, room = 6, np.inf, 0.0
    lengths = np.geomspace(0.01, 0.4, 200)

    def step(self) -> Search[bool]:
        """A low draw is no gain: the trust region's model judges the scouts."""
        before = self.lineage.best
        yield from super().step()
        self.lineage.best = before
        return False

    def choose(self, points: Array, means: Array, covariance: Array) -> np.intp:
        """By the knowledge gradient: the draw after which the lowest mean is expected to be lowest."""
        if self.sent % HARVEST == 0:
            return means.argmin()
        contenders = np.append(_hopes(means, covariance).argsort()[:CONTENDERS], means.argmin())
        scatter = np.sqrt(covariance.diagonal().clip(0) + self.model.process.amplitude * self.model.noise)
        revised = means[contenders, None] + OUTCOMES[:, None, None] * covariance[contenders] / scatter
        return (CHANCES @ revised.min(axis=1) + TIE_BREAK * means).argmin()


def _hopes(means: Array, covariance: Array) -> Array:
    return means - DEVIATIONS * np.sqrt(covariance.diagonal().clip(0))
