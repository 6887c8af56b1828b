import json
from pathlib import Path

import pytest

import samea

JOURNAL = Path("work/wing.jsonl")


def test_ask_and_tell_need_no_objective(cli):
    Path("lab.toml").write_text("max_evals = 3\nmaximize = true\n[variables]\nheat = [0, 1]")
    asked = [json.loads(line) for line in cli("ask", "lab.toml", "-n", 5).stdout.splitlines()]
    assert [trial["id"] for trial in asked] == [0, 1, 2]
    cli("tell", "lab.toml", 2, "-1.5D-03", "--constraint", "-2", "--seconds", 9)
    cli("tell", "lab.toml", 0, "--failed", "spilt")
    assert cli("ask", "lab.toml", "--pending", "--csv").stdout == f"id,heat\n1,{asked[1]['x']['heat']}\n"
    assert "max_evals" in cli("ask", "lab.toml", code=4).stderr
    told, failed = samea.load("lab.jsonl").history
    assert (told.x, told.value, told.constraints, told.seconds) == (asked[2]["x"], -0.0015, (-2,), 9)
    assert failed.error == "Failed: spilt"


def test_tell_only_appends_and_refuses_what_conflicts(cli, problem):
    path = problem()
    assert "no journal" in cli("tell", path, 0, 1, code=2).stderr
    cli("ask", path, "-n", 2)
    asked = JOURNAL.read_bytes()
    cli("tell", path, 0, 1.5)
    told = JOURNAL.read_bytes()
    assert told.startswith(asked)
    cli("tell", path, 0, "1.50")
    assert "already told" in cli("tell", path, 0, 2, code=2).stderr
    assert "never asked" in cli("tell", path, 7, 2, code=2).stderr
    assert "decimal point" in cli("tell", path, 1, "1,5", code=2).stderr
    assert "either a value" in cli("tell", path, 1, code=2).stderr
    assert JOURNAL.read_bytes() == told


def test_named_outputs_are_told_and_judged_by_the_files_limits(cli, lab):
    cli("ask", lab, "-n", 2)
    cli("tell", lab, 0, "yield=60", "purity=90")
    assert "purity = 97.0" in cli("tell", lab, 1, "purity=97", "yield=52").stdout
    assert samea.load("lab.jsonl").outputs == {"yield": 52, "purity": 97}


def test_another_point_a_correction_a_withdrawal_and_an_unasked_measurement(cli, lab):
    cli("ask", lab, "-n", 3)
    cli("tell", lab, 0, "yield=0.52", "purity=97", "heat=79.8", "salt=KCL")
    assert "--replace" in cli("tell", lab, 0, "yield=52", "purity=97", code=2).stderr
    cli("tell", lab, 0, "yield=52", "purity=97", "--replace")
    cli("tell", lab, 1, "yield=99", "purity=99")
    cli("withdraw", lab, 1, 2)
    cli("add", lab, "heat=70", "dose=2.45", "salt=007", "yield=40", "purity=96")
    result = samea.load("lab.jsonl")
    assert (result.x["heat"], result.x["salt"], result.fun, result.nfev, result.pending) == (79.8, "KCl", 52, 1, [])
    assert result.history[-1].x == {"heat": 70, "dose": 2.45, "salt": "007"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["tell", 0, 52], "say which output 52 is"),
        (["tell", 0, "yield=52"], "purity is missing"),
        (["tell", 0, "yeild=52", "purity=9"], "Did you mean 'yield'"),
        (["tell", 0, "yield=52", "yield=53"], "given twice"),
        (["tell", 0, "yield=52", "purity=9", "salt=KBr"], "'KBr' is not one of"),
        (["tell", 0, "yield=52", "purity=9", "--replce"], "no option --replce"),
        (["tell", "yield=52", "purity=9"], "id before its result"),
        (["add", "heat=70", "yield=52", "purity=9"], "dose is missing"),
        (["withdraw", 0, 9], "never asked"),
    ],
)
def test_a_slip_is_named_and_nothing_is_entered(cli, lab, words, cause):
    cli("ask", lab)
    before = Path("lab.jsonl").read_bytes()
    assert cause in cli(words[0], lab, *words[1:], code=2).stderr
    assert Path("lab.jsonl").read_bytes() == before


def test_an_array_is_told_in_brackets(cli):
    Path("fit.toml").write_text("[variables]\na = [0, 1]\n[objective]\nobserved.spectrum = [1, 2]")
    cli("add", "fit.toml", "a=0.5", "spectrum=[1, -1]")
    assert samea.load("fit.jsonl").fun == 9


def test_a_new_variable_joins_with_its_assumed_value(cli, lab):
    cli("add", lab, "heat=70", "dose=2", "salt=KCl", "yield=40", "purity=96")
    lab.write_text(lab.read_text().replace("[variables]", "assume = { stir = 300 }\n[variables]\nstir = [100, 900]"))
    assert "stir" in json.loads(cli("ask", lab).stdout)["x"]
    assert samea.load("lab.jsonl").x["stir"] == 300


def test_a_whole_step_is_shown_without_decimals(cli, lab):
    assert isinstance(json.loads(cli("ask", lab).stdout)["x"]["heat"], int)
    assert cli("ask", lab, "--pending", "--csv").stdout.splitlines()[1].split(",")[1].isdigit()
