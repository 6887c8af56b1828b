"""Which trial holds which design, and what a measurement that is no design counts for."""

from typing import Any, Literal

import numpy as np

from samea.problem.constraints import Constraints
from samea.problem.space import Design, Space
from samea.support.arrays import Array
from samea.trials.trial import CHECK, Trial

# A measurement informs the models if it lies within so many widths of the box,
REACH = 1.0
# and breaks no cheap constraint by more than this share of the constraint's typical size.
ROUNDING = 0.05

Breach = Literal["near", "far"]


def breach(constraints: Constraints, levels: Design) -> Breach | None:
    """How the levels break the cheap constraints, if they do."""
    excess = constraints.worst_excess(levels)
    if not excess:
        return None
    return "near" if excess <= ROUNDING else "far"


def standing(trial: Trial, space: Space, levels: Design | None, broken: Breach | None, x: Any = None) -> None:
    """Put a trial at some levels, or without any at `x`.

    It is eligible as the answer at a valid design, and also where a rig that was asked for one just missed the step.
    """
    trial.place(x if levels is None else space.x(levels), levels)
    if levels is None:
        return
    if not broken and space.takes(levels):
        trial.design = levels
    trial.informs = bool(trial.design) or (broken != "far" and space.reaches(levels, REACH))
    trial.eligible = bool(trial.design) or (not broken and _as_asked(trial, space) and space.spans(levels))
    if trial.informs:
        trial.point = space.encode(levels)


def _as_asked(trial: Trial, space: Space) -> bool:
    """Whether a trial that was moved still rounds to the steps and options of the design that was asked for."""
    if not (trial.asked and trial.levels and trial.informs and space.takes(trial.asked)):
        return False
    nearest = space.decode(space.encode(trial.levels))
    discrete = [np.isfinite(variable.size) for variable in space.variables]
    return all(near == asked for near, asked, counts in zip(nearest, trial.asked, discrete) if counts)


class Places:
    """A trial holds its design. One that came close to what was asked for holds that too, or it would recur."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._by_design: dict[Design, Trial] = {}
        self._by_point: dict[bytes, Trial] = {}
        self._last_point: bytes | None = None

    def __len__(self) -> int:
        return len(self._by_design)

    def __contains__(self, design: Design) -> bool:
        return design in self._by_design

    def find(self, point: Array) -> Trial | None:
        # A trial's own point can decode to a design one rounding error from its own, so look for it first.
        return self._by_point.get(point.tobytes()) or self._by_design.get(self.design_at(point))

    def design_at(self, point: Array) -> Design:
        """The last answer is remembered, since a point is looked up just before it is opened."""
        key = point.tobytes()
        if key != self._last_point:
            self._last_point = key
            self._last_design = self._space.decode(point)
        return self._last_design

    def claim(self, trial: Trial) -> None:
        if trial.origin == CHECK and trial.design in self._by_design:
            return
        if trial.design:
            self._by_design[trial.design] = self._by_point[trial.point.tobytes()] = trial
        if trial.asked and _as_asked(trial, self._space):
            self._by_design.setdefault(trial.asked, trial)

    def release(self, trial: Trial) -> None:
        if trial.design and self._by_design.get(trial.design) is trial:
            del self._by_design[trial.design]
            self._by_point.pop(trial.point.tobytes(), None)
