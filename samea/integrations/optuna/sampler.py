"""The sampler."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler, RandomSampler
from optuna.samplers._base import _process_constraints_after_trial
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from samea.integrations.optuna.distributions import covering, middle_of, param_of
from samea.integrations.optuna.search import Search
from samea.search.strategies import resolve
from samea.support import options


class OptunaSampler(BaseSampler):
    """samea's search as the sampler of a study. All that it needs is in the study, so it can join one at any time.

    Args:
        seed: The same seed gives the same study, if its trials run one at a time.
        noisy: Whether the same parameters can give different values.
        strategy: As in `optimize`.
        constraints_func: Gives a finished trial's constraints, in place of `trial.set_constraint`.
    """

    def __init__(
        self,
        seed: int | None = None,
        *,
        noisy: bool = False,
        strategy: Any = "auto",
        constraints_func: Callable[[FrozenTrial], Sequence[float]] | None = None,
    ) -> None:
        self._seed = None if seed is None else options.whole("seed", seed, least=0)
        self._noisy = options.flag("noisy", noisy)
        self._strategy = strategy
        resolve(strategy)  # A slip is better reported here than in the second trial.
        self._constraints_func = constraints_func
        self._lock = threading.RLock()
        self._search: Search | None = None
        self._forget(None)

    def __getstate__(self) -> dict[str, Any]:
        """A running search cannot be pickled, and the study has what a new one needs."""
        return vars(self) | {"_lock": None, "_search": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        with self._lock:
            running = self._read(study, trial)
            covered = {name: covering(used) for name, used in self._used.items()}
        if not covered:  # The rest of a first batch need not wait for a result to learn the parameters.
            covered = {name: own for other in running for name, own in other.distributions.items()}
        return {name: distribution for name, distribution in covered.items() if not distribution.single()}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        with self._lock:
            running = self._read(study, trial)
            self._sampled.add(trial.number)
            if not search_space:
                return {}
            search = self._search
            if search is None or search.space != search_space or search.constraints != sorted(self._constraints):
                search = self._search = self._new_search(study, trial, search_space, running)
            search.catch_up(self._finished.values(), self._sampled)
            params = search.suggest(trial.number, running)
        return params or {name: self._drawn(study, trial, name, own) for name, own in search_space.items()}

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        """For a parameter that is new, or whose range in this trial does not hold the proposal."""
        with self._lock:
            level = self._search.level(trial.number, param_name) if self._search else None
        if level is None and trial.number == 0:
            level = middle_of(param_distribution)  # Where `optimize` begins.
        if level is not None:
            return param_of(param_distribution, level)
        return self._drawn(study, trial, param_name, param_distribution)

    def after_trial(self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None) -> None:
        if self._constraints_func:
            _process_constraints_after_trial(self._constraints_func, study, trial, state)

    def _drawn(self, study: Study, trial: FrozenTrial, name: str, distribution: BaseDistribution) -> Any:
        random = RandomSampler(self._seed_for(trial.number, *name.encode()))
        return random.sample_independent(study, trial, name, distribution)

    def _forget(self, study_name: str | None) -> None:
        self._study_name = study_name
        self._finished: dict[int, FrozenTrial] = {}
        self._sampled: set[int] = set()
        self._used: dict[str, list[BaseDistribution]] = {}
        self._constraints: set[str] = set()
        self._search = None

    def _read(self, study: Study, current: FrozenTrial) -> list[FrozenTrial]:
        """Note the trials that have ended, and return the others that are running.

        They are kept, since Hyperband shows a sampler only the trials of one bracket at a time.
        """
        if study.study_name != self._study_name or current.number in self._finished:
            self._forget(study.study_name)
        trials = study.get_trials(deepcopy=False)
        for trial in trials:
            if trial.state.is_finished() and trial.number not in self._finished:
                self._note(trial)
        return [trial for trial in trials if trial.state == TrialState.RUNNING and trial.number != current.number]

    def _note(self, trial: FrozenTrial) -> None:
        self._finished[trial.number] = trial
        self._constraints.update(trial.constraints)
        for name, distribution in trial.distributions.items():
            self._used.setdefault(name, []).append(distribution)

    def _new_search(
        self, study: Study, trial: FrozenTrial, space: dict[str, BaseDistribution], running: list[FrozenTrial]
    ) -> Search:
        earlier = [*self._finished.values(), *running]
        is_second = trial.number == len(earlier) == 1
        search = Search(
            space,
            sorted(self._constraints),
            objective=list(range(len(study.directions))) if len(study.directions) > 1 else None,
            maximize=[direction == StudyDirection.MAXIMIZE for direction in study.directions],
            seed=self._seed if is_second else self._seed_for(trial.number),
            noisy=self._noisy,
            strategy=self._strategy,
        )
        if is_second:
            search.adopt(earlier[0])
        return search

    def _seed_for(self, *keys: int) -> int | None:
        """It depends on the trial's number, so that processes with one seed do not retrace each other."""
        return None if self._seed is None else int(np.random.SeedSequence([self._seed, *keys]).generate_state(1)[0])
