"""The residual functions of Moré, Garbow and Hillstrom (1981) that need no data. The boxes are ours."""

import numpy as np
from numpy.polynomial import chebyshev

from benchmarks.problems.simulation import Simulation
from samea.support.arrays import Array


def _counting(count: int) -> Array:
    return np.arange(1.0, count + 1)


def freudenstein_roth(x: Array) -> Array:
    a, b = x
    return np.array([a - 13 + ((5 - b) * b - 2) * b, a - 29 + ((b + 1) * b - 14) * b])


def powell_badly_scaled(x: Array) -> Array:
    return np.array([1e4 * x.prod() - 1, np.exp(-x).sum() - 1.0001])


def brown_badly_scaled(x: Array) -> Array:
    return np.array([x[0] - 1e6, x[1] - 2e-6, x.prod() - 2])


def beale(x: Array) -> Array:
    return [1.5, 2.25, 2.625] - x[0] * (1 - x[1] ** _counting(3))


def jennrich_sampson(x: Array) -> Array:
    return 2 + 2 * _counting(10) - np.exp(np.outer(_counting(10), x)).sum(axis=1)


def helical_valley(x: Array) -> Array:
    turn = (np.arctan2(x[1], x[0]) / (2 * np.pi) + 0.25) % 1 - 0.25
    return np.array([10 * (x[2] - 10 * turn), 10 * (np.hypot(x[0], x[1]) - 1), x[2]])


def gulf(x: Array) -> Array:
    shares = _counting(99) / 100
    heights = 25 + (-50 * np.log(shares)) ** (2 / 3)
    return np.exp(-(np.abs(heights - x[1]) ** x[2]) / x[0]) - shares


def box(x: Array) -> Array:
    times = _counting(10) / 10
    return np.exp(-times * x[0]) - np.exp(-times * x[1]) - x[2] * (np.exp(-times) - np.exp(-10 * times))


def powell_singular(x: Array) -> Array:
    a, b, c, d = x
    return np.array([a + 10 * b, 5**0.5 * (c - d), (b - 2 * c) ** 2, 10**0.5 * (a - d) ** 2])


def wood(x: Array) -> Array:
    a, b, c, d = x
    valleys = [10 * (b - a**2), 1 - a, 90**0.5 * (d - c**2), 1 - c]
    return np.array([*valleys, 10**0.5 * (b + d - 2), (b - d) / 10**0.5])


def brown_dennis(x: Array) -> Array:
    times = _counting(20) / 5
    return (x[0] + times * x[1] - np.exp(times)) ** 2 + (x[2] + x[3] * np.sin(times) - np.cos(times)) ** 2


def biggs(x: Array) -> Array:
    times = _counting(13) / 10
    wanted = np.exp(-np.outer(times, [1, 10, 4])) @ [1, -5, 3]
    return np.exp(-np.outer(times, x[[0, 1, 4]])) @ [x[2], -x[3], x[5]] - wanted


def watson(x: Array) -> Array:
    powers = np.vander(_counting(29) / 29, len(x), increasing=True)
    slopes = powers[:, :-1] @ (x[1:] * _counting(len(x) - 1))
    return np.append(slopes - (powers @ x) ** 2 - 1, [x[0], x[1] - x[0] ** 2 - 1])


def extended_rosenbrock(x: Array) -> Array:
    return np.append(10 * (x[1::2] - x[::2] ** 2), 1 - x[::2])


def penalty(x: Array) -> Array:
    return np.append(1e-5**0.5 * (x - 1), x @ x - 0.25)


def variably_dimensioned(x: Array) -> Array:
    moment = _counting(len(x)) @ (x - 1)
    return np.append(x - 1, [moment, moment**2])


def trigonometric(x: Array) -> Array:
    return len(x) - np.cos(x).sum() + _counting(len(x)) * (1 - np.cos(x)) - np.sin(x)


def brown_almost_linear(x: Array) -> Array:
    return np.append(x[:-1] + x.sum() - len(x) - 1, x.prod() - 1)


def boundary_value(x: Array) -> Array:
    step = 1 / (len(x) + 1)
    return step**2 * (x + step * _counting(len(x)) + 1) ** 3 / 2 - np.convolve(x, [1, -2, 1], "same")


def integral_equation(x: Array) -> Array:
    places = _counting(len(x)) / (len(x) + 1)
    kernel = np.minimum.outer(places, places) * (1 - np.maximum.outer(places, places))
    return x + places[0] * kernel @ (x + places + 1) ** 3 / 2


def broyden_tridiagonal(x: Array) -> Array:
    return (3 - 2 * x) * x - np.convolve(x, [2, 0, 1], "same") + 1


def broyden_banded(x: Array) -> Array:
    neighbours = np.convolve(x * (1 + x), [1, 0, 1, 1, 1, 1, 1])[1 : len(x) + 1]
    return x * (2 + 5 * x**2) + 1 - neighbours


def chebyquad(x: Array) -> Array:
    integrals = [0 if degree % 2 else 1 / (1 - degree**2) for degree in range(1, len(x) + 1)]
    return chebyshev.chebvander(2 * x - 1, len(x)).mean(axis=0)[1:] - integrals


REPORT = {
    "powell-badly-scaled": Simulation(powell_badly_scaled, [(0, 0.01), (0, 12)]),
    "beale": Simulation(beale, [(-4.5, 4), (-3, 4.5)]),
    "jennrich-sampson": Simulation(jennrich_sampson, [(-1, 0.6), (-0.5, 1)]),
    "helical-valley": Simulation(helical_valley, [(-4, 2), (-2, 3), (-3, 6)]),
    "box": Simulation(box, [(0, 8), (2, 30), (0, 20)]),
    "wood": Simulation(wood, [(-4, 2), (-3, 3), (-4, 2), (-3, 3)]),
    "watson": Simulation(watson, [(-2, 3)] * 6),
    "penalty": Simulation(penalty, [(-1, 4)] * 10),
    "trigonometric": Simulation(trigonometric, [(-0.5, 1.5)] * 10),
    "broyden-banded": Simulation(broyden_banded, [(-2, 0.4)] * 15),
    "boundary-value": Simulation(boundary_value, [(-0.5, 1)] * 20),
    "broyden-tridiagonal": Simulation(broyden_tridiagonal, [(-1.5, 1)] * 30),
}
TUNING = {
    "freudenstein-roth": Simulation(freudenstein_roth, [(-10, 20), (-6, 6)]),
    "brown-badly-scaled": Simulation(brown_badly_scaled, [(0, 3e6), (0, 0.01)]),
    "gulf": Simulation(gulf, [(5, 200), (0, 40), (0.1, 2.5)]),
    "powell-singular": Simulation(powell_singular, [(-2, 5), (-4, 2), (-3, 4), (-1, 5)]),
    "brown-dennis": Simulation(brown_dennis, [(-25, 30), (-5, 25), (-10, 5), (-5, 3)]),
    "biggs": Simulation(biggs, [(0, 5), (1, 14), (0, 6), (0, 7), (0, 12), (0, 8)]),
    "brown-almost-linear": Simulation(brown_almost_linear, [(-1, 2)] * 8),
    "chebyquad": Simulation(chebyquad, [(0, 0.5 + index / 14) for index in range(8)]),
    "variably-dimensioned": Simulation(variably_dimensioned, [(-1, 2)] * 14),
    "extended-rosenbrock": Simulation(extended_rosenbrock, [(-3, 2)] * 20),
    "integral-equation": Simulation(integral_equation, [(-1, 2)] * 30),
}
