"""Linkages, an arm, a spring and a gearbox."""

import numpy as np

from benchmarks.problems.simulation import Simulation, excess
from samea.support.arrays import Array

CRANK_ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
# A foot's stride: flat along the ground, and lifted on the way back.
STRIDE = 1.5 + 1.1 * np.cos(CRANK_ANGLES) + 1j * (3 + 0.6 * np.maximum(np.sin(CRANK_ANGLES), 0))


def linkage(x: Array) -> Array:
    """How far a four-bar linkage's tracing point is from a stride, then by how much its loop fails to close."""
    crank, coupler, rocker, ground, tilt, phase, along, across = x
    pin = crank * np.exp(1j * (CRANK_ANGLES + phase))
    diagonal = ground * np.exp(1j * tilt) - pin
    span = np.maximum(np.abs(diagonal), 1e-6)
    cosine = (coupler**2 + span**2 - rocker**2) / (2 * coupler * span)
    path = pin + (along + 1j * across) * diagonal / span * np.exp(1j * np.arccos(cosine.clip(-1, 1)))
    misses = path - STRIDE - np.mean(path - STRIDE)
    return np.append(misses.view(float), np.minimum(np.abs(cosine), 3))


def path_error(y: Array, x: Array) -> float:
    misses = y[: 2 * len(STRIDE)]
    return float(np.sqrt(misses @ misses / len(STRIDE)) + 0.2 * excess(y[len(misses) :] / 0.95))


LINKAGE = Simulation(linkage, [(0.2, 1.5)] + [(1, 5)] * 3 + [(-np.pi, np.pi)] * 2 + [(-5, 5)] * 2, path_error)

LINKS = np.array([1.0, 0.9, 0.8, 0.6, 0.5, 0.4])
PILLARS = np.array([1.6 + 0.5j, 0.4 + 1.7j, 2.2 + 1.9j, -0.8 + 0.9j])
PILLAR_RADIUS = 0.5


def arm(joints: Array) -> Array:
    """A flat arm's miss of its goal, the load on its shoulder, and each link's distance from each pillar."""
    links = LINKS * np.exp(1j * np.cumsum(joints))
    ends = np.cumsum(links)
    offsets = PILLARS[:, np.newaxis] - (ends - links)
    distances = np.abs(offsets - (offsets / links).real.clip(0, 1) * links)
    miss = ends[-1] - (1.2 + 2.7j)
    return np.concatenate([[miss.real, miss.imag, LINKS @ ends.real], distances.ravel()])


def reach_cost(y: Array, joints: Array) -> float:
    collisions = excess(2 - y[3:] / PILLAR_RADIUS)
    return float(5 * (y[0] ** 2 + y[1] ** 2) + 0.01 * y[2] ** 2 + 0.1 * joints @ joints + 5 * collisions)


ARM = Simulation(arm, [(-2.5, 2.5)] * len(LINKS), reach_cost)


def coil_spring(x: Array) -> Array:
    """The share used of the limits on deflection, shear, surge and size of Arora's tension spring."""
    wire, coil, turns = x
    deflection = 71_785 * wire**4 / (coil**3 * turns)
    shear = (4 * coil**2 - wire * coil) / (12_566 * wire**3 * (coil - wire)) + 1 / (5108 * wire**2)
    surge = coil**2 * turns / (140.45 * wire)
    return np.array([deflection, shear, surge, (wire + coil) / 1.5])


def spring_weight(usage: Array, x: Array) -> float:
    wire, coil, turns = x
    return float((turns + 2) * coil * wire**2 + 0.1 * excess(usage))


COIL_SPRING = Simulation(coil_spring, [(0.05, 0.2), (0.25, 1.3), (2, 15)], spring_weight)


def gearbox(x: Array) -> Array:
    """The share used of each limit of Golinski's speed reducer: on its teeth, its two shafts and its proportions."""
    face, module, teeth = x[:3]
    lengths = x[3:5]
    diameters = x[5:]
    pitch = module * teeth
    on_teeth = [27 / (face * module * pitch), 397.5 / (face * pitch**2)]
    deflections = 1.93 * lengths**3 / (pitch * diameters**4)
    stresses = np.sqrt((745 * lengths / pitch) ** 2 + [16.9e6, 157.5e6]) / ([110, 85] * diameters**3)
    proportions = [pitch / 40, 5 * module / face, face / (12 * module)]
    return np.concatenate([on_teeth, deflections, stresses, proportions, ([1.5, 1.1] * diameters + 1.9) / lengths])


def gearbox_weight(usage: Array, x: Array) -> float:
    face, module, teeth = x[:3]
    lengths = x[3:5]
    diameters = x[5:]
    gears = 0.7854 * face * module**2 * (3.3333 * teeth**2 + 14.9334 * teeth - 43.0934)
    shafts = diameters**2 @ (7.4777 * diameters + 0.7854 * lengths - 1.508 * face)
    return float(gears + shafts + 1e4 * excess(usage))


GEARBOX = Simulation(
    gearbox, [(2.6, 3.6), (0.7, 0.8), (17, 28), (7.3, 8.3), (7.3, 8.3), (2.9, 3.9), (5, 5.5)], gearbox_weight
)
