"""The one interface through which `auto` uses a model: fit many outputs, then ask for values and derivatives.

n, d, k   points, variables and outputs
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from samea.support.arrays import Array
from samea.surrogates.metric import Metric

# The step, in the neighbourhood's units, over which a Jacobian is differenced.
HESSIAN_STEP = 0.1


class ModelFailed(np.linalg.LinAlgError):
    """A model cannot be fitted to these data. The search that asked gives way, and the run goes on."""


class Neighborhood:
    """Points (n, d) round a centre, nearest first, and the coordinates in which models see them.

    `z = to_z @ (point - centre)` is an offset in the metric, over `unit`, the distance of the 2 d-th nearest point.
    """

    def __init__(self, points: Array, centre: Array, metric: Metric) -> None:
        self.points = points
        self.centre = centre
        self.metric = metric
        self.inner = min(len(points), 2 * len(centre) + 1)
        """How many points lie within one unit."""
        self.unit = float(metric.lengths(points[self.inner - 1] - centre)) or 1.0
        self.to_z = metric.inverse / self.unit
        self.from_z = metric.axes * self.unit
        self.Z = self.offsets(points)
        self.nuggets: Array | float = 0.0
        """For each point, a variance by which a model that can should trust it less."""

    def offsets(self, points: Array) -> Array:
        return (points - self.centre) @ self.to_z.T

    @cached_property
    def to_variables(self) -> Array:
        """Maps z to the problem's own variables, each on the scale of z. In those, a function is often a sum."""
        axes = self.metric.axes
        return axes / np.sqrt((axes**2).sum(axis=1))[:, None]


class Model(ABC):
    """A model of k outputs that were seen at the same points. One instance follows a search from fit to fit."""

    def fit(self, near: Neighborhood, outputs: Array) -> None:
        """`outputs` (n, k) are finite, and of order 1."""
        self.locate(near)
        self.observe(outputs)

    def locate(self, near: Neighborhood) -> None:
        """The first half of a fit: the work that depends only on where the points are."""
        self.near = near

    def variances(self, outputs: Array) -> Array:
        """Between the halves: the amplitude (k,) that each column would need. A smaller one fits better."""
        return outputs.var(axis=0)

    @abstractmethod
    def observe(self, outputs: Array) -> None:
        """The second half of a fit."""

    @abstractmethod
    def linearize(self, point: Array) -> tuple[Array, Array]:
        """The values (k,) and their Jacobian (k, d)."""

    @abstractmethod
    def predict(self, points: Array) -> tuple[Array, Array]:
        """The means and their standard deviations, (points, k) each."""

    def hessian(self, weights: Array) -> Array:
        """That of `weights @ outputs` at the centre, by z."""
        from_z = self.near.from_z
        steps = HESSIAN_STEP * from_z.T
        ahead = np.array([weights @ self.linearize(point)[1] for point in self.near.centre + steps])
        behind = np.array([weights @ self.linearize(point)[1] for point in self.near.centre - steps])
        hessian = (ahead - behind) @ from_z / (2 * HESSIAN_STEP)
        return (hessian + hessian.T) / 2

    def evidence_gradient(self) -> Array:
        """How much likelier the data would be with z stretched along each direction (d, d), if the model can tell."""
        return np.zeros_like(self.near.to_z)

    def noise(self) -> Array:
        """The standard deviation (k,) of a repeat about the mean, if the model can tell."""
        return np.zeros(len(self.linearize(self.near.centre)[0]))
