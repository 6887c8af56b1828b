import numpy as np
import pytest

from samea.surrogates.metric import Metric
from samea.surrogates.model import Neighborhood
from samea.surrogates.trend import TrendProcess, TrendTuning
from samea.surrogates.warp import SHAPES, Warp, Warped

VALUES = np.array([3.1, 3.5, 5.0, 9.0, 40.0])
LINEAR = Warp(lowest=3.0, typical=2.0)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_warp_rises_from_0_at_the_lowest_to_1_at_a_typical_height_and_inverts(shape):
    warp = LINEAR.shaped(*shape)
    values = np.array([-4.0, 2.9, *VALUES])
    assert warp(np.array([3.0, 5.0])) == pytest.approx([0, 1])
    assert (np.diff(warp(values)) > 0).all()
    assert [warp.invert(warped) for warped in warp(values)] == pytest.approx(values)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_warp_has_no_kink_at_the_lowest(shape):
    below, above = LINEAR.shaped(*shape)(np.array([3 - 1e-7, 3 + 1e-7]))
    assert -below == pytest.approx(above, rel=1e-4)


def test_the_log_jacobian_matches_differences_for_all_shapes_at_once():
    warps = LINEAR.shaped(*np.array(SHAPES).T)
    values = VALUES[:, None]
    slopes = (warps(values + 1e-5) - warps(values - 1e-5)) / 2e-5
    expected = np.log(slopes * LINEAR.typical).sum(axis=0)
    assert warps.log_slope(values) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("values", [[1.0] * 5, [1, 1, 1, 1, 2.0], [-1e308, 0, 1, 2, 1e308], [0, 1e-300, 1, 1e300, 2]])
def test_ties_and_extremes_get_finite_heights(values):
    values = np.array(values)
    with np.errstate(over="ignore"):  # As the scheduler runs it.
        assert np.isfinite(Warp.linear(values, 3)(values)).all()


@pytest.mark.parametrize(
    ("outer", "bend"), [(lambda s: s, 0), (lambda s: np.exp(20 * s), -1), (np.sqrt, 1)], ids=["bowl", "wall", "cone"]
)
def test_the_warp_that_is_chosen_makes_a_bowl_of_the_values(outer, bend):
    offsets = np.vstack([np.zeros(3), np.random.default_rng(0).uniform(-0.4, 0.4, (40, 3))])
    squares = (offsets**2).sum(axis=1)
    near = Neighborhood(0.5 + offsets[squares.argsort()], np.full(3, 0.5), Metric.euclidean(3))
    model = Warped(TrendProcess(TrendTuning()))
    model.fit(near, outer(np.sort(squares)))
    assert np.sign(model.warp.power - 1) == bend
    assert model.warp.invert(model(np.full(3, 0.7))[0]) == pytest.approx(outer(0.12), rel=0.2)
