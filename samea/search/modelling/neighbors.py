"""The part of the archive that a model draws on, kept small so that a long run costs no more than a short one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist, pdist, squareform

from samea.support.arrays import Array
from samea.surrogates.metric import Metric
from samea.trials.archive import Archive, Indices, smallest
from samea.trials.trial import KNOWN

# The origin of finite-difference points, which lie too close together to be of use to a model.
PROBE = "probe"
# Successive known points that differ in two genes at most, and by no more than this, are such points too.
LONGEST_DIFFERENCE = 2e-5
# A smaller change in a gene comes from scaling it there and back.
ROUNDING = 1e-13
# So many rows are compared with each other at a time.
CHUNK = 128


@dataclass(frozen=True)
class NeighborTuning:
    per_variable: float = 10
    least: int = 15
    affordable: int = 250
    """A fit costs the cube of its points. With very many variables this gives way to 2.5 per variable."""
    reserve: int = 4
    """Candidates are kept for so many neighbourhoods, since the centre and the metric move."""

    def count(self, dimension: int) -> int:
        """How many points a model is fitted to."""
        return int(max(min(self.per_variable * dimension, self.affordable), 2.5 * dimension, self.least))


class Neighbors:
    """Starts from the given rows, and takes in the later ones that it is told to."""

    def __init__(self, archive: Archive, rows: Indices, tuning: NeighborTuning) -> None:
        self.archive = archive
        self.rows = rows
        self.seen = len(archive)
        self.count = tuning.count(archive.points.shape[1])
        self.reserve = tuning.reserve

    def admit(self, first_row: int = 0) -> None:
        """Take in the trials that have ended since the last call, from this row on."""
        self.rows = np.concatenate([self.rows, usable(self.archive, max(first_row, self.seen))])
        self.seen = len(self.archive)

    def nearest(self, centre: Array, metric: Metric, count: int) -> Indices:
        """Nearest first."""
        distances = metric.lengths(self.archive.points[self.rows] - centre)
        self.rows = self.rows[smallest(distances, self.reserve * count)]
        return self.rows[:count]


def usable(archive: Archive, start: int = 0) -> Indices:
    """The rows from `start` on that a model can learn from."""
    trials = archive.trials[start:]
    wanted = np.array([not trial.failed and trial.origin != PROBE for trial in trials], dtype=bool)
    known = np.array([trial.origin == KNOWN for trial in trials], dtype=bool)
    if known.any():
        wanted &= ~(known & _look_like_probes(archive.points[start:]))
    return start + np.flatnonzero(wanted)


def best_first(archive: Archive, rows: Indices) -> Indices:
    return rows[np.lexsort([archive.losses[rows], archive.order.excess(archive.constraints[rows])])]


def select_spaced(archive: Archive, rows: Indices, spacing: float, count: int) -> Indices:
    """Up to `count` of the rows, in their order, less each that has an earlier survivor within `spacing`.

    On rows that come best first, this is Pétrowski's (1996) clearing.
    """
    kept = rows[:0]
    for first in range(0, len(rows), CHUNK):
        chunk = rows[first : first + CHUNK]
        chunk = chunk[(cdist(archive.points[chunk], archive.points[kept]) > spacing).all(axis=1)]
        crowds = np.tril(squareform(pdist(archive.points[chunk]) <= spacing))
        survives = np.ones(len(crowds), dtype=bool)
        for index in np.flatnonzero(crowds.any(axis=1)):
            survives[index] = not crowds[index] @ survives
        kept = np.append(kept, chunk[survives[: len(chunk)]])
        if len(kept) >= count:
            break
    return kept[:count]


def _look_like_probes(points: Array) -> NDArray[np.bool_]:
    """Known points have lost their origins, but another run's finite differences still show by their places."""
    moves = np.abs(np.diff(points, axis=0))
    tiny = (moves.max(axis=1) < LONGEST_DIFFERENCE) & np.isin((moves > ROUNDING).sum(axis=1), (1, 2))
    return np.append(False, tiny)
