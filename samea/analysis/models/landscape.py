"""All the models of one run, each fitted when it is first needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from samea.analysis.history import check_one_objective
from samea.analysis.models.local import Local, LocalLoss, LocalMisfit, compressed, locals_of, neighborhoods
from samea.analysis.models.overall import Chosen, best_overall
from samea.analysis.models.process import APART
from samea.analysis.models.sample import Indices, Sample, spaced
from samea.problem.least_squares import LOSSES
from samea.support.arrays import Array

# With more, the few hundred trials that a model can take say nothing. A choice counts once for each option.
MAX_DIMENSION = 150
# Only the constraints nearest to their limits are modelled.
MOST_CONSTRAINTS = 100
# So many of the surest models are heard at a point.
WITNESSES = 3
# The step, relative to a residual, for the curvature of a robust loss.
DIFFERENCE = 1e-4


class Surface(Protocol):
    """A model at points of the unit cube. The deviation is infinite where it has nothing to say."""

    def mean(self, points: Array) -> Array: ...

    def deviation(self, points: Array) -> Array: ...


@dataclass
class Cautious:
    """The overall model beside local ones. Where values are exact, what it takes for noise is detail that it misses."""

    chosen: Chosen
    noisy: bool

    def mean(self, points: Array) -> Array:
        return self.chosen.mean(points)

    def deviation(self, points: Array) -> Array:
        return self.chosen.deviation(points) if self.noisy else self.chosen.scatter(points)


class Landscape:
    def __init__(self, sample: Sample) -> None:
        check_one_objective(sample.result, "an explanation")
        self.sample = sample
        self.can_be_modelled = 0 < sample.space.dimension <= MAX_DIMENSION

    @cached_property
    def overall(self) -> Chosen | None:
        """Of the loss over the box, unless the trials are too few even for a plane."""
        sample = self.sample
        needed = sample.space.free + 2
        if not self.can_be_modelled or len(spaced(sample.points, needed, APART)) < needed or not np.ptp(sample.losses):
            return None
        return best_overall(sample.points, sample.losses, sample.scaled_errors if self._is_sum_of_squares else None)

    @cached_property
    def losses(self) -> list[Local]:
        return locals_of(self.sample, self._sets, lambda rows: self.sample.losses[rows, None])

    @cached_property
    def residuals(self) -> list[Local]:
        """For least squares. Their slopes are the Jacobian that SciPy's `least_squares` returns, but for a rotation."""
        weights = _robust_weights(self.sample)
        return locals_of(self.sample, self._sets, lambda rows: compressed(self.sample.scaled_errors(rows) * weights))

    @cached_property
    def tightest(self) -> Indices:
        """The constraints that are modelled."""
        return np.argsort(-self.sample.constraints[0] / self.sample.constraint_scales)[:MOST_CONSTRAINTS]

    @cached_property
    def constraints(self) -> list[Local]:
        """Of the `tightest`, each in units of its scale."""
        return locals_of(self.sample, self._sets, self.scaled_constraints) if len(self.tightest) else []

    @cached_property
    def surfaces(self) -> list[Surface]:
        """Every model of the loss, but for an overall one that could not be tested."""
        local = map(LocalMisfit, self.residuals) if self._is_sum_of_squares else map(LocalLoss, self.losses)
        if self.overall is None or self.overall.verdict is None:
            return [*local]
        return [*local, Cautious(self.overall, self.sample.result.stderr is not None)]

    @property
    def _is_sum_of_squares(self) -> bool:
        goal = self.sample.result.goal
        return bool(goal.is_least_squares and goal.form.misfit.loss == "linear")

    @cached_property
    def _sets(self) -> list[Indices]:
        return list(neighborhoods(self.sample)) if self.can_be_modelled else []

    def scaled_constraints(self, rows: Indices) -> Array:
        return (self.sample.constraints[rows] / self.sample.constraint_scales)[:, self.tightest]


def surest(surfaces: Sequence[Surface], points: Array) -> tuple[Array, Array]:
    """At each point, the mean and deviation of the surest model. The deviation grows if the next ones disagree."""
    means = np.array([surface.mean(points) for surface in surfaces])
    deviations = np.array([surface.deviation(points) for surface in surfaces])
    order = deviations.argsort(axis=0)[:WITNESSES]
    means = np.take_along_axis(means, order, axis=0)
    deviations = np.take_along_axis(deviations, order, axis=0)
    conflicts = np.abs(means - means[0]) / 2 - deviations
    return means[0], np.maximum(deviations[0], conflicts.max(axis=0))


def _robust_weights(sample: Sample) -> Array:
    """The root of half the loss's second derivative by each residual, by which SciPy scales the Jacobian's rows."""
    (errors,) = sample.scaled_errors(np.array([0]))
    name = sample.result.goal.form.misfit.loss
    if name == "linear":
        return np.ones_like(errors)
    step = DIFFERENCE * np.maximum(np.abs(errors), 1)
    below, at, above = (LOSSES[name](np.square(errors + side * step)) for side in (-1, 0, 1))
    return np.sqrt(np.maximum((below - 2 * at + above) / (2 * step**2), 0))
