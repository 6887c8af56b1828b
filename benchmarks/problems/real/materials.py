"""Laws of rubber and tyres fitted to tests, and a laminate's plies."""

import numpy as np

from benchmarks.problems.simulation import Simulation, calibration, excess
from samea.support.arrays import Array

STRETCHES = np.linspace(1.1, 5, 14)[:, np.newaxis]
THINNING = (0.5, 1, 2)  # The power of the stretch by which a sheet thins: in tension, pure shear and equal biaxial.


def rubber(x: Array) -> Array:
    """Stresses in three tests by Ogden's law, from three moduli and exponents. Large exponents blow it up."""
    moduli, exponents = x.reshape(2, -1)
    tests = [(STRETCHES ** (exponents - 1) - STRETCHES ** (-power * exponents - 1)) @ moduli for power in THINNING]
    return np.concatenate(tests)


RUBBER = calibration(
    rubber,
    [(0, 1.5), (0, 0.02), (-0.1, 0), (0.5, 3), (2, 7), (-3, -0.5)],
    [0.63, 0.0012, -0.01, 1.3, 5, -2],
    noise=0.03,
)

SLIPS, WHEEL_LOADS = (axis.ravel() for axis in np.meshgrid(np.linspace(-0.3, 0.3, 21), [2.0, 4.0, 7.0]))


def tyre(x: Array) -> Array:
    """Side force by Pacejka's magic formula at three loads, in kilonewtons."""
    shape, friction, load_sensitivity, stiffness, saturation, curvature, slip_offset, force_offset = x
    peak = WHEEL_LOADS * friction * (1 - load_sensitivity * WHEEL_LOADS)
    cornering = stiffness * np.sin(2 * np.arctan(WHEEL_LOADS / saturation))
    slip = cornering / (shape * peak) * (SLIPS + slip_offset)
    return peak * np.sin(shape * np.arctan(slip - curvature * (slip - np.arctan(slip)))) + force_offset * WHEEL_LOADS


TYRE = calibration(
    tyre,
    [(1, 2.5), (0.4, 1.8), (0, 0.08), (20, 200), (2, 20), (-4, 1), (-0.03, 0.03), (-0.1, 0.1)],
    [1.35, 1.15, 0.025, 75, 6.5, -0.8, 0.006, 0.02],
    noise=0.04,
)

PLIES = 8  # In half of a symmetric stack, from the middle outwards.
BENDING_SHARES = np.diff(np.linspace(0, 1, PLIES + 1) ** 3)
INVARIANTS = (76.4, 85.7, 19.7, 22.6, 26.9)  # Tsai and Pagano's, for carbon and epoxy, in gigapascals.
WAVES_ALONG, WAVES_ACROSS = (axis.ravel() for axis in np.meshgrid(np.arange(1, 5) / 2.2, [1, 2]))


def laminate(angles: Array) -> Array:
    """A plate's stiffness in two directions and in shear, its twist, and its buckling loads, from the plies' angles."""
    first, second, third, fourth, fifth = INVARIANTS
    turns = np.exp(np.outer([2j, 4j], angles))
    double, quadruple = turns.mean(axis=1).real
    in_plane = [first + second * double + third * quadruple, first - second * double + third * quadruple]
    bent_double, bent_quadruple = turns @ BENDING_SHARES
    direct = (first + third * bent_quadruple.real) * (WAVES_ALONG**4 + WAVES_ACROSS**4)
    skew = second * bent_double.real * (WAVES_ALONG**4 - WAVES_ACROSS**4)
    cross = 2 * (fourth + 2 * fifth - 3 * third * bent_quadruple.real) * (WAVES_ALONG * WAVES_ACROSS) ** 2
    buckling = (direct + skew + cross) / (WAVES_ALONG**2 + 0.4 * WAVES_ACROSS**2)
    return np.concatenate([in_plane, [fifth - third * quadruple, second * bent_double.imag], buckling])


def buckling_margin(y: Array, angles: Array) -> float:
    return float(-y[4:].min() + 0.05 * y[3] ** 2 + 200 * excess(2 - y[:3] / [85, 45, 22]))


LAMINATE = Simulation(laminate, [(-np.pi / 2, np.pi / 2)] * PLIES, buckling_margin)
