"""Several objectives, from the user's side."""

import logging
import math

import moocore
import numpy as np
import pytest
from scipy.optimize import LinearConstraint

import samea

BOX = [(-1, 2)] * 3
BOTH = ["left", "right"]


def bowls(x):
    """The front is sqrt(left) + sqrt(right) = 1, at x[1:] = 0.2 and x[0] from 0 to 1."""
    rest = np.sum((x[1:] - 0.2) ** 2)
    return {"left": x[0] ** 2 + rest, "right": (x[0] - 1) ** 2 + rest}


def run(f=bowls, bounds=BOX, **options):
    return samea.optimize(f, bounds, **{"objective": BOTH, "max_evals": 50, "seed": 1} | options)


def values(result):
    return np.array([trial.value for trial in result.front])


def volume(rows):
    """As a share of the true front's."""
    return moocore.hypervolume(rows, ref=[1, 1]) / (5 / 6)


def true_values(result):
    return np.array([[*bowls(trial.x).values()] for trial in result.front])


def unbeaten(result):
    feasible = [trial for trial in result.history if trial.feasible]
    losses = np.array([trial.value for trial in feasible]) * np.where(result.maximize, -1, 1)
    return {t.id for t, own in zip(feasible, losses) if not ((losses <= own).all(1) & (losses < own).any(1)).any()}


@pytest.fixture(scope="module")
def result():
    return run()


def test_the_front_is_the_unbeaten_trials_and_nears_the_true_one(result):
    assert {trial.id for trial in result.front} == unbeaten(result)
    assert values(result).tolist() == sorted(values(result).tolist())
    assert volume(values(result)) > 0.97
    assert values(result).min(axis=0).max() < 1e-2


def test_the_answer_is_the_balanced_pick(result):
    assert result.best is result.pick() is result.pick([3, 3])
    assert result.fun == result.best.value == pytest.approx((0.25, 0.25), abs=0.06)
    assert result.pick([1, 0]) is result.front[0]
    assert result.pick({"right": 1}) is result.front[-1]
    assert result.pick([4, 1]).value[0] < result.fun[0]
    assert set(result.ranked()[: len(result.front)]) == set(result.front)


@pytest.mark.parametrize("weights", [[1], [1, -1], [0, 0], [1, math.nan], "ab", {"lift": 1}, 2])
def test_bad_weights_are_refused(result, weights):
    with pytest.raises(ValueError, match=r"weights|lift"):
        result.pick(weights)


def test_directions_and_scales_do_not_matter():
    result = run(objective=[lambda y, x: 1e-9 * y["left"], lambda y, x: -1e9 * y["right"]], maximize=[False, True])
    assert {trial.id for trial in result.front} == unbeaten(result)
    assert volume(true_values(result)) > 0.97
    assert true_values(result)[result.front.index(result.best)] == pytest.approx((0.25, 0.25), abs=0.06)


@pytest.mark.parametrize("other", [lambda y, x: 3 * y["left"], lambda y, x: 7.0])
def test_objectives_that_agree_or_are_constant_give_one_optimum(other):
    result = run(objective=["left", other])
    assert len(result.front) == 1
    assert result.fun[0] < 1e-5


def test_the_front_follows_a_limit():
    result = run(lambda x: bowls(x) | {"depth": x[1]}, subject_to={"depth": (0.5, None), "left": (None, 0.59)})
    assert values(result)[:, 0].max() == pytest.approx(0.585, abs=0.005)
    assert np.median([trial.x[1] for trial in result.front]) == pytest.approx(0.505, abs=0.005)
    assert len(result.front) > 10


def test_cheap_constraints_hold():
    result = run(constraints=LinearConstraint([[0, 1, 1]], 1, np.inf))
    assert min(trial.x[1:].sum() for trial in result.history) >= 1 - 1e-9
    assert np.median([trial.x[1:].sum() for trial in result.front]) < 1.01


def test_with_nothing_feasible_the_front_is_empty():
    result = run(subject_to={"left": (None, -1)}, max_evals=30)
    assert result.front == [] and not result.success
    assert "The front is empty" in result.message and "least violating" in result.message
    assert result.fun[0] == min(trial.value[0] for trial in result.history) < 0.01
    with pytest.raises(ValueError, match="empty"):
        result.pick()


def test_failures_are_avoided():
    result = run(lambda x: None if x[1] > 0.4 else bowls(x), max_evals=70)
    assert volume(values(result)) > 0.95


def test_mixed_variables():
    def f(x):
        return bowls(np.array([x["a"], 0.2 + (x["n"] - 2) / 5, {"good": 0.2, "fair": 0.5, "poor": 1}[x["kind"]]]))

    result = run(f, {"a": (-1, 2), "n": samea.Integer(0, 9), "kind": samea.Choice(["poor", "fair", "good"])})
    assert volume(values(result)) > 0.95


def test_a_small_space_is_exhausted():
    result = run(bowls, [samea.Integer(-1, 2)] * 2)
    assert sorted(tuple(trial.x) for trial in result.front) == [(0, 0), (1, 0)]


def test_under_noise_the_front_is_of_estimates():
    rng = np.random.default_rng(0)
    result = run(lambda x: {name: rng.normal(y, 0.1) for name, y in bowls(x).items()}, noisy=True, max_evals=100)
    draws = np.array([[*trial.outputs.values()] for trial in result.front])
    assert np.std(values(result) - true_values(result)) < 0.6 * np.std(draws - true_values(result))
    assert volume(true_values(result)) > 0.88
    assert max(result.stderr) < 0.06


def test_noise_that_is_not_declared_is_noticed_in_any_objective():
    rng = np.random.default_rng(0)
    result = run(lambda x: bowls(x) | {"right": rng.normal(bowls(x)["right"], 0.1)})
    assert result.stderr[0] < 0.01 < result.stderr[1]
    assert "noisy=True" in result.message


def test_a_penalty_does_not_blind_the_models():
    result = run(lambda x: bowls(x) if x[1] < 0.6 else dict.fromkeys(BOTH, 1e308), max_evals=70)
    assert volume(values(result)) > 0.9


def test_batches_fill_different_gaps():
    assert volume(values(run(batch=8, max_evals=64))) > 0.96


def test_ten_objectives():
    corners = np.random.default_rng(0).random((10, 3))
    result = run(lambda x: np.sum((x - corners) ** 2, axis=1), objective=list(range(10)), max_evals=30)
    assert {trial.id for trial in result.front} == unbeaten(result)
    assert len(result.front) > 15


def test_ga_is_nsga2():
    result = run(strategy={"name": "ga", "population": 20}, max_evals=600)
    assert volume(values(result)) > 0.95


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"target": 0.1}, "target is for one objective"),
        ({"objective": [0] * 11}, "at most 10"),
        ({"objective": ["left", None]}, "None"),
        ({"maximize": [True]}, "one for each"),
        ({"maximize": [True, "no"]}, "True or False"),
        ({"strategy": "sama-gp"}, "'auto' or 'ga'"),
        ({"strategy": "ma"}, "'auto' or 'ga'"),
    ],
)
def test_refusals_come_before_the_first_call(options, words):
    with pytest.raises(ValueError, match=words):
        run(lambda x: pytest.fail("called"), **options)


def test_ask_and_tell_is_the_same_run(result):
    optimizer = samea.Optimizer(BOX, objective=BOTH, seed=1)
    for _ in range(20):
        (trial,) = optimizer.ask()
        optimizer.tell(trial, bowls(trial.x))
    assert [t.value for t in optimizer.result().history] == [t.value for t in result.history[:20]]
    member = optimizer.result().front[0]
    optimizer.tell(member, {"left": 9, "right": 9}, replace=True)
    assert {trial.id for trial in optimizer.result().front} == unbeaten(optimizer.result())


def test_a_resumed_run_equals_an_unbroken_one(result, tmp_path):
    run(journal=tmp_path / "run.jsonl", max_evals=20)
    resumed = run(journal=tmp_path / "run.jsonl")
    assert values(resumed).tolist() == values(result).tolist() == values(samea.load(tmp_path / "run.jsonl")).tolist()


def test_a_change_in_the_second_objective_is_noticed(tmp_path):
    def f(x):
        return bowls(x) | {"right": float((tmp_path / "right.txt").read_text())}

    (tmp_path / "right.txt").write_text("4")
    run(f, journal=tmp_path / "run.jsonl", max_evals=10)
    (tmp_path / "right.txt").write_text("5")
    with pytest.raises(samea.FunctionChanged, match=r"right = 4\.0, and now the function gives 5"):
        run(f, journal=tmp_path / "run.jsonl")


def test_a_run_goes_from_one_objective_to_two_and_back(tmp_path, caplog):
    path = tmp_path / "run.jsonl"
    run(objective=lambda y, x: y["left"], journal=path, max_evals=20)
    with caplog.at_level(logging.WARNING):
        two = run(objective=["left", lambda y, x: -y["right"]], maximize=[False, True], journal=path, max_evals=50)
    assert "minimise and maximise" in caplog.text
    assert two.nfev == 50 and volume(true_values(two)) > 0.95
    assert values(samea.load(path)).tolist() == values(two).tolist()
    assert samea.load(path, objective="left").fun == two.front[0].value[0]
    with pytest.raises(ValueError, match="maximize"):
        samea.load(path, objective="right")
    one = run(objective=lambda y, x: y["right"], journal=path, max_evals=65)
    assert samea.load(path).fun == one.fun < 1e-6


def test_known_trials_give_the_front_for_free(result, tmp_path):
    table = result.to_frame()
    assert set(table["id"][table["on_front"]]) == unbeaten(result)
    table.to_csv(tmp_path / "run.csv", index=False)
    for known in (result, tmp_path / "run.csv"):
        again = run(known=known, objective=["left", lambda y, x: y["right"]], max_evals=5)
        assert volume(values(again)) > volume(values(result))


def test_the_callback_and_the_bar_see_the_front(capsys):
    sizes = []
    result = run(callback=lambda so_far: sizes.append(len(so_far.front)), progress=True, max_evals=20)
    assert sizes[0] == 1 and sizes[-1] == len(result.front)
    assert f"{sizes[-1]} on the front" in capsys.readouterr().err


def test_with_one_objective_the_front_is_the_best():
    result = run(objective=["left"], maximize=[False], max_evals=10)
    assert result.front == [result.best] == [result.pick()]
    assert isinstance(result.fun, float)
