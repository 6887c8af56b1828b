"""Flights and slides, and a process under PID control."""

import math

import numpy as np

from benchmarks.problems.simulation import (
    Simulation,
    total,
)
from samea.support.arrays import Array

MARS_RADIUS = 1.524  # Of its orbit, in that of the Earth. A year is 2 pi.


def launch_window(x: Array) -> Array:
    """A probe's miss of Mars and its speed on arrival, from the day of launch, the time of flight and the burn."""
    start, duration, along, outward = x.tolist()
    heading = complex(math.cos(start), math.sin(start))
    place = heading
    velocity = heading * complex(outward, 1 + along)
    steps = 20 + int(10 * duration)  # Each change in the number of steps is a small jump in the result.
    step = duration / steps
    for _ in range(steps):
        place += step / 2 * velocity
        velocity -= step * place / abs(place) ** 3
        place += step / 2 * velocity
    mars = MARS_RADIUS * np.exp(1j * (2.6 + (start + duration) * MARS_RADIUS**-1.5))
    return np.array([place - mars, velocity - 1j * mars * MARS_RADIUS**-1.5]).view(float)


def fuel_and_miss(y: Array, x: Array) -> float:
    return float(math.hypot(x[2], x[3]) + math.hypot(y[2], y[3]) + y[0] ** 2 + y[1] ** 2)


LAUNCH_WINDOW = Simulation(launch_window, [(0, 22), (2, 9), (0, 0.2), (-0.15, 0.15)], fuel_and_miss)


def bounce(x: Array) -> Array:
    """How far short of a hoop a bouncing ball stops, its height there and its speed, from the throw."""
    speed, angle = x.tolist()
    forward = speed * math.cos(angle)
    upward = speed * math.sin(angle)
    height = 1.0
    left = 14.0
    for _ in range(12):
        flight = (upward + math.sqrt(upward**2 + 2 * 9.81 * height)) / 9.81
        time = min(flight, left / forward)
        left -= forward * time
        height = max(height + upward * time - 9.81 * time**2 / 2, 0)
        if time < flight:
            break
        upward = 0.75 * (9.81 * flight - upward)
        forward *= 0.85
    return np.array([left, height, forward])


def throw_cost(y: Array, x: Array) -> float:
    left, height, forward = y
    return float(0.2 * abs(left) + (height - 0.9) ** 2 + 0.02 * (forward - 4) ** 2 + 0.02 * x[0])


BOUNCE = Simulation(bounce, [(4, 20), (-1.0, 1.3)], throw_cost)

CHUTE_LENGTH = 10.0
CHUTE_DROP = 3.0
FRICTION = 0.12


def chute(depths: Array) -> Array:
    """The time on each straight piece of a slide with friction, from the depths of its joints."""
    depths = np.concatenate([[0], depths, [CHUTE_DROP]])
    places = np.linspace(0, CHUTE_LENGTH, len(depths))
    speeds = np.sqrt(np.maximum(0.25 + 2 * 9.81 * (depths - FRICTION * places), 0.01))  # A stalled parcel creeps.
    return 2 * np.hypot(places[1], np.diff(depths)) / (speeds[1:] + speeds[:-1])


CHUTE = Simulation(chute, [(0, 6)] * 30, total)

LOOP_BAND = 1j * np.geomspace(0.01, 30, 150)
PLANT = np.exp(-0.4 * LOOP_BAND) / ((1 + 3 * LOOP_BAND) * (1 + LOOP_BAND) * (1 + 0.06 * LOOP_BAND + LOOP_BAND**2 / 9))


def pid(logs: Array) -> Array:
    """A loop's sensitivity over a band, then its turns round -1, from the logs of three gains and a filter's time."""
    proportional, integral, derivative, filter_time = 10**logs
    controller = (proportional + integral / LOOP_BAND + derivative * LOOP_BAND) / (1 + filter_time * LOOP_BAND) ** 2
    difference = 1 + controller * PLANT
    phase = np.angle(difference[0]) + np.angle(difference[1:] / difference[:-1]).sum()
    return np.append(1 / np.abs(difference), abs(phase) / (2 * np.pi))


def sluggishness(y: Array, logs: Array) -> float:
    """Less the log of the integral gain, plus penalties for a peak in sensitivity and for instability."""
    return float(-logs[1] + 3 * math.log(max(y[:-1].max() / 1.6, 1)) + 5 * y[-1])


PID = Simulation(pid, [(-1.5, 1.5), (-2, 1), (-1.5, 1.5), (-2, 0.5)], sluggishness)
