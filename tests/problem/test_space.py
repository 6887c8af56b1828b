import itertools

import numpy as np
import pytest
from scipy.optimize import Bounds

from samea import Choice, Integer, Real
from samea.problem.space import MAX_DIMENSION, Space

MIXED = {"span": (8, 14), "sweep": (25, 25), "ribs": Integer(4, 20), "alloy": Choice(["a", "b", "c"])}


@pytest.mark.parametrize(
    "bounds", [[(0, 1), [2, 5]], np.array([[0, 1], [2, 5]]), Bounds([0, 2], [1, 5]), zip([0, 2], [1, 5])]
)
def test_every_form_of_a_box_is_the_same_continuous_space(bounds):
    space = Space(bounds)
    x = space.x(space.decode(np.array([0.5, 7.0])))
    assert (space.variables, x.tolist(), x.dtype) == ([Real(0, 1), Real(2, 5)], [0.5, 5], float)


def test_a_mixed_design_goes_round_the_three_forms():
    space, x = Space(MIXED), {"alloy": "c", "ribs": 7, "span": 11, "sweep": 25}
    point = space.encode(space.design(x))
    assert (space.dimension, space.free, len(point)) == (5, 3, 5)
    assert space.x(space.decode(point)) == x
    assert space.snap(point + np.array([0, 0.01, 0.2, 0.2, 0.2])) == pytest.approx(point)


def test_an_array_keeps_integers_and_objects_as_they_are():
    space = Space([Choice([(8, 8), (4, 4)]), Integer(1, 3)])
    assert [(value, type(value)) for value in space.x((1, 2))] == [((4, 4), tuple), (2, int)]


@pytest.mark.parametrize(
    ("bounds", "given", "designs"),
    [
        ([(0, 1)], 0.5, [(0.5,)]),
        ([(0, 1)] * 2, np.array([0, 1]), [(0, 1)]),
        ([(0, 1)] * 2, np.array([[0, 1], [1, 0]]), [(0, 1), (1, 0)]),
        ({"a": (0, 1)}, [{"a": 0}, {"a": 1}], [(0,), (1,)]),
        ([Choice([(8, 8), (4,)]), (0, 1)], [(4,), 1], [(1, 1)]),
        ([Choice([(8, 8), (4,)]), (0, 1)], [((4,), 1), ((8, 8), 0)], [(1, 1), (0, 0)]),
    ],
)
def test_one_point_is_told_from_several(bounds, given, designs):
    assert Space(bounds).designs(given) == designs


def test_a_scan_visits_each_design_of_a_finite_space_once():
    space = Space([Integer(0, 2), Choice(["a", "b", "c"]), (1, 1)])
    designs = [space.decode(point) for point in space.scan(np.random.default_rng(0))]
    assert len(designs) == len(set(designs)) == space.size == 9


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ((0, 1), r"x\[0\]: expected a \(low, high\) pair"),
        ({"a": (0, 1, 2)}, "variable a"),
        ({1: (0, 1)}, "must be a string"),
        (5, "one entry a variable"),
        ([(0, 1)] * (MAX_DIMENSION + 1), "at most"),
    ],
)
def test_bad_bounds_are_named(bounds, message):
    with pytest.raises(ValueError, match=message):
        Space(bounds)


def test_a_misspelt_name_is_named():
    with pytest.raises(ValueError, match="spam"):
        Space({"span": (0, 1)}).design({"spam": 0})


def test_a_choice_of_floats_gives_a_float_array():
    x = Space([Choice([0.1, 0.2]), (0, 1)]).x((1, 0.5))
    assert np.sin(x).tolist() == [np.sin(0.2), np.sin(0.5)]


@pytest.mark.parametrize(
    "bounds", [lambda: [Choice(range(10**12))], lambda: [(0, 1)] * 10**6, lambda: itertools.repeat((0, 1))]
)
def test_a_huge_space_is_refused_without_being_read(bounds):
    with pytest.raises(ValueError, match="at most 1000"):
        Space(bounds())
