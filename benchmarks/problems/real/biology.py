"""Models of a drug, an epidemic, a neuron and a course of radiotherapy."""

import math

import numpy as np

from benchmarks.problems.simulation import (
    Simulation,
    calibration,
)
from samea.support.arrays import Array

SAMPLE_HOURS = np.array([0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 36, 48])


def drug(logs: Array) -> Array:
    """The log concentration after an oral dose, in two compartments, from the logs of four rates and the volume."""
    absorption, elimination, outflow, backflow, volume = 10**logs
    rate_sum = elimination + outflow + backflow
    fast = (rate_sum + math.sqrt(rate_sum**2 - 4 * elimination * backflow)) / 2
    slow = elimination * backflow / fast

    def absorbed(rate: float) -> Array:
        gap = abs(absorption - rate) + 1e-12
        return np.exp(-min(rate, absorption) * SAMPLE_HOURS) * -np.expm1(-gap * SAMPLE_HOURS) / gap

    amount = ((fast - backflow) * absorbed(fast) + (backflow - slow) * absorbed(slow)) / (fast - slow)
    return np.log(500 * absorption * amount / volume + 1e-3)  # The assay reads no lower.


DRUG = calibration(drug, [(-1.5, 1)] + [(-2.5, 0.5)] * 3 + [(0, 2.5)], [0.45, -0.7, -0.3, -0.95, 1.5], noise=0.05)


def epidemic(x: Array) -> Array:
    """The root of the cases reported each day by an SEIR model, in which contacts fall around some day."""
    contacts, incubation, recovery, cut, day_of_cut, log_seed, reported = x.tolist()
    susceptible = 1.0
    exposed = infectious = 10**log_seed
    cases = []
    for rate in (contacts * (1 - cut / (1 + np.exp((day_of_cut - np.arange(100)) / 2)))).tolist():
        infected = -susceptible * math.expm1(-rate * infectious)
        onsets = exposed / incubation
        susceptible -= infected
        exposed += infected - onsets
        infectious += onsets - infectious / recovery
        cases.append(onsets)
    return np.sqrt(1e6 * reported * np.array(cases))


EPIDEMIC = calibration(
    epidemic,
    [(0.1, 1.5), (2, 10), (2, 14), (0, 1), (10, 90), (-6, -3), (0.05, 1)],
    [0.62, 4.2, 5.5, 0.78, 34, -4.3, 0.3],
    noise=0.8,
)


def neuron(x: Array) -> Array:
    """The voltage of FitzHugh and Nagumo's model, from its three constants and its first state."""
    offset, leak, speed, voltage, recovery = x.tolist()
    voltages = []
    for _ in range(300):
        voltage += 0.06 * speed * (voltage - voltage**3 / 3 + recovery)
        recovery -= 0.06 * (voltage - offset + leak * recovery) / speed
        voltages.append(voltage)
    return np.array(voltages[::5])


NEURON = calibration(neuron, [(-1, 2), (0, 1.5), (0.5, 4), (-2, 2), (-1, 2)], [0.2, 0.2, 3, -1, 1], noise=0.15)

VOXELS = np.add.outer(np.linspace(-1, 1, 17), 1j * np.linspace(-1, 1, 17)).ravel()
VOXELS = VOXELS[np.abs(VOXELS) <= 1]
TUMOUR_CENTRE = 0.2 + 0.1j
TUMOUR = np.abs(VOXELS - TUMOUR_CENTRE) < 0.24
ORGANS = (np.abs(VOXELS + 0.3 - 0.1j) < 0.22) | (np.abs(VOXELS - 0.35 + 0.45j) < 0.2) | (np.abs(VOXELS - 0.6j) < 0.2)


def radiotherapy(x: Array) -> Array:
    """The dose in each voxel of a round body, from the angles and weights of four beams aimed at a tumour."""
    angles, weights = x.reshape(2, -1)
    turns = np.exp(-1j * angles)
    places = np.outer(VOXELS, turns)
    depths = places.real + np.sqrt(np.maximum(1 - places.imag**2, 0))
    off_axis = places.imag - (TUMOUR_CENTRE * turns).imag
    return np.exp(-0.6 * depths - (off_axis / 0.3) ** 4) @ weights


def dose_penalty(doses: Array, x: Array) -> float:
    in_tumour = np.mean((doses[TUMOUR] - 1) ** 2)
    in_organs = np.mean(np.maximum(doses[ORGANS] - 0.1, 0) ** 2)
    hot_spots = np.mean(np.maximum(doses[~TUMOUR] - 0.6, 0) ** 2)
    return float(10 * in_tumour + 3 * in_organs + 10 * hot_spots)


RADIOTHERAPY = Simulation(radiotherapy, [(0, 2 * np.pi)] * 4 + [(0, 1.5)] * 4, dose_penalty)
