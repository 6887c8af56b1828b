"""A run's answer. Where values are noisy, the lowest is only the luckiest, so a model of its neighbours chooses."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from samea.support.arrays import Array
from samea.trials.archive import Archive, Indices, smallest
from samea.trials.ledger import Ledger
from samea.trials.noise import MOST_POINTS, estimates, surely_feasible, violations
from samea.trials.noisy_front import Estimates
from samea.trials.pareto import pick
from samea.trials.scatter import draws, shows_noise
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
OVERRULING = 3.0
LEAST_REPEATS = 4


class Answer(NamedTuple):
    """`stderr` is None where `loss` is exact, and infinite where there are too few trials to tell."""

    trial: Trial
    loss: float
    stderr: Any
    maxcv: float
    """By how much the worst constraint is broken, as far as the evidence goes."""
    front: Sequence[Trial] = ()
    """Under several objectives. Then `trial` is its balanced pick, and `stderr` has an entry for each objective."""


def answer(ledger: Ledger) -> Answer | None:
    best = ledger.best
    archive = ledger.archive
    if best is None:
        return None
    with np.errstate(all="ignore"):
        if ledger.noisy or shows_noise(archive):
            if ledger.goal.several:
                return _front_by_evidence(ledger, best)
            return _audited(_by_evidence(archive, best), archive)
    return exact_answer(ledger, best)


def exact_answer(ledger: Ledger, best: Trial) -> Answer:
    front = ledger.front.in_order()
    chosen = pick(front) if front else best
    return Answer(chosen, chosen.loss, None, chosen.maxcv, front)


def _front_by_evidence(ledger: Ledger, luckiest: Trial) -> Answer:
    """Among the trials that the evidence shows to be feasible; if there are none, the least violating."""
    estimated = Estimates(ledger.archive)
    doubts, excesses = violations(ledger.archive, luckiest)
    if np.isinf(doubts).all():
        return exact_answer(ledger, luckiest)._replace(stderr=(math.inf,) * len(luckiest.losses))
    rows = estimated.front(np.flatnonzero(doubts == doubts.min()))
    rows = rows[excesses[rows] == excesses[rows].min()]
    front = [estimated.trial(row, ledger.goal.signs) for row in rows]
    chosen = pick(front)
    row = rows[front.index(chosen)]
    stderr = tuple(estimated.errors[row].tolist())
    return Answer(chosen, chosen.loss, stderr, float(excesses[row]), () if excesses[row] else front)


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
    chosen = modelled
    bar = modelled.loss
    for trials, losses in groups:
        mean = float(losses[1:].mean())
        error = math.sqrt(variance / (len(losses) - 1))
        if mean + OVERRULING * error < bar and trials[-1].eligible and surely_feasible(trials):
            chosen = Answer(trials[-1], mean, error, 0.0)
            bar = mean + OVERRULING * error
    return chosen


def _relevant(archive: Archive, eligible: Indices) -> Indices:
    """The rows that bear on the optimum, with the eligible one that has the best neighbours first."""
    points = archive.points
    losses = archive.losses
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
