import subprocess
import sys
import threading
from contextlib import nullcontext

import numpy as np
import pytest

import samea

B = [(-1, 1)] * 2


def q(x):
    return float(np.sum((x - 0.3) ** 2))


def test_ask_and_tell_is_the_same_engine_as_optimize():
    optimizer = samea.Optimizer(B, seed=3, max_evals=40)
    while trials := optimizer.ask():
        optimizer.tell(trials[0], q(trials[0].x))
    expected = samea.optimize(q, B, seed=3, max_evals=40)
    assert [trial.value for trial in optimizer.result().history] == [trial.value for trial in expected.history]


@pytest.mark.parametrize("strategy", ["auto", "ga", "ma", "sama-pr"])
def test_points_are_distinct_whatever_is_pending(strategy):
    optimizer, rng, asked = samea.Optimizer(B, strategy=strategy, seed=0), np.random.default_rng(0), []
    for count in [70, 1, 8, 8, 8, 8]:
        asked += optimizer.ask(count)
        for trial in rng.permutation(optimizer.pending)[3:]:
            optimizer.tell(trial.id, q(trial.x))
    assert len({tuple(trial.x) for trial in asked}) == 103


def test_an_absurd_number_of_points_is_refused_unless_the_budget_caps_it():
    with pytest.raises(ValueError, match="at most 100,000 points"):
        samea.Optimizer([(0, 1)]).ask(10**9)
    assert len(samea.Optimizer([(0, 1)], max_evals=3).ask(10**9)) == 3


def test_open_trials_count_against_the_budget():
    optimizer = samea.Optimizer(B, max_evals=5)
    assert [len(optimizer.ask(3)) for _ in range(3)] == [3, 2, 0]


def test_the_same_tell_twice_is_harmless_and_another_is_an_error():
    optimizer = samea.Optimizer(B)
    good, bad = optimizer.ask(2)
    for _ in range(2):
        optimizer.tell(good, 1.5)
        optimizer.tell(bad.id, None)
    for trial, outcome in [(good, 2), (good, None), (bad, 1.5)]:
        with pytest.raises(ValueError, match="already told"):
            optimizer.tell(trial, outcome)
    assert (optimizer.result().nfev, optimizer.result().fun) == (2, 1.5)


def test_a_refused_tell_leaves_the_trial_open():
    optimizer, stranger = samea.Optimizer(B, seed=0), samea.Optimizer(B, x0=[1, 1]).ask()[0]
    (trial,) = optimizer.ask()
    with pytest.raises(ValueError, match="never asked"):
        optimizer.tell(7, 1.0)
    with pytest.raises(ValueError, match="another run"):
        optimizer.tell(stranger, 1.0)
    with pytest.raises(ValueError, match="seconds"):
        optimizer.tell(trial, 1.0, seconds=float("nan"))
    with pytest.raises(samea.BadReturn):
        optimizer.tell(trial, "1.0")
    assert optimizer.pending == [trial]


def test_an_interrupted_ask_does_not_end_the_search(tmp_path):
    interrupts = []

    def mutation(individual):
        if interrupts:
            raise interrupts.pop()
        individual[:] = [gene / 2 for gene in individual]
        return (individual,)

    strategy = {"name": "ga", "population": 4, "mutation": mutation}
    with samea.Optimizer(B, strategy=strategy, seed=0, journal=tmp_path / "run.jsonl") as optimizer:
        for trial in optimizer.ask(4):
            optimizer.tell(trial, q(trial.x))
        interrupts.append(KeyboardInterrupt)
        with pytest.raises(KeyboardInterrupt):
            optimizer.ask()
        for trial in optimizer.ask(3):
            assert optimizer.tell(trial, q(trial.x)).origin == "offspring"
    assert samea.load(tmp_path / "run.jsonl").nfev == 7


def test_one_ask_or_tell_a_process_equals_one_long_session(tmp_path):
    def session():
        return samea.Optimizer(B, seed=0, strategy={"name": "sama-pr", "population": 4}, max_evals=24, journal=path)

    def campaign(optimizer):
        for _ in range(8):
            with optimizer() as asking:
                trials = asking.ask(3)
            for trial in reversed(trials):
                with optimizer() as telling:
                    telling.tell(trial.id, q(trial.x))
        return [(trial.id, trial.value, trial.origin) for trial in samea.load(path).history]

    path = tmp_path / "many.jsonl"
    many = campaign(session)
    path = tmp_path / "one.jsonl"
    with session() as only:
        assert campaign(lambda: nullcontext(only)) == many
    assert "pr" in [origin for *_, origin in many]


def test_a_tell_only_appends_and_needs_no_models(tmp_path):
    path = tmp_path / "run.jsonl"
    with samea.Optimizer(B, journal=path) as optimizer:
        optimizer.ask(2)
    before = path.read_bytes()
    program = f"""
import samea, sys
with samea.Optimizer({B}, journal=sys.argv[1]) as optimizer:
    optimizer.tell(1, 2.5)
assert samea.load(sys.argv[1]).fun == 2.5
assert not {{"sklearn", "pandas", "loky"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program, path], check=True)
    after = path.read_bytes()
    with samea.Optimizer(B, journal=path) as optimizer:
        optimizer.tell(1, 2.5)
        assert [trial.id for trial in optimizer.pending] == [0]
    assert after.startswith(before)
    assert path.read_bytes() == after


def test_a_second_writer_is_refused_or_waits(tmp_path):
    path = tmp_path / "run.jsonl"
    first = samea.Optimizer(B, journal=path)
    first.tell(*first.ask(), 1.0)
    before = path.read_bytes()
    with pytest.raises(samea.JournalError, match="Another run is writing"):
        samea.Optimizer(B, journal=path)
    assert path.read_bytes() == before
    assert "still going" in samea.load(path).message
    threading.Timer(0.1, first.close).start()
    with samea.Optimizer(B, journal=path, lock_timeout=60) as second:
        assert second.result().fun == 1.0
    with pytest.raises(samea.JournalError, match="closed"):
        first.ask()


def test_a_forgotten_optimizer_frees_its_journal(tmp_path):
    samea.Optimizer(B, journal=tmp_path / "run.jsonl").ask()
    assert len(samea.Optimizer(B, journal=tmp_path / "run.jsonl").pending) == 1
