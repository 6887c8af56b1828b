"""The places where descents have ended, each with a niche round it that new ones keep out of."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from samea.search.modelling.neighbors import best_first, select_spaced, usable
from samea.support.arrays import Array
from samea.trials.archive import Archive, Indices


@dataclass(frozen=True)
class NicheTuning:
    radius: float = 0.1
    grain: float = 0.02
    """As shares of the cube's diagonal: a niche's first radius, and how far apart landmarks lie."""
    widening: float = 1.5
    """A niche grows by this factor whenever a descent ends in it again."""
    landmarks: int = 20
    """How many are kept per variable."""


class Niches:
    def __init__(self, archive: Archive, tuning: NicheTuning) -> None:
        dimension = archive.points.shape[1]
        self.archive = archive
        self.tuning = tuning
        self.radius = tuning.radius * np.sqrt(dimension)
        self.grain = tuning.grain * np.sqrt(dimension)
        self.capacity = min(max(tuning.landmarks * dimension, 30), 500)
        self.centres = np.empty((0, dimension))
        self.radii = np.empty(0)
        self._landmarks: Indices = np.empty(0, dtype=np.intp)
        self._seen = 0

    def close(self, point: Array) -> None:
        """Close the niche where a descent ended. One that is entered again was drawn too small."""
        inside = np.linalg.norm(self.centres - point, axis=1) < np.minimum(self.radii, self.radius)
        self.radii[inside] *= self.tuning.widening
        if not inside.any():
            self.centres = np.vstack([self.centres, point])
            self.radii = np.append(self.radii, self.radius)

    def clearance(self, points: Array) -> Array:
        """The distance from the nearest closed niche's centre, in its radii."""
        return (cdist(points, self.centres) / self.radii).min(axis=1, initial=np.inf)

    def landmarks(self) -> Indices:
        """The rows of the best trials that lie a grain apart, best first. A descent's crowd counts once."""
        rows = best_first(self.archive, np.concatenate([self._landmarks, usable(self.archive, self._seen)]))
        self._landmarks = select_spaced(self.archive, rows, self.grain, self.capacity)
        self._seen = len(self.archive)
        return self._landmarks

    def outside(self) -> Indices:
        """The landmarks that will not draw a new descent back into a closed niche."""
        rows = self.landmarks()
        return rows[self.clearance(self.archive.points[rows]) > 1]
