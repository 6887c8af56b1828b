"""The simplest surrogate: a parabola through three points on a line."""

from samea.support.arrays import Array


def parabolas(places: Array, values: Array) -> tuple[Array, Array]:
    """For each three neighbours in order: the vertex of the parabola through them, and half its second derivative."""
    slopes = (values[1:] - values[:-1]) / (places[1:] - places[:-1])
    bends = (slopes[1:] - slopes[:-1]) / (places[2:] - places[:-2])
    return (places[:-2] + places[1:-1]) / 2 - slopes[:-1] / (2 * bends), bends
