"""Descents from random points: the baseline that the other explorers are measured against."""

import numpy as np

from samea.search.explore.explorer import Standing
from samea.search.explore.niches import Niches
from samea.search.lineage import Lineage
from samea.search.protocol import Context, Search, Start, random_point


class RandomRestarts:
    def __init__(self, context: Context, niches: Niches, share: float, spread: float) -> None:
        self.context = context
        self.niches = niches
        self.stalled_share = share
        self.spread = spread * np.sqrt(context.ledger.space.dimension)

    def share(self, standing: Standing) -> float:
        return self.stalled_share * standing.stalled

    def step(self, leader: Lineage) -> Search[Start | None]:
        individual = yield from random_point(self.context)
        return Start(individual, self.niches.outside(), self.spread)

    def spare(self, leader: Lineage) -> Search[object]:
        return random_point(self.context)
