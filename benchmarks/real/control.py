"""Feedback gains and control histories. Two use an adaptive solver at a loose tolerance, which makes them noisy."""

import math

import numpy as np
from scipy.integrate import odeint

from benchmarks.real.simulation import Simulation
from samea.support.arrays import Array

# Wood and Berry's (1973) column, by output and input. Times are in minutes.
COLUMN_GAINS = np.array([[12.8, -18.9], [6.6, -19.4]])
COLUMN_DECAYS = np.exp(-1 / np.array([[16.7, 21.0], [10.9, 14.4]]))
COLUMN_DELAYS = np.array([[1, 3], [7, 3]])


def distillation(gains: Array) -> float:
    """The summed absolute error of two PI loops with limited valves, after a step in each set point."""
    proportional, integral = gains.reshape(2, 2) * [1, -1]
    set_points = np.array([(1.0, minute >= 50) for minute in range(100)])
    valves, responses = np.zeros((len(set_points) + COLUMN_DELAYS.max(), 2)), np.zeros((2, 2))
    errors, inputs = np.zeros_like(set_points), np.arange(2)
    for minute, set_point in enumerate(set_points):
        errors[minute] = set_point - responses.sum(axis=1)
        valves[minute] = (proportional * errors[minute] + integral * errors.sum(axis=0)).clip(-0.5, 0.5)
        settled = COLUMN_GAINS * valves[minute - COLUMN_DELAYS, inputs]
        responses = settled + COLUMN_DECAYS * (responses - settled)
    return float(np.abs(errors).sum())


DISTILLATION = Simulation(distillation, [(0, 1.5), (0, 0.3), (0, 0.3), (0, 0.1)])


def cart_pole(gains: Array) -> float:
    """The cost of bringing a cart home with its pole upright, by state feedback at 50 Hz with at most 15 N."""
    on_place, on_speed, on_angle, on_spin = gains.tolist()
    cart, bob, length, tick = 1.0, 0.2, 0.6, 0.02
    place, speed, angle, spin, cost = 1.0, 0.0, 0.3, 0.0, 0.0
    for _ in range(200):
        force = max(-15, min(15, on_place * place + on_speed * speed + on_angle * angle + on_spin * spin))
        sine, cosine = math.sin(angle), math.cos(angle)
        acceleration = (force + bob * sine * (length * spin**2 - 9.81 * cosine)) / (cart + bob * sine**2)
        speed += tick * acceleration
        spin += tick * (9.81 * sine - acceleration * cosine) / length
        place, angle = place + tick * speed, angle + tick * spin
        cost += tick * (place**2 + 10 * (1 - cosine) + 0.01 * force**2)
    return cost


CART_POLE = Simulation(cart_pole, [(0, 100)] * 4)


def orbit(steering: Array) -> float:
    """Bryson and Ho's low-thrust transfer: the widest circular orbit in 193 days, from the thrust's angles."""
    times = np.linspace(0, 3.32, len(steering))

    def motion(state: Array, time: float) -> tuple[float, float, float]:
        radius, outward, along = state.tolist()
        thrust, angle = 0.1405 / (1 - 0.0749 * time), np.interp(time, times, steering)
        lift = along**2 / radius - 1 / radius**2
        return outward, lift + thrust * math.sin(angle), thrust * math.cos(angle) - outward * along / radius

    radius, outward, along = odeint(motion, [1, 0, 1], times, rtol=1e-6, atol=1e-6)[-1]
    return float(50 * (outward**2 + (along - radius**-0.5) ** 2) - radius)


ORBIT = Simulation(orbit, [(0, 2 * np.pi)] * 8)


def reactor(coolant: Array) -> float:
    """Luus's stirred tank: the cost of returning it to an unstable steady state, from the coolant's flow over time."""
    times = np.linspace(0, 0.78, len(coolant))

    def balance(state: Array, time: float) -> tuple[float, float, float]:
        heat, reactant, _ = state.tolist()
        flow = float(np.interp(time, times, coolant))
        reaction = (reactant + 0.5) * math.exp(25 * heat / (heat + 2))
        cost = heat**2 + reactant**2 + 0.1 * flow**2
        return reaction - (2 + flow) * (heat + 0.25), 0.5 - reactant - reaction, cost

    return float(odeint(balance, [0.09, 0.09, 0], times, rtol=1e-5, atol=1e-6)[-1, 2])


REACTOR = Simulation(reactor, [(0, 5)] * 8)
