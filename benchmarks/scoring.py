"""The measure: the percentage of targets reached as the budget is spent, and speed-ups read off those curves."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from benchmarks.meter import Run
from samea.support.arrays import Array

STEPS = 1000  # Curves are sampled at shares of the budget, because budgets differ within a suite.
SHARES = np.arange(1, STEPS + 1) / STEPS
RESAMPLES = 200


def score_curve(best: Array, targets: Array) -> Array:
    """The percentage of targets reached at each of `SHARES`, from the best value after each evaluation."""
    reached = 100 * np.mean(best[:, np.newaxis] <= targets, axis=1)
    spent = np.arange(1, STEPS + 1) * len(best) // STEPS
    return np.concatenate([[0.0], reached])[spent]


def score_at(curve: Array, share: float) -> float:
    return float(curve[round(share * STEPS) - 1])


def share_to_reach(curve: Array, score: float) -> float | None:
    """The share of the budget at which a curve first reaches a score, if it does."""
    reached = curve >= score - 1e-9  # Means that are equal can differ by rounding.
    return float(SHARES[reached.argmax()]) if reached.any() else None


def speed_up(ours: Array, theirs: Array) -> float:
    """The budget over what we need for their final score; failing that, the share of it that they need for ours."""
    if share := share_to_reach(ours, theirs[-1]):
        return 1 / share
    return share_to_reach(theirs, ours[-1]) or 1.0


def standard_error(values: Array) -> float:
    """Of their mean."""
    return float(np.std(values, ddof=1) / np.sqrt(len(values))) if len(values) > 1 else np.nan


@dataclass(frozen=True)
class Scored:
    """One run as the tables need it."""

    curve: Array
    own_seconds: float
    evaluations: int
    final: float = np.nan  # The true value at the end.

    @classmethod
    def of(cls, run: Run, targets: Array) -> "Scored":
        return cls(score_curve(run.best, targets), float(run.own_seconds[-1]), len(run.own_seconds), run.best[-1])


@dataclass(frozen=True)
class Pairs:
    """Two solvers' runs of the same problems and instances, in the same order."""

    ours: list[Scored]
    theirs: list[Scored]

    def difference(self, figure: Callable[[Scored], float]) -> tuple[float, float]:
        """The mean of our figure less theirs, and its standard error."""
        differences = np.array([figure(ours) - figure(theirs) for ours, theirs in zip(self.ours, self.theirs)])
        return float(differences.mean()), standard_error(differences)

    def lead(self, share: float) -> tuple[float, float]:
        """In points of score, at a share of the budget."""
        return self.difference(lambda run: score_at(run.curve, share))

    def speed_up(self) -> tuple[float, float, float]:
        """The speed-up, then the middle 68% of it when the pairs are resampled: a standard error each way."""
        count = len(self.ours)
        ours = np.array([run.curve for run in self.ours])
        theirs = np.array([run.curve for run in self.theirs])
        weights = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES) / count
        low, high = np.percentile(list(map(speed_up, weights @ ours, weights @ theirs)), [16, 84])
        return speed_up(ours.mean(axis=0), theirs.mean(axis=0)), low, high


@dataclass(frozen=True)
class Scores:
    """One solver on one suite: `runs[instance][problem]`, for the instances on which it finished every problem."""

    runs: Mapping[int, Mapping[str, Scored]]

    def each(self) -> list[Scored]:
        return [run for by_problem in self.runs.values() for run in by_problem.values()]

    def curve(self) -> Array:
        return np.mean([run.curve for run in self.each()], axis=0)

    def own_milliseconds(self) -> float:
        """The solver's CPU time for one evaluation."""
        return 1000 * sum(run.own_seconds for run in self.each()) / sum(run.evaluations for run in self.each())

    def on_problem(self, name: str) -> "Scores":
        return Scores({instance: {name: runs[name]} for instance, runs in self.runs.items()})

    def against(self, other: "Scores") -> Pairs | None:
        """The runs of the instances that both solvers ran, if there are any."""
        shared = [(instance, name) for instance in self.runs if instance in other.runs for name in self.runs[instance]]
        ours = [self.runs[instance][name] for instance, name in shared]
        theirs = [other.runs[instance][name] for instance, name in shared]
        return Pairs(ours, theirs) if shared else None
