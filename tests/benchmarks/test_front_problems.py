import numpy as np
import pytest

from benchmarks.harness import measure
from benchmarks.problems.fronts import best_known, design, front_problem
from benchmarks.solvers import Solver


@pytest.mark.parametrize("name", best_known())
def test_one_design_gives_what_it_gives_among_many(name):
    problem = front_problem(name, 1)
    points = np.random.default_rng(0).uniform(problem.lower, problem.upper, (3, problem.dimension))
    objectives, constraints = design(name).analyse(points.T)
    together = np.array([*objectives, *constraints])[:, 1]
    assert np.concatenate(problem.objectives(points[1])) == pytest.approx(together)


def test_a_run_is_scored_by_the_hypervolume_of_its_feasible_points():
    def solve(meter, seed):
        for x in ([1e-4, 1e-4, 1], [0.002, 0.004, 3], [0.003, 0.004, 3]):
            meter.objectives(np.array(x))

    best = measure(Solver("", "", solve), front_problem("two-bar-truss", 1), 3, 1).best
    assert best[0] == np.inf
    volume = (0.022649 - 0.004006) / 0.047381
    stress = (21082 - 8433) / 91523
    assert best[1] == best[2] == pytest.approx(-(1.1 - volume) * (1.1 - stress), rel=1e-3)
