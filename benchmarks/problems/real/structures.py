"""A wing, a truss and a welded beam. The last two pay a penalty with a kink at every limit."""

import numpy as np

from benchmarks.problems.simulation import Simulation, excess
from samea.support.arrays import Array

STATIONS = (np.arange(16) + 0.5) * np.pi / 32  # Glauert's angle along half the span, from tip to root.
HARMONICS = np.arange(1, 32, 2)
MODES = np.sin(np.outer(STATIONS, HARMONICS))
OUTBOARD = np.cos(STATIONS)
WIDTHS = np.sin(STATIONS) * np.pi / 32  # Of each station's strip, as a share of half the span.
LEVERS = np.maximum(OUTBOARD - OUTBOARD[:, np.newaxis], 0)
BODY_WEIGHT = 9000.0  # Newtons: a light aircraft without its wing.
CRUISE_PRESSURE = 1800.0  # Dynamic, in pascals.
LANDING_PRESSURE = 600.0


def _circulation(span: float, chords: Array, twists: Array, lift_areas: Array) -> Array:
    """Prandtl's lifting line: a row of Fourier coefficients for each lift over dynamic pressure."""
    system = MODES * (2 * span / (np.pi * chords[:, np.newaxis]) + np.outer(1 / np.sin(STATIONS), HARMONICS))
    from_twist, from_pitch = np.linalg.solve(system, np.column_stack([twists, np.ones_like(twists)])).T
    return from_twist + np.outer((lift_areas / (np.pi * span**2) - from_twist[0]) / from_pitch[0], from_pitch)


def _wing_weight(span: float, chords: Array, twists: Array) -> float:
    """Skin, and aluminium spar caps that hold six times the body's weight in a section 12% thick."""
    loading = MODES @ _circulation(span, chords, twists, np.array([BODY_WEIGHT / CRUISE_PRESSURE]))[0] * WIDTHS
    moments = LEVERS @ loading / loading.sum() * 6 * BODY_WEIGHT * span / 4
    cap_areas = 2 * np.abs(moments) / (0.12 * chords * 200e6)
    return float(span * WIDTHS @ (27_000 * cap_areas + 60 * chords))


def wing(x: Array) -> Array:
    """Cruise drag in newtons, then each station's lift on landing, from the span, five chords and four twists."""
    span = x[0]
    knots = np.linspace(0, 1, 5)
    chords = np.interp(OUTBOARD, knots, x[1:6])
    twists = np.interp(OUTBOARD, knots, np.radians([0, *x[6:]]))
    lift_areas = (BODY_WEIGHT + _wing_weight(span, chords, twists)) / np.array([CRUISE_PRESSURE, LANDING_PRESSURE])
    circulation = _circulation(span, chords, twists, lift_areas)
    cruise_lift, landing_lift = 4 * span * circulation @ MODES.T / chords
    profile = span * WIDTHS @ (chords * (0.18 * (3.5e6 * chords) ** -0.2 + 0.006 * cruise_lift**2))
    induced = np.pi * span**2 * HARMONICS @ circulation[0] ** 2
    return np.append(CRUISE_PRESSURE * (profile + induced), landing_lift)


def drag_and_stall(y: Array, x: Array) -> float:
    return float(y[0] + 2000 * WIDTHS @ np.maximum(y[1:] - 1.4, 0) ** 2)


WING = Simulation(wing, [(7, 20)] + [(0.3, 2.5)] * 5 + [(-6, 3)] * 4, drag_and_stall)

# The ten-bar cantilever, in inches and kips. Its last two joints are fixed to the wall.
JOINTS = 360.0 * np.array([[2, 1], [2, 0], [1, 1], [1, 0], [0, 1], [0, 0]])
BAR_ENDS = np.eye(6)[[2, 0, 3, 1, 2, 0, 3, 2, 1, 0]] - np.eye(6)[[4, 2, 5, 3, 3, 1, 4, 5, 2, 3]]
BARS = BAR_ENDS @ JOINTS
LENGTHS = np.linalg.norm(BARS, axis=1)
STRAINS = np.einsum("bj,bk,b->bjk", BAR_ENDS[:, :4], BARS, LENGTHS**-2).reshape(10, 8)  # For each unit of movement.
LOADS = np.array([0, 0, 0, -100, 0, 0, 0, -100.0])
MODULUS = 1e4


def truss(areas: Array) -> Array:
    """Stresses as shares of 25 ksi, then movements as shares of 2 inches, from the bars' areas."""
    movements = np.linalg.solve(STRAINS.T * (MODULUS * areas * LENGTHS) @ STRAINS, LOADS)
    return np.append(MODULUS * STRAINS @ movements / 25, movements / 2)


def truss_weight(usage: Array, areas: Array) -> float:
    """In pounds."""
    return float(0.1 * areas @ LENGTHS + 1e4 * excess(np.abs(usage)))


TRUSS = Simulation(truss, [(0.1, 35)] * 10, truss_weight)


def _weld_shear(weld: float, seam: float, depth: float) -> float:
    reach = np.hypot(seam, weld + depth) / 2
    direct = 6000 / (np.sqrt(2) * weld * seam)
    twisting = 6000 * (14 + seam / 2) * reach / (np.sqrt(8) * weld * seam * (seam**2 / 12 + (weld + depth) ** 2 / 4))
    return float(np.sqrt(direct**2 + direct * twisting * seam / reach + twisting**2))


def welded_beam(x: Array) -> Array:
    """The share used of each limit of Ragsdell and Phillips's (1976) cantilever, with 6,000 pounds at 14 inches."""
    weld, seam, depth, width = x
    shear = _weld_shear(weld, seam, depth)
    stress = 504_000 / (width * depth**2)
    sag = 2.1952 / (width * depth**3)
    buckling_load = 102_372.4 * (1 - 0.0282346 * depth) * depth * width**3
    return np.array([shear / 13_600, stress / 30_000, sag / 0.25, 6000 / buckling_load, weld / width])


def beam_cost(usage: Array, x: Array) -> float:
    weld, seam, depth, width = x
    return float(1.10471 * weld**2 * seam + 0.04811 * depth * width * (14 + seam) + 10 * excess(usage))


WELDED_BEAM = Simulation(welded_beam, [(0.125, 2), (0.1, 10), (0.1, 10), (0.1, 2)], beam_cost)
