"""The part of the archive that a model draws on, kept small so that a long run costs no more than a short one."""

import numpy as np
from scipy.spatial.distance import cdist

from samea.search.auto.lineage import PROBE
from samea.search.auto.metric import Metric
from samea.support.arrays import Array
from samea.trials.archive import Archive, Indices, smallest

PER_VARIABLE = 10
# A fit costs the cube of this. With many variables it leaves room for a separable quadratic.
AFFORDABLE = 250
# Candidates are kept for so many neighbourhoods, since the centre and the metric move.
RESERVE = 4


def capacity(dimension: int) -> int:
    """How many points a model is fitted to."""
    return max(min(PER_VARIABLE * dimension, AFFORDABLE), 5 * dimension // 2, 15)


def usable(archive: Archive, start: int = 0) -> Indices:
    """The rows from `start` on that a model can learn from."""
    rows = [row for row, trial in enumerate(archive.trials[start:], start) if trial.origin != PROBE]
    return np.array([row for row in rows if not archive.trials[row].failed], dtype=np.intp)


def cleared(archive: Archive, rows: Indices, room: Array | float, count: int) -> Indices:
    """Up to `count` of the rows, in their order, less each that has an earlier survivor within its room."""
    kept: list[int] = []
    points, rooms = archive.points[rows], np.broadcast_to(room, len(rows))
    while len(rows) and len(kept) < count:
        kept.append(rows[0])
        apart = cdist(points[:1], points)[0] > rooms
        rows, points, rooms = rows[apart], points[apart], rooms[apart]
    return np.array(kept, dtype=np.intp)


def thinned(archive: Archive, centre: Array, scale: float) -> Indices:
    """The best rows round a centre that lie apart, from which a model sees the shape at this scale and none finer."""
    rows = usable(archive)
    rows = rows[cdist([centre], archive.points[rows])[0] < 4 * scale]
    return cleared(archive, rows[archive.losses[rows].argsort()], scale / 2, capacity(len(centre)))


class Neighbors:
    """Starts from the given rows, and takes in every trial that ends later."""

    def __init__(self, archive: Archive, rows: Indices) -> None:
        self.archive, self.rows, self.seen = archive, rows, len(archive)
        self.count = capacity(archive.points.shape[1])

    def nearest(self, centre: Array, metric: Metric) -> Indices:
        rows = np.concatenate([self.rows, usable(self.archive, self.seen)])
        count = self.count
        self.rows = rows[smallest(metric.lengths(self.archive.points[rows] - centre), RESERVE * count)]
        self.seen = len(self.archive)
        return self.rows[:count]
