import numpy as np
import pytest

from samea.search.modelling.parabolas import parabolas


def test_each_parabola_is_the_polynomial_through_its_three_points():
    places, values = np.random.default_rng(0).random((2, 7))  # The opening's places are in no order.
    vertices, bends = parabolas(places, values)
    for first in range(5):
        square, linear, _ = np.polyfit(places[first : first + 3], values[first : first + 3], 2)
        assert (vertices[first], bends[first]) == pytest.approx((-linear / (2 * square), square))


def test_each_column_is_a_line_of_its_own():
    places = np.array([[0.5, 0.5], [0.2, 0.9], [0.7, 0.4]])
    vertices, bends = parabolas(places, [3, -2] * (places - [0.1, 0.6]) ** 2)
    assert vertices[0] == pytest.approx([0.1, 0.6])
    assert bends[0] == pytest.approx([3, -2])
