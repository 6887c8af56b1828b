"""The measure: the percentage of targets reached as the budget is spent, and speed-ups read off those curves."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from benchmarks.harness import Run
from samea.support.arrays import Array

STEPS = 1000  # Curves are sampled at shares of the budget, because budgets differ within a suite.
SHARES = np.arange(1, STEPS + 1) / STEPS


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


@dataclass(frozen=True)
class Scored:
    """One run as the tables need it."""

    curve: Array
    own_seconds: float
    evaluations: int

    @classmethod
    def of(cls, run: Run, targets: Array) -> "Scored":
        return cls(score_curve(run.best, targets), float(run.own_seconds[-1]), len(run.own_seconds))


@dataclass(frozen=True)
class Scores:
    """One solver on one suite: `runs[instance][problem]`, for the instances on which it finished every problem."""

    runs: Mapping[int, Mapping[str, Scored]]

    def _each(self) -> Iterable[Scored]:
        return (run for by_problem in self.runs.values() for run in by_problem.values())

    def curve(self) -> Array:
        return np.mean([run.curve for run in self._each()], axis=0)

    def own_milliseconds(self) -> float:
        """The solver's CPU time for one evaluation."""
        return 1000 * sum(run.own_seconds for run in self._each()) / sum(run.evaluations for run in self._each())

    def on_problem(self, name: str) -> "Scores":
        return Scores({instance: {name: runs[name]} for instance, runs in self.runs.items()})

    def shared_with(self, other: "Scores") -> "Scores":
        """These scores on the instances that the other solver also ran."""
        return Scores({instance: runs for instance, runs in self.runs.items() if instance in other.runs})

    def against(self, other: "Scores") -> tuple[Array, Array] | None:
        """Both mean curves over the shared instances, if there are any."""
        ours, theirs = self.shared_with(other), other.shared_with(self)
        return (ours.curve(), theirs.curve()) if ours.runs else None
