"""The front under noise. Among the draws it would be the luckiest, so it is taken among estimates."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from samea.support.arrays import Array
from samea.trials.archive import Archive, Indices
from samea.trials.noise import MOST_POINTS, estimates
from samea.trials.pareto import layers
from samea.trials.trial import Trial

# A member is judged at its estimate plus so many standard errors, so that one with little evidence does not stay.
CAUTION = 1.0
# With fewer trials, nothing can be told of the noise.
LEAST_TRIALS = 3


class Estimates:
    """The true losses behind each row of the archive, and their standard errors. Both are infinite for a failure."""

    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.means = np.where(np.isfinite(archive.objectives), archive.objectives, np.inf)
        self.errors = np.full_like(self.means, np.inf)
        for rows in _groups(archive.points, np.flatnonzero(np.isfinite(archive.losses))):
            for column, draws in enumerate(archive.objectives[rows].T):
                self.means[rows, column], self.errors[rows, column] = _smoothed(archive.points[rows], draws)

    def front(self, rows: Indices) -> Indices:
        """Those of these rows that no other beats, one for each design."""
        rows = rows[np.unique(self.archive.points[rows], axis=0, return_index=True)[1]]
        if np.isfinite(self.errors[rows]).all():
            rows = rows[layers(self.means[rows] + CAUTION * self.errors[rows]) == 0]
        rows = rows[layers(self.means[rows]) == 0]
        return rows[np.lexsort(self.means[rows].T[::-1])]

    def trial(self, row: int, signs: tuple[float, ...]) -> Trial:
        """A copy of a row's trial, with the estimates as its value."""
        losses = tuple(self.means[row].tolist())
        value = tuple(sign * loss for sign, loss in zip(signs, losses))
        return replace(self.archive.trials[row], value=value, losses=losses, loss=losses[0])


def _smoothed(points: Array, draws: Array) -> tuple[Array, Array]:
    return estimates(points, draws) if draws.min() < draws.max() else (draws, np.zeros(len(draws)))


def _groups(points: Array, rows: Indices) -> Iterator[Indices]:
    """Neighbouring rows, few enough for one model, by halving along the widest variable."""
    if len(rows) > MOST_POINTS:
        widest = points[rows].std(axis=0).argmax()
        for half in np.array_split(rows[points[rows, widest].argsort(kind="stable")], 2):
            yield from _groups(points, half)
    elif len(rows) >= LEAST_TRIALS:
        yield rows
