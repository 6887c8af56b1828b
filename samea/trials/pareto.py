"""Dominance under several objectives. A trial's `losses` are its values, signed so that lower is better."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from samea.support.arrays import Array
from samea.support.spelling import unknown
from samea.trials.trial import Trial

# The weight of the sum beside the largest term in a pick, which breaks ties.
AUGMENTATION = 1e-6


class Front:
    """The trials that no other beats, in the order in which they came. Trials with equal losses all stay."""

    def __init__(self, objectives: int) -> None:
        self.trials: list[Trial] = []
        self.losses = np.empty((0, objectives))

    def add(self, trial: Trial) -> bool:
        """Whether the trial improves the front."""
        losses = np.array(trial.losses)
        no_worse = (self.losses <= losses).all(axis=1)
        no_better = (self.losses >= losses).all(axis=1)
        if (no_worse & ~no_better).any():
            return False
        kept = no_worse | ~no_better
        if not kept.all():
            self.trials = [self.trials[row] for row in np.flatnonzero(kept)]
        self.trials.append(trial)
        self.losses = np.vstack([self.losses[kept], losses])
        return not no_worse.any()

    def in_order(self) -> list[Trial]:
        """From the best in the first objective to the worst."""
        return [self.trials[row] for row in np.lexsort(self.losses.T[::-1])]


def losses_of(trials: Sequence[Trial]) -> Array:
    return np.array([trial.losses for trial in trials])


def layers(losses: Array) -> Array:
    """For each row: 0 on the front, 1 on the front of the rest, and so on."""
    import moocore  # A run with one objective does without it.

    return moocore.pareto_rank(losses)


def scaled(losses: Array, front: Array) -> Array:
    """0 at the front's best in each objective, and 1 at its worst."""
    ideal = front.min(axis=0) / 2  # In halves, so that no difference overflows.
    span = front.max(axis=0) / 2 - ideal
    return (losses / 2 - ideal) / np.where(span > 0, span, 1.0)


def pick(front: Sequence[Trial], weights: Array | float = 1.0) -> Trial:
    """By Chebyshev's rule: the least of the largest weighted shortfall. Unlike a sum, it reaches concave parts."""
    losses = losses_of(front)
    shortfalls = scaled(losses, losses)
    return front[int(((weights * shortfalls).max(axis=1) + AUGMENTATION * shortfalls.sum(axis=1)).argmin())]


def read_weights(given: Any, names: Sequence[str]) -> Array:
    """The user's weights, in order or by name, scaled so that the largest is 1."""
    if isinstance(given, Mapping):
        for name in given.keys() - set(names):
            raise unknown("objective", name, names)
        given = [given.get(name, 0) for name in names]
    try:
        weights = np.array(given, dtype=float)
    except (TypeError, ValueError):
        weights = np.empty(0)
    if weights.shape != (len(names),):
        raise ValueError(f"weights must be one number for each of {', '.join(names)}, not {given!r}")
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.max() > 0):
        raise ValueError(f"weights must be finite, none negative and not all zero, not {given!r}")
    return weights / weights.max()
