"""Outputs in the journal, and a new question at no cost."""

import json
import math
from functools import partial

import numpy as np
import pytest

import samea
from samea import LeastSquares

T = np.linspace(0, 1, 5)


class Beam:
    def __init__(self):
        self.calls = 0

    def __call__(self, x):
        self.calls += 1
        odd = [math.nan, math.inf, -math.inf]
        return {"mass": x[0] + x[1], "curve": x[0] + x[1] * T, "grid": np.outer(x, x), "odd": odd}

    def definition(self):
        return {}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


@pytest.fixture
def run(path):
    points = np.random.default_rng(0).random((10, 2))
    return partial(samea.optimize, bounds=[(0, 1)] * 2, x0=points, max_evals=10, seed=0, strategy="ga", journal=path)


def verdicts(result):
    return [(trial.id, trial.value, trial.constraints, trial.error) for trial in result.history]


QUESTIONS = [
    {"objective": "mass"},
    {"objective": "mass", "maximize": True, "subject_to": {"curve": (0.2, [9, 9, 9, None, 1])}},
    {"objective": LeastSquares({"curve": [0.1, math.nan, 0.3, 0.4, 0.5]}, {"curve": 0.1}, "huber")},
    {"objective": LeastSquares({"curve": 0.5, "mass": 1})},
    {"objective": lambda y, x: y["curve"].max() - x[0]},
    {"objective": lambda y, x: np.log(y["mass"] - 0.9), "subject_to": {"grid": (None, 0.7)}},
    {"objective": lambda y, x: y["curve"].min()},
]


def test_a_new_question_costs_no_evaluation_and_a_reader_needs_no_code(run, path):
    run(f := Beam(), **QUESTIONS[0])
    for question in [*QUESTIONS, *reversed(QUESTIONS)]:
        result = run(f, **question)
        loaded = samea.load(path)
        assert verdicts(result) == verdicts(run(Beam(), **question, journal=None))
        assert [row[:3] for row in verdicts(loaded)] == [row[:3] for row in verdicts(result)]
        assert (loaded.fun, loaded.goal.limits) == (result.fun, result.goal.limits)
    assert f.calls == 10
    np.testing.assert_equal(loaded.outputs, f(loaded.x))
    assert all(json.loads(line, parse_constant=pytest.fail) for line in path.read_text().splitlines())


def test_a_reader_can_put_another_question(run, path):
    run(Beam(), objective="mass")
    before = path.read_bytes()
    for question in QUESTIONS:
        assert verdicts(samea.load(path, **question)) == verdicts(run(Beam(), **question, journal=None))
    assert path.read_bytes() == before


def test_the_direction_of_plain_values_may_change(run, path):
    values = [trial.value for trial in run(sum).history]
    assert run(sum, maximize=True).fun == samea.load(path).fun == max(values)


def test_a_resumed_calibration_equals_an_unbroken_one(run):
    run = partial(run, Beam(), strategy="auto", **QUESTIONS[3])
    run()
    assert verdicts(run(max_evals=20)) == verdicts(run(max_evals=20, journal=None))


@pytest.mark.parametrize(
    "question",
    [{}, {"objective": "mas"}, {"objective": LeastSquares({"curve": [1, 2]})}, {"objective": lambda y, x: y["lift"]}],
)
def test_paid_outputs_are_on_disk_before_a_bad_question_raises(run, path, question):
    with pytest.raises((samea.BadQuestion, samea.BadReturn)) as caught:
        run(f := Beam(), **question)
    (paid,) = samea.load(path).history
    assert paid.failed
    assert paid.outputs["mass"] == caught.value.result.pending[0].outputs["mass"] == sum(paid.x)
    assert (run(f, objective="mass").nfev, f.calls) == (10, 10)
    assert not any(trial.failed for trial in samea.load(path).history)


def test_a_bad_question_leaves_a_journal_as_it_was(run, path):
    run(f := Beam(), objective="mass")
    before = path.read_bytes()
    with pytest.raises(samea.BadQuestion, match=r"Trial 0.*Did you mean 'mass'"):
        run(f, objective="mas", max_evals=20)
    assert (path.read_bytes(), f.calls) == (before, 10)


def test_outputs_of_another_shape_are_kept_and_their_point_is_run_again(run, path):
    sizes = iter([3, 3, 2] + [3] * 20)
    again = partial(run, lambda x: np.full(next(sizes), x[0]), objective=0)
    with pytest.raises(samea.BadReturn, match=r"shape \(2,\)"):
        again()
    odd = samea.load(path).history[-1]
    assert (odd.failed, len(odd.outputs)) == (True, 2)
    assert verdicts(again())[2][:2] == (2, odd.x[0])


def test_trials_that_only_the_question_failed_are_not_void(run):
    assert not run(f := Beam(), objective=lambda y, x: y["odd"][0]).success
    assert (run(f, objective="mass").success, f.calls) == (True, 10)


@pytest.mark.parametrize(
    "spoilt", ['"outputs":{"mass":"heavy",', '"outputs":{"mass":[1,[2]],', '"outputs":{"mass":{},']
)
def test_damaged_outputs_are_named(run, path, spoilt):
    run(Beam(), objective="mass")
    path.write_text(path.read_text().replace('"outputs":{"mass":', spoilt + '"other":', 1))
    with pytest.raises(samea.JournalError, match="damaged at line 5"):
        samea.load(path)
