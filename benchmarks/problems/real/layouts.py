"""Places on a map: turbines in a field, and a ship's waypoints."""

import numpy as np
from scipy.spatial.distance import pdist

from benchmarks.problems.simulation import Simulation, excess, total
from samea.support.arrays import Array

WINDS = np.linspace(0, 2 * np.pi, 12, endpoint=False)
WIND_ROSE = np.exp(np.cos(WINDS - 0.6) + 0.5 * np.cos(2 * WINDS))  # Relative frequencies, with a prevailing wind.
THRUST_COEFFICIENT = 8 / 9
WAKE_GROWTH = 0.0325
LEAST_SPACING = 2.0  # In rotor diameters, as are all the farm's lengths.


def wind_farm(x: Array) -> Array:
    """Each turbine's share of its free power, in Bastankhah and Porte-Agel's (2014) wakes."""
    places = x[::2] + 1j * x[1::2]
    offsets = np.subtract.outer(places, places) * np.exp(-1j * WINDS)[:, np.newaxis, np.newaxis]
    variance = (WAKE_GROWTH * np.abs(offsets.real) + 8**-0.5) ** 2
    deficits = (1 - np.sqrt(1 - THRUST_COEFFICIENT / (8 * variance))) * np.exp(-(offsets.imag**2) / (2 * variance))
    speeds = np.maximum(1 - np.sqrt(np.sum(deficits**2, axis=2, where=offsets.real > 0)), 0)
    return WIND_ROSE @ speeds**3 / WIND_ROSE.sum()


def lost_power(powers: Array, x: Array) -> float:
    """In percent, plus a penalty for crowding."""
    return float(100 * (1 - powers.mean()) + 10 * excess(2 - pdist(x.reshape(-1, 2)) / LEAST_SPACING))


WIND_FARM = Simulation(wind_farm, [(0, 15)] * 24, lost_power)

EDDIES = np.array([2 + 0.5j, 4.5 - 1j, 6 + 1.5j, 8.5 - 0.3j])
EDDY_STRENGTHS = np.array([-0.9, 0.7, -0.6, -0.9])  # No current is as fast as the ship, whose speed is 1.


def route(offsets: Array) -> Array:
    """Zermelo's problem: each leg's time on ten units east through eddies, from each waypoint's distance north."""
    waypoints = np.concatenate([[0], offsets, [0]])
    east = np.linspace(0, 10, 4 * len(waypoints) - 3)
    track = east + 1j * np.interp(east, east[::4], waypoints)
    legs = np.diff(track)
    arms = np.subtract.outer(track[:-1] + legs / 2, EDDIES)
    currents = (1j * arms * np.exp(-(np.abs(arms) ** 2) / 2)) @ EDDY_STRENGTHS * np.abs(legs) / legs
    return np.abs(legs) / (currents.real + np.sqrt(1 - currents.imag**2))


ROUTE = Simulation(route, [(-3, 3)] * 20, total)
