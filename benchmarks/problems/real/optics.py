"""A thin-film coating, a diffraction grating and a lens."""

import numpy as np

from benchmarks.problems.simulation import Simulation, root_mean_square
from samea.support.arrays import Array

INFRARED = np.linspace(7.7, 12.3, 47)  # Wavelengths in micrometres.


def coating(thicknesses: Array) -> Array:
    """The reflectances, in percent, of alternate zinc sulphide and germanium films on a substrate of index 4."""
    indices = np.resize([4.2, 2.2], len(thicknesses))
    tangents = 1j * np.tan(2 * np.pi * np.outer(indices * thicknesses, 1 / INFRARED))
    admittance = np.full(len(INFRARED), 4.0 + 0j)
    for index, tangent in zip(indices, tangents):
        admittance = index * (admittance + index * tangent) / (index + admittance * tangent)
    return 100 * np.abs((1 - admittance) / (1 + admittance)) ** 2


COATING = Simulation(coating, [(0, 1.5)] * 16, root_mean_square)


def grating(phases: Array) -> Array:
    """How far a stepped phase grating is from splitting all of a beam into seven equal ones."""
    field = np.exp(1j * np.append(0, phases))
    orders = np.arange(-3, 4)
    efficiencies = np.abs(np.fft.fft(field, norm="forward")[orders] * np.sinc(orders / len(field))) ** 2
    return efficiencies - 1 / len(orders)


GRATING = Simulation(grating, [(0, 2 * np.pi)] * 12)

FOCAL_LENGTH = 50.0  # Millimetres, as are all the lens's lengths.
# Rays: five heights in the pupil, three field angles, and red, yellow and blue light.
PUPIL, FIELD, COLOUR = (axis.ravel() for axis in np.meshgrid(np.linspace(-5, 5, 5), np.radians([0, 10, 15]), range(3)))
CROWN = np.array([1.6173, 1.6204, 1.6276])[COLOUR]
FLINT = np.array([1.6150, 1.6200, 1.6321])[COLOUR]
INDEX_RATIOS = [1 / CROWN, CROWN, 1 / FLINT, FLINT, 1 / CROWN, CROWN]


def _refract(height: Array, slope: Array, curvature: float, ratio: Array) -> tuple[Array, Array]:
    """Rays through a sphere, both as they cross its vertex plane. One that would be lost goes on at a graze."""
    direction = np.arctan(slope)
    sine = (curvature * height * np.cos(direction) + np.sin(direction)).clip(-0.99, 0.99)
    refracted = (ratio * sine).clip(-0.99, 0.99)
    bent = (direction - np.arcsin(sine) + np.arcsin(refracted)).clip(-1.4, 1.4)
    # The ray's distance from the vertex, in a form that holds for a flat surface too.
    offset = height * np.cos(direction) / (np.sqrt(1 - sine**2) + np.cos(direction))
    return offset * (np.sqrt(1 - refracted**2) + np.cos(bent)) / np.cos(bent), np.tan(bent)


def lens(x: Array) -> Array:
    """The misses of a triplet's rays from their ideal image points, from six curvatures and three air gaps."""
    slope = np.tan(FIELD)
    height = PUPIL - 10 * slope
    for curvature, ratio, gap in zip(x[:6], INDEX_RATIOS, [3.0, x[6], 1.0, x[7], 3.0, x[8]]):
        height, slope = _refract(height, slope, curvature, ratio)
        height = height + gap * slope
    return height - FOCAL_LENGTH * np.tan(FIELD)


LENS = Simulation(lens, [(-0.07, 0.07)] * 6 + [(1, 10), (1, 10), (35, 50)], root_mean_square)
