"""Cells, circuits, a magnet and an inverter."""

import math

import numpy as np
from scipy.signal import lfilter
from scipy.special import wrightomega

from benchmarks.problems.simulation import (
    Simulation,
    calibration,
    largest,
)
from samea.support.arrays import Array

ANGULAR_FREQUENCIES = 2j * np.pi * np.logspace(-2, 4, 31)


def impedance(x: Array) -> Array:
    """The log impedance of a cell: a resistance, two depressed arcs and diffusion. All but the exponents are logs."""
    series, first, second, first_time, second_time, diffusion = 10 ** x[:6]
    first_arc = first / (1 + (ANGULAR_FREQUENCIES * first_time) ** x[6])
    second_arc = second / (1 + (ANGULAR_FREQUENCIES * second_time) ** x[7])
    return np.log(series + first_arc + second_arc + diffusion / np.sqrt(ANGULAR_FREQUENCIES)).view(float)


IMPEDANCE = calibration(
    impedance,
    [(-3, 0)] * 3 + [(-5, 0), (-4, 2), (-4, 0)] + [(0.4, 1)] * 2,
    [-1.7, -2.0, -1.45, -3.4, -1.2, -2.3, 0.85, 0.75],
    noise=0.005,
)

CELL_VOLTAGES = np.linspace(-0.2, 0.6, 26)
THERMAL_VOLTAGE = 0.0264


def solar_cell(x: Array) -> Array:
    """The current of the single-diode model, in closed form by Wright's omega function. Nothing is on a log scale."""
    light, saturation, ideality, series, shunt = x
    slope = ideality * THERMAL_VOLTAGE
    divider = shunt / (shunt + series)
    exponent = divider * (CELL_VOLTAGES + series * (light + saturation)) / slope
    diode = slope / series * wrightomega(math.log(divider * series * saturation / slope) + exponent)
    return divider * (light + saturation - CELL_VOLTAGES / shunt) - diode


SOLAR_CELL = calibration(
    solar_cell, [(0, 1), (1e-9, 2e-6), (1, 2), (1e-3, 0.5), (2, 100)], [0.76, 3.2e-7, 1.48, 0.036, 54], noise=1e-3
)

PULSE_SECONDS = 30.0
PULSE_AMPERES = np.tile([4.0] * 6 + [0.0] * 4 + [8.0] * 2 + [-2.0] * 3, 6)
DRAWN_HOURS = np.cumsum(PULSE_AMPERES) * PULSE_SECONDS / 3600


def battery(x: Array) -> Array:
    """A cell's voltage under pulses, from its capacity, first charge, resistance, kinetics and diffusion."""
    capacity, first_charge = x[:2]
    resistance, exchange_current, diffusion_time, polarisation, relaxation_time = 10 ** x[2:]

    def lagged(time: float) -> Array:
        decay = math.exp(-PULSE_SECONDS / time)
        return lfilter([1 - decay], [1, -decay], PULSE_AMPERES)

    depletion = lagged(diffusion_time) * diffusion_time / 3600
    surface = np.maximum(first_charge - (DRAWN_HOURS + depletion) / capacity, 0)
    open_circuit = 3.45 + 0.5 * surface + 0.25 * surface**4 - 0.8 * np.exp(-18 * surface)
    kinetic = 2 * THERMAL_VOLTAGE * np.arcsinh(PULSE_AMPERES / (2 * exchange_current))
    return open_circuit - kinetic - resistance * PULSE_AMPERES - polarisation * lagged(relaxation_time)


BATTERY = calibration(
    battery,
    [(1.5, 4), (0.6, 1), (-3, -1), (-0.5, 1.5), (1, 3.3), (-3, -1), (1, 3)],
    [2.3, 0.93, -1.85, 0.3, 2.45, -2.1, 1.6],
    noise=0.002,
)

MATCHED_BAND = 1j * np.linspace(0.7, 1.3, 25)


def matching(logs: Array) -> Array:
    """The reflection over a band from a ladder of coils and capacitors before a reactive load."""
    load = 1 / (0.2 + 0.35 * MATCHED_BAND)
    for shunt, series in (10**logs).reshape(-1, 2):
        load = 1 / (1 / load + shunt * MATCHED_BAND) + series * MATCHED_BAND
    return np.abs((load - 1) / (load + 1))


MATCHING = Simulation(matching, [(-1.5, 1)] * 6, largest)

BORE = np.linspace(0, 0.6, 20)[:, np.newaxis]


def magnet(x: Array) -> Array:
    """The field's error along the axis of three pairs of loops, from the place, radius and current of each."""
    places, radii, currents = x.reshape(3, -1)
    near = (radii**2 + (BORE - places) ** 2) ** -1.5
    far = (radii**2 + (BORE + places) ** 2) ** -1.5
    return (near + far) @ (currents * radii**2) / 2 - 1


def ripple_and_copper(errors: Array, x: Array) -> float:
    _, radii, currents = x.reshape(3, -1)
    return float(100 * np.abs(errors).max() + radii @ np.abs(currents))


MAGNET = Simulation(magnet, [(0, 0.5), (0, 1), (0.3, 1.2)] + [(0.3, 1)] * 3 + [(-0.3, 1)] * 3, ripple_and_copper)

INVERTER_HARMONICS = np.array([1, 5, 7, 11, 13, 17, 19, 23, 25, 29, 31])  # Three phases cancel the multiples of 3.


def inverter(gaps: Array) -> Array:
    """The harmonics of a three-level inverter, from the gaps between its switching angles in a quarter wave."""
    angles = np.minimum(np.cumsum(gaps), np.pi / 2)
    signs = (-1) ** np.arange(len(gaps))
    return 4 / np.pi * np.cos(np.outer(INVERTER_HARMONICS, angles)) @ signs / INVERTER_HARMONICS


def current_distortion(harmonics: Array, gaps: Array) -> float:
    """In percent, plus a penalty for missing the wanted fundamental."""
    return float(100 * np.linalg.norm(harmonics[1:] / INVERTER_HARMONICS[1:]) + 200 * (harmonics[0] - 0.8) ** 2)


INVERTER = Simulation(inverter, [(0.02, 0.8)] + [(0.02, 0.35)] * 6, current_distortion)
