"""Between the two interfaces: any regressor as a model for `auto`, and `auto`'s own model as a regressor."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from scipy.spatial.distance import cdist

from samea.support.arrays import Array
from samea.surrogates.base import ScaledSurrogate, Surrogate, check_pairs_fit, count
from samea.surrogates.metric import Metric, MetricTuning
from samea.surrogates.model import Model, ModelFailed, Neighborhood
from samea.surrogates.trend import TrendProcess, TrendTuning

logger = logging.getLogger("samea")


class Regressors(Model):
    """One regressor from `build` for each output. A deviation is the distance to the nearest point, as for a cone.

    The models of a run share `reported`, the names of those whose failure the user has been told of.
    """

    def __init__(self, build: Callable[[], Surrogate], name: str, reported: set[str]) -> None:
        self.build = build
        self.name = name
        self.reported = reported
        self.members: list[Surrogate] = []

    def observe(self, outputs: Array) -> None:
        self.spreads = outputs[: self.near.inner].std(axis=0)
        self.members = self.members[: outputs.shape[1]]
        self.members += [self.build() for _ in range(outputs.shape[1] - len(self.members))]
        with self._guarded():
            for member, values in zip(self.members, outputs.T):
                member.learn(self.near.Z, values)
                if not np.isfinite(member.estimate(self.near.Z[:1])).all():
                    raise ValueError("its prediction is not a finite number")

    def linearize(self, point: Array) -> tuple[Array, Array]:
        z = self.near.offsets(point)
        with self._guarded():
            values, gradients = zip(*(member.value_and_gradient(z) for member in self.members))
        return np.array(values), np.array(gradients) @ self.near.to_z

    def predict(self, points: Array) -> tuple[Array, Array]:
        at = self.near.offsets(points)
        with self._guarded():
            means = np.column_stack([member.estimate(at) for member in self.members])
        return means, np.outer(cdist(at, self.near.Z).min(axis=1), self.spreads)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The model may be anybody's, and no fault of its may end the run.
            level = logging.DEBUG if self.name in self.reported else logging.WARNING
            logger.log(level, "The surrogate %s failed; such steps are skipped.", self.name, exc_info=True)
            self.reported.add(self.name)
            raise ModelFailed(str(error)) from error


class TrendRegression(ScaledSurrogate):
    """`auto`'s model: a Gaussian process with a quadratic trend, in a metric that it learns.

    Each round takes one step up the evidence. `fit` takes `rounds` of them, and each later `learn` one more.
    """

    def __init__(self, rounds: int = 12) -> None:
        self.rounds = rounds

    def _learn(self, Z: Array, t: Array) -> None:
        check_pairs_fit(Z)
        warm = hasattr(self, "metric_") and len(self.metric_.axes) == Z.shape[1]
        if not warm:
            self.process_ = TrendProcess(TrendTuning())
            self.metric_: Metric = Metric.euclidean(Z.shape[1])
        for _ in range(1 if warm else count("rounds", self.rounds)):
            order = self.metric_.lengths(Z).argsort(kind="stable")
            near = Neighborhood(Z[order], np.zeros(Z.shape[1]), self.metric_)
            self.process_.fit(near, t[order, None])
            hessian = self.process_.hessian(np.ones(1))
            self.metric_ = self.metric_.adapted(hessian, self.process_.evidence_gradient(), MetricTuning())

    def _estimate(self, Z: Array) -> Array:
        return self.process_.predict(Z)[0][:, 0]

    def _value_and_gradient(self, z: Array) -> tuple[float, Array]:
        values, jacobian = self.process_.linearize(z)
        return values[0], jacobian[0] * (self.zoom_ > 0)
