"""Responses that the laboratory models share."""

import math


def arrhenius(celsius: float, reference: float, kilojoules: float) -> float:
    """A rate as a multiple of that at the reference temperature."""
    return math.exp(kilojoules / 8.314e-3 * (1 / (reference + 273.15) - 1 / (celsius + 273.15)))


def bell(value: float, best: float, width: float) -> float:
    return math.exp(-(((value - best) / width) ** 2))


def saturating(value: float, half: float) -> float:
    return value / (value + half)


def intermediate(formed: float, lost: float) -> float:
    """The share that is B after A turns to B and B to C, from each step's rate times the time."""
    gap = abs(formed - lost) + 1e-12
    return formed * math.exp(-min(formed, lost)) * -math.expm1(-gap) / gap
