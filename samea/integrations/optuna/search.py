"""One `Optimizer` kept in step with a study, over every parameter that the study's trials have used.

A trial that lacks a parameter did not depend on it, so its result holds whatever level the search gave that one.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from optuna.distributions import BaseDistribution
from optuna.trial import FrozenTrial, TrialState

from samea.integrations.optuna.distributions import level_of, middle_of, param_of, variable_of
from samea.optimizer import Optimizer
from samea.trials.trial import Outcome, Trial

# So many proposals in a row may repeat a trial of the study, before one is paid for all the same.
MOST_REPEATS = 50
# A constraint that a trial did not set holds, as in Optuna.
UNSET = 0.0
# Stands for an infinite constraint, which would fail the trial.
HUGE = 1e30

Levels = dict[str, float]


class Search:
    """Trials of the study go by their numbers."""

    def __init__(self, space: Mapping[str, BaseDistribution], constraints: list[str], **options: Any) -> None:
        self.space = dict(space)
        self.constraints = constraints
        self._noisy = options["noisy"]
        self._optimizer = Optimizer({name: variable_of(own) for name, own in space.items()}, **options)
        self._open: dict[int, Trial] = {}
        self._told: set[int] = set()
        self._results: dict[tuple[str, ...], dict[tuple[float, ...], Outcome | None]] = {}
        """By the names of a trial's parameters, and then by their levels."""

    def adopt(self, first: FrozenTrial) -> None:
        """If a study's first trial is where this search begins, it goes on exactly as `optimize` would."""
        for proposal in self._optimizer.ask():
            if proposal.x == self._levels(first):
                self._open[first.number] = proposal
            else:
                self._optimizer.withdraw(proposal)

    def catch_up(self, trials: Iterable[FrozenTrial], sampled: set[int]) -> None:
        """`sampled` are the trials that this sampler has served, also through an earlier search."""
        for trial in trials:
            if trial.state.is_finished() and trial.number not in self._told:
                self._tell(trial, ours=trial.number in sampled)
                self._told.add(trial.number)

    def suggest(self, number: int, running: list[FrozenTrial]) -> dict[str, Any]:
        """Parameters for a trial, or none if every design has been tried."""
        for repeats_left in reversed(range(MOST_REPEATS)):
            asked = self._optimizer.ask()
            if not asked:
                return {}
            (proposal,) = asked
            if self._noisy or not repeats_left or not self._repeats(proposal, running):
                break
        self._open[number] = proposal
        return {name: param_of(self.space[name], level) for name, level in proposal.x.items()}

    def level(self, number: int, name: str) -> float | None:
        proposal = self._open.get(number)
        return proposal.x.get(name) if proposal else None

    def _repeats(self, proposal: Trial, running: list[FrozenTrial]) -> bool:
        """Whether a trial of the study stands in for a proposal: one that has ended, or another process's."""
        x = proposal.x
        for names, results in self._results.items():
            if (levels := tuple(x[name] for name in names)) in results:
                self._optimizer.tell(proposal, results[levels])
                return True
        for trial in running:
            if trial.number not in self._open and self._levels(trial) == x:
                self._open[trial.number] = proposal
                return True
        return False

    def _tell(self, trial: FrozenTrial, ours: bool) -> None:
        levels = self._levels(trial)
        outcome = self._outcome(trial)
        proposal = self._open.pop(trial.number, None)
        if proposal:
            self._optimizer.tell(proposal, outcome, x=self._reached(trial, levels) or None)
        elif levels:
            self._optimizer.add({name: middle_of(own) for name, own in self.space.items()} | levels, outcome)
        if levels and self._is_reusable(trial, ours):
            self._results.setdefault(tuple(levels), {})[tuple(levels.values())] = outcome

    def _reached(self, trial: FrozenTrial, levels: Levels) -> Levels:
        """The levels as used, but for those fitted into another range: that counts as the function's doing."""
        fixed = trial.system_attrs.get("fixed_params", {})
        return {name: level for name, level in levels.items() if name in fixed or self._was_searched(trial, name)}

    def _was_searched(self, trial: FrozenTrial, name: str) -> bool:
        return trial.distributions[name] == self.space[name]

    def _is_reusable(self, trial: FrozenTrial, ours: bool) -> bool:
        """One that lacks parameters may have broken off early, or be from before the objective gained them."""
        return self.space.keys() <= trial.params.keys() or (ours and trial.state == TrialState.COMPLETE)

    def _levels(self, trial: FrozenTrial) -> Levels:
        names = [name for name in self.space if name in trial.params]
        return {name: level_of(trial.distributions[name], trial.params[name]) for name in names}

    def _outcome(self, trial: FrozenTrial) -> Outcome | None:
        """A pruned trial has no value that compares with the others, and is avoided as a failed one is."""
        if trial.state != TrialState.COMPLETE or not all(map(math.isfinite, trial.values)):
            return None
        given = trial.constraints
        return Outcome(trial.values, [min(max(given.get(name, UNSET), -HUGE), HUGE) for name in self.constraints])
