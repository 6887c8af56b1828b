"""Telling what really happened: the search, the result and a resume all follow the last word."""

import os
import random
from functools import partial

import numpy as np
import pytest
from scipy.optimize import LinearConstraint

import samea

RIG = {"flow": samea.Real(0, 5, step=0.5), "heat": (20, 90), "salt": samea.Choice(["NaCl", "KCl"])}
START = {"flow": 2.5, "heat": 50, "salt": "KCl"}


def cost(x):
    return (x["flow"] - 3) ** 2 + (x["heat"] - 60) ** 2 / 400 + (x["salt"] == "KCl")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lab.jsonl"


@pytest.fixture
def session(path):
    return partial(samea.Optimizer, RIG, journal=path, seed=0)


def story(result):
    trials = [(trial.id, trial.x, trial.value, trial.origin, trial.eligible) for trial in result.history]
    return trials, [trial.id for trial in result.pending], result.nfev, result.x


@pytest.fixture
def agreed(session, path):
    """The result, once a reader and a new process are seen to have the same."""

    def agreed(optimizer, **options):
        result = optimizer.result()
        optimizer.close()
        with session(**options) as reopened:
            assert story(reopened.result()) == story(samea.load(path)) == story(result)
        return result

    return agreed


@pytest.mark.parametrize(
    ("reached", "eligible"),
    [({"flow": 2.45}, True), ({"heat": 51.5, "salt": "nacl"}, True), ({"flow": 3.2}, False), ({"heat": 90.5}, False)],
)
def test_a_result_belongs_to_the_point_that_was_reached(session, agreed, reached, eligible):
    optimizer = session(x0=START)
    (trial,) = optimizer.ask()
    for x in (reached, reached, None):
        optimizer.tell(trial, 1.0, x=x)
    assert optimizer.ledger.archive.trials == [trial]
    with pytest.raises(ValueError, match="replace=True"):
        optimizer.tell(trial, 1.0, x={"flow": 1})
    result = agreed(optimizer)
    assert result.history[0].x == START | reached | ({"salt": "NaCl"} if "salt" in reached else {})
    assert result.success == eligible != ("not at a valid design" in result.message)


def test_a_design_that_was_swapped_for_another_can_still_be_asked_for():
    optimizer = samea.Optimizer([samea.Integer(0, 2)], x0=[0], noisy=False, max_evals=3)
    optimizer.tell(*optimizer.ask(), 1.0, x=[2])
    assert sorted(trial.x[0] for trial in optimizer.ask(5)) == [0, 1]


def test_a_correction_takes_the_place_of_the_slip_and_the_journal_keeps_both(session, path, agreed):
    with session() as optimizer:
        first, second = optimizer.ask(2)
        optimizer.tell(first, 0.52)
        optimizer.tell(second, 40)
    before = path.read_bytes()
    optimizer = session()
    optimizer.tell(first.id, 52, replace=True)
    assert optimizer.ledger.archive.losses.tolist() == [52, 40]
    result = agreed(optimizer)
    assert (result.fun, result.nfev) == (40, 2)
    assert path.read_bytes().startswith(before)
    assert b'"replace":true' in path.read_bytes()


def test_a_withdrawn_trial_counts_for_nothing_until_it_is_taken_back(session, agreed):
    optimizer = session(max_evals=3)
    good, wrong, cancelled = optimizer.ask(3)
    optimizer.tell(good, 2)
    optimizer.tell(wrong, 1)
    for trial in (wrong, cancelled, wrong):
        optimizer.withdraw(trial)
    assert story(agreed(optimizer))[1:3] == ([], 1)
    optimizer = session(max_evals=3)
    assert optimizer.ledger.withdrawn[wrong.id].outputs == wrong.outputs == 1
    with pytest.raises(ValueError, match="withdrawn"):
        optimizer.tell(cancelled.id, 0.5)
    optimizer.tell(cancelled.id, 0.5, replace=True)
    assert [trial.id for trial in optimizer.ask(5)] == [3]
    assert agreed(optimizer).fun == 0.5


def test_an_added_measurement_is_free_and_can_be_corrected(session, agreed):
    optimizer = session()
    added = optimizer.add(START, 3)
    optimizer.add(START | {"heat": 500}, -9)
    optimizer.tell(added, 2, x={"heat": 55}, replace=True)
    result = agreed(optimizer)
    assert (result.x, result.fun, result.nfev, len(result.history)) == (START | {"heat": 55}, 2, 0, 2)


@pytest.mark.parametrize(
    ("x", "message"),
    [({"flow": "fast"}, "flow: 'fast' is not a number"), ({"salt": "KCI"}, "'KCI' is not one of"), ({"flw": 1}, "flw")],
)
def test_a_bad_point_is_named_and_nothing_is_entered(session, agreed, x, message):
    optimizer = session()
    (trial,) = optimizer.ask()
    for enter in (partial(optimizer.tell, trial, 1, x=x), partial(optimizer.add, START | x, 1)):
        with pytest.raises(ValueError, match=message):
            enter()
    assert story(agreed(optimizer))[:2] == ([], [0])


def test_a_transaction_is_all_or_nothing_with_one_sync(session, path, agreed, monkeypatch):
    optimizer = session()
    trials = optimizer.ask(6)
    optimizer.tell(trials[0], 9)
    before = story(optimizer.result()), path.read_bytes()

    def enter(last):
        with optimizer.transaction():
            optimizer.tell(trials[0], 8, replace=True)
            optimizer.tell(trials[1], 7, x={"heat": 33})
            optimizer.withdraw(trials[2])
            optimizer.add(START, 6)
            optimizer.tell(trials[3], last)

    with pytest.raises(samea.BadReturn):
        enter([1, 2])
    assert (story(optimizer.result()), path.read_bytes()) == before
    syncs = []
    monkeypatch.setattr(os, "fsync", syncs.append)
    enter(5)
    assert len(syncs) == 1
    assert [trial.value for trial in agreed(optimizer).history] == [8, 7, 6, 5]


@pytest.mark.parametrize("strategy", ["auto", "ga", {"name": "sama-rbf", "population": 4}])
@pytest.mark.parametrize("seed", range(4))
def test_any_sequence_of_words_keeps_the_books_and_only_valid_points_are_asked_for(session, agreed, strategy, seed):
    rng = random.Random(seed)
    options = {"strategy": strategy, "constraints": LinearConstraint([10, 1, 0], ub=100)}
    optimizer = session(**options)

    def missed(x):
        return x | {"flow": x["flow"] + rng.choice([0, 0.04, 0.3, -9]), "heat": x["heat"] + rng.gauss(0, 2)}

    for _ in range(30):
        for x in (trial.x for trial in optimizer.ask(rng.choice([1, 1, 2]))):
            assert x["flow"] in np.arange(0, 5.5, 0.5)
            assert 20 <= x["heat"] <= min(90, 100 + 1e-9 - 10 * x["flow"])
        trial = rng.choice(optimizer.pending)
        x = missed(trial.x) if rng.random() < 0.5 else trial.x
        optimizer.tell(trial, cost(x), x=x)
        other = rng.choice(list(optimizer.ledger.trials.values()))
        match rng.randrange(10):
            case 0:
                optimizer.withdraw(other)
            case 1:
                optimizer.tell(other, cost(x := missed(other.x)), x=x, replace=True)
            case 2:
                optimizer.add(x := missed(other.x), cost(x))
            case 3:
                agreed(optimizer, **options)
                optimizer = session(**options)
    result = agreed(optimizer, **options)
    assert result.fun == cost(result.x)


def test_measurements_off_the_steps_lead_the_search():
    rng = np.random.default_rng(0)
    points = rng.uniform(0, 100, (30, 2))
    known = points, [np.sum((x - [70, 15]) ** 2) for x in points]
    bounds = [samea.Real(0, 100, step=5)] * 2
    result = samea.optimize(lambda x: np.sum((x - [70, 15]) ** 2), bounds, known=known, max_evals=5, seed=0)
    assert result.x.tolist() == [70, 15]


def test_a_search_in_narrowed_bounds_finds_their_best(path):
    def run(bounds, budget):
        return samea.optimize(lambda x: np.sum((x - 0.3) ** 2), bounds, max_evals=budget, seed=0, journal=path)

    run([(-1, 1)] * 3, 40)
    assert run([(0.5, 1), (0, 1), (-1, 0.2)], 75).x == pytest.approx([0.5, 0.3, 0.2], abs=1e-2)


@pytest.mark.parametrize("named", [True, False])
def test_a_new_variable_joins_a_journal(path, named):
    def run(f, count, **options):
        bounds = dict(list({"a": (0, 1), "E": (100, 300)}.items())[:count]) if named else [(0, 1), (100, 300)][:count]
        return samea.optimize(f, bounds, journal=path, seed=0, **options)

    a, modulus = ("a", "E") if named else (0, 1)
    first = run(lambda x: x[a] / 210, 1, max_evals=5)

    def grown(x):
        return x[a] / x[modulus]

    with pytest.raises(samea.JournalError, match="option assume"):
        run(grown, 2)
    with pytest.raises(samea.JournalError, match="function has changed"):
        run(lambda x: 1 + grown(x), 2, assume={modulus: 210})
    second = run(grown, 2, assume={modulus: 210}, max_evals=9)
    for result in (second, run(grown, 2, max_evals=10), samea.load(path)):
        assert [(t.x[a], t.x[modulus]) for t in result.history[:5]] == [(t.x[a], 210) for t in first.history]


@pytest.mark.parametrize(
    ("assume", "message"), [({"flwo": 1}, "Did you mean 'flow'"), ({"salt": "x"}, "not one of"), (3, "assume must")]
)
def test_a_bad_assumption_is_named(assume, message):
    with pytest.raises(ValueError, match=message):
        samea.Optimizer(RIG, assume=assume)


def test_a_noisy_sheet_that_grows_while_trials_are_open_gets_new_points(path):
    rows, asked = [], []
    for count in range(4):
        rows.append([0.1 * count, 0.9, 0.2])
        with samea.Optimizer([(0, 1)] * 3, noisy=True, journal=path, known=(rows, list(map(sum, rows)))) as optimizer:
            asked += [tuple(trial.x) for trial in optimizer.ask(2)]
    assert len(set(asked)) == 8


def test_a_reader_learns_from_the_same_measurements_as_the_run(path):
    options = {"noisy": True, "journal": path, "constraints": LinearConstraint([1], ub=0.5)}
    with samea.Optimizer([(0, 1)], **options) as optimizer:
        for x, value in [(0.1, 3), (0.3, 2.2), (0.45, 1), (0.501, 1.4), (0.502, 0.7), (0.9, -5)]:
            optimizer.add([x], value)
    assert [trial.informs for trial in samea.load(path).history] == [True] * 5 + [False]
    with samea.Optimizer([(0, 1)], **options) as optimizer:
        optimizer.ask()
    assert samea.load(path).fun == optimizer.result().fun
