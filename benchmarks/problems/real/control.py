"""Feedback gains and control histories. Two use an adaptive solver at a loose tolerance, which makes them noisy."""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.integrate import odeint

from benchmarks.problems.simulation import Simulation, absolute_sum, total
from samea.support.arrays import Array

COLUMN_MINUTES = 100
VALVE_LIMIT = 0.5


@dataclass
class Lag:
    """A first-order response to a valve, after a delay. Times are in minutes."""

    gain: float
    time_constant: float
    delay: int
    level: float = 0.0

    def advance(self, positions: list[float]) -> float:
        settled = self.gain * positions[-1 - self.delay] if len(positions) > self.delay else 0.0
        self.level = settled + math.exp(-1 / self.time_constant) * (self.level - settled)
        return self.level


@dataclass
class Loop:
    """A PI controller with a limited valve."""

    proportional: float
    integral: float
    summed_error: float = 0.0
    positions: list[float] = field(default_factory=list)

    def act(self, error: float) -> None:
        self.summed_error += error
        wanted = self.proportional * error + self.integral * self.summed_error
        self.positions.append(max(-VALVE_LIMIT, min(VALVE_LIMIT, wanted)))


def distillation(gains: Array) -> Array:
    """The errors of two PI loops on Wood and Berry's (1973) column, after a step in each set point."""
    reflux = Loop(*gains[::2].tolist())
    steam = Loop(*(-gains[1::2]).tolist())
    top_lags = Lag(12.8, 16.7, 1), Lag(-18.9, 21.0, 3)
    bottom_lags = Lag(6.6, 10.9, 7), Lag(-19.4, 14.4, 3)
    top = bottom = 0.0
    errors: list[float] = []
    for minute in range(COLUMN_MINUTES):
        errors += [1 - top, (minute >= COLUMN_MINUTES / 2) - bottom]
        reflux.act(errors[-2])
        steam.act(errors[-1])
        top = top_lags[0].advance(reflux.positions) + top_lags[1].advance(steam.positions)
        bottom = bottom_lags[0].advance(reflux.positions) + bottom_lags[1].advance(steam.positions)
    return np.array(errors)


DISTILLATION = Simulation(distillation, [(0, 1.5), (0, 0.3), (0, 0.3), (0, 0.1)], absolute_sum)

CART_MASS = 1.0
BOB_MASS = 0.2
POLE_LENGTH = 0.6
TICK = 0.02


def cart_pole(gains: Array) -> Array:
    """The costs of distance, tilt and force in bringing a cart home, by state feedback at 50 Hz with at most 15 N."""
    on_place, on_speed, on_angle, on_spin = gains.tolist()
    place = 1.0
    angle = 0.3
    speed = spin = distance = tilt = effort = 0.0
    for _ in range(200):
        force = max(-15, min(15, on_place * place + on_speed * speed + on_angle * angle + on_spin * spin))
        sine = math.sin(angle)
        cosine = math.cos(angle)
        pull = BOB_MASS * sine * (POLE_LENGTH * spin**2 - 9.81 * cosine)
        acceleration = (force + pull) / (CART_MASS + BOB_MASS * sine**2)
        speed += TICK * acceleration
        spin += TICK * (9.81 * sine - acceleration * cosine) / POLE_LENGTH
        place += TICK * speed
        angle += TICK * spin
        distance += place**2
        tilt += 10 * (1 - cosine)
        effort += 0.01 * force**2
    return TICK * np.array([distance, tilt, effort])


CART_POLE = Simulation(cart_pole, [(0, 100)] * 4, total)


def orbit(steering: Array) -> Array:
    """Bryson and Ho's low-thrust transfer: the radius and speeds after 193 days, from the thrust's angles."""
    times = np.linspace(0, 3.32, len(steering))

    def motion(state: Array, time: float) -> tuple[float, float, float]:
        radius, outward, along = state.tolist()
        thrust = 0.1405 / (1 - 0.0749 * time)
        angle = np.interp(time, times, steering)
        lift = along**2 / radius - 1 / radius**2
        return outward, lift + thrust * math.sin(angle), thrust * math.cos(angle) - outward * along / radius

    return odeint(motion, [1, 0, 1], times, rtol=1e-6, atol=1e-6)[-1]


def widest_circle(state: Array, steering: Array) -> float:
    radius, outward, along = state
    circular_speed = max(radius, 1e-3) ** -0.5
    return float(50 * (outward**2 + (along - circular_speed) ** 2) - radius)


ORBIT = Simulation(orbit, [(0, 2 * np.pi)] * 8, widest_circle)


def reactor(coolant: Array) -> Array:
    """Luus's stirred tank: the cost of returning it to an unstable steady state, from the coolant's flow over time."""
    times = np.linspace(0, 0.78, len(coolant))

    def balance(state: Array, time: float) -> tuple[float, float, float]:
        heat, reactant, _ = state.tolist()
        flow = float(np.interp(time, times, coolant))
        reaction = (reactant + 0.5) * math.exp(25 * heat / (heat + 2))
        cost = heat**2 + reactant**2 + 0.1 * flow**2
        return reaction - (2 + flow) * (heat + 0.25), 0.5 - reactant - reaction, cost

    return odeint(balance, [0.09, 0.09, 0], times, rtol=1e-5, atol=1e-6)[-1, 2:]


REACTOR = Simulation(reactor, [(0, 5)] * 8, total)
