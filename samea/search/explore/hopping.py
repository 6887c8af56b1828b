"""Basin hopping: descents from mutants of the best optimum, which may be a ripple on a wider slope."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from samea.search.explore.explorer import Standing
from samea.search.lineage import Lineage
from samea.search.modelling.neighbors import NeighborTuning, best_first, select_spaced, usable
from samea.search.protocol import Context, Proposal, Search, Start
from samea.support.arrays import Array
from samea.trials.archive import Indices


@dataclass(frozen=True)
class HoppingTuning:
    share: float = 1.0
    distances: tuple[float, float] = (0.005, 0.07)
    """A mutant's distance from the best, as a share of the cube's diagonal, is drawn between these on a log scale."""
    neighbors: NeighborTuning = NeighborTuning()


class BasinHopping:
    def __init__(self, context: Context, tuning: HoppingTuning) -> None:
        self.archive = context.ledger.archive
        self.rng = context.rng
        self.dimension = context.ledger.space.dimension
        self.tuning = tuning

    def share(self, standing: Standing) -> float:
        return self.tuning.share * standing.stalled

    def step(self, leader: Lineage) -> Search[Start | None]:
        centre = leader.best.point
        distance = math.sqrt(self.dimension) * math.exp(self.rng.uniform(*np.log(self.tuning.distances)))
        direction = self.rng.standard_normal(self.dimension)
        mutant = yield Proposal((centre + distance * direction / np.linalg.norm(direction)).clip(0, 1), "mutant")
        return Start(mutant, self._coarse_rows(centre, distance), distance)

    def spare(self, leader: Lineage) -> Search[object]:
        return self.step(leader)

    def _coarse_rows(self, centre: Array, scale: float) -> Indices:
        """The best rows round a centre that lie apart, from which a model sees the shape at this scale and no finer."""
        rows = usable(self.archive)
        rows = best_first(self.archive, rows[cdist([centre], self.archive.points[rows])[0] < 4 * scale])
        return select_spaced(self.archive, rows, scale / 2, self.tuning.neighbors.count(self.dimension))
