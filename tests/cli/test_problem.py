import json
from pathlib import Path

import pytest

import samea
from samea.cli.problem import Problem

VARIABLES = """
span = [8, 14]
skin = { low = 1e-4, high = 1e-2, log = true }
ribs = { low = 4, high = 20, integer = true }
pitch = { low = 0, high = 1, step = 0.25 }
alloy = { choices = ["2024", 7075, true] }
"""


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_every_kind_of_variable_is_read(problem, mark, line_end):
    path = problem(variables=VARIABLES)
    path.write_bytes((mark + path.read_text().replace("\n", line_end)).encode())
    assert Problem(path).bounds == {
        "span": samea.Real(8, 14),
        "skin": samea.Real(1e-4, 1e-2, log=True),
        "ribs": samea.Integer(4, 20),
        "pitch": samea.Real(0, 1, step=0.25),
        "alloy": samea.Choice(["2024", 7075, True]),
    }


def test_options_have_the_names_of_optimize_and_paths_are_relative_to_the_file(cli, problem):
    options = """
    maximize = true
    args = [10]
    x0 = [{ a = 0.25 }, { a = 0.5 }]
    known = "old.csv"
    journal = "kept.jsonl"
    callback = "model.py:enough"
    [strategy]
    name = "ga"
    population = 5
    """
    model = "def wing(x, k): return k * x['a']\ndef enough(result):\n if result.nfev == 2: raise StopIteration"
    path = problem(options, objective='function = "model.py:wing"', model_py=model, old_csv="VALUE;A\n1,5;0,15\n")
    assert json.loads(cli("run", path, "--json").stdout)["value"] == 5
    assert [trial.value for trial in samea.load("work/kept.jsonl").history] == [1.5, 2.5, 5]


def test_cheap_constraints_are_never_broken(cli, problem):
    options = """
    max_evals = 8
    [[constraints]]
    weights = { b = 2, a = 1 }
    min = 1
    max = 1
    [[constraints]]
    function = "model.py:gap"
    min = 0.1
    """
    model = "def gap(x): return x['a'] - x['b']"
    cli("run", problem(options, "a = [0, 1]\nb = [0, 1]", 'function = "model.py:gap"', model_py=model))
    history = samea.load("work/wing.jsonl").history
    assert [trial.x["a"] + 2 * trial.x["b"] for trial in history] == pytest.approx([1] * 8)
    assert min(trial.value for trial in history) >= 0.1


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"options": "max_eval = 4"}, "Did you mean 'max_evals'"),
        ({"options": 'max_evals = "4"'}, "max_evals must be a whole number"),
        ({"options": "max_evals\u00a0= 4"}, r"'max_evals\xa0= 4'"),
        ({"options": 'strategy = "sama-rfb"'}, "Did you mean 'sama-rbf'"),
        ({"options": "[strategy]\npopulaton = 5"}, "Did you mean 'population'"),
        ({"options": "journal = 1"}, "journal must be the path"),
        ({"options": "args = [1]"}, "args is for a function"),
        ({"options": "[[constraints]]\nweights = { a = 1 }"}, "min or max"),
        ({"options": "[[constraints]]\nweights = { b = 1 }\nmax = 1"}, "Unknown variable 'b'"),
        ({"options": "[constraints]\nmass = { max = 1 }"}, "[objective.constraints]"),
        ({"variables": ""}, "at least one variable"),
        ({"variables": "a = [1, 0]"}, "variable a: the lower bound"),
        ({"variables": "a = [0,5, 1,5]"}, "variable a: write [low, high]"),
        ({"variables": 'a = ["steel", "wood"]'}, "choices"),
        ({"variables": "a = { low = 0 }"}, "variable a: high is missing"),
        ({"variables": "a = { low = 0, hihg = 1 }"}, "Did you mean 'high'"),
        ({"variables": "a = { choice = [1] }"}, "Did you mean 'choices'"),
        ({"variables": 'a = { low = 1, high = 2, log = "false" }'}, "log = 'false'"),
        ({"variables": "a = { low = 0.5, high = 2, integer = true }"}, "whole bounds"),
        ({"variables": "a = [0, 1]\nb = [0, 1]"}, "b is used nowhere"),
        ({"variables": "a = [0, 1]\nworkers = 2"}, "move it above"),
        ({"objective": 'command = ["echo", "{a}"]\ntimeout = 5'}, "move it above"),
        ({"objective": 'comand = ["echo"]'}, "Did you mean 'command'"),
        ({"objective": 'value = "a"\noutputs.mass = { max = 1 }'}, "limits go under [objective.constraints]"),
        ({"objective": ""}, "either a command or a function"),
        ({"objective": 'command = ["./solve", "{a}"]'}, "'./solve' is neither"),
        ({"objective": 'value = { pattern = "\\s(.)" }'}, "single quotes"),
        ({"objective": 'function = "model.py"'}, "model.py:wing"),
        ({"objective": 'function = "model.py:wing"'}, "model.py does not exist"),
        ({"objective": 'function = "model.py:wign"', "model_py": "def wing(x): ..."}, "Did you mean 'wing'"),
        ({"objective": 'function = "model.py:wing"', "model_py": "1 / 0"}, 'model.py", line 1'),
        ({"objective": 'function = "json.py:loads"', "json_py": ""}, "rename json.py"),
    ],
)
def test_a_fault_is_named_before_the_first_evaluation(cli, problem, parts, cause):
    assert cause in cli("run", problem(**parts), code=2).stderr
    assert not list(Path().rglob("stdout.txt"))
