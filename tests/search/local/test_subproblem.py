import numpy as np
import pytest

from samea.search.local.subproblem import Box, Ellipsoid, minimum
from samea.search.modelling.hazard import Fence

CENTRE = np.array([0.5, 0.5])


def bowl(bottom, scale=1.0):
    return lambda x: (scale * (7 + np.sum((x - bottom) ** 2)), scale * 2 * (x - bottom))


def box(*radius):
    return Box(CENTRE, np.array(radius))


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_a_minimum_inside_is_found_at_any_scale(scale):
    point = minimum(bowl([0.6, 0.45], scale), CENTRE, box(0.2, 0.2))
    assert point == pytest.approx([0.6, 0.45], abs=1e-5)


@pytest.mark.parametrize(
    ("radius", "end", "length"),
    [
        ((0.1, 0.2), [0.6, 0.3], 1),
        ((1e-7, 0.2), [0.5 + 1e-7, 0.3], 1),
        ((0, 0.2), [0.5, 0.3], 1),
        ((2, 2), [1, 0], 0.25),
    ],
)
def test_a_step_stops_at_the_region_and_at_the_cube(radius, end, length):
    with np.errstate(all="ignore"):  # As the scheduler runs it.
        point = minimum(bowl([3, -3]), CENTRE, box(*radius))
        assert box(*radius).length(point) == pytest.approx(length)
    assert point == pytest.approx(end, abs=1e-6)
    assert point.min() >= 0 and point.max() <= 1


def test_a_box_need_not_be_centred_on_the_start():
    point = minimum(bowl([0, 0]), np.array([0.6, 0.6]), box(0.1, 0.1))
    assert point == pytest.approx([0.4, 0.4])


@pytest.mark.parametrize("slope", [0, np.nan, np.inf])
def test_a_model_with_no_usable_slope_gives_no_step(slope):
    with np.errstate(all="ignore"):
        point = minimum(lambda x: (1.0, np.full(2, slope)), CENTRE, box(0.1, 0.1))
    assert tuple(point) == (0.5, 0.5)


def test_an_ellipsoid_holds_the_step():
    point = minimum(bowl([3.5, 4.5]), CENTRE, Ellipsoid(CENTRE, 0.1 * np.eye(2)))
    assert point == pytest.approx([0.56, 0.58], abs=1e-5)


def test_a_step_slides_along_a_fence():
    point = minimum(bowl([0.7, 0.6]), CENTRE, Ellipsoid(CENTRE, 0.4 * np.eye(2), Fence(np.array([1.0, 0]), 0.55)))
    assert point == pytest.approx([0.55, 0.6], abs=1e-5)
