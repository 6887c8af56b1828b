"""BFGS on finite differences, which is quickest along smooth valleys in many variables.

It works on the continuous variables, and first tests whether differences can be trusted here, and at what step.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs
from scipy.optimize import lsq_linear

from samea.search.lineage import Lineage
from samea.search.local.line import LineSearch, LineTuning
from samea.search.local.trust_region import TrustRegion
from samea.search.modelling.neighbors import PROBE
from samea.search.protocol import Proposal, Search
from samea.support.arrays import Array
from samea.trials.trial import Trial


@dataclass(frozen=True)
class BfgsTuning:
    least_variables: int = 15
    """With fewer, the trust region is quicker even on smooth functions."""
    first_turn: float = 0.5
    """In gradients per variable: it pays late, once it has learnt the curvature."""
    differences: tuple[float, ...] = (1e-9, 1e-7, 1e-5)
    agreement: float = 1e-3
    """A difference step is free of noise if the next gives the same slope to this share."""
    rugged: float = 1.0
    """The function is rugged if its slope is off that over the trust region's spread by more than this share."""
    first_curvature: float = 10.0
    """Before any is measured, over the typical slope: the first move is a tenth of each variable's range."""
    memory: int = 3
    """The Hessian is made from the last so many moves per variable."""
    reach: float = 12.0
    """The first trial of a line search goes at most so many times as far as the last one got."""
    negligible: float = 1e-14
    """A smaller gain, as a share of the loss, is rounding."""
    line: LineTuning = LineTuning()


class Bfgs:
    """Its points, gradients and moves have an entry for each continuous gene. `axes` puts them in the cube."""

    def __init__(self, lineage: Lineage, region: TrustRegion, tuning: BfgsTuning) -> None:
        self.lineage = lineage
        self.region = region
        self.tuning = tuning
        self.axes = np.eye(lineage.dimension)[lineage.ledger.space.continuous]
        self.difference: float | None = None
        self.last: tuple[Array, Array] | None = None
        self.moves: deque[tuple[Array, Array]] = deque(maxlen=tuning.memory * len(self.axes))
        self.line: LineSearch | None = None
        self.reach = 0.8 * np.sqrt(len(self.axes))
        self.done = False

    def resume(self) -> None:
        if self.done:
            self.difference = None
            self.last = None
            self.reach = self.tuning.reach * self.region.spread
            self.done = False

    def step(self) -> Search[None]:
        if self.region.multipliers.any() or not self.lineage.feasible:  # It knows nothing of constraints.
            self.done = True
            return
        self.difference = self.difference or (yield from self._trusted_difference())
        self.done = not (self.difference and (yield from self._iterate(self.difference)))

    def spare(self) -> Search[None]:
        yield from self.line.spare() if self.line else self.region.spare()

    def _iterate(self, difference: float) -> Search[bool]:
        """One gradient and one line search; return whether they gained, and met no constraint."""
        centre = self.lineage.best
        point = self.axes @ centre.point
        steps = np.where(point < 0.99, difference, -difference)
        probes = yield [self._probe(centre.point + step * axis) for step, axis in zip(steps, self.axes)]
        gradient = np.array([probe.loss - centre.loss for probe in probes]) / steps
        if not 0 < np.linalg.norm(gradient) < np.inf:
            return False
        gradient = self._learn(point, gradient, steps)
        move = _newton_move(self.hessian, gradient, point)
        if not gradient @ move < 0:
            return False
        line = LineSearch(self.lineage, centre, move @ self.axes, float(gradient @ move), self.tuning.line)
        self.line = line
        yield from line.search(min(1, self.reach / np.linalg.norm(move)))
        self.line = None
        self.reach = self.tuning.reach * np.linalg.norm(self.lineage.best.point - centre.point)
        return centre.loss - self.lineage.loss > self.tuning.negligible * abs(centre.loss) and not line.blocked

    def _probe(self, point: Array) -> Search[Trial]:
        return self.lineage.evaluate(Proposal(point, PROBE), adopt=False)

    def _learn(self, point: Array, gradient: Array, steps: Array) -> Array:
        """Update the Hessian, and return the gradient less the bias of forward differences."""
        if self.last is None:
            self.hessian = np.eye(len(point)) * self.tuning.first_curvature * np.sqrt(np.mean(gradient**2))
            self.moves.clear()
        else:
            gradient = gradient - steps * self.hessian.diagonal() / 2
            self.moves.append((point - self.last[0], gradient - self.last[1]))
            self.hessian = _hessian(self.moves)
        self.last = point, gradient
        return gradient

    def _trusted_difference(self) -> Search[float | None]:
        """The finest step that noise does not spoil, if there is one and the function is smooth at this scale."""
        tuning, centre = self.tuning, self.lineage.best
        direction, wide = self._random_line(centre.point)
        ends = [Proposal(centre.point + sign * wide * direction, "sample") for sign in (1, -1)]
        trials = yield [self.lineage.evaluate(end) for end in ends]
        ahead, behind = ((trial.loss - centre.loss) / wide for trial in trials)
        size = (abs(ahead) + abs(behind)) / 2
        slopes: list[float] = []
        for difference in tuning.differences:
            probe = yield from self._probe(centre.point + difference * direction)
            bias = (ahead + behind) * difference / (2 * wide)
            slopes.append((probe.loss - centre.loss) / difference - bias)
            if len(slopes) > 1 and abs(slopes[-1] - slopes[-2]) < tuning.agreement * min(size, 1e3 * abs(slopes[-1])):
                smooth = abs(slopes[-1] - (ahead - behind) / 2) < tuning.rugged * size
                return tuning.differences[len(slopes) - 2] if smooth else None
        return None

    def _random_line(self, point: Array) -> tuple[Array, float]:
        """A direction, and how far one can go both ways along it within the cube and the trust region's spread."""
        room = np.minimum(point, 1 - point)
        direction = self.lineage.rng.standard_normal(len(self.axes)) @ self.axes * np.minimum(room, self.region.spread)
        direction /= np.linalg.norm(direction)
        return direction, min(self.region.spread, np.nanmin(room / np.abs(direction), initial=1.0))


def _hessian(moves: deque[tuple[Array, Array]]) -> Array:
    """From moves and their changes of gradient. Directions not yet tried get the least curvature met so far.

    BFGS soon corrects too little curvature and is slow to correct too much, but a guess far too low wastes moves.
    """
    hessian = np.eye(len(moves[0][0])) * min(abs(move @ change) / (move @ move) for move, change in moves)
    for move, change in moves:
        hessian = _updated(hessian, move, change)
    return hessian


def _updated(hessian: Array, move: Array, change: Array) -> Array:
    """The BFGS update, with Powell's damping where the function curves down."""
    expected = hessian @ move
    if move @ change <= 0:
        change = expected + 0.8 * (move @ expected) / (move @ expected - move @ change) * (change - expected)
    return hessian + np.outer(change, change / (move @ change)) - np.outer(expected, expected / (move @ expected))


def _newton_move(hessian: Array, gradient: Array, point: Array) -> Array:
    """To the quadratic's minimum in the unit cube; nowhere, if the Hessian is unsound."""
    size = np.abs(gradient).max()
    root, failed = dpotrf(hessian / size)
    if failed or not np.isfinite(root).all():
        return np.zeros_like(point)
    move = -dpotrs(root, gradient / size)[0]
    if (np.abs(point + move - 0.5) <= 0.5).all():
        return move
    return lsq_linear(root, root @ move, (-point, 1 - point), method="bvls").x
