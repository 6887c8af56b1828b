import dataclasses
import re

import pytest
import typer
from typer.testing import CliRunner

from benchmarks import compare
from benchmarks.solvers import PEERS
from benchmarks.suites import SUITES


@pytest.fixture
def command():
    app = typer.Typer()
    app.command()(compare.main)
    return lambda line: CliRunner().invoke(app, line)


def test_the_command_runs_keeps_and_shows_whole_instances_only(command, cache):
    line = "--suite classics-10 --solver slsqp --instances 1 --workers 1 --by-problem"
    assert "| SLSQP" not in command(f"{line} --table-only").stdout
    first = command(line).stdout
    assert "\n| SLSQP |" in first
    assert "\n| rosenbrock |" in first
    assert (cache / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert command(f"{line} --table-only").stdout == first
    next(cache.glob("slsqp/step*")).unlink()
    assert "| SLSQP" not in command(f"{line} --table-only").stdout


def test_several_suites_get_one_table_of_speed_ups(command):
    line = "--suite classics-10 --suite classics-50 --solver slsqp --solver annealing --instances 1 --workers 1"
    header, _, *rows = command(line).stdout.partition("### Speed-ups (and final scores)")[2].strip().splitlines()
    assert header == "| Suite | SLSQP | Dual annealing |"
    assert len(rows) == 2
    assert re.fullmatch(r"\| Shifted classics, 50 variables, 20 D \| \d+ / \d+ / \d+ \| [\d.]+ \(\d+\) \|", rows[1])


def test_a_missing_peer_is_named(command, monkeypatch):
    monkeypatch.setitem(PEERS, "pybads", dataclasses.replace(PEERS["pybads"], package="not_a_package"))
    result = command("--suite classics-10 --solver pybads --instances 1")
    assert result.exit_code == 0
    assert "Not running PyBADS: not_a_package is not installed" in result.stderr


def test_a_peer_runs_only_on_the_suites_that_it_can_take(command, cache):
    result = command("--suite 'calibrations-r*' --suite campaigns --solver random --instances 1 --workers 1")
    assert "Not running random on Real calibrations, six digits" in result.stderr
    assert result.stdout.count("\n| Random sampling |") == 1
    assert len(list(cache.glob("random/*"))) == len(SUITES["campaigns"].names)


def test_an_unknown_suite_is_refused(command):
    result = command("--suite bbob-3")
    assert result.exit_code == 2
    assert "bbob-3" in result.stderr
