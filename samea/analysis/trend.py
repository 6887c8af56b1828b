"""Whether a run was still improving when it ended."""

import math
import statistics
from typing import NamedTuple

import numpy as np

from samea.analysis.history import gains, inside
from samea.analysis.hypervolume import Hypervolume
from samea.result import Result
from samea.trials.trial import Trial

# A run is still improving if this last share of it gained more than SMALL_GAIN, of the value or of the whole descent.
RECENT = 0.25
SMALL_GAIN = 1e-3
# A front can always be filled in further, so a smaller share of its hypervolume does not count.
SMALL_GROWTH = 5e-3
# With fewer evaluations per variable than this, a pause in the gains says nothing.
ENOUGH_TO_JUDGE = 10
# A descent has converged once so many trials lie this near the answer in the unit cube, and differ by next to nothing.
CROWD = 2
NEAR = 1e-3
# Next to nothing is this share of the value or, since a value may tend to zero, a far smaller one of the descent.
OF_THE_VALUE = 1e-5
OF_THE_DESCENT = 1e-8
# A value this small a share of the descent is zero, even if one step reached it.
ROUNDING = 1e-18


class Trend(NamedTuple):
    improving: bool | None
    converged: bool
    recent_evaluations: int
    recent_gain: float | None


def trend(result: Result) -> Trend:
    recent = math.ceil(RECENT * result.nfev)
    if result.goal.several:
        return _growth(result, recent)
    records = list(gains(result))
    earlier = [trial.loss for count, trial in records if count <= result.nfev - recent]
    gain = earlier[-1] - records[-1][1].loss if earlier else None
    if not records or result.stderr is not None or result.nfev <= 1:
        return Trend(None, False, recent, gain)
    if _has_converged(result, records[-1][1]):
        return Trend(False, True, recent, gain)
    if _is_exhausted(result):
        return Trend(False, False, recent, gain)
    # The value alone is no measure if it has a large offset, nor the descent alone if the value nears zero.
    if gain is None or gain > SMALL_GAIN * min(abs(earlier[-1]), _descent(result)):
        return Trend(True, False, recent, gain)
    return Trend(False if result.nfev >= ENOUGH_TO_JUDGE * result.goal.space.free else None, False, recent, gain)


def _growth(result: Result, recent: int) -> Trend:
    """The gain is a share of the front's hypervolume."""
    if not result.front or result.stderr is not None or result.nfev <= 1:
        return Trend(None, False, recent, None)
    earlier, now = Hypervolume([result]).after(result, [result.nfev - recent, result.nfev])
    gain = 1 - earlier / now
    if _is_exhausted(result):
        return Trend(False, False, recent, gain)
    if gain > SMALL_GROWTH:
        return Trend(True, False, recent, gain)
    return Trend(False if result.nfev >= ENOUGH_TO_JUDGE * result.goal.space.free else None, False, recent, gain)


def _is_exhausted(result: Result) -> bool:
    return len({trial.design for trial in result.history if trial.design}) >= result.goal.space.size


def _has_converged(result: Result, best: Trial) -> bool:
    """Either the steps round the answer change next to nothing, or nothing is left to gain above zero."""
    descent = _descent(result)
    crowd = [trial for trial in inside(result) if _is_short_step(trial, best)]
    if abs(best.loss) <= OF_THE_DESCENT * descent:
        return len(crowd) >= CROWD or 0 < abs(best.loss) <= ROUNDING * descent
    negligible = OF_THE_VALUE * min(abs(best.loss), descent)
    return sum(abs(trial.loss - best.loss) <= negligible for trial in crowd) >= CROWD


def _is_short_step(trial: Trial, best: Trial) -> bool:
    """The probes of a finite difference are short on any slope."""
    return trial.origin != "probe" and bool(0 < np.abs(trial.point - best.point).max(initial=0) <= NEAR)


def _descent(result: Result) -> float:
    """From a typical early value to the best."""
    losses = [trial.loss for trial in inside(result) if trial.feasible]
    return statistics.median(losses[:ENOUGH_TO_JUDGE]) - min(losses)
