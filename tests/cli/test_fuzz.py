"""Whatever a problem file, a journal or a table holds, the command does its work or says what is wrong."""

import json
import random
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from samea.cli.app import app

ROUNDS = 100

PROBLEM = """
max_evals = 2
seed = 1
target = 1e9
max_time = 60
max_failures = 5
batch = 1
workers = 1
timeout = 60
maximize = false
noisy = false
progress = false
keep_trials = true
on_error = "record"
journal = "fuzz.jsonl"
known = "known.csv"
x0 = { span = 9, skin = 0.01, ribs = 5, alloy = "a" }
strategy = { name = "ga", mutation_rate = 0.1 }
[variables]
span = [8, 14]
skin = { low = 0.001, high = 0.1, log = true }
ribs = { low = 4, high = 20, integer = true }
alloy = { choices = ["a", "b"] }
[[constraints]]
weights = { span = 1, ribs = 0.5 }
min = 0
max = 99
[objective]
command = ["echo", "{span} {skin} {ribs} {alloy}"]
templates = ["known.csv"]
stdin = "known.csv"
folder = "runs"
value = { pattern = '^(.*?) ', file = "stdout.txt" }
constraints = { last = { pattern = '^(.*?) ', min = 0, max = 99 } }
"""
TABLE = 'span,skin,ribs,alloy,value,last\n8,0.02,6,"a",1e10,1\n13,0.03,7,"b",2e10,1\n'

# A key, a value or an innermost list or table.
PART = re.compile(r"""(?=("[^"\n]*"|'[^'\n]*'|\[[^][\n]*\]|\{[^{}\n]*\}|(?<![\w."])[-\w.]+))""")
ODD = [
    *("", "0", "-1", "1.5", "1e308", "-1e308", "1e999", "9" * 400, "true", "null", "nan", "NaN", "inf", "1979-05-27"),
    *('""', '"."', '"a"', '"{"', '"("', '"é"', r'"\u0000"', json.dumps("a" * 300), '"~nobody-at-all/a"'),
    *("[]", "[[]]", "[1]", "[1, 2]", '["a"]', '[1, "a"]', "[{}]", "{}", "{ a = 1 }", '{"a": 1}'),
    *("[" * 2000 + "]" * 2000, "\0", "\n", '"'),
]


def spoilt(text, rng):
    start, end = rng.choice([match.span(1) for match in PART.finditer(text)])
    return text[:start] + rng.choice(ODD) + text[end:]


def check(*arguments):
    ended = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert "Traceback" not in ended.stderr, ended.stderr
    assert ended.exit_code in (0, 1) or "samea: " in ended.stderr
    return ended.exit_code


@pytest.fixture
def sound():
    """The files of a problem that has run, by name."""
    Path("fuzz.toml").write_text(PROBLEM)
    Path("known.csv").write_text(TABLE)
    assert check("run", "fuzz.toml") == 0
    return {name: Path(name).read_text() for name in ("fuzz.toml", "known.csv", "fuzz.jsonl")}


@pytest.mark.parametrize(
    ("name", "commands"),
    [("fuzz.toml", ["run"]), ("known.csv", ["ask"]), ("fuzz.jsonl", ["show", "export", "ask"])],
)
def test_a_spoilt_file_is_used_or_refused_with_a_message(sound, name, commands):
    rng, codes = random.Random(0), set()
    for _ in range(ROUNDS):
        Path("fuzz.jsonl").unlink(missing_ok=True)
        Path(name).write_text(spoilt(sound[name], rng), encoding="utf-8")
        codes.update(check(command, "fuzz.toml") for command in commands)
    assert {0, 2} <= codes


@pytest.mark.parametrize("entry", ["9" * 400, "[" * 2000 + "]" * 2000], ids=["long", "deep"])
def test_what_python_cannot_hold_is_refused(cli, problem, entry):
    assert "wing.toml: " in cli("run", problem(variables=f"a = [0, {entry}]"), code=2).stderr
