"""How a front has grown: the volume that it dominates, against the evaluations paid for."""

from collections.abc import Sequence

import moocore
import numpy as np

from samea.analysis.history import gains
from samea.result import Result
from samea.support.arrays import Array
from samea.trials.pareto import losses_of

# The reference point lies this share of the front's span past its worst.
BEYOND = 0.1
# With more objectives the exact volume takes too long, and so many directions estimate it.
MOST_EXACT = 4
DIRECTIONS = 2048


class Hypervolume:
    """On one scale for all these results: 1 is the box from the best of their fronts to the reference point."""

    def __init__(self, results: Sequence[Result]) -> None:
        members = losses_of([trial for result in results for trial in result.front])
        feasible = losses_of([trial for result in results for trial in result.history if trial.feasible])
        self._ideal = members.min(axis=0)
        spans = np.ptp(members, axis=0)
        spans = np.where(spans > 0, spans, np.median(feasible, axis=0) - self._ideal)  # A front of one point has none.
        self._sides = (1 + BEYOND) * np.where(spans > 0, spans, 1.0)

    def after(self, result: Result, counts: Sequence[int]) -> list[float]:
        """For each count, that of the run's front after so many evaluations."""
        records = list(gains(result))
        costs = np.array([cost for cost, _ in records])
        losses = losses_of([trial for _, trial in records])
        return [self._volume(losses[costs <= count]) for count in counts]

    def _volume(self, losses: Array) -> float:
        if not len(losses):
            return 0.0
        scaled = (losses - self._ideal) / self._sides
        reference = np.ones(len(self._ideal))
        if len(reference) <= MOST_EXACT:
            return float(moocore.hypervolume(scaled, ref=reference))
        return float(moocore.hv_approx(scaled, ref=reference, nsamples=DIRECTIONS))
