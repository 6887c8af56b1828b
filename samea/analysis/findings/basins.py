"""The best designs of other basins.

A trial is a candidate if no better one lies near it (Preuss's nearest-better clustering). That alone would take every
stray sample for a basin, so a local model must also show a minimum beside it, and a rise towards the better trial.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from samea.analysis.history import named
from samea.analysis.models.landscape import Landscape, Surface
from samea.analysis.models.local import Local, LocalLoss, neighborhoods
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
# Trials this near show a search that converged.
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
    start = sample.points[row]
    way = sample.points[better] - start
    distance = float(np.linalg.norm(way))
    for rows in neighborhoods(sample, row, tuple(distance * share for share in RADII)):
        loss = LocalLoss(Local(sample, rows, sample.losses[rows, None]))
        limits = Local(sample, rows, landscape.scaled_constraints(rows)) if len(landscape.tightest) else None
        descend = partial(_way_down, sample, row, limits, SETTLED * distance)
        lower = descend(loss)
        if lower is not None and (_is_surely_lower(lower, loss, sample.losses[row]) or not _is_tight(sample, row)):
            return False
        if _is_walled(start + np.outer(np.geomspace(0.01, 0.5, 12), way), loss, sample.losses[row], limits):
            # The model of the whole box may know of a narrow valley that the trials here have missed.
            overall = landscape.overall
            lower = descend(overall) if overall and overall.verdict else None
            return not (overall and lower is not None and _is_surely_lower(lower, overall, sample.losses[row]))
    return False


def _is_surely_lower(point: Array, surface: Surface, loss: float) -> bool:
    return bool(surface.mean(point[None])[0] + surface.deviation(point[None])[0] < loss)


def _is_tight(sample: Sample, row: int) -> bool:
    """Whether a search converged on a trial. With many variables, that leaves too few trials for a sure curvature."""
    return bool((cdist(sample.points[row, None], sample.points) < TIGHT).sum() > sample.space.ordered.sum() + 1)


def _is_walled(path: Array, surface: Surface, loss: float, limits: Local | None) -> bool:
    """Whether somewhere on the path the surface is surely above this loss, or a constraint surely broken."""
    rises = (surface.mean(path) - loss > 3 * surface.deviation(path)).any()
    return bool(rises or (limits and (limits.mean(path) > 3 * limits.deviation(path)).any()))


def _way_down(sample: Sample, row: int, limits: Local | None, reach: float, surface: Surface) -> Array | None:
    """Where a descent from a trial leads, unless it ends within reach."""
    start = sample.points[row].clip(0, 1)
    reaches = 2 * reach * sample.space.ordered
    steepness = np.linalg.norm(_slopes(surface.mean, start) * reaches) + 1e-12 * (sample.gain or 1)
    end = minimize(
        lambda x: (surface.mean(x[None])[0] - sample.losses[row]) / steepness,
        start,
        jac=lambda x: _slopes(surface.mean, x) / steepness,
        method="SLSQP",
        bounds=np.column_stack([start - reaches, start + reaches]).clip(0, 1),
        constraints=_inequality(limits) if limits else (),
        options={"maxiter": ITERATIONS, "ftol": 1e-9},
    ).x
    return end if np.linalg.norm(end - start) > reach else None


def _inequality(limits: Local) -> dict[str, Any]:
    return {"type": "ineq", "fun": lambda x: -limits.mean(x[None])[0], "jac": lambda x: -_slopes(limits.mean, x)}


def _slopes(function: Callable[[Array], Array], point: Array) -> Array:
    steps = DIFFERENCE * np.eye(len(point))
    return (function(point + steps) - function(point - steps)).T / (2 * DIFFERENCE)
