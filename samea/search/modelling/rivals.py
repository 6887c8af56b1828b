"""Two models of the loss in competition: where the outputs are no simpler than their formula, the value's is better."""

from dataclasses import dataclass

import numpy as np

from samea.search.modelling.losses import LossModel
from samea.support.arrays import Array
from samea.surrogates.model import Neighborhood
from samea.trials.archive import Archive, Indices


@dataclass(frozen=True)
class RivalTuning:
    head_start: float = 1.0
    rate: float = 0.3
    """The favourite's lead is a running mean of the log of the ratio of errors, at this rate over the root of d."""
    widest_margin: float = 2.0
    """One trial counts for no more than this."""
    good_enough: float = 0.2
    """While the favourite's errors are under this share of the changes that it predicts, the other rests."""


class Rivals:
    """Answers as the model that has lately predicted new trials better."""

    def __init__(self, favourite: LossModel, other: LossModel, tuning: RivalTuning) -> None:
        self.favourite = favourite
        self.other = other
        self.tuning = tuning
        self.lead = tuning.head_start
        self.contested = False
        self.seen: int | None = None
        self._follow(favourite)

    def update(self, archive: Archive, near: Neighborhood, rows: Indices) -> None:
        if self.seen is not None and len(new := rows[rows >= self.seen]):
            self._judge(archive.points[new], archive.losses[new])
            self.contested &= len(rows) > 2 * near.inner
        self.seen = None
        self.favourite.update(archive, near, rows)
        if self.contested:
            self.other.update(archive, near, rows)
        self.seen = len(archive)
        self._follow(self.other if self.contested and self.lead < 0 else self.favourite)
        self.warp = self.leader.warp

    def __call__(self, point: Array) -> tuple[float, Array]:
        return self.leader(point)

    def value(self, point: Array) -> float:
        return self.leader.value(point)

    def predict(self, points: Array) -> tuple[Array, Array]:
        return self.leader.predict(points)

    def hessian(self) -> Array:
        return self.leader.hessian()

    def evidence_gradient(self) -> Array:
        return self.leader.evidence_gradient()

    def noise(self) -> float:
        return self.leader.noise()

    def _follow(self, leader: LossModel) -> None:
        self.leader = leader
        self.on_outputs = leader.on_outputs
        self.smooth = leader.smooth

    def _judge(self, points: Array, losses: Array) -> None:
        tuning = self.tuning
        errors = _errors(self.favourite, points, losses)
        if self.contested:
            margins = np.nan_to_num(np.log(_errors(self.other, points, losses) / errors))
            for margin in margins.clip(-tuning.widest_margin, tuning.widest_margin):
                self.lead += tuning.rate / np.sqrt(points.shape[1]) * (margin - self.lead)
        changes = np.abs(losses - self.favourite.warp.lowest)
        self.contested = self.lead < 0 or bool((errors > tuning.good_enough * changes).any())


def _errors(model: LossModel, points: Array, losses: Array) -> Array:
    return np.abs([model.warp.invert(model.value(point)) for point in points] - losses) + 1e-300
