"""A run's answer. Where values are noisy, the lowest is only the luckiest, so a model of its neighbours chooses."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from samea.archive import Archive, Indices, smallest
from samea.arrays import Array
from samea.ledger import Ledger
from samea.trial import Trial

# Values within this many times the scatter of the best tell where the optimum is. Higher ones only strain the model.
RELEVANT = 12
# The model's cost is the cube of its points. It gets at least so many a variable.
MOST_POINTS, LEAST_POINTS = 300, 6
# The neighbours whose mean is a first guess at a point's true value.
VOTERS = 10
# A point is judged at its estimate plus so many standard errors, so that one with little evidence does not win.
CAUTION = 1.0

# Noise that nobody declared is looked for in a crowd of so many trials, this near to one of the lowest in the cube.
CROWD, TIGHT = 8, 1e-4
# The scatter of an exact function is larger so many times further out.
FURTHER = 30
# Scatter under these shares of the run's whole descent, or of the value, is a solver's jitter or rounding.
JITTER, ROUNDING = 5e-3, 1e-5


class Answer(NamedTuple):
    """`stderr` is None where `loss` is exact, and infinite where there are too few trials to tell."""

    trial: Trial
    loss: float
    stderr: float | None


def answer(ledger: Ledger) -> Answer | None:
    best, archive = ledger.best, ledger.archive
    if best is None:
        return None
    with np.errstate(all="ignore"):
        if ledger.noisy or shows_noise(archive):
            return _by_evidence(archive, best)
    return Answer(best, best.loss, None)


def shows_noise(archive: Archive) -> bool:
    """Whether the values at all but the same point scatter widely, and no more so much further out."""
    rows = np.flatnonzero(np.isfinite(archive.losses))
    points, losses = archive.points[rows], archive.losses[rows]
    if len(rows) < 2 * CROWD or not points.size:
        return False
    distances = min(cdist(points[smallest(losses, CROWD)], points), key=lambda row: np.partition(row, CROWD)[CROWD])
    crowd = smallest(distances, CROWD)
    beyond = np.flatnonzero(distances > FURTHER * distances[crowd[-1]])
    if distances[crowd[-1]] > TIGHT or len(beyond) < CROWD:
        return False
    inner, outer = np.sort(losses[crowd]), losses[beyond[smallest(distances[beyond], CROWD)]]
    # At the edge of a cliff, values fall into a few levels: most gaps between them are tiny, as are the lowest.
    scatter = min(CROWD / 3 * np.median(np.diff(inner)), inner[2] - inner[0])
    descent = np.median(losses[: 2 * CROWD]) - inner[0]
    wide = scatter > max(JITTER * descent, ROUNDING * abs(inner[0]))
    return bool(wide and np.median(np.abs(outer - np.median(inner))) < 3 * inner.std())


def _by_evidence(archive: Archive, luckiest: Trial) -> Answer:
    from samea.surrogates.smoothing import (
        smoothed,
    )  # This imports scikit-learn, which an exact run's load does without.

    eligible = np.isfinite(archive.losses) & (archive.constraints.max(axis=1, initial=0) <= luckiest.maxcv)
    rows = _relevant(archive, np.flatnonzero(eligible))
    if len(rows) < 3:
        return Answer(luckiest, luckiest.loss, math.inf)
    means, errors = smoothed(archive.points[rows], archive.losses[rows])
    chosen = np.where(eligible[rows], means + CAUTION * errors, np.inf).argmin()
    return Answer(archive.trials[rows[chosen]], float(means[chosen]), float(errors[chosen]))


def _relevant(archive: Archive, eligible: Indices) -> Indices:
    """The rows that bear on the optimum, with the eligible one that has the best neighbours first."""
    points, losses = archive.points, archive.losses
    rows = np.flatnonzero(np.isfinite(losses))
    lowest = eligible[smallest(losses[eligible], min(MOST_POINTS, 3 + len(eligible) // 10))]
    neighbors = np.array([losses[archive.nearest(points[row], VOTERS, rows)] for row in lowest])
    anchor = lowest[(losses[lowest] + neighbors.sum(axis=1)).argmin()]
    heights = np.abs(losses[rows] - losses[anchor])
    scatter = np.median(np.abs(neighbors[:, :3] - losses[lowest, None]).max(axis=1))
    least = min(len(rows), LEAST_POINTS * (points.shape[1] + 2))
    rows = rows[heights <= max(RELEVANT * scatter, np.sort(heights)[least - 1])]
    return np.append(anchor, _nearest(points, rows[rows != anchor], points[anchor]))


def _nearest(points: Array, rows: Indices, centre: Array) -> Indices:
    """Among equally near ones, such as repeats, the order of evaluation decides and not the value."""
    return rows[np.linalg.norm(points[rows] - centre, axis=1).argsort(kind="stable")[: MOST_POINTS - 1]]
