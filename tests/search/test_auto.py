import numpy as np
import pytest

import samea
from benchmarks.harness import measure
from benchmarks.scoring import score_curve
from benchmarks.solvers import samea_solver
from benchmarks.suites import SUITES


def origins(result):
    return {trial.origin for trial in result.history}


def valley(x):
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def ripples(x):
    return np.sum((x - 1.3) ** 2 + 10 * (1 - np.cos(2 * np.pi * (x - 1.3))))


@pytest.mark.parametrize(
    ("solver", "suite", "names", "per_variable", "floor"),
    [
        (samea_solver(), "bbob-5", ["f1", "f2", "f8", "f10", "f11", "f13", "f14"], 60, 88),
        (samea_solver(), "rounded-10", ["f2", "f9", "f14"], 50, 66),
        (samea_solver(), "bbob-20", ["f2", "f9", "f11", "f14"], 50, 47),
        (samea_solver(), "real-50d", ["pinene", "cart-pole", "grating", "reactor", "route"], 25, 72),
        (samea_solver(batch=8), "bbob-5", ["f2", "f8", "f10", "f11", "f14"], 100, 88),
    ],
    ids=["smooth", "rounded", "many variables", "real", "in batches"],
)
def test_the_search_is_no_worse_than_it_was(solver, suite, names, per_variable, floor):
    """Each floor is 10 to 20% under the usual score, since rounding sends other processors down other paths."""
    scores = []
    for name in names:
        for instance in (1, 2):
            problem = SUITES[suite].build(name, instance)
            run = measure(solver, problem, per_variable * problem.dimension, instance)
            scores.append(score_curve(run.best, problem.targets)[-1])
    assert np.mean(scores) > floor


def test_a_longer_run_continues_a_shorter_one():
    short, long = (samea.optimize(valley, [(-2, 3)] * 3, max_evals=budget, seed=4) for budget in (40, 90))
    assert [trial.value for trial in short.history] == [trial.value for trial in long.history[:40]]


def test_variables_that_act_apart_are_searched_one_at_a_time():
    result = samea.optimize(ripples, [(-5, 5)] * 3, max_evals=500, seed=1, target=1e-6)
    assert "one-gene" in origins(result)
    assert result.fun <= 1e-6
    assert "one-gene" not in origins(samea.optimize(valley, [(-2, 3)] * 3, max_evals=100, seed=1))


@pytest.mark.parametrize(("digits", "used"), [(17, True), (4, False)])
def test_differences_are_used_only_where_they_can_be_trusted(digits, used):
    result = samea.optimize(lambda x: float(f"{valley(x):.{digits}g}"), [(-2, 3)] * 16, max_evals=160, seed=1)
    assert ("quasi-newton" in origins(result)) == used


def test_the_population_leaves_a_basin_that_is_not_the_best():
    def two_basins(x):
        return min(1 + np.sum((x - 0.45) ** 2), 20 * np.sum((x - [0.9, 0.1]) ** 2))

    result = samea.optimize(two_basins, [(0, 1)] * 2, max_evals=600, seed=1, target=1e-6)
    assert result.fun <= 1e-6
    assert "offspring" in origins(result)


def test_mutants_find_a_better_dip_inside_the_closed_niche():
    def twin_dips(x):
        return min(1 + 1e3 * (x[0] - 0.5) ** 2, 1e4 * (x[0] - 0.53) ** 2)

    for seed in range(3):
        assert samea.optimize(twin_dips, [(0, 1)], max_evals=600, seed=seed, target=1e-6).fun <= 1e-6


def test_with_half_the_box_failing_the_optimum_on_its_edge_is_found_at_little_loss():
    def cliff(x):
        return np.sum((x - [0.7, -0.1, 0.5, 0.1]) ** 2) if x.sum() <= 0 else np.nan

    results = [samea.optimize(cliff, [(-1, 1)] * 4, max_evals=200, seed=seed) for seed in range(3)]
    assert np.median([result.fun for result in results]) < 4 * 0.3**2 + 1e-2
    assert np.mean([trial.failed for result in results for trial in result.history]) < 0.25


def test_a_search_goes_on_from_known_points_without_a_new_survey():
    first = samea.optimize(valley, [(-2, 3)] * 4, max_evals=60, seed=1)
    second = samea.optimize(valley, [(-2, 3)] * 4, max_evals=60, seed=2, known=first)
    assert "initial" not in origins(second)
    assert second.fun < first.fun


@pytest.mark.parametrize(
    ("name", "instance"),
    [("rosenbrock", 105), ("griewank", 112), ("ackley", 102)],
    ids=["a valley that looks like a sum", "a start within 1e-6 of the optimum", "the tip of a cone"],
)
def test_a_search_neither_crawls_nor_stops_short(name, instance):
    problem = SUITES["classics-10"].build(name, instance)
    assert samea.optimize(problem.function, problem.bounds, max_evals=2500, seed=instance, target=1e-8).fun <= 1e-8
