import pickle
import subprocess
import sys

import numpy as np
import optuna
import pytest
from optuna.testing import pytest_samplers as shipped
from optuna.trial import TrialState

import samea

optuna.logging.set_verbosity(optuna.logging.ERROR)


class TestWhatOptunaAsksOfASampler(
    shipped.BasicSamplerTestCase, shipped.RelativeSamplerTestCase, shipped.MultiObjectiveSamplerTestCase
):
    @pytest.fixture
    def sampler(self):
        return samea.OptunaSampler


def studied(objective, trials, study=None, n_jobs=1, **options):
    study = study or optuna.create_study(sampler=samea.OptunaSampler(seed=1), **options)
    study.optimize(objective, n_trials=trials, n_jobs=n_jobs, catch=[OSError])
    return study


def bowl(trial):
    return (trial.suggest_float("x", -5, 5) - 1) ** 2 + 10 * (trial.suggest_float("y", -5, 5) + 2) ** 2


def designs(study):
    return [tuple(sorted(trial.params.items())) for trial in study.trials]


def test_it_finds_the_best_of_every_kind_of_distribution():
    def score(trial):
        return -(
            np.log10(trial.suggest_float("rate", 1e-6, 1, log=True) / 1e-2) ** 2
            + (trial.suggest_float("share", 0, 1, step=0.1) - 0.3) ** 2 * 10
            + np.log2(trial.suggest_int("width", 1, 64, log=True) / 4) ** 2
            + (trial.suggest_int("depth", 2, 20, step=3) - 14) ** 2 / 10
            + (trial.suggest_categorical("kind", ["a", 1.5, None]) is not None)
            + trial.suggest_int("fixed", 0, 0)
        )

    best = studied(score, 120, direction="maximize").best_params
    assert best.pop("rate") == pytest.approx(1e-2, rel=0.1)
    assert best == {"share": 0.3, "width": 4, "depth": 14, "kind": None, "fixed": 0}


@pytest.mark.parametrize("batch", [1, 4])
def test_a_study_makes_the_very_trials_of_optimize(batch):
    def cost(y, x, kind):
        return np.cos(3 * y) + (x - y) ** 2 + kind

    def objective(trial):
        numbers = trial.suggest_float("y", -5, 5), trial.suggest_float("x", 0.1, 9, log=True)
        return cost(*numbers, trial.suggest_categorical("kind", [2, 0, 1]))

    bounds = {"y": (-5, 5), "x": samea.Real(0.1, 9, log=True), "kind": samea.Choice([2, 0, 1])}
    result = samea.optimize(lambda x: cost(**x), bounds, max_evals=40, seed=1, batch=batch)
    study = optuna.create_study(sampler=samea.OptunaSampler(seed=1))
    for _ in range(40 // batch):
        asked = (study.ask() for _ in range(batch))
        for trial, value in [(trial, objective(trial)) for trial in asked]:
            study.tell(trial, value)
    assert [trial.params for trial in study.trials] == [trial.x for trial in result.history]


@pytest.mark.parametrize("by_function", [False, True])
def test_it_keeps_to_constraints(by_function):
    def objective(trial):
        value = bowl(trial)
        if not by_function:
            trial.set_constraint("right", 2 - trial.params["x"])
        return value

    sampler = samea.OptunaSampler(1, constraints_func=(lambda trial: [2 - trial.params["x"]]) if by_function else None)
    assert studied(objective, 50, optuna.create_study(sampler=sampler)).best_value == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("mishap", [OSError(), optuna.TrialPruned(), float("nan"), float("inf")])
def test_it_goes_round_trials_that_fail_or_are_pruned(mishap):
    def objective(trial):
        value = bowl(trial)
        if trial.params["x"] > 0.5:
            return value
        if isinstance(mishap, float):
            return mishap
        trial.report(-100, step=0)
        raise mishap

    study = studied(objective, 50)
    assert study.best_value < 1e-4
    assert len(set(designs(study))) == 50


@pytest.mark.parametrize("pruner", [optuna.pruners.MedianPruner(), optuna.pruners.HyperbandPruner(1, 9)])
def test_it_converges_under_a_pruner(pruner):
    def training(trial):
        value = bowl(trial)
        for step in range(9):
            trial.report(value + 9 - step, step)
            if trial.should_prune():
                raise optuna.TrialPruned
        return value

    study = studied(training, 60, pruner=pruner, study_name="training")
    assert study.best_value < 1e-3
    assert study.get_trials(states=[TrialState.PRUNED])


def test_threads_share_one_search():
    study = studied(bowl, 80, n_jobs=4)
    assert study.best_value < 1e-3
    assert len(set(designs(study))) == 80


def test_a_study_from_storage_goes_on_from_its_trials(tmp_path):
    storage = f"sqlite:///{tmp_path / 'study.db'}"
    earlier = optuna.create_study(storage=storage, study_name="bowl", sampler=optuna.samplers.RandomSampler(0))
    studied(bowl, 15, earlier)
    study = optuna.load_study(storage=storage, study_name="bowl", sampler=samea.OptunaSampler(1))
    assert studied(bowl, 12, study).best_value < 1e-2 * min(trial.value for trial in study.trials[:15])


def test_workers_with_one_seed_on_one_storage_do_not_repeat_each_other():
    storage = optuna.storages.InMemoryStorage()
    optuna.create_study(storage=storage, study_name="bowl")
    workers = [optuna.load_study(storage=storage, study_name="bowl", sampler=samea.OptunaSampler(1)) for _ in range(3)]
    for _ in range(20):
        trials = [worker.ask() for worker in workers]
        for worker, trial, value in zip(workers, trials, list(map(bowl, trials))):
            worker.tell(trial, value)
    assert len(set(designs(workers[0]))) == 60
    assert workers[0].best_value < 1e-3


def test_a_pickled_study_goes_on():
    assert studied(bowl, 30, pickle.loads(pickle.dumps(studied(bowl, 8)))).best_value < 1e-4


def test_parameters_that_appear_only_sometimes_are_searched_and_cost_no_repeats():
    def objective(trial):
        if trial.suggest_categorical("model", ["tree", "net"]) == "tree":
            return 1 + abs(trial.suggest_int("depth", 1, 4) - 3)
        return (trial.suggest_float("rate", 0, 1) - 0.2) ** 2 + (trial.suggest_float("decay", 0, 1) - 0.7) ** 2

    study = studied(objective, 60)
    assert study.best_value < 1e-4
    assert len(set(designs(study))) == 60


def test_a_parameter_that_the_objective_gains_later_is_searched_at_the_old_designs_too():
    study = studied(lambda trial: 1 + trial.suggest_int("n", 1, 3), 3)
    study.sampler = samea.OptunaSampler(1)
    studied(lambda trial: trial.suggest_int("n", 1, 3) + abs(trial.suggest_float("x", 0, 5) - 1.5) ** 2, 25, study)
    assert study.best_value == pytest.approx(1, abs=1e-3)


def test_a_range_may_depend_on_another_parameter():
    def objective(trial):
        low = trial.suggest_float("low", 0, 1)
        return (low - 0.2) ** 2 + (trial.suggest_float("high", low, 1) - 0.7) ** 2

    assert studied(objective, 60).best_value < 1e-4


def test_a_range_that_changes_for_good_is_followed():
    study = studied(lambda trial: trial.suggest_float("x", 0, 10) ** 2, 15)
    studied(lambda trial: (trial.suggest_float("x", 20, 30) - 22) ** 2, 25, study)
    assert min(trial.value for trial in study.trials[15:]) < 1e-4


def test_a_trial_that_the_user_enqueues_counts_where_it_was_made():
    study = studied(bowl, 4)
    study.enqueue_trial({"x": 4.5})
    study.enqueue_trial({"x": -3, "y": 1})
    assert studied(bowl, 30, study).best_value < 1e-6


def test_a_study_may_go_on_after_every_design_was_tried():
    study = studied(lambda trial: trial.suggest_int("n", 1, 5), 8)
    assert sorted(trial.value for trial in study.trials[:5]) == [1, 2, 3, 4, 5]
    assert len(study.get_trials(states=[TrialState.COMPLETE])) == 8


def test_one_sampler_serves_one_study_after_another():
    sampler = samea.OptunaSampler(1)
    first, second = (studied(bowl, 10, optuna.create_study(sampler=sampler, study_name="same")) for _ in range(2))
    assert designs(first) == designs(second)


def test_a_study_with_several_objectives_gets_its_front():
    def objective(trial):
        a, b = (trial.suggest_float(name, -1, 2) for name in "ab")
        trial.set_constraint("floor", 0.3 - b)
        return a**2 + b**2, -((a - 1) ** 2) - b**2

    members = studied(objective, 40, directions=["minimize", "maximize"]).best_trials
    places = sorted(trial.params["a"] for trial in members if 0.3 <= trial.params["b"] < 0.32)
    assert max(right - left for left, right in zip([0, *places], [*places, 1])) < 0.15


def test_without_optuna_only_the_sampler_is_missing():
    script = "import sys; sys.modules['optuna'] = None; from samea import *; import samea; samea.OptunaSampler"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install 'samea[optuna]'" in run.stderr.splitlines()[-1]
