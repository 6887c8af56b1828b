import math
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import LinearConstraint

import samea
from samea.storage.tables import to_csv

MIXED = {"span": (0, 2), "ribs": samea.Integer(1, 9), "kind": samea.Choice(["2024", 7, (8, 8), None, True])}
run = partial(samea.optimize, strategy="ga", seed=0, max_evals=20)


def wing(x):
    return None if x["ribs"] == 9 else samea.Outcome(x["span"] / 3 + x["ribs"], [0.5 - x["span"]])


def taken(known, bounds=MIXED):
    history = samea.Optimizer(bounds, strategy="ga", known=known).result().history
    assert all(trial.origin == "known" for trial in history)
    return [(dict(enumerate(t.x)) if not isinstance(t.x, dict) else t.x, t.value, t.constraints) for t in history]


def test_known_points_are_free_and_can_be_the_best():
    result = run(lambda x: 1.0, [(0, 1)], known=(np.array([0.25, 0.5, 0.75]), [0.5, math.nan, 2]), x0=[0.25])
    assert (result.nfev, len(result.history), result.fun, list(result.x)) == (20, 23, 0.5, [0.25])
    assert [trial.x[0] for trial in result.history].count(0.25) == 1


def test_a_result_its_journal_and_its_table_say_the_same(tmp_path):
    first = run(wing, MIXED, journal=tmp_path / "run.jsonl", max_evals=40)
    (tmp_path / "run.csv").write_text(to_csv(first.to_frame()))
    expected = [(trial.x, trial.value, trial.constraints) for trial in first.history]
    for known in [first, first.to_frame(), tmp_path / "run.jsonl", str(tmp_path / "run.csv")]:
        assert taken(known) == expected


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "lab.csv").write_bytes(
        "\ufeffValue;KIND;Ribs;span;note\r\n1,5;2024;3;0,25;ok\r\n\r\n;7;4;1;\r\n".encode()
    )
    first, second = {"span": 0.25, "ribs": 3, "kind": "2024"}, {"span": 1, "ribs": 4, "kind": 7}
    assert taken(tmp_path / "lab.csv") == [(first, 1.5, ()), (second, None, ())]


def test_a_frame_of_points_is_matched_by_name():
    points = pd.DataFrame({"b": [3.0], "a": [1.0]})
    assert taken((points, pd.Series([7.0])), {"a": (0, 5), "b": (0, 5)}) == [({"a": 1, "b": 3}, 7, ())]


def test_points_outside_the_bounds_are_left_out_with_a_warning(caplog):
    assert taken(([[0.5], [3]], [1, 0]), [(0, 1)]) == [({0: 0.5}, 1, ())]
    assert "row 1: variable x[0]: 3 is not" in caplog.text


@pytest.mark.parametrize(
    ("known", "message"),
    [
        (([[0, 0]], [1, 2]), "one row for each"),
        (([[0]], [1]), "row 0: expected 2 values"),
        (([[0, "1"]], [1]), r"row 0: variable x\[1\]"),
        (([[0, math.nan]], [1]), r"row 0: variable x\[1\]"),
        (([[0, 0]], ["1"]), "row 0: expected real numbers"),
        (([[0, 0], [1, 1]], [1, samea.Outcome(1, [0])]), "numbers of constraints"),
        (pd.DataFrame({"x[0]": [0], "x[1]": [0], "values": [1]}), "column 'value'"),
        ("nowhere.csv", "nowhere.csv"),
    ],
)
def test_bad_known_data_is_named(known, message):
    with pytest.raises(ValueError, match=f"known: .*{message}"):
        taken(known, [(0, 1)] * 2)


def test_a_journal_takes_known_points_once(tmp_path):
    again = partial(run, sum, [(0, 1)], journal=tmp_path / "run.jsonl")
    again(known=([0.5, 0.5], [1, 1]))
    result = again(known=([0.5, 0.5, 0.7], [1, 1, -1]), max_evals=25)
    assert (result.nfev, len(result.history), result.fun) == (25, 28, -1)
    assert len(samea.load(tmp_path / "run.jsonl").history) == 28


def table(tmp_path, text):
    (tmp_path / "lab.csv").write_text(text)
    return tmp_path / "lab.csv"


def test_a_corrected_table_counts_as_it_now_stands(tmp_path):
    again = partial(run, sum, [(0, 1)], journal=tmp_path / "run.jsonl", maximize=True, max_evals=3)
    assert again(known=table(tmp_path, "x[0],value\n0.2,715\n0.4,60\n0.5,1")).fun == 715
    for known in (table(tmp_path, "x[0],value\n0.4,60\n0.2,71.5"), None):
        result = again(known=known)
        assert [trial.value for trial in result.history if trial.origin == "known"] == [60, 71.5]
        assert result.fun == samea.load(tmp_path / "run.jsonl").fun == 71.5


def test_a_table_that_lacked_a_constraint_works_once_it_is_mended(tmp_path):
    calls = []

    def f(x):
        calls.append(x)
        return samea.Outcome(x["a"], [0.5 - x["a"]])

    again = partial(run, f, {"a": (0, 1)}, journal=tmp_path / "run.jsonl", max_evals=3)
    with pytest.raises(samea.BadReturn, match=r"got 1 constraints.*known ones"):
        again(known=table(tmp_path, "a,value\n0.1,0.1"))
    result = again(known=table(tmp_path, "a,value,constraints[0]\n0.1,0.1,0.4"))
    assert (result.nfev, len(result.history), len({x["a"] for x in calls})) == (3, 4, 3)


def plate(x):
    return {"mass": x["t"], "stress": np.array([[1, 2], [3, 4]]) / x["t"], "error": 0.5}


@pytest.mark.parametrize("objective", ["mass", lambda y, x: y["mass"] + y["error"], samea.LeastSquares({"mass": 0})])
def test_known_outputs_are_judged_by_today_s_limit(tmp_path, objective):
    bounds = {"t": (1, 9)}
    first = run(plate, bounds, objective="mass", subject_to={"stress": (None, 3)}, journal=tmp_path / "run.jsonl")
    (tmp_path / "run.csv").write_text(to_csv(first.to_frame()))
    points = [trial.x for trial in first.history]
    outputs = [trial.outputs for trial in first.history]
    columns = {name: [own[name] for own in outputs] for name in outputs[0]}
    sources = [first, first.to_frame(), tmp_path / "run.jsonl", tmp_path / "run.csv"]
    for known in [*sources, (points, outputs), (points, columns)]:
        result = run(plate, bounds, known=known, objective=objective, subject_to={"stress": (None, 1)}, max_evals=1)
        assert all(trial.feasible == (trial.x["t"] >= 4) for trial in result.history)
        assert (len(result.history), result.x["t"] >= 4) == (21, True)


def test_a_table_needs_only_the_outputs_that_the_question_uses(tmp_path):
    known = table(tmp_path, "t,Mass (kg),note\n1,0.5,thin")
    assert run(plate, {"t": (1, 9)}, known=known, objective="mass").outputs == {"mass": 0.5}
    with pytest.raises(ValueError, match="known: Unknown column 'stress'"):
        run(plate, {"t": (1, 9)}, known=known, objective="mass", subject_to={"stress": (None, 1)})


def test_an_array_of_outputs_goes_round_through_a_table():
    calibrate = partial(run, lambda x: x[0] * np.arange(12), [(0, 1)], objective=samea.LeastSquares(np.arange(12) / 2))
    first = calibrate()
    pair = [trial.x for trial in first.history], np.array([trial.outputs for trial in first.history])
    for known in (first.to_frame(), pair):
        assert [trial.value for trial in calibrate(known=known).history[:20]] == [t.value for t in first.history]
    with pytest.raises(ValueError, match=r"the column y\[3\] is missing"):
        calibrate(known=first.to_frame().drop(columns="y[3]"))


def test_rows_off_the_steps_or_the_total_are_kept_as_measured(tmp_path, caplog):
    bounds = {"heat": samea.Real(60, 80, step=5), "a": (0, 100), "b": (0, 100)}
    known = table(tmp_path, "heat,a,b,value\n79.8,50,50,1\n80.3,50,50,2\n70,33.3,66.6,3\n70,40,60,4")
    optimizer = samea.Optimizer(bounds, known=known, constraints=LinearConstraint([0, 1, 1], 100, 100))
    assert [trial.x["heat"] for trial in optimizer.ledger.archive.trials] == [79.8, 80.3, 70, 70]
    assert (optimizer.result().fun, caplog.text) == (4, "")


@pytest.mark.parametrize("cell", ["stel", ""])
def test_a_misspelt_or_empty_option_is_an_error_that_names_the_cell(tmp_path, cell):
    known = table(tmp_path, f"alloy,value\nsteel,1\n{cell},2")
    with pytest.raises(ValueError, match=f"line 3: variable alloy: '{cell}' is not one of"):
        taken(known, {"alloy": samea.Choice(["steel", "brass"])})


@pytest.mark.parametrize("text", ["a,value\n0.5,1", "a,E,value\n0.5,,1"])
def test_a_new_variable_joins_a_table(tmp_path, text):
    for known in (table(tmp_path, text), ([[0.5]], [1]), ([{"a": 0.5}], [1])):
        optimizer = samea.Optimizer({"E": (100, 300), "a": (0, 1)}, known=known, assume={"E": 210})
        assert optimizer.result().x == {"E": 210, "a": 0.5}


def test_a_command_s_journal_is_judged_by_today_s_limit(tmp_path):
    def sized(least, **options):
        size = {"pattern": "(.+)", "min": least}
        command = samea.Command(["echo", "{a}"], constraints={"size": size}, here=tmp_path)
        return run(command, {"a": (0, 10)}, **options)

    assert sized(3, journal=tmp_path / "run.jsonl", x0={"a": 3}).fun == 3
    assert sized(6, known=tmp_path / "run.jsonl", max_evals=1).fun >= 6
