import dataclasses

import numpy as np
import pytest

from benchmarks.harness import measure
from benchmarks.meter import Meter, Stop
from benchmarks.problems.problem import GAPS, Problem
from benchmarks.solvers import PEERS, Solver, samea_solver
from benchmarks.suites import SUITES, Part

LINE = Problem("line", lambda x: float(x[0]), np.zeros(1), np.ones(1), GAPS)
NOISY_LINE = dataclasses.replace(LINE, observe=lambda x, generator: generator.normal(x[0], 10), noisy=True)


def test_a_noisy_run_is_scored_on_true_values():
    meter = Meter(NOISY_LINE, budget=3, seed=1)
    assert meter.value([0.5]) != meter.value([0.5])
    with pytest.raises(Stop):
        meter.value([0.25])
    assert list(meter.run().best) == [0.5, 0.5, 0.25]


def test_where_the_answer_is_judged_a_lucky_trial_counts_for_nothing():
    def solve(meter, seed):
        meter.value([0.0])
        meter.value([0.75])
        return [0.75]

    problem = dataclasses.replace(NOISY_LINE, judges_answer=True)
    assert measure(Solver("fixed", "fixed", solve), problem, 2, seed=1).best[-1] == 0.75


@pytest.mark.parametrize(("lenience", "best"), [(0, 0.75), (1e-6, 0.5 - 1e-7)])
def test_a_point_that_breaks_a_constraint_reaches_nothing(lenience, best):
    meter = Meter(dataclasses.replace(LINE, constraints=lambda x: 0.5 - x), 4, 1, lenience)
    for place in (0.0, 0.75, 0.5 - 1e-7):
        meter.constrained(np.array([place]))
    assert list(meter.run().best) == [np.inf, 0.75, best, best]


def test_free_repeats_are_not_charged_and_cannot_go_on_for_ever():
    def stuck(meter, seed):
        while True:
            meter.value([0.5])

    run = measure(Solver("stuck", "stuck", stuck), dataclasses.replace(LINE, free_repeats=True), 5, seed=1)
    assert len(run.own_seconds) == 1


@pytest.mark.parametrize(("suite", "least", "most"), [("", 0, 0), ("-rounded", 1e-8, 5e-6), ("-noisy", 1e-3, 1e3)])
def test_outputs_are_spoilt_as_the_suite_says(suite, least, most):
    problem = SUITES[f"calibrations{suite}"].build("drug", 1)
    exact = problem.simulate(problem.lower)
    meter = Meter(problem, 2, seed=1)
    assert least <= np.abs(meter.outputs(problem.lower) / exact - 1).max() <= most
    assert meter.run().best[0] == exact @ exact


@pytest.mark.parametrize(
    ("suite", "solver"),
    [
        ("outputs", samea_solver(outputs=True)),
        ("calibrations", samea_solver(outputs=True)),
        ("calibrations-rounded", PEERS["least-squares"]),
        ("campaigns", samea_solver()),
        ("campaigns", PEERS["random"]),
    ],
)
def test_a_solver_spends_exactly_its_budget_on_each_kind_of_problem(suite, solver):
    problem = SUITES[suite].build(SUITES[suite].problems(Part.TUNE)[1], 1)
    run = measure(solver, problem, 25, seed=1)
    assert len(run.own_seconds) == 25
    assert run.best[-1] < run.best[0]
