"""Design problems with several objectives. Each takes one design, or a column for each of many.

Most are the textbook problems that Tanabe and Ishibuchi (2020) collect, here with their constraints kept as such.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from samea.support.arrays import Array

# The objectives, all to be minimised, and the constraints, which hold when <= 0.
Results = tuple[Sequence[Array], Sequence[Array]]
ROOT_2 = np.sqrt(2)


class Design(NamedTuple):
    analyse: Callable[[Array], Results]
    bounds: Sequence[tuple[float, float]]


def two_bar_truss(x: Array) -> Results:
    """Volume against stress."""
    left, right, height = x
    left_length = np.sqrt(16 + height**2)
    right_length = np.sqrt(1 + height**2)
    stress = np.maximum(20 * left_length / left, 80 * right_length / right) / height
    return [left * left_length + right * right_length, stress], [stress - 1e5]


def four_bar_truss(x: Array) -> Results:
    """Volume against displacement."""
    volume = 200 * (2 * x[0] + ROOT_2 * x[1] + np.sqrt(x[2]) + x[3])
    displacement = 0.01 * (2 / x[0] + 2 * ROOT_2 / x[1] - 2 * ROOT_2 / x[2] + 2 / x[3])
    return [volume, displacement], []


def welded_beam(x: Array) -> Results:
    """Cost against deflection."""
    weld, length, height, width = x
    radius = np.hypot(length, weld + height) / 2
    direct = 6000 / (ROOT_2 * weld * length)
    inertia = ROOT_2 * weld * length * (length**2 / 12 + (weld + height) ** 2 / 4)
    torsional = 6000 * (14 + length / 2) * radius / inertia
    shear = np.sqrt(direct**2 + torsional**2 + length * direct * torsional / radius)
    buckling = 64746.022 * (1 - 0.0282346 * height) * height * width**3
    cost = 1.10471 * weld**2 * length + 0.04811 * height * width * (14 + length)
    limits = [shear - 13600, 504000 / (height**2 * width) - 30000, weld - width, 6000 - buckling]
    return [cost, 2.1952 / (height**3 * width)], limits


def disc_brake(x: Array) -> Results:
    """Mass against stopping time."""
    inner, outer, force, surfaces = x
    squares = outer**2 - inner**2
    cubes = outer**3 - inner**3
    objectives = [4.9e-5 * squares * (surfaces - 1), 9.82e6 * squares / (force * surfaces * cubes)]
    pressure = force / (3.14 * squares)
    heat = 2.22e-3 * force * cubes / squares**2
    torque = 2.66e-2 * force * surfaces * cubes / squares
    return objectives, [20 - (outer - inner), pressure - 0.4, heat - 1, 900 - torque]


def i_beam(x: Array) -> Results:
    """Cross-section against deflection."""
    height, width, web, flange = x
    inside = height - 2 * flange
    strong = web * inside**3 + 2 * width * flange * (4 * flange**2 + 3 * height * inside)
    weak = inside * web**3 + 2 * flange * width**3
    stress = 180000 * height / strong + 15000 * width / weak
    return [2 * width * flange + web * inside, 60000 / strong], [stress - 16]


def speed_reducer(x: Array) -> Results:
    """Weight against the stress in the first shaft."""
    face, module, teeth, first_span, second_span, first, second = x
    weight = 0.7854 * face * module**2 * (10 * teeth**2 / 3 + 14.933 * teeth - 43.0934)
    weight = weight - 1.508 * face * (first**2 + second**2) + 7.477 * (first**3 + second**3)
    weight = weight + 0.7854 * (first_span * first**2 + second_span * second**2)
    pitch = module * teeth
    stress = np.sqrt((745 * first_span / pitch) ** 2 + 1.69e7) / (0.1 * first**3)
    return [weight, stress], [
        27 / (face * module * pitch) - 1,
        397.5 / (face * pitch**2) - 1,
        1.93 * first_span**3 / (pitch * first**4) - 1,
        1.93 * second_span**3 / (pitch * second**4) - 1,
        5 - face / module,
        1.9 - first_span + 1.5 * first,
        1.9 - second_span + 1.1 * second,
        stress - 1300,
        np.sqrt((745 * second_span / pitch) ** 2 + 1.575e8) / (0.1 * second**3) - 1100,
    ]


def crashworthiness(x: Array) -> Results:
    """A car's mass, deceleration and intrusion, as response surfaces in five thicknesses."""
    a, b, c, d, e = x
    mass = 1640.2823 + 2.3573285 * a + 2.3220035 * b + 4.5688768 * c + 7.7213633 * d + 4.4559504 * e
    deceleration = 6.5856 + 1.15 * a - 1.0427 * b + 0.9738 * c + 0.8364 * d - 0.3695 * a * d + 0.0861 * a * e
    deceleration = deceleration + 0.3628 * b * d - 0.1106 * a**2 - 0.3437 * c**2 + 0.1764 * d**2
    intrusion = -0.0551 + 0.0181 * a + 0.1024 * b + 0.0421 * c - 0.0073 * a * b + 0.024 * b * c - 0.0118 * b * d
    intrusion = intrusion - 0.0204 * c * d - 0.008 * c * e - 0.0241 * b**2 + 0.0109 * d**2
    return [mass, deceleration, intrusion], []


def side_impact(x: Array) -> Results:
    """A car's weight, the force on a passenger and the speed of the pillar and the door."""
    a, b, c, d, e, f, g = x
    weight = 1.98 + 4.9 * a + 6.67 * b + 6.98 * c + 4.01 * d + 1.78 * e + 1e-5 * f + 2.73 * g
    force = 4.72 - 0.5 * d - 0.19 * b * c
    pillar = 10.58 - 0.674 * a * b - 0.67275 * b
    door = 16.45 - 0.489 * c * g - 0.843 * e * f
    abdomen = 1.16 - 0.3717 * b * d - 0.0092928 * c
    upper_rib = 28.98 + 3.818 * c - 4.2 * a * b + 1.27296 * f - 2.68065 * g
    middle_rib = 33.86 + 2.95 * c - 5.057 * a * b - 3.795 * b - 3.4431 * g + 1.45728
    lower_rib = 46.36 - 9.9 * b - 4.4505 * a
    ribs = [upper_rib - 32, middle_rib - 32, lower_rib - 32]
    return [weight, force, (pillar + door) / 2], [abdomen - 1, *ribs, force - 4, pillar - 9.9, door - 15.7]


def cantilever(x: Array) -> Results:
    """A stepped beam's volume against its deflection. The widths of the steps come first, and then their heights."""
    widths, heights = np.split(x, 2)
    ends = np.linspace(500, 0, len(widths) + 1)
    deflection = 5e4 / (3 * 2e7) * -np.diff(ends**3) @ (12 / (widths * heights**3))
    stresses = [6 * 5e4 * arm / (width * height**2) - 14000 for arm, width, height in zip(ends, widths, heights)]
    return [(ends[0] - ends[1]) * (widths * heights).sum(axis=0), deflection], stresses


def coil_spring(x: Array) -> Results:
    """Volume against shear stress."""
    coils, wire, diameter = x
    index = diameter / wire
    stress = 8 * ((4 * index - 1) / (4 * index - 4) + 0.615 / index) * 1000 * diameter / (np.pi * wire**3)
    rate = 11.5e6 * wire**4 / (8 * coils * diameter**3)
    length = 1000 / rate + 1.05 * (coils + 2) * wire
    volume = np.pi**2 * wire**2 * diameter * (coils + 2) / 4
    return [volume, stress], [length - 14, 3 - index, 1.25 - 700 / rate, stress - 189000, volume - 30]


def suspension(x: Array) -> Results:
    """A quarter car on a rough road: the body's acceleration, travel, the tyre's deflection and the wheel's mass."""
    spring, damper, tyre, wheel = x[..., None]
    s = 2j * np.pi * np.geomspace(0.3, 25, 60)
    strut = spring + damper * s
    to_body = strut / (300 * s**2 + strut)
    to_wheel = tyre / (wheel * s**2 + tyre + strut * (1 - to_body))
    responses = [s**2 * to_body * to_wheel, (1 - to_body) * to_wheel, 1 - to_wheel]
    return [*(np.sqrt(np.mean(np.abs(own) ** 2 / np.abs(s), axis=-1)) for own in responses), -x[3]], []


def heat_sink(x: Array) -> Results:
    """Plate fins in forced air: thermal resistance, the fan's power, mass and height."""
    height, thickness, gap, length, speed = x
    fins = 0.1 / (thickness + gap)
    reynolds = speed * gap**2 / (1.6e-5 * length)
    nusselt = ((0.35 * reynolds) ** -3 + (0.59 * np.sqrt(reynolds + 3.65 * np.sqrt(reynolds))) ** -3) ** (-1 / 3)
    transfer = 0.026 * nusselt / gap
    slenderness = height * np.sqrt(2 * transfer / (200 * thickness))
    resistance = slenderness / (np.tanh(slenderness) * transfer * 2 * fins * height * length)
    drop = 12 * 1.9e-5 * speed * length / gap**2 + 0.9 * speed**2
    mass = 2700 * length * (fins * thickness * height + 3e-4)
    return [resistance, drop * speed * fins * gap * height, mass, height], [resistance - 0.8, drop - 80]


def _cantilever(steps: int) -> Design:
    return Design(cantilever, [(1, 5)] * steps + [(30, 65)] * steps)


TUNING = {
    "four-bar-truss": Design(four_bar_truss, [(1, 3), (ROOT_2, 3), (ROOT_2, 3), (1, 3)]),
    "welded-beam": Design(welded_beam, [(0.125, 5), (0.1, 10), (0.1, 10), (0.125, 5)]),
    "coil-spring": Design(coil_spring, [(3, 32), (0.2, 0.5), (1, 3)]),
    "side-impact": Design(
        side_impact, [(0.5, 1.5), (0.45, 1.35), (0.5, 1.5), (0.5, 1.5), (0.875, 2.625), (0.4, 1.2), (0.4, 1.2)]
    ),
    "cantilever-3": _cantilever(3),
    "suspension": Design(suspension, [(8e3, 6e4), (400, 5e3), (1.2e5, 3e5), (25, 60)]),
}
REPORT = {
    "two-bar-truss": Design(two_bar_truss, [(1e-4, 0.01), (1e-4, 0.01), (1, 3)]),
    "i-beam": Design(i_beam, [(10, 80), (10, 50), (0.9, 5), (0.9, 5)]),
    "disc-brake": Design(disc_brake, [(55, 80), (81, 110), (1000, 3000), (11, 20)]),
    "crashworthiness": Design(crashworthiness, [(1, 3)] * 5),
    "heat-sink": Design(heat_sink, [(0.01, 0.06), (5e-4, 3e-3), (1e-3, 8e-3), (0.04, 0.15), (1, 8)]),
    "speed-reducer": Design(
        speed_reducer, [(2.6, 3.6), (0.7, 0.8), (17, 28), (7.3, 8.3), (7.3, 8.3), (2.9, 3.9), (5, 5.5)]
    ),
    "cantilever-10": _cantilever(10),
}
