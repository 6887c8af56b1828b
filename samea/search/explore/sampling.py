"""Global sampling: mutants of good trials anywhere in the cube, screened by a Gaussian process on all trials.

Ruggedness, plateaus, choices and noise all hide from a local model where the better ground lies.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from samea.search.explore.explorer import Standing, choices
from samea.search.explore.niches import Niches
from samea.search.lineage import Lineage
from samea.search.modelling.forecast import Forecast
from samea.search.modelling.losses import ValueModel
from samea.search.modelling.neighbors import select_spaced, usable
from samea.search.protocol import Context, Search, Start
from samea.support.arrays import Array
from samea.surrogates.metric import Metric
from samea.surrogates.wide import WideProcess

ORIGIN = "scout"
# The outcomes of a draw, in deviations, and their chances.
OUTCOMES = np.linspace(-2.6, 2.6, 7)
CHANCES = np.exp(-(OUTCOMES**2) / 2) / np.exp(-(OUTCOMES**2) / 2).sum()


@dataclass(frozen=True)
class SamplingTuning:
    share: float = 4.0
    allowance: float = 5.0
    most_allowed: int = 25
    """While the leader struggles it has this share, for so many samples per variable and so many in all."""
    mixed_share: float = 4.0
    lifetime: float = 25.0
    """Its share if all variables are discrete or the noise is loud, which fades over so many trials per variable."""
    most_trials: int = 300
    """A fit costs the cube of its trials."""
    theta: float = 2.0
    choice_theta: float = 0.3
    doubt: float = 0.8
    noise: float = 0.01
    """The model's prior. The gene of a choice jumps from 0 to 1, so it expects a smaller theta than a number's."""
    warp: tuple[float, float] = (-1.0, 1.0)
    """The power and the knee that flatten the high losses."""
    parents: int = 5
    spacing: float = 0.25
    mutants: int = 60
    lengths: tuple[float, float] = (0.2, 0.2)
    """The range of a mutant's deviation from its parent, in each number."""
    redraw: float = 0.4
    """The chance that a mutant's choice is drawn afresh."""
    grace: float = 15
    """All may get one option, which the model may have written off too soon. After so many samples, half the time."""
    boldness: float = 2.0
    loud: float = 0.02
    """Noise is loud above this share of the run's descent. A wide model misses finer detail."""
    contenders: int = 50
    harvest: int = 5
    """Under noise, so many mutants contend for the optimum, and one sample in so many goes to the lowest mean."""


NOISY = SamplingTuning(
    mixed_share=3,
    grace=np.inf,
    allowance=0,
    lifetime=np.inf,
    doubt=1.0,
    noise=0.1,
    warp=(1e-6, 3.0),
    spacing=0.0,
    mutants=200,
    lengths=(0.01, 0.4),
)


class GlobalSampling:
    def __init__(self, context: Context, niches: Niches, tuning: SamplingTuning) -> None:
        self.ledger = context.ledger
        self.archive = context.ledger.archive
        self.space = context.ledger.space
        self.rng = context.rng
        self.discrete_share = context.discrete_share
        self.niches = niches
        self.tuning = tuning
        theta = np.where(self.space.ordered, tuning.theta, tuning.choice_theta)
        self.model = WideProcess(theta, tuning.doubt, tuning.noise)
        self.forecast = Forecast(self.ledger, ValueModel(self.model, [tuning.warp]))
        self.allowance = (
            0 if self.ledger.goal.modelled else min(tuning.allowance * self.space.free, tuning.most_allowed)
        )
        self.samples = 0
        self.loud = self.ledger.noisy

    def share(self, standing: Standing) -> float:
        tuning = self.tuning
        if standing.struggling and self.samples < self.allowance:
            return tuning.share
        youth = 1 - len(self.archive) / (tuning.lifetime * self.space.free)
        if youth <= 0 or len(self.archive) >= tuning.most_trials:
            return 0.0
        return tuning.mixed_share * youth**2 * (1 if self.loud else self.discrete_share)

    def step(self, leader: Lineage) -> Search[Start | None]:
        self._fit(leader)
        self.samples += 1
        points = self._mutants(self._parents())
        if self.ledger.noisy:
            points = self._most_informative(points)
        if proposal := self.forecast.screen(points, self.tuning.boldness, ORIGIN):
            yield from leader.evaluate(proposal)
        return None

    def spare(self, leader: Lineage) -> Search[object]:
        return self.step(leader)

    def _fit(self, leader: Lineage) -> None:
        rows = usable(self.archive) if self.ledger.noisy else self.niches.landmarks()
        rows = self.archive.nearest(leader.best.point, self.tuning.most_trials, rows)
        self.forecast.fit(leader.best.point, Metric.euclidean(self.space.dimension), rows)
        if self.ledger.pending:
            latest = itertools.islice(reversed(self.ledger.pending.values()), self.tuning.most_trials)
            self.model.expect(np.array([trial.point for trial in latest]))
        if self.ledger.noisy and len(rows) > 5 * self.space.dimension:
            warp = self.forecast.loss.warp
            noise = warp.invert(self.forecast.loss.noise()) - warp.lowest
            first = self.archive.losses[np.sort(rows)[: 2 * self.space.dimension + 1]]
            self.loud = noise > self.tuning.loud * (float(np.median(first)) - leader.loss)

    def _parents(self) -> Array:
        ranked = self.forecast.rows[self.forecast.rank(self.forecast.near.points, 0)[0]]
        return self.archive.points[select_spaced(self.archive, ranked, self.tuning.spacing, self.tuning.parents)]

    def _mutants(self, parents: Array) -> Array:
        tuning, rng = self.tuning, self.rng
        starts = rng.choice(parents, tuning.mutants)
        lengths = np.geomspace(*tuning.lengths, num=len(starts))[:, None]
        points = starts + lengths * rng.standard_normal(starts.shape) * self.space.ordered
        for genes, options in choices(self.space):
            redrawn = rng.random(len(points)) < tuning.redraw
            points[redrawn, genes] = rng.choice(options, redrawn.sum())
            if rng.random() < self.samples / (self.samples + tuning.grace):
                points[:, genes] = rng.choice(options)
        return points.clip(0, 1)

    def _most_informative(self, points: Array) -> Array:
        """By the knowledge gradient: the draw after which the lowest feasible mean is expected to be lowest."""
        violations = self.forecast.constraints.violations(points)
        points = points[violations == violations.min()]
        order, means = self.forecast.rank(points, self.tuning.boldness)
        best = means.argmin()
        if self.samples % self.tuning.harvest:  # Else the minimum, since only an evaluated point can be the answer.
            contenders = np.append(order[: self.tuning.contenders], best)
            covariance = self.model.covariance(points)
            scatter = np.sqrt(covariance.diagonal().clip(0) + self.forecast.loss.noise() ** 2)
            revised = means[contenders, None] + OUTCOMES[:, None, None] * covariance[contenders] / scatter
            best = (CHANCES @ revised.min(axis=1) + 1e-4 * means).argmin()  # The mean breaks ties.
        return points[[best]]
