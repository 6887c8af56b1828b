import numpy as np
import pandas as pd
import pytest

from benchmarks.papers.metamodels.__main__ import main
from benchmarks.papers.metamodels.claims import EXPERIMENTS, leads
from benchmarks.papers.metamodels.design import FAMILIES, FUNCTIONS, Case
from benchmarks.papers.metamodels.experiments import suitability
from benchmarks.papers.metamodels.study import Study, cases, conduct
from samea.surrogates import build


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_is_zero_at_its_optimum(name):
    function, _, solution = FUNCTIONS[name]
    assert function(np.full(5, solution)) == pytest.approx(0, abs=1e-6)


def test_evolution_finds_the_optimum_of_an_exact_model():
    assert suitability(build("pr"), Case("sphere", 4, 0))["distance"] < 1e-4


def test_verdicts():
    noise = np.random.default_rng(0).normal(size=30)
    table = pd.DataFrame({"a": noise + 1, "b": noise, "c": noise})
    assert leads("", table, "a").holds.startswith("yes")
    assert leads("", table, "b").holds.startswith("no")
    assert leads("", table, "b", lowest=True).holds.startswith("undecided")


def test_a_local_setting_is_not_chosen_on_the_repeat_that_scores_it():
    scores = {("lucky", 0): 0.9, ("lucky", 1): 0.1, ("steady", 0): 0.4, ("steady", 1): 0.4}
    rows = [
        ("sphere", 2, repeat, family, family + label, score)
        for (label, repeat), score in scores.items()
        for family in FAMILIES
    ]
    tuning = pd.DataFrame(rows, columns=[*Case._fields, "family", "setting", "r2"])
    assert Study(tuning, tuning, tuning).locally("r2").RBF.tolist() == [0.4, 0.1]


def test_the_quick_mode_reports_everything_and_resumes(cache, capsys):
    main(quick=True, workers=1)
    report = capsys.readouterr().out
    assert all(title in report for title in EXPERIMENTS)
    assert "nan" not in report
    assert len(list(cache.glob("*.png"))) == 6
    kept = {path: path.stat().st_mtime_ns for path in cache.rglob("*.csv")}
    conduct(cases(["ackley"], (2, 20), 2), cases(["ackley"], [2], 1), 1, 1)
    assert {path: path.stat().st_mtime_ns for path in cache.rglob("*.csv")} == kept
