"""The functions on which release 0.1.0 wrote the journals beside this file."""

import numpy as np

import samea

MIXED = {"span": (8, 14), "ribs": samea.Integer(4, 20), "alloy": samea.Choice(["2024", "7075", None])}
SQUARE = [(-1, 1)] * 2
LIMIT = 9.0
rng = np.random.default_rng(0)


def wing(x):
    if x["ribs"] > 16:
        raise RuntimeError("the mesh folded")
    mass = x["span"] + abs(x["ribs"] - 7) + (x["alloy"] == "2024")
    return samea.Outcome(mass, [LIMIT - x["span"]], info={"ribs": x["ribs"]})


def measure(x):
    return 5 - np.sum((x - 0.3) ** 2) + 0.05 * rng.standard_normal()


def bowl(x):
    return float(np.sum((x - 0.3) ** 2))
