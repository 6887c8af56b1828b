"""Designs judged by their worst case over a band, which puts kinks along every valley."""

import numpy as np

from benchmarks.problems.simulation import Simulation, largest
from samea.support.arrays import Array

SIDE_DIRECTIONS = np.linspace(0.1, 1, 300)  # Sines of the angles outside the main beam.


def antenna(gaps: Array) -> Array:
    """The field outside the main beam of a symmetric line of equal elements, from its gaps in wavelengths."""
    places = np.cumsum(gaps) - gaps[0] / 2
    return np.cos(2 * np.pi * np.outer(SIDE_DIRECTIONS, places)).mean(axis=1)


def highest_side_lobe(field: Array, gaps: Array) -> float:
    """In decibels."""
    return float(20 * np.log10(np.abs(field).max()))


ANTENNA = Simulation(antenna, [(0.25, 1.25)] * 10, highest_side_lobe)

PASS_BAND = np.linspace(0, 0.3 * np.pi, 40)
STOP_BAND = np.linspace(0.36 * np.pi, np.pi, 80)
DELAYS = np.exp(-1j * np.append(PASS_BAND, STOP_BAND))[:, np.newaxis]


def _section_gains(radii: Array | float, angles: Array) -> Array:
    """The gain over both bands of conjugate pairs of roots."""
    return np.abs(1 - 2 * radii * np.cos(angles) * DELAYS + (radii * DELAYS) ** 2).prod(axis=1)


def low_pass(x: Array) -> Array:
    """The errors of a sixth-order recursive filter, from the angles of its zeros and the places of its poles."""
    zero_angles, pole_radii, pole_angles = x.reshape(3, -1)
    gains = _section_gains(1, zero_angles) / _section_gains(pole_radii, pole_angles)
    passed = gains[: len(PASS_BAND)]
    level = (passed.max() + passed.min()) / 2
    return gains / level - (np.arange(len(gains)) < len(PASS_BAND))


FILTER = Simulation(low_pass, [(0.3 * np.pi, np.pi)] * 3 + [(0, 0.99)] * 3 + [(0, 0.5 * np.pi)] * 3, largest)
