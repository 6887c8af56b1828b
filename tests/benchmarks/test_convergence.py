import numpy as np
import pandas as pd
import pytest
import typer

from benchmarks.papers import convergence, lim
from benchmarks.papers.convergence import Trace, Trends
from benchmarks.problems.classics import PAPER_FUNCTIONS, classic
from benchmarks.speed import overhead
from samea.search.strategies import PAPER
from samea.surrogates import rmse


def trace(*values, predicted=None, budget=4):
    best = np.pad(np.minimum.accumulate(values), (0, budget - len(values)), mode="edge")
    return Trace(best, np.array(values), np.array(predicted or [None] * len(values), dtype=float))


def test_the_command_draws_writes_its_numbers_and_resumes(cache, capsys):
    def run():
        convergence.main(["ga", '{"surrogates": ["pr"]}'], ["rosenbrock"], runs=2, per_variable=6, workers=1)
        return {path: path.stat().st_mtime_ns for path in cache.rglob("*.npz")}

    assert len(kept := run()) == 4
    assert run() == kept
    assert "60 evaluations, 2 seeds" in capsys.readouterr().out
    assert (cache / "convergence.png").exists()
    ga, sama = pd.read_csv(cache / "convergence.csv", header=[0, 1], index_col=0).to_numpy().T
    assert ga[49] == sama[49] > sama[59]


def test_a_whole_run_goes_on_past_the_solution_and_then_serves_both_kinds():
    def spent(whole):
        trends = convergence.measure_trends(
            ["sama-pr"], ["step"], 1, shifted=True, whole=whole, per_variable=10, workers=1
        )
        return len(trends.traces["step"]["sama-pr"][0].values)

    assert spent(whole=False) < spent(whole=True) == spent(whole=False) == 100


def test_a_misspelt_name_is_refused():
    with pytest.raises(typer.BadParameter, match="Did you mean 'ackley'"):
        convergence.main(["ga"], ["akley"])


def test_median_ends_and_scores():
    runs = {"a": [trace(9, 0.0), trace(9, 9, 0.0), trace(9, 9, 9, 9)], "b": [trace(1e3, 1e3, 1e3, 1e3)]}
    trends = Trends({"step": runs, "ackley": runs}, "")
    assert (trends.median_end("step", "a"), trends.median_end("step", "b")) == ("solved at 3", "1e+03")
    assert (trends.score("a", 1), trends.score("b", 1)) == pytest.approx((2 * (200 + 100 * 6 / 51) / 3, 0))


def test_a_sooner_solution_stands_lower():
    assert lim.standing(trace(0.0)) < lim.standing(trace(1, 1e-12)) < lim.standing(trace(1, 1, 1, 2e-8))


def test_accuracy_is_of_the_models_proposals_alone():
    assert lim.accuracy(rmse)(trace(100, 1, 2, predicted=[None, 4, -1])) == pytest.approx(3)


def test_one_wild_prediction_has_the_squared_error_but_not_the_median():
    predicted = np.array([30.0, *[1] * 99])
    assert lim.median_error(np.zeros(100), predicted) == 1
    assert lim.tail_share(np.zeros(100), predicted) == pytest.approx(900 / 999)


def test_claims_are_judged_by_the_runs():
    def ending(name, seed):
        end = (1 + seed) * {"ga": 100, "sama-pr": 0.01}.get(name, 1)
        return trace(3 * end, 2 * end, end, end, predicted=[1, 2, 3, 4])

    runs = {name: [ending(name, seed) for seed in range(8)] for name in PAPER}
    rows = [
        line.strip("| ").split(" | ")
        for line in lim.search_report(Trends(dict.fromkeys(PAPER_FUNCTIONS, runs), "")).splitlines()
    ]
    verdicts = {row[0]: row[-1].split(" (")[0] for row in rows}
    assert verdicts["`sama-gp` ends below `ga`"] == verdicts["Ackley: `sama-pr` is the best single model"] == "yes"
    assert verdicts["`sama-gp` ends below `ma`"] == "undecided"
    assert verdicts["Rosenbrock: `sama-gp` is the best single model"] == "no"


def test_own_time_includes_the_solves():
    row = overhead.time_row("sama-pr", classic("rosenbrock", 1, dimension=2), 100)
    assert int(row[1]) > 0
    assert float(row[-1]) > 1
