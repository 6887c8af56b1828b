"""Journals that release 0.1.0 wrote open whole and resume."""

import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import samea
from samea.cli.app import app


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(Path(__file__).with_name("version-1"), tmp_path / "old"))


@pytest.fixture
def functions(folder):
    return runpy.run_path(str(folder / "functions.py"))


def recorded(path):
    """The closed trials as the file's own text has them."""
    records = [json.loads(line) for line in path.read_text().splitlines()[1:]]
    places = {record["id"]: record["x"] for record in records if "x" in record}
    ends = [record for record in records if record["event"] in ("tell", "known")]
    return [
        (end["id"], places[end["id"]], end.get("value"), end.get("constraints", []), end.get("error"), end.get("info"))
        for end in ends
    ]


def story(result):
    def plain(x):
        return x.tolist() if isinstance(x, np.ndarray) else x

    return [(t.id, plain(t.x), t.value, list(t.constraints), t.error, t.info) for t in result.history]


@pytest.mark.parametrize(
    ("name", "charged", "pending"), [("mixed", 14, []), ("noisy", 16, []), ("open", 7, [6, 8]), ("command", 8, [])]
)
def test_it_opens_whole(folder, name, charged, pending):
    path = folder / f"{name}.jsonl"
    before = path.read_bytes()
    result = samea.load(path)
    assert story(result) == recorded(path)
    assert (result.nfev, [trial.id for trial in result.pending]) == (charged, pending)
    assert result.success
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "function", "bounds", "options"),
    [
        ("mixed", "wing", "MIXED", {}),
        ("noisy", "measure", "SQUARE", {"noisy": True, "maximize": True}),
        ("open", "bowl", "SQUARE", {}),
    ],
)
def test_it_resumes(folder, functions, name, function, bounds, options):
    path = folder / f"{name}.jsonl"
    old = recorded(path)
    for budget in (20, 22):
        result = samea.optimize(functions[function], functions[bounds], journal=path, max_evals=budget, **options)
        assert story(result)[: len(old)] == old
        assert (result.nfev, result.pending) == (budget, [])
    assert story(samea.load(path)) == story(result)


def test_a_command_resumes(folder):
    old = recorded(folder / "command.jsonl")
    ended = CliRunner().invoke(app, ["run", str(folder / "command.toml"), "--max-evals", "10"])
    assert ended.exit_code == 0, ended.output
    result = samea.load(folder / "command.jsonl")
    assert (story(result)[:8], result.nfev) == (old, 10)


def test_every_kind_of_event_is_read(folder):
    path = folder / "every-event.jsonl"
    result = samea.load(path)
    assert (result.fun, result.x, result.nfev) == (1.25, {"span": 9.5, "ribs": 6, "alloy": "7075"}, 3)
    assert [(trial.id, trial.failed) for trial in result.history] == [(0, False), (1, False), (3, False), (4, True)]
    assert (result.best.info, result.best.constraints) == ({"mass": 41}, (-2,))
    assert [trial.id for trial in result.pending] == [5]
    resumed = samea.optimize(
        lambda x: samea.Outcome(9, [0]), result.variables, journal=path, max_evals=6, keep_trials=True
    )
    assert (resumed.fun, resumed.nfev, resumed.pending) == (1.25, 6, [])


def test_a_command_that_was_only_asked_and_told_takes_its_limits_from_the_problem_file(folder):
    problem, journal = folder / "command.toml", folder / "told.jsonl"
    old = recorded(journal)
    assert CliRunner().invoke(app, ["ask", str(problem), "--journal", str(journal)]).exit_code == 0
    assert story(samea.load(journal)) == old
    problem.write_text(problem.read_text().replace("min = 3", "min = 10"))
    assert CliRunner().invoke(app, ["ask", str(problem), "--journal", str(journal)]).exit_code == 0
    (trial,) = samea.load(journal).history
    assert (trial.outputs, trial.constraints) == ({"value": 6, "stiffness": 9}, (1, -11))
