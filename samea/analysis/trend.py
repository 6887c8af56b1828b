"""Whether a run was still improving when it ended."""

import math
import statistics
from typing import NamedTuple

import numpy as np

from samea.analysis.history import gains, inside
from samea.result import Result
from samea.trials.trial import Trial

# A run is still improving if this last share of it gained more than SMALL_GAIN, of the value or of the whole descent.
RECENT = 0.25
SMALL_GAIN = 1e-3
# With fewer evaluations per variable than this, a pause in the gains says nothing.
ENOUGH_TO_JUDGE = 10
# A descent has converged once so many trials lie this near the answer in the unit cube, and do next to no better.
CROWD = 2
NEAR = 1e-3
# Next to nothing is this share of the value or, since a value may tend to zero, a far smaller one of the descent.
OF_THE_VALUE = 1e-5
OF_THE_DESCENT = 1e-8


class Trend(NamedTuple):
    improving: bool | None
    converged: bool
    recent_evaluations: int
    recent_gain: float | None


def trend(result: Result) -> Trend:
    recent = math.ceil(RECENT * result.nfev)
    records = list(gains(result))
    earlier = [trial.loss for count, trial in records if count <= result.nfev - recent]
    gain = earlier[-1] - records[-1][1].loss if earlier else None
    if not records or result.stderr is not None or result.nfev <= 1:
        return Trend(None, False, recent, gain)
    if _has_converged(result, [trial for _, trial in records]):
        return Trend(False, True, recent, gain)
    if len({trial.design for trial in result.history if trial.design}) >= result.goal.space.size:
        return Trend(False, False, recent, gain)
    # The value alone is no measure if it has a large offset, nor the descent alone if the value nears zero.
    if gain is None or gain > SMALL_GAIN * min(abs(earlier[-1]), _descent(result)):
        return Trend(True, False, recent, gain)
    return Trend(False if result.nfev >= ENOUGH_TO_JUDGE * result.goal.space.free else None, False, recent, gain)


def _has_converged(result: Result, records: list[Trial]) -> bool:
    """Either the last gains were next to nothing, or nothing is left to gain above zero."""
    best = records[-1]
    descent = _descent(result)
    if abs(best.loss) <= OF_THE_DESCENT * descent:
        return sum(_is_near(trial, best) for trial in inside(result) if trial is not best) >= CROWD
    last = records[-1 - CROWD : -1]
    crowded = len(last) == CROWD and all(_is_near(trial, best) for trial in last)
    return crowded and last[0].loss - best.loss <= OF_THE_VALUE * min(abs(best.loss), descent)


def _is_near(trial: Trial, best: Trial) -> bool:
    return bool(np.abs(trial.point - best.point).max(initial=0) <= NEAR)


def _descent(result: Result) -> float:
    """From a typical early value to the best."""
    losses = [trial.loss for trial in inside(result) if trial.feasible]
    return statistics.median(losses[:ENOUGH_TO_JUDGE]) - min(losses)
