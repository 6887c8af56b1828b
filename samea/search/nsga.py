"""The genetic algorithm under several objectives, which is NSGA-II (Deb, Pratap, Agarwal and Meyarivan, 2002)."""

from collections.abc import Sequence

from samea.search.explore.genetic import Breeder, by_dominance
from samea.search.protocol import Context, Proposal, Search, random_point
from samea.trials.trial import Trial


class Nsga2:
    """Parents and children compete for the places of the next generation."""

    def __init__(self, context: Context, breeder: Breeder, size: int) -> None:
        self.context = context
        self.archive = context.ledger.archive
        self.breeder = breeder
        self.size = size
        self.parents: list[Trial] = []

    def run(self) -> Search[None]:
        self._select(self.archive.trials)
        dimension = self.context.ledger.space.dimension
        points = self.context.rng.random((self.size - len(self.parents), dimension))
        generation = yield [Proposal(point, "initial") for point in points]
        while True:
            self._select([*self.parents, *generation])
            generation = yield self._children(self.size) if self.parents else [random_point(self.context)]

    def spare(self) -> Search[Trial]:
        return (yield self._children(1)[0] if self.parents else random_point(self.context))

    def _select(self, trials: Sequence[Trial]) -> None:
        self.parents = by_dominance(list(dict.fromkeys(trials)), self.archive.order, self.size)

    def _children(self, count: int) -> list[Proposal]:
        points = self.breeder.offspring([parent.point for parent in self.parents], count)
        return [Proposal(point, "offspring") for point in points]
