"""What the trust region learns, and the steps that it takes."""

import numpy as np
import pytest

from samea import Outcome
from samea.search.local.step import best_step
from samea.search.local.subproblem import Ellipsoid

ROTATION = np.linalg.qr(np.random.default_rng(0).standard_normal((3, 3)))[0]
CENTRE = np.full(3, 0.5)
POINTS = [CENTRE, *(CENTRE + np.random.default_rng(1).uniform(-0.2, 0.2, (30, 3)))]


def step(run, region, count):
    for _ in range(count):
        run.run(region.step())


def test_the_region_grows_long_along_a_valley(bench):
    run = bench(lambda x: (ROTATION @ (x - 0.6)) ** 2 @ [1, 1e2, 1e4], POINTS)
    region = run.trust_region()
    step(run, region, 30)
    along, _, across = region.metric.lengths(ROTATION)
    assert across > 5 * along


def test_the_region_takes_the_curvature_of_a_binding_constraint(bench):
    """The objective is a plane, so the Lagrangian has no other: the multiplier 1 times the constraint's."""
    run = bench(lambda x: Outcome(-x[0], [x[0] - 0.5 + (x[1:] - 0.5) ** 2 @ [1, 30]]), POINTS)
    region = run.trust_region(run.trials[0])
    shaped_by = []
    adapted = type(region.metric).adapted

    def spy(metric, hessian, *others):
        near = region.forecast.near
        shaped_by.append(near.to_z.T @ hessian @ near.to_z * region.forecast.loss.warp.typical)
        return adapted(metric, hessian, *others)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(region.metric), "adapted", spy)
        step(run, region, 2)
    assert shaped_by[-1].diagonal() == pytest.approx([0, 2, 60], rel=0.5, abs=1)


def test_a_step_ends_on_the_constraint_with_its_multiplier(bench):
    run = bench(lambda x: Outcome(-3 * x[0], [500 * (np.sum((x - 0.5) ** 2) - 0.01)]), POINTS)
    forecast = run.fitted(run.parts.forecast(), CENTRE)
    solution = best_step(forecast, Ellipsoid(CENTRE, 0.2 * np.eye(3)), forecast.loss.hessian())
    assert solution.point == pytest.approx([0.6, 0.5, 0.5], abs=2e-3)
    assert solution.multipliers * forecast.loss.warp.typical == pytest.approx([3 / 100], rel=0.05)


def test_a_step_follows_the_kinks_of_a_formula(bench):
    rng = np.random.default_rng(2)
    gaps = []
    for _ in range(6):
        matrix = rng.standard_normal((12, 4)) * [1, 3, 10, 30]
        bottom = rng.uniform(0.4, 0.6, 4)
        points = [np.full(4, 0.5), *rng.random((12, 4))]
        run = bench(lambda x, a=matrix, b=bottom: a @ (x - b), points, objective=lambda y, x: np.abs(y).max())
        forecast = run.fitted(run.parts.forecast(), points[0])
        solution = best_step(forecast, Ellipsoid(points[0], 0.3 * np.eye(4)), forecast.loss.hessian())
        gaps.append(run.evaluate(solution.point).loss / run.trials[0].loss)
    assert np.median(gaps) < 2e-4


@pytest.mark.parametrize("length", [0.01, 100], ids=["inside", "on the boundary"])
def test_the_preconditioned_first_step_is_that_of_levenberg_and_marquardt(length):
    hessian = ROTATION @ np.diag([1, 30, 1000]) @ ROTATION.T
    gradient = length * np.array([0.6, 0.0, 0.8])
    region = Ellipsoid(CENTRE, np.eye(3)).preconditioned(gradient, hessian)
    slope = gradient @ region.stretch
    first = -region.stretch @ slope / np.linalg.norm(slope)

    dampings = np.diagonal(np.outer(-gradient - hessian @ first, 1 / first))
    assert dampings == pytest.approx(np.full(3, dampings[0]), abs=1e-6)
    if length < 1:
        assert first == pytest.approx(-np.linalg.solve(hessian, gradient))
    else:
        assert 0.49 < np.linalg.norm(first) <= 1


def test_the_walls_of_a_preconditioned_region_are_the_same_and_have_their_jacobian():
    centre = np.array([0.05, 0.5, 0.9])
    plain = Ellipsoid(centre, 0.3 * ROTATION)
    region = plain.preconditioned(np.ones(3), np.diag([1.0, 30, 1000]))
    (walls,) = region.walls(centre)["constraints"]
    v = np.array([0.3, -0.2, 0.5])
    expected = np.array([walls["fun"](v + move) - walls["fun"](v - move) for move in 1e-4 * np.eye(3)]).T / 2e-4
    assert walls["fun"](v) == pytest.approx(plain.walls(centre)["constraints"][0]["fun"](region.stretch @ v))
    assert walls["jac"](v) == pytest.approx(expected, abs=1e-8)
