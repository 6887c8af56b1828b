"""Centre rules: which trial a trust region stands on, and how closely it may look round it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from samea.search.lineage import Lineage, can_lead
from samea.search.modelling.forecast import Forecast
from samea.support.arrays import Array


@dataclass(frozen=True)
class NoiseTuning:
    first_weight: float = 0.03
    """The noise's first weight in the model. One repeat of the start then tells noise from ruggedness."""
    caution: float = 0.5
    """The centre is the trial with the lowest mean plus so many deviations."""
    rise: float = 2.0
    rise_rate: float = 0.5
    """The spread tends to where the loss is `rise` deviations of the noise off the centre's, by e ** (this / d)."""
    widest: float = 0.25
    """The greatest spread, as a share of the cube's diagonal."""
    within: float = 2.0
    most_points: int = 200
    """The model also gets every point within so many spreads, up to this many in all."""
    patience: int = 40
    """The search has settled when noise has held its spread up for so many steps per variable."""


class BestTrial:
    """With exact values, the centre is the lineage's best trial."""

    def __init__(self, lineage: Lineage) -> None:
        self.lineage = lineage

    def neighbors(self, usual: int, forecast: Forecast, spread: float) -> int:
        """How many trials the next fit should have."""
        return usual

    def choose(self, forecast: Forecast) -> tuple[float, Array]:
        """Settle the centre after a fit. Return its loss, on the model's scale, and its simulated constraints."""
        return float(forecast.loss.warp(self.lineage.loss)), np.array(self.lineage.best.constraints)

    def limit(self, spread: float, forecast: Forecast, offsets: Callable[[], Array]) -> float:
        """The spread that the search should have, if it asks for this one. `offsets` draws samples at the last."""
        return spread

    def settled(self, converged: bool) -> bool:
        return converged


class BestEstimate(BestTrial):
    """Under noise the model chooses the centre, and samples stay wide enough to show a rise."""

    def __init__(self, lineage: Lineage, tuning: NoiseTuning) -> None:
        super().__init__(lineage)
        self.tuning = tuning
        self.held_up = 0

    def neighbors(self, usual: int, forecast: Forecast, spread: float) -> int:
        if not forecast.fitted:
            return usual
        distances = forecast.near.metric.lengths(self.lineage.archive.points - self.lineage.best.point)
        crowd = int(np.sum(distances < self.tuning.within * spread))
        return max(usual, min(usual + crowd, self.tuning.most_points))

    def choose(self, forecast: Forecast) -> tuple[float, Array]:
        order, means = forecast.rank(forecast.near.points, -self.tuning.caution)
        self.level = means[order[0]]
        archive = self.lineage.archive
        trial = archive.trials[forecast.rows[order[0]]]
        constraints = forecast.constraints.simulated(trial.point)[0]
        if can_lead(self.lineage.ledger, trial):
            violation = archive.excess(constraints) if len(constraints) else 0.0
            self.lineage.move(trial, (violation, forecast.loss.warp.invert(self.level)))
        return self.level, constraints

    def limit(self, spread: float, forecast: Forecast, offsets: Callable[[], Array]) -> float:
        tuning, dimension = self.tuning, self.lineage.dimension
        around = offsets()
        means = forecast.loss.predict((self.lineage.best.point + around).clip(0, 1))[0]
        shortfall = np.log(tuning.rise * forecast.loss.noise() / np.abs(means - self.level).mean())
        present = forecast.near.metric.lengths(around).mean()
        least = present * np.exp(tuning.rise_rate / dimension * np.fmin(shortfall, 1))
        self.held_up += least > spread
        return min(max(spread, least), tuning.widest * np.sqrt(dimension))

    def settled(self, converged: bool) -> bool:
        self.held_up += converged
        return self.held_up > self.tuning.patience * self.lineage.dimension
