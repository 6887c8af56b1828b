"""A problem as a simulation's outputs, and a cheap formula that makes one number of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.problems.problem import Formula, Simulate, sum_of_squares
from samea.support.arrays import Array

Bounds = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Simulation:
    """`formula(simulate(x), x)` is to be minimised, and is finite all over the natural box.

    A formula also takes outputs that no simulation could give, since a solver may call it on predictions.
    """

    simulate: Simulate
    bounds: Bounds
    formula: Formula = sum_of_squares

    def function(self, x: Array) -> float:
        return float(self.formula(self.simulate(x), x))


def calibration(
    model: Callable[[Array], Array],
    bounds: Bounds,
    truth: Sequence[float],
    noise: ArrayLike,
    formula: Formula = sum_of_squares,
) -> Simulation:
    """A fit to generated data: the model at `truth`, plus Gaussian errors. Residuals are in units of their `noise`."""
    exact = model(np.array(truth, dtype=float))
    observed = exact + noise * np.random.default_rng(len(exact)).standard_normal(len(exact))
    return Simulation(lambda x: (model(x) - observed) / noise, bounds, formula)


def excess(usage: ArrayLike) -> float:
    """How far some quantities, each as a share of its limit, go over in all. It has a kink at every limit."""
    return float(np.maximum(np.asarray(usage) - 1, 0).sum())


def total(y: Array, x: Array) -> float:
    return float(y.sum())


def absolute_sum(y: Array, x: Array) -> float:
    return float(np.abs(y).sum())


def largest(y: Array, x: Array) -> float:
    return float(np.abs(y).max())


def root_mean_square(y: Array, x: Array) -> float:
    return float(np.sqrt(y @ y / len(y)))
