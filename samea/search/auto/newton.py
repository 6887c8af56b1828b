"""BFGS on finite differences, which is quickest along smooth valleys in many variables.

It first tests whether differences can be trusted here, and at what step.
"""

from collections import deque

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs
from scipy.optimize import lsq_linear

from samea.search.auto.line import Line
from samea.search.auto.lineage import PROBE, Lineage
from samea.search.auto.region import Region
from samea.search.protocol import Search
from samea.support.arrays import Array

# Difference steps to try, finest first. One is free of noise if the next gives the same slope to this share.
DIFFERENCES = (1e-9, 1e-7, 1e-5)
AGREEMENT = 1e-3
# The function is rugged if its slope is off that over the trust region's spread by more than this share.
RUGGED = 1.0
# The curvature before any is measured, over the typical slope: the first move is a tenth of each variable's range.
FIRST_CURVATURE = 10.0
# The Hessian is made from the last so many moves a variable.
MEMORY = 3
# The first trial of a line search goes at most so many times as far as the last one got.
REACH = 12.0
# A smaller gain, as a share of the loss, is rounding.
NEGLIGIBLE = 1e-14


class QuasiNewton:
    def __init__(self, lineage: Lineage, region: Region) -> None:
        self.lineage, self.region = lineage, region
        self.difference: float | None = None
        self.last: tuple[Array, Array] | None = None
        self.moves: deque[tuple[Array, Array]] = deque(maxlen=MEMORY * lineage.dimension)
        self.line: Line | None = None
        self.reach, self.done = 0.8 * np.sqrt(lineage.dimension), False

    def resume(self) -> None:
        if self.done:
            self.difference, self.last, self.reach, self.done = None, None, REACH * self.region.spread, False

    def step(self) -> Search[None]:
        self.difference = self.difference or (yield from self.trusted_difference())
        self.done = not (self.difference and (yield from self.iterate(self.difference)))

    def spare(self) -> Search[None]:
        yield from self.line.spare() if self.line else self.region.spare()

    def iterate(self, difference: float) -> Search[bool]:
        """One gradient and one line search; return whether they gained."""
        centre = self.lineage.best
        steps = np.where(centre.point < 0.99, difference, -difference)
        probes = yield [self.lineage.evaluate(point, PROBE) for point in centre.point + np.diag(steps)]
        gradient = np.array([probe.loss - centre.loss for probe in probes]) / steps
        if not 0 < np.linalg.norm(gradient) < np.inf:
            return False
        gradient = self.learn(centre.point, gradient, steps)
        move = _newton_move(self.hessian, gradient, centre.point)
        if not gradient @ move < 0:
            return False
        self.line = Line(self.lineage, centre, move, float(gradient @ move), min(1, self.reach / np.linalg.norm(move)))
        yield from self.line.search()
        self.line, self.reach = None, REACH * np.linalg.norm(self.lineage.best.point - centre.point)
        return centre.loss - self.lineage.best.loss > NEGLIGIBLE * abs(centre.loss)

    def learn(self, point: Array, gradient: Array, steps: Array) -> Array:
        """Update the Hessian, and return the gradient less the bias of forward differences."""
        if self.last is None:
            self.hessian = np.eye(len(point)) * FIRST_CURVATURE * np.sqrt(np.mean(gradient**2))
            self.moves.clear()
        else:
            gradient = gradient - steps * self.hessian.diagonal() / 2
            self.moves.append((point - self.last[0], gradient - self.last[1]))
            self.hessian = _hessian(self.moves)
        self.last = point, gradient
        return gradient

    def trusted_difference(self) -> Search[float | None]:
        """The finest step that noise does not spoil, if there is one and the function is smooth at this scale."""
        centre, evaluate = self.lineage.best, self.lineage.evaluate
        room = np.minimum(centre.point, 1 - centre.point)
        direction = self.lineage.rng.standard_normal(len(room)) * np.minimum(room, self.region.spread)
        direction /= np.linalg.norm(direction)
        wide = min(self.region.spread, np.nanmin(room / np.abs(direction), initial=1.0))
        ends = yield [evaluate(centre.point + sign * wide * direction, "sample") for sign in (1, -1)]
        ahead, behind = ((end.loss - centre.loss) / wide for end in ends)
        size, slopes = (abs(ahead) + abs(behind)) / 2, []
        for difference in DIFFERENCES:
            probe = yield from evaluate(centre.point + difference * direction, PROBE)
            slopes.append((probe.loss - centre.loss) / difference - (ahead + behind) * difference / (2 * wide))
            if len(slopes) > 1 and abs(slopes[-1] - slopes[-2]) < AGREEMENT * min(size, 1e3 * abs(slopes[-1])):
                return DIFFERENCES[len(slopes) - 2] if abs(slopes[-1] - (ahead - behind) / 2) < RUGGED * size else None
        return None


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
