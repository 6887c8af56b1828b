"""Regression models of the forms in NIST's reference collection, on data that are generated here."""

from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.problems.simulation import Bounds, Simulation, calibration
from samea.support.arrays import Array

Model = Callable[[Array, Array], Array]  # Of the parameters, then the predictor.


def fit(model: Model, predictor: Array, bounds: Bounds, truth: Sequence[float], noise: float) -> Simulation:
    return calibration(lambda parameters: model(parameters, predictor), bounds, truth, noise)


def saturation(b: Array, t: Array) -> Array:
    return b[0] * -np.expm1(-b[1] * t)


def power_law(b: Array, t: Array) -> Array:
    return b[0] * t ** b[1]


def ultrasound(b: Array, t: Array) -> Array:
    return np.exp(-b[0] * t) / (b[1] + b[2] * t)


def exponentials(b: Array, t: Array) -> Array:
    return np.exp(-np.outer(t, b[1::2])) @ b[::2]


def offset_exponentials(b: Array, t: Array) -> Array:
    return b[0] + exponentials(b[1:], t)


def rational(b: Array, t: Array) -> Array:
    """The numerator's coefficients, then the denominator's but for its constant 1. It has poles in most boxes."""
    degree = len(b) // 2
    powers = np.vander(t, degree + 1, increasing=True)
    return powers @ b[: degree + 1] / (1 + powers[:, 1:] @ b[degree + 1 :])


def thermistor(b: Array, t: Array) -> Array:
    return b[0] * np.exp(b[1] / (t + b[2]))


def peak(b: Array, t: Array) -> Array:
    return b[0] / b[1] * np.exp(-(((t - b[2]) / b[1]) ** 2) / 2)


def peaks_on_decay(b: Array, t: Array) -> Array:
    heights, centres, widths = b[2:].reshape(3, -1)
    return exponentials(b[:2], t) + np.exp(-((np.subtract.outer(t, centres) / widths) ** 2)) @ heights


def logistic(b: Array, t: Array) -> Array:
    return b[0] / (1 + np.exp(b[1] - b[2] * t))


def richards(b: Array, t: Array) -> Array:
    return b[0] / (1 + np.exp(b[1] - b[2] * t)) ** (1 / b[3])


def cycles(b: Array, t: Array) -> Array:
    """A mean, a yearly cycle and two of unknown period."""
    periods, cosines, sines = np.append(12, b[1:]).reshape(-1, 3).T
    phases = 2 * np.pi * np.outer(t, 1 / periods)
    return b[0] + np.cos(phases) @ cosines + np.sin(phases) @ sines


def bard(b: Array, t: Array) -> Array:
    return b[0] + t / (b[1] * (16 - t) + b[2] * np.minimum(t, 16 - t))


def enzyme(b: Array, t: Array) -> Array:
    return b[0] * t * (t + b[1]) / (t**2 + b[2] * t + b[3])


def ageing(b: Array, conditions: Array) -> Array:
    weeks, temperatures = conditions.reshape(2, -1)
    return b[0] - b[1] * weeks * np.exp(-b[2] * temperatures)


def quantum_defect(b: Array, t: Array) -> Array:
    return b[0] - b[1] * t - np.arctan2(b[2], t - b[3]) / np.pi


def magnetisation(b: Array, t: Array) -> Array:
    return b[0] * (b[1] + t) ** (-1 / b[2])


def ringing(b: Array, t: Array) -> Array:
    amplitudes, decays, frequencies, phases = b.reshape(4, -1)
    return (np.exp(-np.outer(t, decays)) * np.sin(np.outer(t, frequencies) + phases)) @ amplitudes


def chirp(b: Array, t: Array) -> Array:
    return b[0] * np.sin(b[1] * t + b[2] * t**2 + b[3])


def two_steps(b: Array, t: Array) -> Array:
    heights, places, widths = b.reshape(3, -1)
    return np.tanh(np.subtract.outer(t, places) / widths) @ heights


def fano(b: Array, t: Array) -> Array:
    detuning = (t - b[1]) / b[2]
    return b[0] * (b[3] + detuning) ** 2 / (1 + detuning**2) + b[4] * t


def double_slit(b: Array, t: Array) -> Array:
    return b[0] * (np.sinc(b[1] * (t - b[3])) * np.cos(np.pi * b[2] * (t - b[3]))) ** 2


REPORT = {
    "saturation": fit(saturation, np.linspace(70, 800, 14), [(50, 1000), (1e-5, 5e-3)], [240, 5.5e-4], 0.1),
    "ultrasound": fit(ultrasound, np.linspace(0.5, 6, 54), [(0, 1), (1e-3, 0.05), (1e-3, 0.1)], [0.17, 5e-3, 0.012], 3),
    "thermistor": fit(
        thermistor, np.linspace(50, 125, 16), [(1e-3, 0.1), (3e3, 8e3), (250, 500)], [5.6e-3, 6200, 345], 3
    ),
    "peak": fit(peak, np.linspace(400, 500, 35), [(0.2, 10), (1, 20), (400, 500)], [1.5, 4.1, 472], 0.007),
    "richards": fit(
        richards, np.linspace(1, 15, 15), [(100, 1000), (1, 15), (0.1, 2), (0.3, 4)], [700, 5.3, 0.76, 1.3], 28
    ),
    "two-decays": fit(
        offset_exponentials,
        np.linspace(0, 320, 33),
        [(0, 2), (0, 5), (0, 0.05), (-5, 0), (0, 0.1)],
        [0.38, 1.9, 0.013, -1.5, 0.022],
        1.4e-3,
    ),
    "quadratic-ratio": fit(
        rational,
        np.linspace(10, 370, 75),
        [(0, 5), (-0.5, 0), (0, 0.01), (-4e-3, 0), (5e-6, 1e-4)],
        [1.7, -0.14, 2.6e-3, -1.7e-3, 2.2e-5],
        0.16,
    ),
    "three-decays": fit(
        exponentials,
        np.linspace(0, 1.15, 24),
        [(0, 2), (0, 3), (0, 4), (1, 8), (0, 6), (3, 12)],
        [0.1, 1, 0.86, 3, 1.56, 5],
        3e-5,
    ),
    "mobility": fit(
        rational,
        np.linspace(-3, 2.2, 37),
        [(800, 1500), (500, 2000), (200, 800), (20, 100), (0.4, 1.2), (0.2, 0.6), (0.01, 0.07)],
        [1290, 1490, 583, 75, 0.97, 0.4, 0.05],
        14,
    ),
    "cycles": fit(
        cycles,
        np.linspace(1, 168, 168),
        [(5, 20), (-5, 5), (-5, 5), (32, 70), (-3, 3), (-3, 3), (15, 32), (-3, 3), (-3, 3)],
        [10.5, 3.1, 0.5, 44, -1.6, 0.5, 27, 0.2, 1.5],
        2.2,
    ),
    "double-slit": fit(
        double_slit, np.linspace(-3, 3, 90), [(0, 5), (0.1, 1.5), (0.5, 3), (-1.5, 1.5)], [3.4, 0.45, 1.1, 0.6], 0.05
    ),
    "poles": fit(
        rational,
        np.linspace(-1.93, 2.87, 40),
        [(-5, 5), (-5, 8), (-5, 5), (-3, 2), (-2, 1)],
        [2.1, -1.4, 3.3, 0.8, 0.45],
        0.05,
    ),
    "doublet": fit(
        peaks_on_decay,
        np.linspace(0, 10, 100),
        [(0, 3), (0, 1), (0, 4), (0, 4), (0, 10), (3, 10), (0.1, 1.5), (0.1, 1.5)],
        [1.8, 0.2, 2.6, 1.1, 1.7, 8.9, 0.3, 0.25],
        0.04,
    ),
}
TUNING = {
    "power-law": fit(power_law, np.linspace(1.3, 1.7, 6), [(0.1, 5), (1, 10)], [0.77, 3.9], 0.03),
    "bard": fit(bard, np.linspace(1, 15, 15), [(-1, 2), (0.1, 6), (0.1, 6)], [0.08, 1.1, 2.3], 0.02),
    "logistic": fit(logistic, np.linspace(9, 80, 9), [(20, 200), (0, 8), (0.01, 0.5)], [72, 2.6, 0.067], 1.2),
    "ageing": fit(
        ageing,
        np.array(np.meshgrid(2.0 ** np.arange(7), [180, 225, 250, 275])),
        [(1, 4), (0, 1e-7), (-0.07, -0.02)],
        [2.6, 5.6e-9, -0.058],
        0.17,
    ),
    "magnetisation": fit(
        magnetisation, np.linspace(7, 12.5, 77), [(-4000, -1000), (20, 90), (0.6, 1.2)], [-2520, 47, 0.93], 2e-3
    ),
    "enzyme": fit(
        enzyme, np.geomspace(0.06, 4, 11), [(0, 2), (-1, 3), (-0.5, 3), (0.01, 3)], [0.19, 0.19, 0.12, 0.14], 6e-3
    ),
    "quantum-defect": fit(
        quantum_defect,
        np.linspace(-4900, -460, 25),
        [(0, 2), (-1e-4, 1e-4), (100, 5000), (-2000, 500)],
        [1.2, -6e-6, 1200, -180],
        5e-3,
    ),
    "expansion": fit(
        rational,
        np.geomspace(15, 850, 80),
        [(0, 10), (-1, 0), (0, 0.05), (-1e-5, 0), (-0.02, 0), (1e-4, 1e-3), (-3e-7, 0)],
        [1.1, -0.12, 4.1e-3, -1.4e-6, -5.8e-3, 2.4e-4, -1.2e-7],
        0.08,
    ),
    "two-peaks": fit(
        peaks_on_decay,
        np.linspace(1, 250, 125),
        [(50, 200), (0, 0.05), (20, 150), (20, 150), (40, 200), (80, 240), (5, 60), (5, 60)],
        [99, 0.011, 101, 73, 107, 153, 23, 19],
        2.5,
    ),
    "ringing": fit(
        ringing,
        np.linspace(0, 5, 80),
        [(0, 5), (0, 5), (0, 2), (0, 2), (1, 8), (5, 15), (-3, 3), (-3, 3)],
        [3.2, 1.4, 0.5, 0.3, 2.9, 12.2, 0.8, -1.7],
        0.1,
    ),
    "three-peaks": fit(
        peaks_on_decay,
        np.linspace(0, 6.4, 65),
        [(0.5, 2), (0, 2), *[(0, 1.5)] * 3, (1, 4), (2, 6), (4, 7), *[(0.2, 2)] * 3],
        [1.3, 0.75, 0.43, 0.63, 0.6, 2.4, 4.6, 5.7, 1.05, 0.86, 0.46],
        0.025,
    ),
    "chirp": fit(chirp, np.linspace(0, 4, 50), [(0, 4), (0.5, 7), (0, 1), (-3, 3)], [2.7, 1.6, 0.3, 1.2], 0.2),
    "fano": fit(
        fano,
        np.linspace(0, 10, 70),
        [(0.1, 3), (0, 10), (0.05, 2), (-4, 3), (-0.3, 0.3)],
        [0.9, 8.1, 0.3, 1.8, 0.08],
        0.05,
    ),
    "two-steps": fit(
        two_steps,
        np.linspace(0, 20, 60),
        [(-4, 3), (-3, 5), (0, 15), (3, 20), (0.1, 3), (0.1, 3)],
        [1.9, -1.1, 3.2, 16.5, 0.5, 0.9],
        0.05,
    ),
    "narrow-peak": fit(peak, np.linspace(0, 60, 60), [(0.5, 20), (0.5, 8), (0, 60)], [6, 1.7, 9.5], 0.03),
    "cubic-ratio": fit(
        rational,
        np.linspace(-2, 2, 45),
        [(-6, 6)] * 4 + [(-2, 1), (-2, 1.5), (-1, 0.6)],
        [3.2, 4.1, -2.5, 1.3, 0.5, 0.7, 0.12],
        0.05,
    ),
}
