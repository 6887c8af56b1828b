"""A run's answer. Where values are noisy, the lowest is only the luckiest, so a model of its neighbours chooses."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist, pdist

from samea.problem.space import Design
from samea.support.arrays import Array
from samea.trials.archive import Archive, Indices, smallest
from samea.trials.ledger import Ledger
from samea.trials.noise import MOST_POINTS, estimates, surely_feasible, violations
from samea.trials.trial import Trial

# Values within this many times the scatter of the best tell where the optimum is. Higher ones only strain the model.
RELEVANT = 12
# The model gets at least so many points per variable.
LEAST_POINTS = 6
# The neighbours whose mean is a first guess at a point's true value.
VOTERS = 10
# A point is judged at its estimate plus so many standard errors, so that one with little evidence does not win.
CAUTION = 1.0
# A design overrules the model if its repeats are lower by so many standard errors, once there are so many in all.
OVERRULING, LEAST_REPEATS = 3.0, 4

# Noise that nobody declared is looked for in a crowd of at least so many trials, this near to one of the lowest.
CROWD, TIGHT = 12, 3e-3
# Around an exact minimum, however sharp, values rise with distance: their rank correlation is above this.
RISING = 0.5
# Noise is as large between the closest trials, which must be this close, as across the crowd. A rugged function
# falls to less than this share.
TWINS, UNDIMINISHED = 5e-4, 0.4
# Scatter under these shares of the run's whole descent, or of the value, is a solver's jitter or rounding.
JITTER, ROUNDING = 3e-3, 1e-5
# Repeats that differ by less than this share of the gap between the best designs could not change the answer.
MATTERS = 0.01


class Answer(NamedTuple):
    """`stderr` is None where `loss` is exact, and infinite where there are too few trials to tell."""

    trial: Trial
    loss: float
    stderr: float | None
    maxcv: float
    """By how much the worst constraint is broken, as far as the evidence goes."""


def answer(ledger: Ledger) -> Answer | None:
    best, archive = ledger.best, ledger.archive
    if best is None:
        return None
    with np.errstate(all="ignore"):
        if ledger.noisy or shows_noise(archive):
            return _audited(_by_evidence(archive, best), archive)
    return Answer(best, best.loss, None, best.maxcv)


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
    points, losses = archive.points[rows], archive.losses[rows]
    if len(rows) < CROWD or not points.size:
        return False
    start = np.median(losses[: 2 * points.shape[1] + 1])
    crowds = [row for row in cdist(points[smallest(losses, CROWD)], points) < TIGHT if row.sum() >= CROWD]
    scatter = min((size for row in crowds if (size := _scatter(points[row], losses[row], start))), default=None)
    return scatter is not None and _between_twins(points, losses) > UNDIMINISHED * scatter


def _repeats_differ(archive: Archive) -> bool:
    """By enough to matter: beside the gaps between the best designs, or to whether a constraint holds."""
    groups = draws(archive)
    repeated = [trials for trials in groups if len(trials) > 1]
    if not repeated:
        return False
    lowest = np.unique([min(trial.loss for trial in trials) for trials in groups])[:4]
    gap = np.median(np.diff(lowest)) if len(lowest) > 1 else 0.0
    for trials in repeated:
        table = np.array([[trial.loss, *trial.constraints] for trial in trials])
        least = np.append(max(MATTERS * gap, ROUNDING * abs(table[0, 0])), MATTERS * archive.order.units)
        if (np.ptp(table, axis=0) > least).any():
            return True
    return False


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


def _by_evidence(archive: Archive, luckiest: Trial) -> Answer:
    """First the trials that the evidence shows to be feasible, or least violating; then the best estimate of those."""
    rows = np.flatnonzero(np.isfinite(archive.losses))
    unsure = Answer(luckiest, luckiest.loss, math.inf, luckiest.maxcv)
    if len(rows) < 3:
        return unsure
    doubts, excesses = violations(archive, luckiest)
    if np.isinf(doubts).all():
        return unsure
    eligible = doubts == doubts.min()
    rows = _relevant(archive, np.flatnonzero(eligible))
    means, errors = estimates(archive.points[rows], archive.losses[rows])
    chosen = np.where(eligible[rows], means + CAUTION * errors, np.inf).argmin()
    row = rows[chosen]
    return Answer(archive.trials[row], float(means[chosen]), float(errors[chosen]), float(excesses[row]))


def _audited(modelled: Answer, archive: Archive) -> Answer:
    """A model smooths a narrow dip away, but repeats prove it. The first draw is left out, since it was picked."""
    groups = [(trials, np.array([trial.loss for trial in trials])) for trials in draws(archive) if len(trials) > 1]
    repeats = sum(len(losses) - 1 for _, losses in groups)
    if repeats < LEAST_REPEATS:
        return modelled
    variance = sum(len(losses) * losses.var() for _, losses in groups) / repeats
    chosen, bar = modelled, modelled.loss
    for trials, losses in groups:
        mean, error = float(losses[1:].mean()), math.sqrt(variance / (len(losses) - 1))
        if mean + OVERRULING * error < bar and trials[-1].eligible and surely_feasible(trials):
            chosen = Answer(trials[-1], mean, error, 0.0)
            bar = mean + OVERRULING * error
    return chosen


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
