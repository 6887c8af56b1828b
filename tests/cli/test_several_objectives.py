"""A problem file with several objectives."""

import json
from pathlib import Path

import pandas as pd

MODEL = "def solve(x):\n    return {'mass': x['a'] + x['b'], 'stiffness': x['a'] ** 0.5}\n"
VARIABLES = "a = [0, 1]\nb = [0, 1]"


def test_a_front_is_run_shown_exported_and_reported(cli, problem):
    objective = 'function = "model:solve"\nvalue = ["mass", "2 * stiffness"]'
    path = problem("max_evals = 20\nseed = 1\nmaximize = [false, true]", VARIABLES, objective, model_py=MODEL)
    assert "Balanced pick" in cli("run", path).stdout
    summary = json.loads(cli("show", path, "--json").stdout)
    assert summary == json.loads(cli("show", "work/wing.jsonl", "--json").stdout)
    assert summary["objectives"] == ["mass", "2 * stiffness"]
    assert sum(member["x"]["b"] < 0.01 for member in summary["front"]) >= 5
    cli("export", path, "-o", "out.csv")
    members = pd.read_csv("out.csv").query("on_front")
    assert set(members["id"]) == {member["trial"] for member in summary["front"]}
    assert (members["value[1]"] - 2 * members["stiffness"]).abs().max() < 1e-12
    cli("report", path)
    assert "The trade-off" in Path("work/wing.html").read_text()
    assert "takes one objective" in cli("explain", path, code=2).stderr
    cli("explain", problem("", VARIABLES, 'function = "model:solve"\nvalue = "mass"'))


def test_a_campaign_has_a_front(cli, problem):
    path = problem("maximize = [true, false]", VARIABLES, 'value = ["yield", "cost"]')
    cli("ask", path, "-n", 3, "-o", "sheet.csv")
    pd.read_csv("sheet.csv").assign(**{"yield": [50, 60, 40], "cost": [1, 2, 3]}).to_csv("sheet.csv", index=False)
    cli("tell", path, "sheet.csv")
    front = json.loads(cli("show", path, "--json").stdout)["front"]
    assert [member["value"] for member in front] == [[60, 2], [50, 1]]
    cli("ask", path, "-n", 3)
