import math
from functools import partial

import numpy as np
import pandas as pd
import pytest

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
