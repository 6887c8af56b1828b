"""A resumed run does not trust what today's function would not return."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial

import numpy as np
import pytest

import samea

B = [(0, 10)]


class Bowl:
    def __init__(self, optimum=2.0, noise=0.0, seed=0, floor=1.0):
        self.floor = floor
        self.optimum = optimum
        self.noise = noise
        self.rng = np.random.default_rng(seed)
        self.calls = []

    def __call__(self, x):
        self.calls.append(list(x))
        return self.floor + (x[0] - self.optimum) ** 2 + self.noise * self.rng.standard_normal()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


@pytest.fixture
def run(path):
    return partial(samea.optimize, bounds=B, max_evals=12, seed=0, journal=path)


def story(result):
    return [(trial.id, trial.value) for trial in result.history]


SCRIPT = """
import os, pathlib, sys
import numpy as np, scipy.optimize, samea
import settings

B = [(0, 10)]
GIVEN = float(sys.argv[1])
TABLE = {{"optimum": 0}}
TABLE.update(optimum={optimum})

def enclosing(optimum):
    return lambda x: (x[0] - optimum) ** 2

class Model:
    def __call__(self, x):
        return (x[0] - self.optimum) ** 2

def with_default(x, optimum=GIVEN):
    return (x[0] - optimum) ** 2

def minimize(journal):
    options = {{"journal": journal, "max_evals": 8}}
    def both(x):
        return (x[0] - GIVEN) ** 2, np.zeros(1)
    return scipy.optimize.minimize(both, [5], jac=True, bounds=B, method=samea.scipy_method, options=options)

def optimize(f, bounds=B, **options):
    return lambda journal: samea.optimize(f, bounds, max_evals=8, journal=journal, **options)

def command(*arguments, **options):
    return optimize(samea.Command(list(arguments), **options), {{"a": (0, 10)}})

if __name__ == "__main__":
    GUARDED = {optimum}
    model = Model()
    model.optimum = {optimum}
    ways = {{
        "data file": optimize(lambda x: (x[0] - np.loadtxt("data.txt")) ** 2),
        "module": optimize(lambda x: (x[0] - settings.OPTIMUM) ** 2),
        "closure": optimize(enclosing({optimum})),
        "attribute": optimize(model),
        "default": optimize(with_default),
        "update": optimize(lambda x: (x[0] - TABLE["optimum"]) ** 2),
        "main guard": optimize(lambda x: (x[0] - GUARDED) ** 2),
        "argv": optimize(lambda x: (x[0] - GIVEN) ** 2),
        "environment": optimize(lambda x: (x[0] - float(os.environ["OPTIMUM"])) ** 2),
        "path in args": optimize(lambda x, file: (x[0] - np.loadtxt(file)) ** 2, args=(pathlib.Path("data.txt"),)),
        "template": command("sh", "deck.sh", templates=["deck.sh"]),
        "sh -c": command("sh", "-c", "awk '{{ print ({{a}} - $1) ^ 2 }}' {{here}}/data.txt"),
        "absolute path": command(os.path.abspath("elsewhere/solve"), "{{a}}"),
        "jac": minimize,
    }}
    for name, way in ways.items():
        try:
            print(name, "|", way(name + ".jsonl").success)
        except samea.JournalError as error:
            print(name, "|", str(error).partition(":")[0])
"""


def test_no_way_of_changing_the_function_goes_unnoticed(tmp_path):
    def answers(optimum):
        (tmp_path / "script.py").write_text(SCRIPT.format(optimum=optimum))
        (tmp_path / "settings.py").write_text(f"OPTIMUM = {optimum}")
        (tmp_path / "data.txt").write_text(f"{optimum}\n")
        (tmp_path / "deck.sh").write_text("awk '{ print ({a} - $1) ^ 2 }' {here}/data.txt")
        (program := tmp_path / "elsewhere" / "solve").parent.mkdir(exist_ok=True)
        program.write_text(f'#!/bin/sh\nawk "BEGIN {{ print ($1 - {optimum}) ^ 2 }}"')
        program.chmod(0o755)
        environment = os.environ | {"OPTIMUM": str(optimum)}
        command = [sys.executable, "-B", "script.py", str(optimum)]
        ended = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert ended.returncode == 0, ended.stderr
        return dict(line.split(" | ") for line in ended.stdout.splitlines())

    first = answers(2)
    assert list(first.values()) == ["True"] * 14
    for way, answer in answers(7).items():
        assert "has changed" in answer, way
    assert answers(2) == first


@pytest.mark.parametrize("budget", [12, 15])
def test_a_resume_repeats_the_best_point_once_uncharged_and_says_so(run, path, budget, caplog):
    first = run(Bowl())
    resumed = run(f := Bowl(), max_evals=budget)
    assert (f.calls[0], len(f.calls), resumed.nfev) == (list(first.x), budget - 12 + 1, budget)
    assert f"Repeating trial {first.best.id} once, uncharged" in caplog.text
    assert story(samea.load(path)) == story(resumed)


def test_a_change_shows_both_values_and_loses_nothing(run, path):
    first = run(Bowl())
    with pytest.raises(
        samea.JournalError, match=rf"has value = {first.fun!r}, and now the function gives 2\d"
    ) as caught:
        run(f := Bowl(7), max_evals=20)
    assert len(f.calls) == 2
    assert story(caught.value.result) == story(samea.load(path)) == story(first)
    assert run(Bowl(), max_evals=20).nfev == 20


class Stated(Bowl):
    def definition(self):
        return {"solver": "v4"}


def test_the_user_s_word_skips_the_call(run, tmp_path):
    run(Bowl())
    run(f := Bowl(7), keep_trials=True)
    run(Stated(), journal=tmp_path / "stated.jsonl")
    run(stated := Stated(), journal=tmp_path / "stated.jsonl")
    assert f.calls == stated.calls == []


def test_trials_that_were_kept_once_are_not_questioned_again(run):
    run(Bowl())
    run(Bowl(2.5), keep_trials=True, max_evals=14)
    assert run(Bowl(2.5), max_evals=16).nfev == 16
    with pytest.raises(samea.JournalError, match="has changed"):
        run(Bowl(7))


@pytest.mark.parametrize("batch", [None, 3])
def test_the_check_runs_beside_other_work_which_a_change_sets_aside(run, path, batch):
    class Meeting(Bowl):
        barrier = None

        def __call__(self, x):
            value = super().__call__(x)
            if self.barrier and len(self.calls) <= 3:
                self.barrier.wait(timeout=30)
            return value

    first = run(Meeting())
    changed = Meeting(7)
    changed.barrier = threading.Barrier(3)
    with ThreadPoolExecutor(3) as threads, pytest.raises(samea.JournalError, match="has changed"):
        run(changed, workers=threads, max_evals=14, batch=batch)
    assert (story(samea.load(path)), len(samea.load(path).pending)) == (story(first), 2)
    kept = run(f := Meeting(7), max_evals=14, keep_trials=True)
    assert (kept.nfev, f.calls) == (14, [])


def test_trials_made_before_a_check_had_passed_are_checked_too(run, path):
    run(Bowl())
    run(Bowl(), max_evals=14)
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    killed = [line for line in lines if line.get("state") != "passed"]
    for line in killed:
        if line.get("event") == "tell" and line["id"] >= 12:
            line["value"] += 100
    path.write_text("".join(json.dumps(line) + "\n" for line in killed))
    with pytest.raises(samea.JournalError, match="has changed"):
        run(Bowl())


@pytest.mark.parametrize("before", [{"mass": 1, "stress": [2, 3], "spare": 4}])
@pytest.mark.parametrize(
    ("change", "shown"),
    [({"stress": [2, 3.5]}, r"stress\[1\] = 3.0, and now the function gives 3.5"), ({"spare": 5}, "spare = 4.0")],
)
def test_every_output_is_compared(run, before, change, shown):
    outputs = dict(before)
    ask = partial(run, lambda x: outputs, objective="mass", subject_to={"stress": (None, 9)})
    ask()
    outputs |= change
    with pytest.raises(samea.JournalError, match=shown):
        ask()


def test_an_output_that_never_repeats_is_no_change(run):
    clock = iter(range(100))
    ask = partial(run, lambda x: {"mass": x[0], "clock": next(clock)}, objective="mass")
    ask()
    assert ask(max_evals=13).nfev == 13


@pytest.mark.parametrize(("noise", "noisy"), [(1e-12, False), (1e-5, False), (0.3, False), (0.3, True)])
def test_a_change_is_measured_against_the_function_s_own_scatter(run, noise, noisy):
    run = partial(run, noisy=noisy, max_evals=30)
    run(Bowl(noise=noise))
    for seed in range(1, 9):
        run(f := Bowl(noise=noise, seed=seed))
        assert len(f.calls) == 1 or not noisy
    with pytest.raises(samea.JournalError, match="has changed"):
        run(Bowl(7, noise))


@pytest.mark.parametrize("seed", range(5))
def test_a_shift_of_seven_deviations_of_the_noise_is_a_change(run, seed):
    run = partial(run, noisy=True, max_evals=40)
    run(Bowl(noise=0.1, seed=seed))
    with pytest.raises(samea.FunctionChanged):
        run(Bowl(noise=0.1, seed=seed + 10, floor=1.7))


def test_a_function_that_fails_where_it_worked_stops_the_run(run, path):
    first = run(Bowl())
    with pytest.raises(samea.EvaluationFailed, match=r"fails where it once worked.*TypeError"):
        run(Bowl(None), max_evals=20)
    assert story(samea.load(path)) == story(first)


@pytest.mark.parametrize("as_result", [False, True])
def test_known_points_of_another_function_are_refused(run, path, tmp_path, as_result):
    other = run(Bowl(), journal=tmp_path / "other.jsonl")
    known = other if as_result else tmp_path / "other.jsonl"
    with pytest.raises(samea.FunctionChanged, match=r"the known run has value = 1.*Leave out known"):
        run(Bowl(7), known=known)
    assert run(Bowl(7)).x[0] == pytest.approx(7, abs=0.01)
    assert len(samea.load(path).history) == 12


def test_known_points_of_the_same_function_are_checked_once(run, tmp_path):
    other = run(Bowl(), journal=None)
    run(f := Bowl(), known=other)
    run(again := Bowl(), known=other)
    assert (len(f.calls), len(again.calls)) == (13, 1)


@pytest.mark.parametrize("keep_trials", [False, True])
def test_known_points_that_came_in_by_ask_and_tell_are_checked_by_the_first_run(run, path, keep_trials):
    other = run(Bowl(), journal=None)
    f = Bowl(7, floor=2)
    with samea.Optimizer(other.variables.values(), known=other, journal=path, keep_trials=keep_trials) as optimizer:
        for trial in optimizer.ask(2):
            optimizer.tell(trial, f(trial.x))
    with nullcontext() if keep_trials else pytest.raises(samea.FunctionChanged, match="known run"):
        assert run(f).fun == other.fun


def test_rows_of_a_table_are_not_repeated(run):
    run(f := Bowl(), known=([[5.0]], [-1.0]))
    assert len(f.calls) == 12
