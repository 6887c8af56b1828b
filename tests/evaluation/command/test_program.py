import json
import shutil
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import samea
from samea.evaluation.command.program import CommandFailed


def script(name, body):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(f"#!/bin/sh\n{body}\n")
    Path(name).chmod(0o755)


def test_a_program_is_optimised_with_a_folder_for_each_evaluation():
    script("problem/solve", 'awk "BEGIN { print ($1 - 0.3) ^ 2 }"')
    command = samea.Command(["./solve", "{a}"], here="problem")
    result = samea.optimize(command, {"a": (0, 1)}, max_evals=30, seed=0)
    assert result.x["a"] == pytest.approx(0.3, abs=0.02)
    kept = [float(Path(trial.info["folder"], "stdout.txt").read_text()) for trial in result.history]
    assert kept == [trial.value for trial in result.history]
    assert len(list(Path("problem/samea.runs").iterdir())) == 30


def test_a_value_stays_one_argument_and_is_never_run_or_filled_in():
    script("solve", 'printf %s "$1" > argument; echo $#')
    text = "a b; touch owned $(touch owned) {here} *"
    outcome = samea.Command(["solve", "{name}"])({"name": text})
    assert outcome.value == 1
    assert Path(outcome.info["folder"], "argument").read_text() == text
    assert not list(Path().rglob("owned"))


def test_templates_get_every_digit_and_keep_all_other_bytes():
    Path("deck").write_bytes(b"\xb5 {{a}} {other} { a } {n} {on}\r\n")
    outcome = samea.Command(["echo", "1"], templates={"in/deck": "deck"})({"a": 0.1 + 0.2, "n": 4, "on": True})
    filled = Path(outcome.info["folder"], "in/deck").read_bytes()
    assert filled == b"\xb5 {0.30000000000000004} {other} { a } 4 true\r\n"


def test_a_folder_of_templates_can_hold_the_program_and_binary_files():
    script("case/run", "echo {x[0]}")
    Path("case/mesh").write_bytes(b"\0{x[0]}")
    outcome = samea.Command(["./run"], templates={".": "case"})(np.array([1 / 3]))
    assert outcome.value == 1 / 3
    assert Path(outcome.info["folder"], "mesh").read_bytes() == b"\0{x[0]}"


def test_a_template_can_be_standard_input():
    Path("keys").write_text("{a}\n")
    assert samea.Command(["cat"], templates=["keys"], stdin="keys")({"a": 1e-7}).value == 1e-7


def test_constraints_are_read_from_any_file_with_their_limits():
    script("solve", f"echo '{json.dumps({'stress': 300})}' > out.json; echo mass 5; echo 1")
    limits = {
        "stress": {"file": "out.json", "key": "stress", "max": 250},
        "mass": {"pattern": r"mass (\S+)", "min": 4, "max": 7},
    }
    outcome = samea.Command(["./solve"], constraints=limits)({})
    assert outcome.constraints == [50, -1, -2]
    assert (outcome.info["stress"], outcome.info["mass"]) == (300, 5)


@pytest.mark.parametrize(("ending", "cause"), [("exit 3", "status 3"), ("kill -9 $$", "signal 9")])
def test_a_bad_exit_fails_the_trial_with_the_end_of_standard_error(ending, cause):
    script("solve", f"echo 1; seq 5000 >&2; echo diverged >&2; {ending}")
    (trial,) = samea.optimize(samea.Command(["./solve", "{x[0]}"]), [(0, 1)], max_evals=1).history
    assert cause in trial.error
    assert trial.error.endswith("5000\n  diverged")
    assert len(trial.error) < 500


def test_a_timeout_kills_the_program_with_its_children():
    script("solve", "echo meshing >&2; sleep 60 & echo $! > $1; wait")
    with pytest.raises(CommandFailed, match=r"(?s)timeout of 1 s.*meshing"):
        samea.Command(["./solve", "{here}/pid"], timeout=1)({})
    child, deadline = int(Path("pid").read_text()), time.monotonic() + 5
    while any(p.pid == child and p.info["status"] != psutil.STATUS_ZOMBIE for p in psutil.process_iter(["status"])):
        assert time.monotonic() < deadline


def test_common_mistakes_with_scripts_are_explained():
    script("model.sh", "echo 1")
    with pytest.raises(CommandFailed, match=r"write \{here\}/model.sh"):
        samea.Command(["sh", "model.sh"])({})
    Path("model.sh").write_bytes(b"#!/bin/sh\r\necho 1\r\n")
    with pytest.raises(CommandFailed, match="Unix line ends"):
        samea.Command(["./model.sh"])({})


@pytest.mark.parametrize(
    ("command", "options", "cause"),
    [
        ("echo {a}", {}, r"\['echo', '\{a\}'\]"),
        (["./absent", "{a}"], {}, "'./absent' is neither"),
        (["./deck", "{a}"], {}, "not executable"),
        (["echo", "{A}"], {}, "variable a is used nowhere"),
        (["echo"], {"templates": ["absent"]}, "absent does not exist"),
        (["echo"], {"templates": "deck"}, "must be a list"),
        (["echo"], {"templates": {"../deck": "deck"}}, "inside the evaluation's own folder"),
        (["echo"], {"templates": ["deck"], "value": {"file": "./deck"}}, "deck is an output"),
        (["echo", "{a}"], {"stdin": "deck"}, "not among the templates"),
        (["echo", "{a}"], {"value": {"patern": "(.)"}}, "Did you mean 'pattern'"),
        (["echo", "{a}"], {"value": {"pattern": "drag"}}, "one pair of brackets"),
        (["echo", "{a}"], {"value": {"pattern": "("}}, "not a regular expression"),
        (["echo", "{a}"], {"value": {"file": "{here}/out"}}, "inside the evaluation's own folder"),
        (["echo", "{a}"], {"constraints": {"mass": {"key": "m"}}}, "constraint mass: give its limit"),
        (["echo", "{a}"], {"constraints": {"mass": {"max": 1}}}, "say where it stands"),
    ],
)
def test_a_fault_in_the_set_up_is_named_before_the_first_run(command, options, cause):
    Path("deck").write_text("{a}")
    with pytest.raises(ValueError, match=cause):
        samea.optimize(samea.Command(command, **options), {"a": (0, 1)})
    assert not list(Path().rglob("stdout.txt"))


@pytest.mark.parametrize("edited", ["solve", "deck", "mesh"])
def test_the_definition_follows_the_files_but_not_their_place(edited):
    def definition(here):
        return samea.Command(["./solve", "--mesh={here}/mesh"], templates=["deck"], here=here).definition()

    for name in ("solve", "deck", "mesh"):
        script(f"first/{name}", "echo 1")
    shutil.copytree("first", "second")
    assert definition("first") == definition("second")
    script(f"second/{edited}", "echo 2")
    assert definition("first") != definition("second")


def test_a_folder_is_named_after_its_trial():
    folder = Path(samea.Command(["echo", "1"]).evaluate({}, 12).info["folder"])
    assert folder.name.startswith("0012-")


@pytest.mark.parametrize("options", [{}, {"templates": ["solve.exe"]}, {"here": "elsewhere"}])
def test_on_windows_a_programs_suffix_can_be_left_out(monkeypatch, options):
    monkeypatch.setenv("PATHEXT", ".COM;.EXE")
    monkeypatch.setenv("PATH", str(Path.cwd()))
    script("solve.exe", "echo 1")
    assert samea.Command(["solve"], **options)({}).value == 1


def test_a_question_is_put_to_named_outputs_and_an_unused_one_may_be_nan():
    report = '{"mass": {a}, "stress": [{a}, 2], "spare": NaN}'
    command = samea.Command(["echo", report], outputs={name: {"key": name} for name in ("mass", "stress", "spare")})
    question = {"objective": "mass", "subject_to": {"stress": (0.4, None)}}
    result = samea.optimize(command, {"a": (0, 1)}, **question, x0=[{"a": 0.3}, {"a": 0.5}], max_evals=2)
    assert (result.fun, result.outputs["stress"].tolist()) == (0.5, [0.5, 2])
