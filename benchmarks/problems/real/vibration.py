"""Things that shake or ring, judged over a band of frequencies."""

import numpy as np

from benchmarks.problems.simulation import Simulation, calibration, excess, largest, root_mean_square
from samea.support.arrays import Array

DECK_BAND = np.linspace(0.6, 2.6, 120)[:, np.newaxis]


def absorbers(x: Array) -> Array:
    """A deck's response in two modes, from the tuning, damping and place of two tuned masses on it."""
    tunings, dampings, places = x.reshape(3, -1)
    springs = tunings**2 + 2j * dampings * tunings * DECK_BAND
    loads = -0.04 * DECK_BAND**2 * springs / (springs - DECK_BAND**2)
    first_shape = np.sin(np.pi * places)
    second_shape = np.sin(2 * np.pi * places)
    frequencies = DECK_BAND[:, 0]
    first = 1 + 0.02j * frequencies - frequencies**2 + loads @ first_shape**2
    second = 4 + 0.04j * frequencies - frequencies**2 + loads @ second_shape**2
    coupling = loads @ (first_shape * second_shape)
    return np.abs((second - 3 * coupling + 2.25 * first) / (first * second - coupling**2))


ABSORBERS = Simulation(absorbers, [(0.5, 2), (0.8, 2.8)] + [(0.01, 0.4)] * 2 + [(0, 1), (0.1, 0.8)], largest)

STOREYS = 6
DRIFTS = np.eye(STOREYS) - np.eye(STOREYS, k=-1)
SHAKER_BAND = np.linspace(0.1, 2.2, 60)[:, np.newaxis]


def building(x: Array) -> Array:
    """The log response of two floors to a shaker on the roof, from each storey's stiffness and the damping."""
    squares, shapes = np.linalg.eigh(DRIFTS.T * x[:-1] @ DRIFTS)
    modal = shapes[-1] / (squares - SHAKER_BAND**2 + 2j * x[-1] * np.sqrt(squares) * SHAKER_BAND)
    return np.log(np.abs(modal @ shapes[[1, -1]].T)).ravel()


BUILDING = calibration(
    building, [(0.3, 2.5)] * STOREYS + [(0.005, 0.08)], [1.7, 0.6, 1.25, 1.1, 0.55, 0.8, 0.02], noise=0.1
)

ROAD_BAND = 2j * np.pi * np.geomspace(0.3, 25, 80)
ROAD_VARIANCES = 3e-5 * np.gradient(ROAD_BAND.imag) / ROAD_BAND.imag**2 * 20  # A rough road at 20 metres a second.


def suspension(x: Array) -> Array:
    """RMS seat acceleration, wheel travel, tyre load and seat travel of a quarter car, from springs and dampers."""
    spring, damper, seat_spring, seat_damper, tyre = x
    strut = spring + damper * ROAD_BAND
    cushion = seat_spring + seat_damper * ROAD_BAND
    seat_over_body = cushion / (cushion + 70 * ROAD_BAND**2)
    body_over_wheel = strut / (strut + (280 + 70 * seat_over_body) * ROAD_BAND**2)
    wheel = tyre / (tyre + 40 * ROAD_BAND**2 + strut * (1 - body_over_wheel))
    body = wheel * body_over_wheel
    seat = body * seat_over_body
    responses = np.array([seat * ROAD_BAND**2, wheel - body, tyre * (1 - wheel), seat - body])
    return np.sqrt(np.abs(responses) ** 2 @ ROAD_VARIANCES)


def discomfort(y: Array, x: Array) -> float:
    return float(y[0] + 5 * excess(y[1:] / [0.011, 750, 0.004]))


SUSPENSION = Simulation(suspension, [(8e3, 8e4), (200, 8000), (3e3, 1e5), (50, 3000), (1.5e5, 3e5)], discomfort)

ENGINE_WAVENUMBERS = 2 * np.pi * np.linspace(150, 900, 50) / 343


def muffler(x: Array) -> Array:
    """The transmission loss in decibels of three chambers and the pipes between, from five lengths and three areas."""
    pressure = np.ones(len(ENGINE_WAVENUMBERS), dtype=complex)
    flow = pressure
    for length, area in zip(x[:5], [x[5], 1, x[6], 1, x[7]]):
        cosine = np.cos(ENGINE_WAVENUMBERS * length)
        sine = 1j * np.sin(ENGINE_WAVENUMBERS * length)
        pressure, flow = cosine * pressure + sine * flow / area, sine * area * pressure + cosine * flow
    return 20 * np.log10(np.abs(pressure + flow) / 2)


def noise_and_volume(losses: Array, x: Array) -> float:
    return float(10 * np.log10(np.mean(10 ** (-losses.clip(-10, 200) / 10))) + 2 * x[:5:2] @ x[5:])


MUFFLER = Simulation(muffler, [(0.03, 0.7)] * 5 + [(2, 12)] * 3, noise_and_volume)

ROOM_SIZE = np.array([5.8, 4.1, 2.6])
ROOM_MODES = np.pi * np.array(list(np.ndindex(5, 4, 3))) / ROOM_SIZE
BASS_BAND = 2 * np.pi * np.linspace(25, 110, 45)[:, np.newaxis] / 343
AT_LISTENER = np.cos(ROOM_MODES * [3.9, 1.7, 1.1]).prod(axis=1) * 2.0 ** np.count_nonzero(ROOM_MODES, axis=1)
MODAL_RESPONSES = AT_LISTENER / (np.sum(ROOM_MODES**2, axis=1) - BASS_BAND**2 + 0.08j * BASS_BAND)


def subwoofer(place: Array) -> Array:
    """How far the bass at a seat is from flat, in decibels, from the loudspeaker's place in the room."""
    levels = 20 * np.log10(np.abs(MODAL_RESPONSES @ np.cos(ROOM_MODES * place).prod(axis=1)))
    return levels - levels.mean()


SUBWOOFER = Simulation(subwoofer, [(0.2, side - 0.2) for side in ROOM_SIZE], root_mean_square)
