"""Spectra and periodic signals, where a peak or a period in the wrong place is a basin of its own."""

import math

import numpy as np

from benchmarks.problems.simulation import (
    Simulation,
    calibration,
    total,
)
from samea.support.arrays import Array

SHIFTS = np.linspace(0, 100, 120)[:, np.newaxis]


def raman(x: Array) -> Array:
    """Three Lorentzian peaks on a sloping baseline."""
    centres, widths, heights = x[:9].reshape(3, -1)
    return 1 / (1 + ((SHIFTS - centres) / widths) ** 2) @ heights + x[9] + x[10] * SHIFTS[:, 0] / 100


RAMAN = calibration(
    raman,
    [(0, 70), (10, 90), (30, 100)] + [(1, 15)] * 3 + [(0, 10)] * 3 + [(0, 3), (-2, 2)],
    [17, 27, 81, 3, 5.5, 2.5, 6.5, 3, 4.5, 0.8, 0.9],
    noise=0.1,
)

NIGHTS = np.sort(np.random.default_rng(1).uniform(-45, 45, 40))


def exoplanet(x: Array) -> Array:
    """A star's radial velocity, from its planet's period, phase, eccentricity and periastron, a size and an offset."""
    period, phase, eccentricity, periastron, amplitude, offset = x
    mean = 2 * np.pi * NIGHTS / period + phase
    eccentric = mean + eccentricity * np.sin(mean)
    for _ in range(5):  # Newton's method on Kepler's equation.
        eccentric -= (eccentric - eccentricity * np.sin(eccentric) - mean) / (1 - eccentricity * np.cos(eccentric))
    true = np.arctan2(math.sqrt(1 - eccentricity**2) * np.sin(eccentric), np.cos(eccentric) - eccentricity)
    return offset + amplitude * (np.cos(true + periastron) + eccentricity * math.cos(periastron))


EXOPLANET = calibration(
    exoplanet,
    [(12, 70), (0, 2 * np.pi), (0, 0.8), (0, 2 * np.pi), (0, 100), (-40, 40)],
    [21.3, 1.9, 0.42, 4.4, 56, 9],
    noise=4,
)

VISIBLE = np.linspace(0.4, 0.8, 40)  # Wavelengths in micrometres.
SILICON = 3.4 + 0.2 / VISIBLE**2 + 0.03j


def film(x: Array) -> Array:
    """The reflectance of a film on silicon, from its thickness, Cauchy's two terms, its absorption and a gain."""
    thickness, base, dispersion, absorption, gain = x
    index = base + dispersion / VISIBLE**2 + 1j * absorption
    top = (1 - index) / (1 + index)
    bottom = (index - SILICON) / (index + SILICON) * np.exp(4j * np.pi * index * thickness / VISIBLE)
    return gain * np.abs((top + bottom) / (1 + top * bottom)) ** 2


FILM = calibration(
    film, [(0.05, 1.2), (1.3, 2.4), (0, 0.04), (0, 0.05), (0.8, 1.2)], [0.34, 1.98, 0.014, 0.008, 0.96], noise=0.004
)

DRIVE_ERRORS, DETUNINGS = (axis.ravel() for axis in np.meshgrid(np.linspace(0.75, 1.25, 5), np.linspace(-0.3, 0.5, 5)))
NUTATION = np.hypot(DRIVE_ERRORS, DETUNINGS)


def pulse(x: Array) -> Array:
    """The share of spins that a composite pulse fails to invert, from the lengths and phases of its four parts."""
    up = np.ones(len(NUTATION), dtype=complex)
    down = np.zeros_like(up)
    for length, phase in zip(x[:4], [0, *x[4:]]):
        sine = np.sin(NUTATION * length / 2) / NUTATION
        kept = np.cos(NUTATION * length / 2) - 1j * DETUNINGS * sine
        flipped = -1j * DRIVE_ERRORS * sine * np.exp(1j * phase)
        up, down = kept * up - flipped.conj() * down, flipped * up + kept.conj() * down
    return np.abs(up) ** 2


PULSE = Simulation(pulse, [(0.5, 2 * np.pi)] * 4 + [(0, 2 * np.pi)] * 3, total)

ECHO_TIMES = np.linspace(0, 12, 150)[:, np.newaxis]  # Microseconds.


def echoes(x: Array) -> Array:
    """An ultrasonic pulse's echoes from a plate's two faces. Each cycle that a delay skips is another basin."""
    first_delay, transit, front, back, frequency, duration = x
    since = ECHO_TIMES - [first_delay, first_delay + transit, first_delay + 2 * transit]
    return (np.exp(-((since / duration) ** 2)) * np.cos(2 * np.pi * frequency * since)) @ [front, -back, -0.4 * back]


ECHOES = calibration(
    echoes, [(1, 5), (1.5, 5), (0.2, 2), (0.1, 1.5), (0.3, 0.9), (0.4, 2)], [2.1, 3.9, 1.3, 0.8, 0.55, 0.9], noise=0.03
)
