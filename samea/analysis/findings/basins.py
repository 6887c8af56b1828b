"""The best designs of other basins.

A trial is a candidate if no better one lies near it (Preuss's nearest-better clustering). That alone would take every
stray sample for a basin, so a local model must also show a minimum beside it, and a rise towards the better trial.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from samea.analysis.history import named
from samea.analysis.models.landscape import Landscape
from samea.analysis.models.local import Local, neighborhoods
from samea.analysis.models.sample import Sample
from samea.support.arrays import Array

# Designs are distinct if they lie this far apart in the unit cube.
DISTINCT = 0.1
MOST_ALTERNATIVES = 5
# The best so many candidates are modelled, of those among the best so many distinct trials.
MOST_MODELLED = 12
MOST_CANDIDATES = 200
# As shares of the distance to the better trial: the model's neighbourhoods, and how near its minimum must be.
RADII = (0.25, 0.5, 1.0)
SETTLED = 0.15
TIGHT = 1e-3
DIFFERENCE = 1e-6
ITERATIONS = 40


def alternatives(landscape: Landscape) -> pd.DataFrame:
    """A row for each, best first. The best trial with other options counts as a basin of its own."""
    sample = landscape.sample
    rows = []
    modelled = 0
    for row, better in _candidates(sample):
        modelled += better is not None
        if better is None or (modelled <= MOST_MODELLED and _is_basin(landscape, row, better)):
            rows.append(row)
        if len(rows) == MOST_ALTERNATIVES:
            break
    return table_of(sample, rows)


def table_of(sample: Sample, rows: list[int]) -> pd.DataFrame:
    trials = [sample.trials[row] for row in rows]
    cells = [[trial.value, *named(sample.result, trial).values()] for trial in trials]
    index = pd.Index([trial.id for trial in trials], name="trial")
    names = ["x.value" if name == "value" else name for name in sample.space.names]  # As in `to_frame`.
    return pd.DataFrame(cells, index=index, columns=["value", *names])


def _candidates(sample: Sample) -> Iterator[tuple[int, int | None]]:
    """Best first, each with the nearest better trial that has its options, if there is one."""
    allowed = [row for row, trial in enumerate(sample.trials) if row and trial.eligible and trial.feasible]
    ranked = np.array([0, *sorted(allowed, key=sample.losses.__getitem__)])
    points = sample.points[ranked]
    options = points[:, ~sample.space.ordered]
    covered = np.zeros(len(points), dtype=bool)
    for _ in range(MOST_CANDIDATES):
        place = covered.argmin()
        distances = cdist(points[place, None], points)[0]
        covered |= distances < DISTINCT
        rivals = np.flatnonzero((options[:place] == options[place]).all(axis=1))
        if place and not len(rivals):
            yield ranked[place], None
        elif place and _is_crowded(sample, distances, distances[rivals].min()):
            yield ranked[place], ranked[rivals[distances[rivals].argmin()]]
        if covered.all():
            return


def _is_crowded(sample: Sample, distances: Array, to_better: float) -> bool:
    """Whether a trial stands apart from better ones, with enough others round it to have been the end of a descent."""
    return to_better >= DISTINCT and (distances < to_better / 2).sum() > sample.space.ordered.sum()


def _is_basin(landscape: Landscape, row: int, better: int) -> bool:
    sample = landscape.sample
    way = sample.points[better] - sample.points[row]
    distance = float(np.linalg.norm(way))
    unit = sample.gain or 1.0
    for rows in neighborhoods(sample, row, tuple(distance * share for share in RADII)):
        loss = Local(sample, rows, (sample.losses[rows, None] - sample.losses[row]) / unit)
        limits = Local(sample, rows, landscape.scaled_constraints(rows)) if len(landscape.tightest) else None
        lowest = _descend(sample, row, loss, limits, 2 * SETTLED * distance)
        left = np.linalg.norm(lowest - sample.points[row]) > SETTLED * distance
        if left and (_is_surely_lower(lowest, loss) or not _is_tight(sample, row)):
            return False
        if _is_walled(sample.points[row] + np.outer(np.geomspace(0.01, 0.5, 12), way), loss, limits):
            return True
    return False


def _is_surely_lower(point: Array, loss: Local) -> bool:
    return bool(loss.mean(point[None]) < -loss.deviation(point[None]))


def _is_tight(sample: Sample, row: int) -> bool:
    """Whether a search converged on a trial. With many variables, that leaves too few trials for a sure curvature."""
    return bool((cdist(sample.points[row, None], sample.points) < TIGHT).sum() > sample.space.ordered.sum() + 1)


def _is_walled(path: Array, loss: Local, limits: Local | None) -> bool:
    """Whether somewhere on the path the loss is surely higher than at its start, or a constraint surely broken."""
    return any((model.mean(path) > 3 * model.deviation(path)).any() for model in (loss, limits) if model)


def _descend(sample: Sample, row: int, loss: Local, limits: Local | None, reach: float) -> Array:
    """The model's minimum within reach of a trial."""
    start = sample.points[row]
    reaches = reach * sample.space.ordered
    steepness = np.linalg.norm(loss.expansion.slopes) * reach + 1e-12
    return minimize(
        lambda x: loss.mean(x[None])[0, 0] / steepness,
        start.clip(0, 1),
        jac=lambda x: _slopes(loss, x)[0] / steepness,
        method="SLSQP",
        bounds=np.column_stack([start - reaches, start + reaches]).clip(0, 1),
        constraints=_inequality(limits) if limits else (),
        options={"maxiter": ITERATIONS, "ftol": 1e-9},
    ).x


def _inequality(limits: Local) -> dict[str, Any]:
    return {"type": "ineq", "fun": lambda x: -limits.mean(x[None])[0], "jac": lambda x: -_slopes(limits, x)}


def _slopes(model: Local, point: Array) -> Array:
    steps = DIFFERENCE * np.eye(len(point))
    return (model.mean(point + steps) - model.mean(point - steps)).T / (2 * DIFFERENCE)
