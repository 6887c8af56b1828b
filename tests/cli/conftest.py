import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import samea
from samea.cli.app import app


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("model", None)


@pytest.fixture
def cli():
    """Runs the command in this process, and checks its exit code."""

    def cli(*arguments, code=0):
        ended = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert ended.exit_code == code, ended.output
        return ended

    return cli


@pytest.fixture
def spawn(monkeypatch):
    """Starts the command as a process that leads its own group, as in a shell."""
    monkeypatch.setenv("PYTHONPATH", str(Path(samea.__file__).parents[1]))
    started = []

    def spawn(*arguments, python=()):
        command = [sys.executable, *python, "-m", "samea", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(command, **pipes, text=True, start_new_session=True))
        return started[-1]

    yield spawn
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def problem():
    """Writes `work/wing.toml`, whose value is `a` unless another objective is given."""

    def problem(options="max_evals = 4", variables="a = [0, 1]", objective='command = ["echo", "{a}"]', **files):
        Path("work").mkdir(exist_ok=True)
        for name, content in files.items():
            Path("work", name.replace("_", ".")).write_text(content, encoding="utf-8")
        path = Path("work/wing.toml")
        path.write_text(f"{options}\n[variables]\n{variables}\n[objective]\n{objective}\n", encoding="utf-8")
        return path

    return problem
