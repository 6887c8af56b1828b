"""What lies under the ground and flows over it, fitted to measurements at the surface."""

import math

import numpy as np

from benchmarks.problems.simulation import (
    Simulation,
    absolute_sum,
    calibration,
)
from samea.support.arrays import Array

AQUIFER_SIDE = 5
_STEPS = np.diff(np.eye(AQUIFER_SIDE), axis=0)
# A row for each face between two cells: 1 on one side of it, and -1 on the other.
FACES = np.vstack([np.kron(_STEPS, np.eye(AQUIFER_SIDE)), np.kron(np.eye(AQUIFER_SIDE), _STEPS)])
RIVER = np.arange(AQUIFER_SIDE**2) < AQUIFER_SIDE
PUMPS = np.eye(AQUIFER_SIDE**2)[:, [8, 16, 24]]


def aquifer(logs: Array) -> Array:
    """The drawdown in every other cell under three pumping tests, from each cell's log transmissivity."""
    resistances = 10**-logs
    conductances = 2 / (np.abs(FACES) @ resistances)
    system = FACES.T * conductances @ FACES + np.diag(2 * RIVER / resistances)
    return np.linalg.solve(system, PUMPS)[::2].ravel()


def _smoothed(fit: Simulation) -> Simulation:
    """Add Tikhonov's residuals, which favour neighbours that are alike."""
    return Simulation(lambda logs: np.append(fit.simulate(logs), 2 * FACES @ logs), fit.bounds)


_CHANNEL = 0.9 * np.sin(np.add.outer(0.9 * np.arange(AQUIFER_SIDE), -0.7 * np.arange(AQUIFER_SIDE))).ravel()
AQUIFER = _smoothed(calibration(aquifer, [(-1.5, 2)] * AQUIFER_SIDE**2, _CHANNEL.tolist(), noise=0.01))

STATIONS = np.array([5 + 8j, 22 - 14j, 41 + 30j, 60 - 3j, 88 + 21j, 15 + 45j, 120 + 5j, 70 + 52j, 33 + 2j, 140 + 60j])
MANTLE_SPEED = 8.0  # Kilometres a second.
CRUST_DEPTH = 30.0


def earthquake(x: Array) -> Array:
    """First arrivals, direct or along the mantle, from the focus, its time and the crust's speed."""
    east, north, depth, time, speed = x
    distances = np.abs(STATIONS - east - 1j * north)
    direct = np.hypot(distances, depth) / speed
    refracted = distances / MANTLE_SPEED + (2 * CRUST_DEPTH - depth) * math.sqrt(speed**-2 - MANTLE_SPEED**-2)
    return time + np.minimum(direct, refracted)


EARTHQUAKE = calibration(
    earthquake, [(-100, 200), (-100, 150), (0, 28), (-20, 20), (5, 7)], [-22, 31, 17, 3, 5.8], 0.1, absolute_sum
)

PROFILE = np.linspace(0, 1000, 51)[:, np.newaxis]  # Metres.


def gravity(x: Array) -> Array:
    """The anomaly over three buried cylinders, from the place, depth and excess mass of each."""
    places, depths, masses = x.reshape(3, -1)
    return depths / ((PROFILE - places) ** 2 + depths**2) @ masses


GRAVITY = calibration(
    gravity,
    [(0, 700), (100, 900), (300, 1000)] + [(15, 250)] * 3 + [(-150, 250)] * 3,
    [170, 660, 790, 45, 130, 35, 60, 190, -40],
    noise=0.015,
)

_weather = np.random.default_rng(3)
RAIN = (_weather.exponential(14, 120) * (_weather.random(120) < 0.35)).tolist()  # Millimetres a day.


def runoff(x: Array) -> Array:
    """A river's daily flow from a soil store that spills, and a quick and a slow reservoir."""
    capacity, shape, evaporation, threshold, quick_rate, percolation, slow_rate = x.tolist()
    soil = capacity / 2
    quick = 0.0
    slow = 20.0
    flows = []
    for rain in RAIN:
        spill = rain * min(soil / capacity, 1) ** shape
        soil += rain - spill - evaporation * min(soil / capacity, 1)
        seepage = min(percolation, quick + spill)
        quick += spill - seepage
        slow += seepage
        surge = quick_rate * max(quick - threshold, 0)
        flows.append(surge + slow_rate * slow)
        quick -= surge
        slow -= slow_rate * slow
    return np.array(flows)


RUNOFF = calibration(
    runoff,
    [(30, 500), (0.5, 6), (1, 8), (0, 60), (0.05, 0.9), (0, 8), (0.005, 0.2)],
    [140, 2.2, 3.5, 12, 0.35, 1.6, 0.04],
    noise=0.3,
)
