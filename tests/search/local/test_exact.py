import numpy as np
import pytest

from samea import Outcome
from samea.search.local.exact import ExactSearch


def valley(x):
    return (x[0] - 0.3) ** 2 + 10 * (x[1] - x[0] - 0.1) ** 2


def refine(run, iterations=30):
    return run.run(ExactSearch(run.context, iterations).refine(run.trials[0]))


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_it_converges_at_any_scale_and_asks_for_no_point_twice(bench, scale):
    run = bench(lambda x: scale * valley(x), [[0.9, 0.2]])
    assert refine(run).point == pytest.approx([0.3, 0.4], abs=1e-4)
    assert len({proposal.point.tobytes() for proposal in run.proposals}) == len(run.proposals)


def test_the_differences_of_a_gradient_are_asked_for_together_and_stay_inside(bench):
    run = bench(valley, [[0, 1]])
    first = next(ExactSearch(run.context, 1).refine(run.trials[0]))
    assert np.sign([proposal.point - [0, 1] for proposal in first]).tolist() == [[1, 0], [0, -1]]


def test_fewer_iterations_cost_less(bench):
    short, long = (bench(valley, [[0.9, 0.2]]) for _ in range(2))
    assert refine(short, 1).value > refine(long).value
    assert short.ledger.spent < long.ledger.spent


def test_it_ends_on_a_constraint(bench):
    run = bench(lambda x: Outcome(x @ x, [1 - x.sum()]), [[0.9, 0.6]])
    end = refine(run)
    assert end.feasible
    assert end.point == pytest.approx([0.5, 0.5], abs=1e-3)


def test_a_failure_ends_it_with_the_best_so_far(bench):
    run = bench(lambda x: x[0] if x[0] > 0.2 else None, [[0.9]])
    assert refine(run).value == pytest.approx(0.9)
    assert run.ledger.failures == 1
    assert run.ledger.history[-1].failed


def test_a_plateau_costs_one_gradient(bench):
    run = bench(lambda x: 1.0, [[0.9, 0.2]])
    assert refine(run) is run.trials[0]
    assert len(run.proposals) == 2
