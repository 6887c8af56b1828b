"""What a model of neighbouring trials says of the true values and constraints behind noisy draws."""

import numpy as np
from scipy.special import stdtrit

from samea.support.arrays import Array
from samea.trials.archive import Archive, Indices
from samea.trials.trial import Trial

# The model's cost is the cube of its points.
MOST_POINTS = 300
# So many of a trial's neighbours give its estimate.
NEIGHBOURS = 40
# A noisy constraint or target is met if its estimate is, by so many standard errors: the best of many is picked.
CERTAINTY = 2.0
# Only so many constraints are modelled, those that are broken most often. The others go by their draws.
MOST_CONSTRAINTS = 8
# Scatter under this share of a constraint's spread is the model's error, and not noise.
EXACT = 1e-2


def estimates(points: Array, draws: Array) -> tuple[Array, Array]:
    """The true value at each point, and its standard error."""
    from samea.surrogates.smoothing import smoothed  # With scikit-learn, which an exact run's load does without.

    return smoothed(points, draws)


def nearest_rows(archive: Archive, row: int) -> Indices:
    """The row itself, and then its neighbours."""
    near = archive.nearest(archive.points[row], NEIGHBOURS)
    return np.append(row, near[near != row])


def violations(archive: Archive, luckiest: Trial) -> tuple[Array, Array]:
    """For each row: how far the constraints may be broken, in the ordering's units; and the likeliest worst excess.

    A row is out of the running, at infinity, if its own draw ranks behind that of the `luckiest` trial.
    """
    order = archive.order
    running = [trial.eligible and order.violation(trial) <= order.violation(luckiest) for trial in archive.trials]
    means = archive.constraints.copy()
    errors = np.zeros_like(means)
    rows = _spread_round(archive, luckiest.point)
    for column in _in_doubt(archive.constraints[rows]) if luckiest.feasible else []:
        draws = archive.constraints[rows, column]
        if not _repeats_exactly(archive.points[rows], draws):
            smooth, error = estimates(archive.points[rows], draws)
            if np.std(draws - smooth) > EXACT * np.std(draws):
                errors[:, column] = np.inf  # Of the other rows, nothing is known but one draw.
                means[rows, column] = smooth
                errors[rows, column] = error
    return np.where(running, order.excess(means + CERTAINTY * errors), np.inf), means.max(axis=1, initial=0)


def _spread_round(archive: Archive, point: Array) -> Indices:
    """The trials that succeeded; of very many, an even sample by distance, with the nearest among them."""
    rows = archive.nearest(point, len(archive))
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_POINTS)).round().astype(int)]


def _in_doubt(table: Array) -> Indices:
    """The constraints that come near their limits, those that are broken most often first."""
    near = np.flatnonzero((table.max(axis=0) + table.std(axis=0) > 0) & (np.ptp(table, axis=0) > 0))
    return near[np.argsort(-(table[:, near] > 0).sum(axis=0), kind="stable")][:MOST_CONSTRAINTS]


def surely_feasible(repeats: list[Trial]) -> bool:
    """Whether the repeats of one design alone show that it meets the constraints."""
    table = np.array([trial.constraints for trial in repeats])
    margin = stdtrit(len(table) - 1, 0.975) * table.std(axis=0, ddof=1) / np.sqrt(len(table))
    return bool((table <= 0).all() and (table.mean(axis=0) + margin <= 1e-12 * np.abs(table).max(axis=0)).all())


def _repeats_exactly(points: Array, draws: Array) -> bool:
    """Whether there are repeats, and they all gave the same."""
    places = len(np.unique(points, axis=0))
    return places < len(points) - 2 and len(np.unique(np.column_stack([points, draws]), axis=0)) == places
