"""How far each variable can move alone, before it costs 1% of the run's gain or breaks a constraint."""

import numpy as np
import pandas as pd

from samea.analysis.findings import Unsupported
from samea.analysis.models.landscape import Landscape, surest
from samea.problem.variables import Real
from samea.support.arrays import Array

SHARE_OF_GAIN = 0.01
# The moves that are tried, as shares of the way to the bound.
MOVES = np.append(0, np.geomspace(1e-6, 1, 61))
# From one move to the next, even a quartic grows by less than this factor.
LEAP = 3.0
# A constraint is broken past this share of its scale, which keeps an active one from flickering.
SLACK = 1e-3
# The band of two deviations must place an end to this share of its distance, or of the range.
RELATIVE_DOUBT = 0.25
ABSOLUTE_DOUBT = 1e-3
COLUMNS = ["low", "high"]


def tolerance(landscape: Landscape) -> pd.DataFrame:
    """NaN for a choice, and for an end that the trials do not place."""
    sample = landscape.sample
    if not sample.result.feasible:
        raise Unsupported("The answer is not feasible.")
    if not sample.gain or not landscape.surfaces or (len(landscape.tightest) and not landscape.constraints):
        raise Unsupported("Too few trials differ from the answer.")
    table = pd.DataFrame(np.nan, index=sample.space.names, columns=COLUMNS)
    for name, variable, genes in zip(sample.space.names, sample.space.variables, sample.space.genes):
        if isinstance(variable, Real):
            table.loc[name] = [_end(landscape, variable, genes.start, bound) for bound in (0, 1)]
    return table


def check_complete(table: pd.DataFrame, landscape: Landscape) -> None:
    variables = landscape.sample.result.variables
    unsure = [name for name in table.index[table.isna().any(axis=1)] if isinstance(variables[name], Real)]
    if unsure:
        raise Unsupported(f"The trials do not place both ends for {', '.join(unsure)}.")


def _end(landscape: Landscape, variable: Real, gene: int, bound: int) -> float:
    last = variable.decode([bound] * variable.width)
    if not variable.width:
        return last
    start = landscape.sample.centre[gene]
    way = variable.encode(last)[0] - start
    points = np.tile(landscape.sample.centre, (len(MOVES), 1))
    points[:, gene] += MOVES * way
    near, likely, far = (start + way * _crossing(excess) for excess in _excesses(landscape, points))
    ends = [_level_within(variable, start, place) for place in (near, likely, far)]
    placed = abs(far - near) / 2 <= max(RELATIVE_DOUBT * abs(likely - start), ABSOLUTE_DOUBT)
    return ends[1] if placed or ends[0] == ends[2] else np.nan


def _excesses(landscape: Landscape, points: Array) -> Array:
    """At worst, most likely and at best: the largest share of an allowance that is used at each point."""
    mean, deviation = surest(landscape.surfaces, points)
    allowance = SHARE_OF_GAIN * landscape.sample.gain
    rise = mean - mean[0]
    # A fall below the answer is more likely the model's error than a reserve.
    bands = np.array([np.maximum(rise, 0) + 2 * deviation, rise, rise - 2 * deviation]) / allowance
    # A leap is where one model takes over from another, and shows that at least one is wrong.
    leaps = np.flatnonzero((bands[1, 1:] > 1) & (bands[1, :-1] <= 1) & (bands[1, 1:] > LEAP * bands[1, :-1]))
    if len(leaps):
        bands[2, leaps[0] :] = -np.inf
    return np.maximum(bands, _breaches(landscape, points)) if landscape.constraints else bands


def _breaches(landscape: Landscape, points: Array) -> list[Array]:
    """The same for the constraints. One that the move clearly breaks most likely has no slack at all."""
    mean, deviation = surest(landscape.constraints, points)
    mean = (mean - mean[0] + landscape.scaled_constraints(np.array([0]))) / SLACK
    deviation = deviation / SLACK
    broken = (mean - 2 * deviation > 1).any(axis=0)
    return [(mean + 2 * deviation).max(axis=1), (mean + broken).max(axis=1), (mean - 2 * deviation).max(axis=1)]


def _crossing(excess: Array) -> float:
    """The move at which the excess first passes 1."""
    over = np.flatnonzero(~(excess <= 1))
    if not len(over):
        return 1.0
    first = over[0]
    around = slice(max(first - 1, 0), first + 1)
    if not np.isfinite(excess[around]).all():
        return float(MOVES[around.start])
    return float(np.interp(1, excess[around], MOVES[around]))


def _level_within(variable: Real, start: float, end: float) -> float:
    """The level farthest from the `start` that does not pass the `end`."""
    level = variable.decode([end])
    inward = sorted([level, *variable.neighbors(level)], key=lambda own: abs(variable.encode(own)[0] - start))[0]
    passes = abs(variable.encode(level)[0] - start) > abs(end - start) + 1e-12
    return inward if passes else level
