"""A Gaussian process on every trial in the cube, with a length scale a gene and a prior that keeps them all short.

A local model learns to ignore a variable that does nothing nearby, and never looks along it again. This one cannot.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from samea.problem.space import Space
from samea.search.auto.warp import Warp
from samea.support.arrays import Array
from samea.surrogates.correlations import Matern
from samea.surrogates.evidence import Evidence, Prior
from samea.surrogates.gp import COLD_STEPS, WARM_STEPS, logs
from samea.trials.archive import Archive

# The gene of a choice jumps from 0 to 1, so it expects this share of a number's theta.
CHOICE_THETA = 0.15
# The prior's deviation for the log of the noise, and the bounds of theta and of the noise.
NOISE_DOUBT, LEAST, MOST = 3.0, (1e-3, 1e-6), (1e3, 10.0)
# The gain in nats below which a step up the evidence is not worth taking.
TOLERANCE = 0.2


class Outlook(NamedTuple):
    """What the model expects before it has data."""

    theta: float
    doubt: float
    """The deviation of each log(theta)."""
    noise: float
    power: float
    knee: float
    """With `power`, the `Warp` that flattens the high losses."""


class WideModel:
    """Its values are warped losses."""

    def __init__(self, space: Space, outlook: Outlook) -> None:
        self.outlook, self.correlation, genes = outlook, Matern(), space.dimension
        self.logs = np.log(np.append(outlook.theta * np.where(space.ordered, 1, CHOICE_THETA), outlook.noise))
        precision = np.append(np.full(genes, outlook.doubt), NOISE_DOUBT) ** -2
        self.prior, self.steps = Prior(self.logs, precision, logs(genes, *LEAST), logs(genes, *MOST)), COLD_STEPS

    def fit(self, archive: Archive) -> None:
        """A failure counts as the worst success."""
        losses = archive.losses[np.isfinite(archive.losses)]
        self.warp = replace(Warp.candidates(losses, len(losses)), power=self.outlook.power, knee=self.outlook.knee)
        self.points, values = archive.points, self.warp(np.minimum(archive.losses, losses.max()))
        evidence = Evidence(self.points, values, self.correlation, self.prior)
        self.process = evidence.maximise(evidence.condition(self.logs), self.steps, TOLERANCE)
        self.logs, self.steps = self.process.logs, WARM_STEPS
        self.theta, self.noise = np.exp(self.logs[:-1]), np.exp(self.logs[-1])
        self.smoothed = values - self.noise * self.process.weights

    def predict(self, points: Array) -> tuple[Array, Array]:
        """The means and their covariance."""
        cross = self.correlation.between(points, self.points, self.theta)
        explained = solve_triangular(self.process.factor, cross.T, lower=True, check_finite=False)
        left = self.correlation.between(points, points, self.theta) - explained.T @ explained
        return self.process.mean + cross @ self.process.weights, self.process.amplitude * left
