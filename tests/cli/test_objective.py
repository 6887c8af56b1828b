import csv
import json
from pathlib import Path

import pytest

import samea

JOURNAL = "work/wing.jsonl"
# Prints a mass, and a table of the line a * t for t = 1, 2, 3.
SOLVER = """awk -v a=$1 'BEGIN { print "mass = " a; for (t = 1; t <= 3; t++) print t, a * t > "line.dat" }'"""
PROGRAM = """
command = ["sh", "{here}/solver", "{a}"]
outputs.mass = { pattern = 'mass = (\\S+)' }
outputs.line = { file = "line.dat", column = 2 }
"""
MEASURED = "Rig 2\n\nt;Line (V);error\n1;0,25;0,1\n2;;\n3;0,75;0,2\n"


@pytest.fixture
def run(cli, problem):
    def run(question, options="max_evals = 12\nseed = 0", source=PROGRAM, code=0, **files):
        path = problem(options, objective=f"{source}\n{question}", solver=SOLVER, measured_csv=MEASURED, **files)
        return cli("run", path, code=code)

    return run


def trials_run():
    return {folder.name[:4] for folder in Path("work/wing.runs").iterdir()}


def test_a_calibration_takes_observations_and_sigma_from_a_table(run):
    run('observed.line = { file = "measured.csv", sigma = "error" }')
    result = samea.load(JOURNAL)
    assert result.x["a"] == pytest.approx(0.25, abs=0.01)
    first = result.history[0]
    assert first.value == pytest.approx((first.x["a"] - 0.25) ** 2 * (1 / 0.1**2 + 9 / 0.2**2), rel=1e-3)


def test_a_new_question_is_answered_from_the_recorded_outputs(run):
    run('value = "mass"\nconstraints.line = { min = 0.2 }')
    masses = [trial.outputs["mass"] for trial in samea.load(JOURNAL).history]
    assert samea.load(JOURNAL).fun == min(mass for mass in masses if mass >= 0.2)
    run('value = "mass"\nconstraints.line = { min = 0.5 }')
    assert samea.load(JOURNAL).fun == min(mass for mass in masses if mass >= 0.5)
    run('value = "abs(mass - 0.7) + 0 * max(line)"')
    assert samea.load(JOURNAL).fun == min(abs(mass - 0.7) for mass in masses)
    assert len(trials_run()) == 12


def test_a_limit_beside_its_pattern_can_change_too(run):
    source = 'command = ["echo", "{a}"]'
    run("constraints.size = { pattern = '(.+)', min = 0.1 }", source=source)
    values = [trial.value for trial in samea.load(JOURNAL).history]
    run("constraints.size = { pattern = '(.+)', min = 0.6 }", source=source)
    assert samea.load(JOURNAL).fun == min(value for value in values if value >= 0.6)
    assert len(trials_run()) == 12


def test_names_are_in_the_export_and_the_messages(cli, run):
    ended = run('value = "mass"\nconstraints.line = { max = -1 }', "max_evals = 2", code=1)
    assert "line[2]" in ended.stdout
    row = next(csv.DictReader(cli("export", JOURNAL).stdout.splitlines()))
    assert float(row["line[2]"]) == pytest.approx(3 * float(row["mass"]), rel=1e-4)
    run("outputs.cost = { key = 'cost' }\nvalue = 'cost'", "max_evals = 1\njournal = 'other.jsonl'", code=1)
    assert "cost: stdout.txt is not JSON" in samea.load("work/other.jsonl").history[0].error


@pytest.mark.parametrize(
    ("returned", "question", "value"),
    [
        ("{'mass': a, 'peak': 2 * a}", "value = 'mass + peak * a'\nconstraints.peak = { max = 9 }", 1),
        ("{'mass': a, 'peak': 2 * a}", "value = 'model.py:cost'", -1),
        ("{'mass': a, 'peak': 2 * a}", "observed = { mass = 0, peak = { values = 2, sigma = 0.5 } }", 4.25),
        ("[a, 2 * a]", "observed = [0.5, 3]\nloss = 'huber'\nconstraints.1 = { max = 9 }", 3),
        ("[a, 9, 2 * a]", "observed = { file = 'measured.csv', column = 'line' }", 0.125),
    ],
)
def test_a_function_takes_the_same_questions(run, returned, question, value):
    model = f"def f(x):\n a = x['a']\n return {returned}\ndef cost(y, x): return -y['peak']"
    run(question, "max_evals = 1\nx0 = { a = 0.5 }", source='function = "model.py:f"', model_py=model)
    assert samea.load(JOURNAL).fun == pytest.approx(value)


def test_a_changed_limit_shows_without_a_run(cli, problem, run):
    run('value = "mass"', "max_evals = 2\nx0 = [{ a = 0.25 }, { a = 0.75 }]")
    path = problem(objective=f'{PROGRAM}\nvalue = "mass"\nconstraints.mass = {{ min = 0.5 }}')
    assert json.loads(cli("show", path, "--json").stdout)["value"] == 0.75


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("", "say what to optimise"),
        ('value = "mas"', "Did you mean 'mass'"),
        ('value = "mass + lin[0]"', "Did you mean 'line'"),
        ("value = 3", "value must be"),
        ('value = "mass"\nconstraints.lin = { max = 1 }', "constraint lin: say where it stands"),
        ('value = "mass"\nconstraints.mass = { key = "m", max = 1 }', "only once"),
        ('value = "mass"\noutputs.more = { key = "m", max = 1 }', "output more: Unknown key 'max'"),
        ('value = "mass * a"\noutputs.a = { key = "a" }', "the variable or the output"),
        ('value = "mass"\nobserved.mass = 1', "not both"),
        ('observed.lime = { file = "measured.csv" }', "Did you mean 'line'"),
        ('observed.mass = { file = "measured.csv" }', "measured.csv: Unknown column 'mass'"),
        ('observed.line = { file = "absent.csv" }', "absent.csv: No such file"),
        ("observed.mass = { values = 1, sigma = 0 }", "sigma must be positive"),
        ('observed.mass = 1\nloss = "hubert"', "Did you mean 'huber'"),
    ],
)
def test_a_fault_in_the_question_is_named_before_the_first_evaluation(run, question, cause):
    assert cause in run(question, code=2).stderr
    assert not list(Path().rglob("stdout.txt"))
