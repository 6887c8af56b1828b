import numpy as np
import pytest

from samea.search.modelling.hazard import Fence, Gate, fence, likely_to_fail

CENTRE = np.array([0.45, 0.5])
POINTS = np.random.default_rng(0).random((60, 2))
TO_Z = np.array([[1.2, 0.3], [0.0, 0.8]])


def cliff(x):
    return -x[0] - 2 * x[1] if x.sum() <= 1 else np.nan


def fence_round_centre(archive):
    return fence(archive, CENTRE, TO_Z, archive.nearest(CENTRE, len(archive)))


def test_a_fence_follows_the_edge_and_parts_successes_from_failures(bench):
    archive = bench(cliff, POINTS).archive
    normal, limit = fence_round_centre(archive)
    assert normal / np.linalg.norm(normal) == pytest.approx([0.707, 0.707], abs=0.1)
    assert np.mean((POINTS @ normal <= limit) == np.isfinite(archive.losses)) > 0.95


def test_one_failure_is_a_fluke(bench):
    archive = bench(cliff, [*POINTS[POINTS.sum(axis=1) < 1], [0.6, 0.6]]).archive
    assert fence_round_centre(archive) is None
    assert not likely_to_fail(archive, np.array([0.61, 0.61]))


def test_a_point_among_failures_is_likely_to_fail(bench):
    archive = bench(cliff, POINTS).archive
    assert likely_to_fail(archive, np.array([0.85, 0.85]))
    assert not likely_to_fail(archive, np.array([0.2, 0.2]))


def test_points_are_moved_behind_a_fence_the_shortest_way_in_the_metric():
    wall = Fence(np.array([1.0, 0.0]), 0.5)
    inside, moved = wall.behind(np.array([[0.1, 0.5], [0.9, 0.5]]), 0.1, np.array([[2.0, 0.0], [1.0, 1.0]]))
    assert inside == pytest.approx([0.1, 0.5])
    assert moved == pytest.approx([0.3, 0.2])


def test_a_trust_region_keeps_behind_the_fence(bench):
    """Straight downhill, the sum of the genes would reach about 1.2."""
    run = bench(cliff, np.random.default_rng(1).random((300, 2)))
    region = run.trust_region(run.evaluate(CENTRE), spread=0.2)
    run.run(region.step())
    step = run.proposals[0].point
    assert step.sum() < 1.08
    assert step[1] > CENTRE[1] + 0.05


@pytest.mark.parametrize("is_real", [True, False], ids=["a real edge", "random failures"])
def test_a_fence_is_put_to_the_test_ever_more_seldom_unless_it_proves_false(bench, is_real):
    beyond = bench(cliff if is_real else np.sum, [[0.9, 0.9]]).trials[0]
    gate = Gate()
    is_open = []
    for _ in range(100):
        is_open.append(gate.enforced(Fence(np.ones(2), 1.0)) is None)
        gate.learn(beyond)
    assert 1 < sum(is_open) < 8 if is_real else sum(is_open) > 90
