import math
from functools import partial

import numpy as np
import pytest

import samea

SQUARE = [(-1, 1)] * 2


def q(x):
    return float(np.sum((np.asarray(x, dtype=float) - 0.3) ** 2))


def with_noise(f, size, seed=0):
    rng = np.random.default_rng(seed)
    return lambda x: f(x) + size * rng.standard_normal()


def test_the_answer_is_an_estimate_with_an_honest_error():
    results = [samea.optimize(with_noise(q, 0.2, s), SQUARE, noisy=True, max_evals=100, seed=s) for s in range(8)]
    misses = np.array([(result.fun - q(result.x)) / result.stderr for result in results])
    assert np.sqrt(np.mean(misses**2)) < 2
    for result in results:
        assert result.nfev == 100
        assert 0.01 < result.stderr < 0.15
        assert result.fun > min(trial.value for trial in result.history) + 0.1
        assert result.best in result.history


@pytest.mark.parametrize("budget", [4, 8, 13])
def test_the_error_is_honest_after_few_trials(budget):
    runs = [samea.optimize(with_noise(q, 0.3, s), SQUARE, noisy=True, max_evals=budget, seed=s) for s in range(40)]
    misses = np.array([abs(run.fun - q(run.x)) / run.stderr for run in runs])
    assert np.mean(misses < 2) >= 0.9
    assert 0.2 < np.median(misses) < 1


def test_a_finite_space_is_sampled_again_until_the_budget_is_spent():
    f = with_noise(lambda x: -abs(x[0] - 1), 0.5)
    result = samea.optimize(f, [samea.Integer(0, 2)], noisy=True, maximize=True, max_evals=60, seed=0)
    assert (result.nfev, result.x[0]) == (60, 1)
    assert abs(result.fun) < 3 * result.stderr
    assert "budget" in result.message


def test_with_nothing_to_vary_the_estimate_is_the_mean():
    result = samea.optimize(with_noise(q, 1), [(2, 2)], noisy=True, max_evals=25)
    values = [trial.value for trial in result.history]
    assert result.fun == pytest.approx(np.mean(values))
    assert result.stderr == pytest.approx(np.std(values, ddof=1) / 5, rel=0.1)


def test_one_draw_gives_no_error_bar():
    assert samea.optimize(q, SQUARE, noisy=True, max_evals=1).stderr == math.inf


def test_a_failed_point_is_not_repeated():
    result = samea.optimize(lambda x: x[0] or None, [samea.Integer(0, 2)], noisy=True, max_evals=30, seed=0)
    assert sum(trial.failed for trial in result.history) == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_lucky_draw_does_not_reach_the_target(seed):
    result = samea.optimize(with_noise(q, 0.3, seed), SQUARE, noisy=True, target=-0.2, max_evals=60, seed=seed)
    assert min(trial.value for trial in result.history) < -0.2
    assert result.nfev == 60


def test_a_journal_gives_the_same_estimate(tmp_path):
    path = tmp_path / "run.jsonl"
    result = samea.optimize(with_noise(q, 0.2), SQUARE, noisy=True, journal=path, max_evals=40, seed=0)
    loaded = samea.load(path)
    assert (loaded.fun, loaded.stderr, loaded.best.id) == (result.fun, result.stderr, result.best.id)


def test_the_search_gets_far_under_the_noise():
    results = [
        samea.optimize(with_noise(q, 0.2, s), [(-1, 1)] * 3, noisy=True, max_evals=150, seed=s) for s in range(4)
    ]
    assert np.median([q(result.x) for result in results]) < 0.03


@pytest.mark.parametrize("strategy", ["ma", "sama-gp", "esama-gppr", "msama-gp+pr"])
def test_the_papers_local_searches_refuse_noise_by_name(strategy):
    with pytest.raises(ValueError, match=rf"{strategy.partition('-')[0]}\b.*noisy=True"):
        samea.optimize(pytest.fail, SQUARE, noisy=True, strategy=strategy)


def test_the_ga_answers_by_evidence():
    result = samea.optimize(with_noise(q, 0.2), SQUARE, noisy=True, strategy="ga", max_evals=150, seed=0)
    assert abs(result.fun - q(result.x)) < 3 * result.stderr < 0.3


def valley(x):
    return float(np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2))


@pytest.mark.parametrize(
    "blurred",
    [
        with_noise(valley, 1e-6),
        lambda x: float(f"{1 + valley(x):.5g}"),
        lambda x: np.float32(1 + valley(x.astype(np.float32))),
    ],
    ids=["jitter", "rounded", "single"],
)
def test_undeclared_blur_does_not_stall_the_search_or_pass_for_noise(blurred):
    result = samea.optimize(blurred, [(-2, 2)] * 3, max_evals=250, seed=0)
    assert valley(result.x) < 2e-3
    assert result.stderr is None


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("size", [0.02, 0.2])
def test_undeclared_noise_is_noticed_and_the_luckiest_draw_is_not_the_answer(size, seed):
    result = samea.optimize(with_noise(q, size, seed), SQUARE, max_evals=120, seed=seed)
    assert "noisy=True" in result.message
    assert result.fun > min(trial.value for trial in result.history)
    assert abs(result.fun - q(result.x)) < size


def test_a_short_run_repeats_a_best_trial_that_looks_lucky():
    results = [samea.optimize(with_noise(q, 0.2, s), SQUARE, max_evals=30, seed=s) for s in range(20)]
    assert sum(result.stderr is not None for result in results) >= 15
    assert all(sum(trial.origin == "check" for trial in result.history) <= 1 for result in results)


@pytest.mark.parametrize("smooth", [q, valley])
def test_a_smooth_function_pays_for_no_repeat(smooth):
    results = [samea.optimize(smooth, SQUARE, max_evals=60, seed=seed) for seed in range(5)]
    assert not any(trial.origin == "check" for result in results for trial in result.history)


def test_a_resumed_run_makes_its_repeat_where_an_unbroken_one_does(tmp_path):
    def hashed(x):
        return np.random.default_rng(x.view(np.uint64)).random()

    whole = samea.optimize(hashed, SQUARE, max_evals=50, seed=0)
    assert "check" in [trial.origin for trial in whole.history]
    for budget in range(10, 51, 10):
        resumed = samea.optimize(hashed, SQUARE, max_evals=budget, seed=0, journal=tmp_path / "run.jsonl")
    assert [trial.value for trial in resumed.history] == [trial.value for trial in whole.history]


@pytest.mark.parametrize(
    "exact",
    [
        lambda x: np.sum(np.sqrt(np.abs(x - 0.3))),
        lambda x: np.sum(25 * (x - 0.3) ** 2 - 10 * np.cos(10 * np.pi * (x - 0.3))),
        lambda x: np.floor(20 * np.abs(x - 0.3)).sum(),
        lambda x: x.sum() + 5 * (x[0] < 0.3),
    ],
    ids=["cusp", "ripples", "stairs", "cliff"],
)
def test_a_rugged_function_is_not_taken_for_noise(exact):
    result = samea.optimize(exact, SQUARE, max_evals=150, seed=0)
    assert (result.fun, result.stderr) == (min(trial.value for trial in result.history), None)


def test_a_variable_that_is_flat_near_the_start_is_still_searched_under_noise():
    def shelf(x):
        return 5 * (x[0] - 0.3) ** 2 + 5 * x[1] ** 2 + 1 - np.exp(-(((x[2] + 0.8) / 0.25) ** 2))

    runs = [
        samea.optimize(with_noise(shelf, 0.3, s), [(-1, 1)] * 3, noisy=True, max_evals=120, seed=s) for s in range(3)
    ]
    assert np.median([shelf(run.x) for run in runs]) < 0.3


@pytest.mark.parametrize("seed", range(3))
def test_repeats_keep_a_narrow_dip_from_being_smoothed_away(seed):
    def hashed(x):
        return np.random.default_rng(x.view(np.uint64)).random()

    result = samea.optimize(with_noise(hashed, 0.01, seed), SQUARE, noisy=True, max_evals=90, seed=seed)
    assert hashed(result.x) < 0.1
    assert abs(result.fun - hashed(result.x)) < 0.04


def test_a_noisy_journal_stays_noisy_and_so_do_its_known_points(tmp_path):
    rng = np.random.default_rng(0)
    run = partial(samea.optimize, lambda x: x[0] ** 2 + rng.normal(0, 0.1), [(-1, 1)], max_evals=10, seed=0)
    run(noisy=True, journal=tmp_path / "run.jsonl")
    for result in (run(journal=tmp_path / "run.jsonl"), run(known=tmp_path / "run.jsonl", max_evals=1)):
        assert result.noisy
        assert result.fun > min(trial.value for trial in result.history)


@pytest.mark.parametrize("budget", [6, 40, 200])
def test_undeclared_noise_on_integers_is_noticed_by_a_repeat_within_the_budget(budget):
    rng = np.random.default_rng(budget)
    calls = []

    def f(x):
        calls.append(x)
        return 0.05 * np.sum((x - 4) ** 2) + rng.normal()

    result = samea.optimize(f, [samea.Integer(0, 9)] * 2, max_evals=budget, seed=0)
    assert len(calls) == result.nfev <= budget
    assert "noisy=True" in result.message
    assert abs(result.fun - 0.05 * np.sum((result.x - 4) ** 2)) < 3 * result.stderr


def test_a_repeat_that_was_withdrawn_is_not_asked_for_again(tmp_path):
    origins = []
    for _ in range(10):
        with samea.Optimizer([samea.Integer(0, 99)], journal=tmp_path / "lab.jsonl", seed=0) as optimizer:
            [trial] = optimizer.ask()
            origins.append(trial.origin)
            if trial.origin == "check":
                optimizer.withdraw(trial)
            else:
                optimizer.tell(trial, q(trial.x))
    assert origins.count("check") == 1


@pytest.mark.parametrize("seed", range(5))
def test_a_noisy_constraint_is_judged_on_evidence(seed):
    rng = np.random.default_rng(seed)

    def f(x):
        return samea.Outcome(x[0] + x[1] ** 2 + rng.normal(0, 0.02), [0.5 - x[0] + rng.normal(0, 0.1)])

    result = samea.optimize(f, [(0, 1), (-1, 1)], noisy=True, max_evals=80, seed=seed)
    assert result.success
    assert 0.49 < result.x[0] < 0.6


def test_undeclared_noise_in_a_constraint_alone_is_noticed():
    def run(seed):
        strength = with_noise(lambda x: x[0], 0.5, seed)
        return samea.optimize(
            lambda x: samea.Outcome(x[0] + (x[1] - 3) ** 2 / 10, [5 - strength(x)]),
            [(0, 10)] * 2,
            max_evals=60,
            seed=seed,
        )

    results = [run(seed) for seed in range(10)]
    assert sum(result.success and result.x[0] < 4.95 for result in results) <= 2


def test_lucky_draws_alone_are_not_feasible():
    rng = np.random.default_rng(0)
    result = samea.optimize(
        lambda x: samea.Outcome(x[0], [0.1 + rng.normal(0, 0.1)]), [(0, 1)], noisy=True, max_evals=60, seed=0
    )
    assert any(trial.feasible for trial in result.history)
    assert (result.success, result.maxcv) == (False, pytest.approx(0.1, abs=0.06))


def test_an_exact_constraint_under_noise_costs_no_margin():
    rng = np.random.default_rng(0)
    result = samea.optimize(
        lambda x: samea.Outcome(x[0] + rng.normal(0, 0.01), [0.5 - x[0]]), [(0, 1)], noisy=True, max_evals=40, seed=0
    )
    assert 0.5 <= result.x[0] < 0.52
