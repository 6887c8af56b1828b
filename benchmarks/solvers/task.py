"""A problem as the peers see it: the box is [-5, 5] in every variable, and they start at its centre."""

import contextlib
from collections.abc import Callable, Iterator

import numpy as np
from scipy import optimize

from benchmarks.meter import Meter
from samea.support.arrays import Array

REACH = 5.0  # BBOB's box, the scale on which most of the peers' defaults were chosen.
INNER = 4.0  # Restarts begin, and PyBADS's plausible box ends, this far from the centre at most.
FIRST_STEP = 2.0  # A fifth of the box, as pycma's authors advise.
RESTARTS = 20  # More doublings of the population than any budget here allows.


class Task:
    def __init__(self, meter: Meter, seed: int) -> None:
        self.meter = meter
        self.seed = seed
        self.problem = meter.problem
        self.budget = meter.budget
        self.dimension = self.problem.dimension
        self.upper = np.full(self.dimension, REACH)
        self.bounds = optimize.Bounds(-self.upper, self.upper)
        self.starts = self._starts()

    def natural(self, x: Array) -> Array:
        lower = self.problem.lower
        upper = self.problem.upper
        return np.clip((lower + upper) / 2 + (upper - lower) / (2 * REACH) * np.ravel(x), lower, upper)

    def function(self, x: Array) -> float:
        if self.problem.constraints:
            return self.meter.constrained(self.natural(x))[0]
        return self.meter.value(self.natural(x))

    def constraints(self, x: Array) -> Array:
        return self.meter.constrained(self.natural(x))[1]

    def _starts(self) -> Iterator[Array]:
        generator = np.random.default_rng(self.seed)
        yield np.zeros(self.dimension)
        while True:
            yield generator.uniform(-INNER, INNER, self.dimension)


def with_restarts(peer: Callable[[Task], object], meter: Meter, seed: int) -> None:
    """Run a peer again and again, from random points, until the meter stops it."""
    task = Task(meter, seed)
    while True:
        with contextlib.suppress(np.linalg.LinAlgError):  # A peer whose model breaks down gets a restart.
            peer(task)
        task.seed += 1000


def once(peer: Callable[[Task], Array], meter: Meter, seed: int) -> Array:
    """The answer of a peer that is told the budget."""
    task = Task(meter, seed)
    return task.natural(peer(task))
