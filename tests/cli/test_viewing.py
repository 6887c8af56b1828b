import csv
import json
from pathlib import Path

import pytest

import samea

BOUNDS = {
    "value": samea.Real(1e-9, 1, log=True),
    "Ribs": samea.Integer(-4, 20),
    "grade": samea.Choice(["=cmd|x", "007", "1,5", "é", None, True, 2.5, (8, 8)]),
}


@pytest.fixture
def result():
    with samea.Optimizer(BOUNDS, strategy="ga", seed=0, journal="run.jsonl") as optimizer:
        for trial in optimizer.ask(30):
            outcome = samea.Outcome(trial.x["value"] - 1 / 3, [trial.x["Ribs"]], {"note": "@SUM(A1)"})
            optimizer.tell(trial, outcome if trial.id % 7 else ValueError('-1;=2\n"x"'))
    return optimizer.result()


def test_show_prints_the_summary_as_text_or_json(cli, result):
    assert f"(trial {result.best.id})" in cli("show", "run.jsonl").stdout
    summary = json.loads(cli("show", "run.jsonl", "--json").stdout)
    assert (summary["value"], summary["x"]["value"], summary["failed"]) == (result.fun, result.x["value"], 5)


def test_an_export_holds_no_formula(cli, result):
    rows = list(csv.DictReader(cli("export", "run.jsonl").stdout.splitlines(keepends=True)))
    assert len(rows) == 30
    assert rows[1]["info.note"] == "'@SUM(A1)"
    assert "'=cmd|x" in {row["grade"] for row in rows}


@pytest.mark.parametrize("edited", [False, True])
def test_an_export_serves_as_known_in_any_column_order_and_letter_case(cli, result, edited):
    cli("export", "run.jsonl", "-o", "run.csv")
    if edited:
        with Path("run.csv").open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        with Path("run.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=";").writerows(row[::-1] for row in [[name.upper() for name in header], *rows])
    again = samea.Optimizer(BOUNDS, strategy="ga", known="run.csv").result()
    assert len({trial.design[2] for trial in result.history}) == BOUNDS["grade"].size
    for old, new in zip(result.history, again.history, strict=True):
        assert (new.design, new.value, new.constraints) == (old.design, old.value, old.constraints)


@pytest.mark.parametrize("command", ["export", "report"])
def test_an_output_never_overwrites_the_journal(cli, result, command):
    Path("run.jsonl").rename("log")
    for output in ("log", "other.jsonl"):
        assert "another --output" in cli(command, "log", "-o", output, code=2).stderr
    assert samea.load("log").nfev == 30


def test_a_report_covers_known_trials_and_those_outside_todays_bounds(cli, problem):
    path = problem("max_evals = 2\nx0 = [{ a = 1 }, { a = 2 }]", "a = { choices = [1, 2, 3] }")
    cli("run", path)
    cli("run", problem("max_evals = 2\nknown = 'old.csv'", "a = { choices = [2, 3] }", old_csv="a,value\n3,3"))
    cli("report", path)
    cli("report", path)
    page = Path("work/wing.html").read_text()
    assert "2 (trial 1)" in page
    assert "2 and 1 known" in page
    assert "x0 (1)" in page


@pytest.mark.parametrize("command", ["export", "report"])
@pytest.mark.parametrize("file", ["work/wing.toml", "work/wing.jsonl"])
@pytest.mark.parametrize("output", ["old.csv", "link.csv", "deck", "model.sh"])
def test_an_output_never_overwrites_an_input(cli, problem, command, file, output):
    objective = 'command = ["sh", "{here}/model.sh"]\ntemplates = ["deck"]'
    files = {"old_csv": "a,value\n1,1", "deck": "{a}", "model_sh": "cat deck"}
    cli("run", problem("max_evals = 1\nknown = 'old.csv'", objective=objective, **files))
    Path("work/link.csv").symlink_to("old.csv")
    before = Path("work", output).read_bytes()
    assert "another --output" in cli(command, file, "-o", Path("work", output), code=2).stderr
    assert Path("work", output).read_bytes() == before


@pytest.mark.parametrize("name", ["all.csv", "all.xlsx"])
def test_an_export_is_renewed_until_it_serves_as_known(cli, problem, name):
    cli("run", problem("max_evals = 2"))
    for _ in range(2):
        cli("export", "work/wing.toml", "-o", f"work/{name}")
    assert "another --output" in cli("export", problem(f"known = '{name}'"), "-o", f"work/{name}", code=2).stderr
    cli("run", "work/wing.toml", "--journal", "next.jsonl", "--max-evals", 1)
    assert len(samea.load("next.jsonl").history) == 3
    assert "another --output" in cli("export", "next.jsonl", "-o", f"work/{name}", code=2).stderr
