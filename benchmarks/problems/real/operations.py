"""Schedules for a dam and for generators, and places for sensors."""

import math

import numpy as np

from benchmarks.problems.simulation import (
    Simulation,
    excess,
    total,
)
from samea.support.arrays import Array

MONTHS = np.arange(36)
INFLOWS = 10 + 8 * np.sin(2 * np.pi * MONTHS / 12) + 3 * np.sin(0.9 * MONTHS)
POWER_PRICES = 1 + 0.3 * np.cos(2 * np.pi * MONTHS / 12 + 0.5) + 0.1 * np.sin(2.1 * MONTHS)
FIRST_STORAGE = 40.0
FULL_STORAGE = 70.0


def dam(releases: Array) -> Array:
    """Each month's energy, then its storage. What the lake cannot hold is spilt, and an empty lake gives nothing."""
    storage = FIRST_STORAGE
    energies = []
    storages = []
    for inflow, wanted in zip(INFLOWS.tolist(), releases.tolist()):
        release = min(wanted, storage + inflow)
        storage = min(storage + inflow - release, FULL_STORAGE)
        energies.append(release * (1 - release / 80) * math.sqrt(0.2 + storage / FULL_STORAGE))
        storages.append(storage)
    return np.array(energies + storages)


def lost_revenue(y: Array, releases: Array) -> float:
    return float(-POWER_PRICES @ y[: len(MONTHS)] + 2 * max(FIRST_STORAGE - y[-1], 0))


DAM = Simulation(dam, [(0, 30)] * len(MONTHS), lost_revenue)

DEMAND = 1150.0  # Megawatts.
LEAST_POWERS = np.array([50, 60, 40, 80, 100.0])
FUEL_SLOPES = np.array([8.1, 7.8, 8.6, 7.9, 7.7])
FUEL_CURVATURES = np.array([0.0028, 0.0019, 0.0048, 0.0022, 0.0016])
VALVE_COSTS = np.array([120, 160, 90, 150, 220.0])
VALVE_RATES = np.array([0.052, 0.041, 0.068, 0.044, 0.031])


def dispatch(powers: Array) -> Array:
    """Five generators' fuel costs, which ripple as valves open, then the last one's power. It meets the demand."""
    losses = 4e-5 * powers.sum() ** 2 + 6e-5 * powers @ powers
    powers = np.append(powers, DEMAND + losses - powers.sum())
    ripples = VALVE_COSTS * np.abs(np.sin(VALVE_RATES * (powers - LEAST_POWERS)))
    return np.append(powers * (FUEL_SLOPES + FUEL_CURVATURES * powers) + ripples, powers[-1])


def fuel_bill(y: Array, powers: Array) -> float:
    return float(y[:-1].sum() + 2000 * excess([abs(y[-1] - 325) / 225]))


DISPATCH = Simulation(dispatch, [(50, 300), (60, 400), (40, 200), (80, 380)], fuel_bill)

_town = np.random.default_rng(5)
HOMES = np.repeat(_town.uniform(0.5, 9.5, (9, 2)), [20, 4, 12, 6, 16, 8, 3, 14, 7], axis=0)
HOMES = (HOMES + _town.normal(0, 0.45, HOMES.shape)) @ [1, 1j]


def sirens(x: Array) -> Array:
    """The chance that each home hears none of five sirens. Far from all homes, a siren's place hardly matters."""
    distances = np.abs(np.subtract.outer(HOMES, x[::2] + 1j * x[1::2]))
    return np.prod(1 - 0.9 * np.exp(-((distances / 1.6) ** 2)), axis=1)


SIRENS = Simulation(sirens, [(0, 10)] * 10, total)
