import json
import math
import platform
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

import samea

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_help_loads_no_heavy_library(spawn):
    output, imports = spawn("--help", python=["-X", "importtime"]).communicate()
    assert "compare" in output
    assert not {"numpy", "pydantic", "rich"} & {line.rpartition("|")[2].strip() for line in imports.splitlines()}


def test_init_writes_a_problem_that_runs_and_never_overwrites(cli):
    cli("init", "my wing/é's.toml")
    assert json.loads(cli("run", "my wing/é's.toml", "--max-evals", 2, "--json").stdout)["failed"] == 0
    Path("my wing/é's.toml").write_text("mine")
    assert "exists already" in cli("init", "my wing/é's.toml", code=2).stderr
    assert Path("my wing/é's.toml").read_text() == "mine"


def test_on_windows_the_starter_names_this_python(cli, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    cli("init")
    assert tomllib.loads(Path("problem.toml").read_text())["objective"]["command"][0] == sys.executable


def test_a_greek_name_is_printed_whatever_the_locale(spawn, problem, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    name = "\N{GREEK SMALL LETTER SIGMA}"
    process = spawn("run", problem("max_evals = 1", f'"{name}" = [0, 1]', f'command = ["echo", "{{{name}}}"]'))
    assert name in process.communicate()[0]
    assert process.returncode == 0


@pytest.mark.parametrize("command", ["run", "ask", "show", "explain", "export", "report", "compare"])
def test_a_missing_file_is_named(cli, command):
    assert "absent.toml: No such file" in cli(command, "absent.toml", code=2).stderr


@pytest.mark.skipif(not shutil.which("ngspice"), reason="ngspice is not installed")
def test_the_circuit_example_drives_ngspice(cli):
    shutil.copytree(EXAMPLES / "circuit", "circuit", ignore=shutil.ignore_patterns("*.jsonl*", "*.runs"))
    path = Path("circuit/amplifier.toml")
    start = (
        "x0 = { tail_current = 1e-5, input_width = 2e-5, load_width = 5e-6, driver_width = 2e-4, sink_fingers = 20, "
        "miller_capacitance = 1e-12 }\n"
    )
    path.write_text(start + path.read_text())
    summary = json.loads(cli("run", path, "--max-evals", 1, "--json", code=1).stdout)
    assert summary["value"] == pytest.approx(3.3 * 10 * (2 + 20), rel=0.1)  # Volts times the three branches' currents.
    assert summary["maxcv"] == 60 - summary["info"]["margin_degrees"]


@pytest.mark.skipif(not shutil.which("ccx"), reason="CalculiX is not installed")
def test_the_boom_example_agrees_with_beam_theory(cli):
    shutil.copytree(EXAMPLES / "boom", "boom", ignore=shutil.ignore_patterns("*.jsonl*", "*.runs"))
    path = Path("boom/boom.toml")
    heights = ", ".join(f"height_{segment} = 0.1" for segment in range(1, 5))
    path.write_text(f"x0 = {{ root_width = 0.03, tip_width = 0.03, {heights} }}\n{path.read_text()}")
    cli("run", path, "--max-evals", 1, code=1)
    outputs = samea.load("boom/boom.jsonl").outputs
    inertia = 0.03 * 0.1**3 / 12
    assert outputs["mass"] == pytest.approx(7850 * 2 * 0.03 * 0.1)
    assert outputs["deflection"] == pytest.approx(5000 * 2**3 / (3 * 210e9 * inertia), rel=0.03)
    assert outputs["frequency"] == pytest.approx(
        3.516 / (2 * math.pi * 2**2) * 0.03 * (210e9 / 12 / 7850) ** 0.5, rel=0.05
    )
    assert outputs["stress"].shape == (4,)
    assert outputs["stress"][0] == pytest.approx(5000 * 2 * 0.05 / inertia, rel=0.15)
