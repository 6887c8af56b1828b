import numpy as np
import pytest

CENTRE = np.full(2, 0.5)


def test_a_niche_that_is_entered_again_widens_and_one_elsewhere_is_new(bench):
    niches = bench(np.sum, [CENTRE]).parts.niches
    edge = CENTRE + np.array([[niches.radius, 0]])
    assert niches.clearance(edge) == np.inf
    niches.close(CENTRE)
    assert niches.clearance(edge) == pytest.approx(1)
    niches.close(CENTRE + 1e-3)
    assert niches.clearance(edge) < 0.99
    niches.close(np.zeros(2))
    assert len(niches.centres) == 2


def test_a_crowd_is_one_landmark_and_a_closed_niche_hides_it(bench):
    run = bench(lambda x: np.sum((x - 0.5) ** 2), [[0, 0], CENTRE + 1e-5, CENTRE, CENTRE - 1e-5, [0.9, 0.1]])
    niches = run.parts.niches
    assert niches.landmarks().tolist() == [2, 4, 0]
    niches.close(CENTRE)
    assert niches.outside().tolist() == [4, 0]
