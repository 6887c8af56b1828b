"""Notices noise that nobody declared."""

from collections import defaultdict

import numpy as np
from scipy.spatial.distance import cdist, pdist

from samea.problem.space import Design
from samea.support.arrays import Array
from samea.trials.archive import Archive, smallest
from samea.trials.noise import MOST_CONSTRAINTS, MOST_POINTS
from samea.trials.trial import Trial

# Noise that nobody declared is looked for in a crowd of at least so many trials, this near to one of the lowest.
CROWD = 12
TIGHT = 3e-3
# Around an exact minimum, however sharp, values rise with distance: their rank correlation is above this.
RISING = 0.5
# Noise is as large between the closest trials, which must be this close, as across the crowd. A rugged function
# falls to less than this share.
TWINS = 5e-4
UNDIMINISHED = 0.4
# Scatter under these shares of the run's whole descent, or of the value, is a solver's jitter or rounding.
JITTER = 3e-3
ROUNDING = 1e-5
# Repeats that differ by less than this share of the gap between the best designs could not change the answer.
MATTERS = 0.01
# A lucky draw is a spike: towards each of its nearest neighbours, so many times as steep as towards the farthest.
SPIKE_NEIGHBOURS = 4
STEEPER = 2.0


def draws(archive: Archive) -> list[list[Trial]]:
    """The trials that succeeded, in a list for each design."""
    by_design: defaultdict[Design | None, list[Trial]] = defaultdict(list)
    for trial in archive.trials:
        if not trial.failed:
            by_design[trial.levels].append(trial)
    return list(by_design.values())


def shows_noise(archive: Archive) -> bool:
    """Whether repeats differ, or the values at all but the same point scatter widely and without pattern."""
    if _repeats_differ(archive):
        return True
    rows = np.flatnonzero(np.isfinite(archive.losses))
    points = archive.points[rows]
    losses = archive.losses[rows]
    if len(rows) < CROWD or not points.size:
        return False
    start = np.median(losses[: 2 * points.shape[1] + 1])
    crowds = [row for row in cdist(points[smallest(losses, CROWD)], points) < TIGHT if row.sum() >= CROWD]
    scatter = min((size for row in crowds if (size := _scatter(points[row], losses[row], start))), default=None)
    return scatter is not None and _between_twins(points, losses) > UNDIMINISHED * scatter


def looks_lucky(archive: Archive, best: Trial) -> bool:
    """Whether the best trial is a spike, where a smooth minimum is flat. Only a repeat tells luck from ruggedness."""
    if not (best.charged and 2 * SPIKE_NEIGHBOURS < len(archive) - archive.failures <= MOST_POINTS):
        return False
    rows = archive.nearest(best.point, len(archive))[1:]
    distances = np.linalg.norm(archive.points[rows] - best.point, axis=1)
    constraints = archive.constraints[rows]
    binding = np.flatnonzero((constraints[:SPIKE_NEIGHBOURS] > 0).any(axis=0))[:MOST_CONSTRAINTS]
    with np.errstate(all="ignore"):
        rises = [archive.losses[rows] - best.loss, *(constraints[:, own] - best.constraints[own] for own in binding)]
        return any(_is_spike(np.abs(own), distances) for own in rises)


def _is_spike(rises: Array, distances: Array) -> bool:
    """From one trial to the others, nearest first."""
    near = slice(SPIKE_NEIGHBOURS)
    far = slice(-SPIKE_NEIGHBOURS, None)
    slopes = rises / distances
    if not np.ptp(rises[far]):  # Beside a plateau, any dip is a spike.
        return False
    is_steep = slopes[near].min() > STEEPER * np.median(slopes[far])
    return bool(is_steep and np.median(rises[near]) > JITTER * np.median(rises[far]))


def _repeats_differ(archive: Archive) -> bool:
    """By enough to matter: beside the gaps between the best designs, or to whether a constraint holds."""
    groups = draws(archive)
    repeated = [trials for trials in groups if len(trials) > 1]
    if not repeated:
        return False
    lowest = np.array([min(map(_losses, trials)) for trials in groups])
    gaps = np.array([_gap(column) for column in lowest.T])
    for trials in repeated:
        table = np.array([[*_losses(trial), *trial.constraints] for trial in trials])
        least = np.maximum(MATTERS * gaps, ROUNDING * np.abs(_losses(trials[0])))
        least = np.append(least, MATTERS * archive.order.units)
        if (np.ptp(table, axis=0) > least).any():
            return True
    return False


def _losses(trial: Trial) -> tuple[float, ...]:
    return trial.losses or (trial.loss,)


def _gap(losses: Array) -> float:
    lowest = np.unique(losses)[:4]
    return float(np.median(np.diff(lowest))) if len(lowest) > 1 else 0.0


def _scatter(points: Array, losses: Array, start: float) -> float:
    """The typical difference between a crowd's values, or 0 if they are as good as equal or have a pattern."""
    low, middle = np.quantile(losses, [0.05, 0.3])  # The lowest only, since an exact optimum may lie at a cliff.
    if not middle - low > max(JITTER * abs(start - low), ROUNDING * abs(low)):
        return 0.0
    distances = np.linalg.norm(points - points[losses.argmin()], axis=1)
    rising = np.corrcoef(distances.argsort().argsort(), losses.argsort().argsort())[0, 1] > RISING
    return 0.0 if rising else float(np.median(pdist(losses[:MOST_POINTS, None])))


def _between_twins(points: Array, losses: Array) -> float:
    """The typical difference between the closest of the low trials, or 0 if none are close enough to tell."""
    low = smallest(losses, MOST_POINTS)
    gaps = pdist(points[low])
    closest = smallest(gaps, CROWD)
    return float(np.median(pdist(losses[low, None])[closest])) if gaps[closest[-1]] < TWINS else 0.0
